#include "quid/p2p/policy/seedbox.hpp"
#include "quid/tests/support/catch.hpp"

#include <random>
#include <set>

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using p2p::DropReason;
using p2p::Restraint;

TorrentId numbered(int number) {
    return {{static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(number >> 8)}};
}

/// Every torrent has one GiB, and costs 1024 credits.
struct Stall {
    p2p::SeedboxRules rules{.space = 10 * gibibyte, .budget = Credits{10'000}};
    p2p::SeedboxMeans means{.budget_left = Credits{10'000}, .spare = Credits{10'000}};
    std::vector<p2p::SeedboxOffer> offers;
    std::vector<p2p::SeedboxHolding> holdings;
    p2p::SeedboxPolicy policy{1};

    p2p::SeedboxOffer& offer(int number, p2p::Crowd crowd) {
        return offers.emplace_back(p2p::SeedboxOffer{.torrent = numbered(number), .size = gibibyte, .crowd = crowd});
    }
    p2p::SeedboxHolding& hold(int number, Duration age, std::int64_t earned) {
        return holdings.emplace_back(p2p::SeedboxHolding{.torrent = numbered(number),
                                                         .size = gibibyte,
                                                         .crowd = {.seeders = 2},
                                                         .is_whole = true,
                                                         .spent = Credits{1024},
                                                         .since_progress = age,
                                                         .earned_lately = Credits{earned}});
    }
    p2p::SeedboxPlan plan(Duration passed = 1min) { return policy.plan(rules, means, offers, holdings, passed); }

    /// Zero for none.
    int bought(Duration passed = 1min) {
        auto const buys = plan(passed).buys;
        return buys.empty() ? 0 : buys.front().torrent.bytes[0];
    }
    void check_refrains(Restraint reason) {
        auto const planned = plan();
        CHECK(planned.buys.empty());
        CHECK(planned.restraint == reason);
    }
    std::map<int, DropReason> dropped() {
        std::map<int, DropReason> reasons;
        for (auto const& drop : plan().drops) {
            reasons[drop.torrent.bytes[0]] = drop.reason;
        }
        return reasons;
    }
    /// Of the first holding, after so many hours in each of which it earned that much.
    std::int64_t price_after(int hours, std::int64_t earned) {
        auto& held = holdings.front();
        held.since_priced = 1h;
        held.earned_since_priced = Credits{earned};
        for (int hour = 0; hour < hours; ++hour) {
            held.asking = plan().prices.at(0).price;
        }
        return count(held.asking);
    }
};

using Drops = std::map<int, DropReason>;

} // namespace

TEST_CASE_METHOD(Stall, "The seedbox buys what is most wanted for each seeder") {
    offer(1, {.seeders = 30, .wanting = 12});
    offer(2, {.seeders = 1, .wanting = 4});
    offer(3, {.seeders = 1, .wishes = 1});
    CHECK(bought() == 2);
    CHECK(plan().buys.at(0).allowance == Credits{1024 + 16 + 20});
}

TEST_CASE_METHOD(Stall, "It buys nothing that nobody seeds, nobody wants, or that it dropped lately") {
    offer(1, {.seeders = 0, .wanting = 9, .wishes = 9});
    offer(2, {.seeders = 1});
    offer(3, {.seeders = 40, .wanting = 1});
    offer(4, {.seeders = 1, .wanting = 5}).since_dropped = std::chrono::days(27);
    check_refrains(Restraint::nothing_wanted);
    offers.back().since_dropped = std::chrono::days(28);
    CHECK(bought() == 4);
}

TEST_CASE_METHOD(Stall, "An old entry needs more buyers than a new one") {
    auto& entry = offer(1, {.seeders = 1, .wanting = 1});
    CHECK(bought() == 1);
    entry.age = std::chrono::days(30);
    check_refrains(Restraint::nothing_wanted);
    entry.crowd.wanting = 9;
    CHECK(bought() == 1);
}

TEST_CASE_METHOD(Stall, "It remembers downloads that have ended, for a few days") {
    means.spare = Credits{};
    auto& crowd = offer(1, {.seeders = 1}).crowd;
    for (int buyer = 0; buyer < 8; ++buyer) {
        crowd.wanting = 1 - crowd.wanting;
        CHECK(bought() == 0);
    }
    means.spare = Credits{10'000};
    CHECK(bought() == 1);
    CHECK(bought(std::chrono::days(7)) == 0);
    CHECK(policy.watched().empty());
}

TEST_CASE_METHOD(Stall, "Each of the user's bounds stops a purchase, and is named") {
    offer(1, {.seeders = 1, .wanting = 4});
    REQUIRE(bought() == 1);
    SECTION("price") {
        rules.max_price = Price{1023};
        check_refrains(Restraint::price);
    }
    SECTION("space") {
        rules.space = gibibyte - 1;
        check_refrains(Restraint::space);
    }
    SECTION("drive") {
        means.free_disk = gibibyte - 1;
        check_refrains(Restraint::disk);
    }
    SECTION("budget") {
        means.budget_left = Credits{1024};
        check_refrains(Restraint::budget);
    }
    SECTION("credit") {
        means.spare = Credits{1024};
        check_refrains(Restraint::credit);
    }
    SECTION("downloads") {
        hold(2, 1min, 0).is_whole = false;
        hold(3, 1min, 0).is_whole = false;
        check_refrains(Restraint::busy);
    }
}

TEST_CASE_METHOD(Stall, "With no credit it takes the rarest free torrent, and gives that up for one that pays") {
    means = {};
    offer(1, {.seeders = 1, .wanting = 9});
    offer(2, {.seeders = 9}).price = Price::free;
    offer(3, {.seeders = 1}).price = Price::free;
    CHECK(bought() == 3);

    offers.pop_back();
    rules.space = gibibyte;
    hold(3, 1h, 0).listed = Price::free;
    CHECK(dropped().empty());
    means = {.budget_left = Credits{10'000}, .spare = Credits{10'000}};
    CHECK(bought() == 1);
    CHECK(dropped() == Drops{{3, DropReason::displaced}});
}

TEST_CASE_METHOD(Stall, "One member who makes up demand gets half of the budget at most") {
    rules.space = 100 * gibibyte;
    for (int number = 1; number <= 50; ++number) {
        offer(number, {.seeders = 1, .wishes = 5});
    }
    for (int round = 0; round < 100; ++round) {
        for (auto& faked : offers) {
            faked.crowd.wanting = round % 2;
        }
        for (auto const& buy : plan().buys) {
            means.budget_left -= buy.allowance;
            means.thin_stakes += buy.is_thin ? buy.allowance : Credits{};
            std::erase_if(offers, [&](auto const& each) { return each.torrent == buy.torrent; });
        }
    }
    CHECK(means.budget_left >= Credits{5000});
    check_refrains(Restraint::thin_demand);
    offer(99, {.seeders = 2, .wanting = 2});
    CHECK(bought() == 99);
}

TEST_CASE_METHOD(Stall, "Seedboxes that see the same counts spread over the torrents") {
    for (int number = 1; number <= 10; ++number) {
        offer(number, {.seeders = 2, .wanting = 3});
    }
    std::multiset<int> chosen;
    for (std::uint64_t taste = 0; taste < 100; ++taste) {
        policy = p2p::SeedboxPolicy(taste);
        chosen.insert(bought());
    }
    for (int const number : chosen) {
        REQUIRE(chosen.count(number) <= 25);
    }
}

TEST_CASE_METHOD(Stall, "Prices follow demand, and stay within the bounds") {
    auto& held = hold(1, 1h, 0);
    CHECK(price_after(5, 0) == 1024);
    held.crowd.wanting = 1;
    CHECK(price_after(1, 0) < 1024);
    CHECK(price_after(50, 0) == 512);
    CHECK(price_after(1, 10) > 512);
    CHECK(price_after(50, 10) == 1024);
    held.asking = Price{600};
    held.crowd.wanting = 0;
    CHECK(price_after(1, 0) == 1024);
    held.crowd.wanting = 1;

    rules.lowest = Price{900};
    rules.highest = Price{3000};
    CHECK(price_after(50, 10) == 3000);
    // Buyers with default limits cannot pay more than this.
    CHECK(price_after(1, 0) == 1024);
    CHECK(price_after(50, 0) == 900);
    held.crowd.seeders = 0;
    CHECK(price_after(1, 0) == 1024);

    held.since_priced = 1min;
    CHECK(plan().prices.empty());
    rules.highest = Price{950};
    CHECK(plan().prices.at(0).price == Price{950});
}

TEST_CASE_METHOD(Stall, "It drops what has stopped paying or cannot be completed, but not the last copy") {
    hold(1, std::chrono::days(8), 0);
    hold(2, std::chrono::days(8), 1);
    hold(3, std::chrono::days(6), 0);
    hold(4, std::chrono::days(8), 0).crowd.seeders = 0;
    hold(5, 7h, 0).is_whole = false;
    hold(6, std::chrono::days(8), 0).is_whole = false;
    hold(7, 7h, 0).is_whole = false;
    holdings.back().spent = Credits{};
    CHECK(dropped() == Drops{{1, DropReason::idle}, {6, DropReason::stalled}, {7, DropReason::stalled}});
}

TEST_CASE_METHOD(Stall, "When space is short, what earns least goes first") {
    rules.space = 3 * gibibyte;
    hold(1, std::chrono::days(8), 5000);
    hold(2, std::chrono::days(8), 100);
    hold(3, 1h, 0);
    offer(9, {.seeders = 1, .wanting = 9});
    CHECK(dropped() == Drops{{2, DropReason::displaced}});
    holdings[1].earned_lately = Credits{4000};
    check_refrains(Restraint::space);
    rules.space = gibibyte;
    CHECK(dropped() == Drops{{2, DropReason::over_space}, {3, DropReason::over_space}});
}

TEST_CASE("No plan passes the space, the budget or the bounds on prices") {
    std::mt19937 dice(1);
    auto const up_to = [&](std::int64_t most) { return std::uniform_int_distribution<std::int64_t>(0, most)(dice); };
    int purchases = 0;
    for (int market = 0; market < 500; ++market) {
        Stall stall;
        stall.rules.space = up_to(12 * gibibyte);
        stall.rules.lowest = Price{up_to(1500)};
        stall.rules.highest = Price{count(*stall.rules.lowest) + up_to(1500)};
        stall.means = {Credits{up_to(10'000)}, Credits{up_to(10'000)}};
        std::map<TorrentId, std::int64_t> sizes;
        std::int64_t used = 0;
        for (int number = 1; number <= 5; ++number) {
            auto& held = stall.hold(number, std::chrono::days(up_to(14)), up_to(1) * up_to(2000));
            held.asking = Price{up_to(4000)};
            used += sizes[held.torrent] = held.size = up_to(2 * gibibyte);
            auto& offer = stall.offer(10 + number, {up_to(4), up_to(4), up_to(4)});
            offer.price = Price{up_to(1) * up_to(1500)};
            sizes[offer.torrent] = offer.size = up_to(5 * gibibyte);
        }
        auto const plan = stall.plan();
        for (auto const& drop : plan.drops) {
            used -= sizes.at(drop.torrent);
        }
        for (auto const& buy : plan.buys) {
            ++purchases;
            used += sizes.at(buy.torrent);
            REQUIRE(buy.allowance <= std::min(stall.means.budget_left, stall.means.spare));
            REQUIRE(buy.asking == std::clamp(buy.asking, *stall.rules.lowest, *stall.rules.highest));
        }
        for (auto const& ask : plan.prices) {
            REQUIRE(ask.price == std::clamp(ask.price, *stall.rules.lowest, *stall.rules.highest));
        }
        REQUIRE(used <= stall.rules.space);
    }
    CHECK(purchases > 100);
}

} // namespace quid::test
