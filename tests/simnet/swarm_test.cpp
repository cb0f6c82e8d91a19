#include "quid/tests/support/catch.hpp"

#include "crowd.hpp"

namespace quid::test {
namespace {

std::string every_regime() {
    return std::string(GENERATE(from_range(sim::regime_names)));
}

TEST_CASE("an honest crowd finishes, and no sooner than its links allow") {
    auto const summary = summary_of(crowd_with({{"regime", every_regime()}}));
    CHECK(figure(summary, "downloads/finished") == 8);
    CHECK(figure(summary, "swarm/delivered_mib") == 8 * 16);
    // The seed needs 16 s to send each piece once, and would need 128 s alone.
    CHECK(figure(summary, "length_s") > 16);
    CHECK(figure(summary, "length_s") < 64);
    CHECK(figure(summary, "class/seed/upload_utilisation") < 1.01);
    CHECK(figure(summary, "class/many/times_banned") == 0);
}

TEST_CASE("a crowd with slow uplinks has a whole copy early, and finishes within twice its bound") {
    auto const summary = summary_of(crowd_with({{"regime", GENERATE("buy-only", "buy-and-barter")},
                                                {"duration", "1h"},
                                                {"torrent.file.pieces", "40"},
                                                {"torrent.file.piece_size", "256 KiB"},
                                                {"class.seed.upload", "100 KiB/s"},
                                                {"class.many.count", "12"},
                                                {"class.many.upload", "40 KiB/s"},
                                                {"class.few.upload", "200 KiB/s"}}));
    CHECK(figure(summary, "downloads/finished") == 14);
    CHECK(figure(summary, "torrent/file/first_copy_cost") < 1.75);
    // All uplinks together need 146 s.
    CHECK(figure(summary, "length_s") < 2 * 146);
}

TEST_CASE("a lone download takes its size over the narrower link") {
    auto const summary = summary_of(crowd_with({{"regime", every_regime()},
                                                {"class.many.count", "0"},
                                                {"class.few.count", "1"},
                                                {"class.few.download", "512K"}}));
    CHECK(figure(summary, "downloads/median_s") > 32);
    CHECK(figure(summary, "downloads/median_s") < 34);
}

TEST_CASE("the seed alone decides the summary") {
    auto const scenario = crowd_with({{"regime", every_regime()},
                                      {"class.few.strategy", GENERATE("sends-garbage", "double-spends")},
                                      {"class.many.online_for", "20s"},
                                      {"class.many.offline_for", "5s"},
                                      {"duration", "1m"}});
    auto const first = summary_of(scenario, 7);
    CHECK(summary_of(scenario, 7).dump() == first.dump());
    CHECK(summary_of(scenario, 8).at("class") != first.at("class"));
}

TEST_CASE("free riders finish where nobody pays, and otherwise get their grant's worth") {
    auto const scenario =
        crowd_with({{"regime", every_regime()}, {"class.few.strategy", "free-rider"}, {"class.few.credit", "5"}});
    auto const summary = summary_of(scenario);
    CHECK(figure(summary, "class/few/given_mib") == 0);
    CHECK(figure(summary, "class/few/most_received_mib") == (scenario.is_paid() ? 5 : 16));
    CHECK(figure(summary, "class/many/finished_share") == 1);
}

TEST_CASE("a tyrant finishes and gives less than it would as an honest peer") {
    auto const given_as = [](char const* strategy) {
        auto const summary = summary_of(crowd_with({{"regime", "tit-for-tat"},
                                                    {"torrent.file.pieces", "128"},
                                                    {"class.few.upload", "4M"},
                                                    {"class.few.seed_for", "0"},
                                                    {"class.few.strategy", strategy}}));
        CHECK(figure(summary, "class/few/finished_share") == 1);
        return figure(summary, "class/few/given_mib");
    };
    CHECK(given_as("tyrant") < given_as("honest"));
}

TEST_CASE("barter saves setups, and a hoarder buys only its first pieces") {
    // Behind a slower seed each piece reaches everyone before the next appears, so nobody has anything to swap.
    auto const crowd_and = [](sim::Override const& change) {
        return crowd_with({{"torrent.file.pieces", "64"}, {"class.seed.upload", "2M"}, change});
    };
    auto const results = or_throw(sim::simulate(crowd_and({"class.few.strategy", "hoarder"}), 1));
    // Its budget is 4 credits, and a piece costs one.
    CHECK(results.peers.back().bought_bytes == 4 * mebibyte);
    CHECK(results.peers.back().bartered_bytes > 0);

    auto const bartering = summary_of(crowd_and({"regime", "buy-and-barter"}));
    auto const buying = summary_of(crowd_and({"regime", "buy-only"}));
    CHECK(figure(buying, "payment/barters") == 0);
    CHECK(figure(bartering, "payment/setups") < 0.8 * figure(buying, "payment/setups"));
}

TEST_CASE("a slow uplink does not hold back a member with credit") {
    auto const median_under = [](char const* regime) {
        return figure(summary_of(crowd_with({{"regime", regime},
                                             {"torrent.file.pieces", "64"},
                                             {"class.seed.upload", "4M"},
                                             {"class.few.upload", "128K"}})),
                      "class/few/median_s");
    };
    CHECK(median_under("buy-and-barter") < 1.5 * median_under("buy-only"));
}

TEST_CASE("cheating in an exchange gains nothing and costs the honest nothing") {
    std::string const strategy = GENERATE("withholds-keys", "sends-garbage", "never-endorses");
    auto const summary =
        summary_of(crowd_with({{"regime", GENERATE("buy-only", "buy-and-barter")}, {"class.few.strategy", strategy}}));
    // Silence proves nothing, so only garbage earns a ban.
    CHECK((figure(summary, "class/few/times_banned") > 0) == (strategy == "sends-garbage"));
    CHECK(figure(summary, "class/many/finished_share") == 1);
    CHECK(figure(summary, "class/many/slowest_s") < 64);
    CHECK(figure(summary, "class/few/most_gain") <= 0);
    CHECK(figure(summary, "class/many/least_gain") >= 0);
    CHECK(figure(summary, "class/seed/least_gain") >= 0);
    CHECK(figure(summary, "money/claims") > 0);
}

TEST_CASE("a double spender is caught, and what it gains the sellers lose") {
    auto const summary = summary_of(
        crowd_with({{"class.few.strategy", "double-spends"}, {"class.few.credit", "2"}, {"class.few.upload", "1K"}}));
    CHECK(figure(summary, "money/double_spends") > 0);
    CHECK(figure(summary, "class/few/finished") == 0);
    CHECK(figure(summary, "money/held") == figure(summary, "money/granted"));
    auto const others = figure(summary, "class/seed/gain") + 6 * figure(summary, "class/many/gain");
    CHECK(std::abs(others + 2 * figure(summary, "class/few/gain")) < 0.01);
}

TEST_CASE("a sender of garbage is banned where nobody pays") {
    auto const summary = summary_of(crowd_with({{"regime", "tit-for-tat"}, {"class.few.strategy", "sends-garbage"}}));
    CHECK(figure(summary, "class/few/given_mib") == 0);
    CHECK(figure(summary, "class/few/times_banned") > 0);
    CHECK(figure(summary, "class/many/finished_share") == 1);
}

TEST_CASE("trade goes on while the bank is down, and is booked afterwards") {
    auto const summary = summary_of(crowd_with({}, "[[outage]]\nof = 'bank'\nfrom = '6s'\nuntil = '1h'\n"));
    CHECK(figure(summary, "downloads/finished") == 8);
    CHECK(figure(summary, "class/seed/credit") == 1024 + figure(summary, "class/seed/given_mib"));
    CHECK(figure(summary, "bank/requests") < figure(summary_of(crowd_with({})), "bank/requests") / 2);
}

TEST_CASE("sellers can still claim after the arbiter was down for longer than a claim window") {
    auto const summary = summary_of(crowd_with({{"class.few.strategy", "never-endorses"}},
                                               "[[outage]]\nof = 'arbiter'\nfrom = '0s'\nuntil = '2h'\n"));
    CHECK(figure(summary, "money/claims") > 0);
    CHECK(figure(summary, "money/stranded") == 0);
    CHECK(figure(summary, "class/seed/gain") == 0);
}

TEST_CASE("the need for credit keeps a torrent alive after its publisher would have left") {
    auto const scenario = crowd_with({{"regime", GENERATE("tit-for-tat", "buy-only")},
                                      {"class.seed.seed_for", "2m"},
                                      {"class.many.seed_for", "0"},
                                      {"class.many.credit_target", "2000"},
                                      {"class.few.arrive_from", "4m"},
                                      {"class.few.give_up_after", "2m"}});
    auto const summary = summary_of(scenario);
    CHECK(figure(summary, "orphaned/started") == 2);
    CHECK(figure(summary, "orphaned/finished") == (scenario.is_paid() ? 2 : 0));
}

TEST_CASE("nobody buys above its price limit") {
    Changes changes{{"class.seed.price", "2048"}};
    CHECK(figure(summary_of(crowd_with(changes)), "swarm/delivered_mib") == 0);
    changes.push_back({"class.few.max_price", "2048"});
    auto const summary = summary_of(crowd_with(changes));
    CHECK(figure(summary, "downloads/finished") == 8);
    CHECK(figure(summary, "class/seed/gain") == figure(summary, "class/seed/given_mib"));
}

TEST_CASE("users prefer popular torrents, and take none before it is published") {
    auto const scenario =
        crowd_with({{"regime", "tit-for-tat"},
                    {"class.many.count", "200"},
                    {"torrent.file.pieces", "1"},
                    {"torrent.file.count", "2"},
                    {"torrent.file.zipf", "2"}},
                   "[[torrent]]\nname = 'late'\npublisher = 'seed'\npublished = '1m'\npopularity = 1000\n");
    std::array<int, 3> downloads{};
    for (auto const& download : or_throw(sim::simulate(scenario, 1)).downloads) {
        ++downloads.at(download.torrent);
    }
    CHECK(downloads[0] > 140);
    CHECK(downloads[1] > 20);
    CHECK(downloads[2] == 0);
}

TEST_CASE("the audit fails if the bank or the wallets are a credit off") {
    auto const money = or_throw(sim::simulate(crowd_with({}), 1)).money.value();
    CHECK(money.granted == Credits{9 * 1024});
    for (auto const part : {&sim::MoneyAudit::balances, &sim::MoneyAudit::outstanding, &sim::MoneyAudit::held}) {
        auto forged = money;
        forged.*part += Credits{1};
        CHECK_FALSE(forged.check());
    }
}

} // namespace
} // namespace quid::test
