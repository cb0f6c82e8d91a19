#include "quid/simnet/economy/patron.hpp"
#include "quid/simnet/economy/seedbox.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using sim::economy::Market;

/// Four traders with 2000 credits each, of whom the first has published a GiB.
struct SmallMarket : Market {
    SmallMarket() {
        traders.assign(4, {.upload = mebibyte, .download = 8 * mebibyte});
        for (std::size_t trader = 0; trader < traders.size(); ++trader) {
            grant(trader, Credits{2000});
        }
        publish(0, gibibyte);
    }

    void pass(Duration time) {
        for (auto const end = clock.now() + time; clock.step(end);) {
        }
    }
    void fetch(std::size_t trader, std::size_t torrent, Price asking = Price::standard) {
        want(trader, torrent, asking, [] {});
    }
    [[nodiscard]] std::vector<std::int64_t> credits() const {
        std::vector<std::int64_t> all(traders.size());
        std::ranges::transform(traders, all.begin(), [](auto const& trader) { return count(trader.credit); });
        return all;
    }
};

std::vector<long> percent_of(std::vector<sim::economy::Seller> const& sellers, std::int64_t download, double exponent) {
    std::vector<long> percents(sellers.size());
    std::ranges::transform(sim::economy::shares_of(sellers, download, exponent), percents.begin(),
                           [](double share) { return std::lround(100 * share); });
    return percents;
}

TEST_CASE("sellers share a download by their speed, the buyer's link and their prices") {
    CHECK(percent_of({{9}, {1}}, 100, 0) == std::vector<long>{90, 10});
    CHECK(percent_of({{9}, {1}}, 4, 0) == std::vector<long>{75, 25});
    CHECK(percent_of({{9}, {3}}, 4, 0) == std::vector<long>{50, 50});
    CHECK(percent_of({{1, Price{512}}, {1}}, 100, 0) == std::vector<long>{50, 50});
    CHECK(percent_of({{1, Price{512}}, {1}}, 100, 2) == std::vector<long>{80, 20});
}

TEST_CASE("a buyer pays those who sell within its limit, and sells when its copy is whole") {
    SmallMarket market;
    market.fetch(1, 0, Price{512});
    market.pass(1023s);
    CHECK(market.entries[0].crowd.wanting == 1);
    CHECK(market.seeders_of(0) == std::vector<std::size_t>{0});
    market.pass(1s);
    CHECK(market.entries[0].crowd.wanting == 0);
    CHECK(market.credits() == std::vector<std::int64_t>{3024, 976, 2000, 2000});

    market.fetch(2, 0, Price{1025});
    market.pass(1h);
    CHECK(market.credits() == std::vector<std::int64_t>{3536, 1232, 1232, 2000});

    market.set_online(0, false);
    market.fetch(3, 0);
    CHECK(market.credits() == std::vector<std::int64_t>{3536, 1744, 1232, 1488});
    CHECK(market.check());
}

TEST_CASE("a buyer waits for a seller and for credit") {
    SmallMarket market;
    market.publish(0, 2 * gibibyte);
    market.fetch(1, 1);
    market.set_online(0, false);
    market.fetch(2, 0);
    market.fetch(3, 0);
    market.remove(3, 0);
    market.retry_waiting();
    CHECK(market.credits() == std::vector<std::int64_t>{2000, 2000, 2000, 2000});

    market.set_online(0, true);
    market.retry_waiting();
    CHECK(market.credits() == std::vector<std::int64_t>{3024, 2000, 976, 2000});
    market.grant(1, Credits{48});
    market.retry_waiting();
    CHECK(market.credits() == std::vector<std::int64_t>{5072, 0, 976, 2000});
    CHECK(market.check());
}

TEST_CASE("the market's check finds credit that was made or overdrawn, and a wrong count") {
    SmallMarket market;
    market.traders[0].credit += Credits{2001};
    require_refused(market.check(), "not conserved");
    market.traders[1].credit -= Credits{2001};
    require_refused(market.check(), "did not have");

    SmallMarket miscounted;
    ++miscounted.entries[0].crowd.seeders;
    require_refused(miscounted.check(), "counts");
}

TEST_CASE("the blind seedboxes buy at random, or the newest while it is new") {
    SmallMarket market;
    market.pass(48h);
    market.publish(0, gibibyte);
    market.pass(1h);
    market.publish(0, gibibyte);
    sim::SeedboxesPlan const plan;
    auto const picks_of = [&](sim::Pick pick) {
        std::set<std::size_t> picks;
        for (std::uint64_t seed = 0; seed < 20; ++seed) {
            for (auto const& buy : sim::economy::Seedbox(plan, pick, market, sim::Dice(seed)).decide().buys) {
                picks.insert(Market::position_of(buy.torrent));
            }
        }
        return picks;
    };
    CHECK(picks_of(sim::Pick::random) == std::set<std::size_t>{0, 1, 2});
    CHECK(picks_of(sim::Pick::newest) == std::set<std::size_t>{2});
    market.pass(25h);
    CHECK(picks_of(sim::Pick::newest).empty());
}

TEST_CASE("a patron pays only those who seed a rare torrent, and keeps to its budget on every day") {
    SmallMarket market;
    market.fetch(1, 0);
    market.fetch(2, 0);
    market.pass(std::chrono::days(30));
    market.set_online(2, false);
    auto const before = market.credits();
    sim::economy::Patron patron({.patron = {.budget = Credits{100}}}, market, sim::Dice(1));
    for (int day = 0; day < 100; ++day) {
        auto const spent = patron.spent();
        patron.plan_rounds(24h);
        market.pass(24h);
        REQUIRE(patron.spent() - spent <= Credits{100});
    }
    auto const after = market.credits();
    CHECK(after[0] > before[0]);
    CHECK(after[1] > before[1]);
    CHECK(after[0] + after[1] - before[0] - before[1] == count(patron.spent()));
    CHECK(market.check());

    sim::economy::Patron choosy({.patron = {.most_seeders = 1}}, market, sim::Dice(1));
    choosy.plan_rounds(240h);
    market.pass(240h);
    CHECK(choosy.spent() == Credits{});
}

} // namespace
} // namespace quid::test
