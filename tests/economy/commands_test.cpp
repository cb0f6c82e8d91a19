// The operator's real commands, beside real servers and members.
#include "operated.hpp"

#include "quid/daemon/http/client.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {

using Catch::Matchers::Contains;

TEST_CASE("An operator grants to all, and members and strangers see that in the ledger") {
    LocalCommunity community;
    auto& member = community.add_member(100);
    community.add_member(0);
    auto const status_of = [&](CommandLine const& arguments) { return community.try_quid(arguments).status; };
    CHECK(status_of({"bank", "grant", "all", "1", "--credit", "5"}) == 2);
    CHECK(status_of({"bank", "grant", "all", "--credit", "0"}) == 2);
    CHECK(status_of({"bank", "grant", "1", "9", "--credit", "5"}) == 1);
    CHECK(status_of({"bank", "allowance", "--credit", "5"}) == 2);
    CHECK(status_of({"bank", "allowance", "off", "--every", "1d"}) == 2);
    CHECK(status_of({"bank", "allowance", "--credit", "5", "--every", "0s"}) == 1);
    CHECK(status_of({"bank", "economy", "--by", "year"}) == 2);

    CHECK_THAT(community.quid({"bank", "freeze", "2"}), Contains("can still sell"));
    CHECK(community.quid_json({"bank", "grant", "all", "--credit", "50"}) ==
          Json{{"accounts", 1}, {"credit", 50}, {"total", 50}, {"skipped", 1}});
    CHECK_THAT(community.quid({"bank", "grant", "1", "2", "--credit", "5"}), Contains("each of 2 accounts"));
    REQUIRE(eventually([&] { return member.quid_json({"wallet"}).at("total") == 155; }));

    auto const account = community.quid_json({"bank", "accounts"}).at(0);
    CHECK(account.at("granted") == 155);
    CHECK(account.at("earned") == 0);
    CHECK(account.at("withdrawn").get<int>() - account.at("returned").get<int>() + account.at("balance").get<int>() ==
          155);
    CHECK_THAT(community.quid({"bank", "accounts"}), Contains("At the bank") && !Contains("Balance"));
    auto const economy = community.quid_json({"bank", "economy"});
    CHECK(economy.at("seen") == 2);
    CHECK(economy.at("granted") == 160);
    CHECK(economy.at("warning").is_null());
    CHECK(community.quid_json({"bank", "supply"}).at("measures").at(1).at("credit") == 60);

    community.quid({"bank", "amend", "--standard-price", "2048"});
    community.quid({"bank", "ledger"});
    CHECK_THAT(community.quid({"audit", community.link()}),
               Contains("Grants to several or all") && Contains(": 2048 credits a GiB"));
    auto const row = community.quid_json({"audit", community.link()}).at("row");
    CHECK(row.at("measures").at(1).at("kind") == "many");
    CHECK(row.at("measures").at(1).at("count") == 3);
    CHECK(eventually([&] { return Json::parse(member.try_quid({"audit", "--json"}).out).at("row") == row; }));
    community.quid({"bank", "invite"});
    CHECK(community.quid_json({"bank", "invites"}).back().at("credit") == 3 * 2048);

    community.quid({"bank", "close", "2"});
    CHECK(community.quid_json({"bank", "accounts"}).at(1).at("state") == "closed");
    CHECK(community.quid_json({"bank", "economy"}).at("members") == 1);

    // The account that holds gifts is no member.
    member.quid({"send", "20"});
    CHECK(community.quid_json({"bank", "supply"}).at("in_gifts") == 20);
    CHECK(community.quid_json({"bank", "grant", "all", "--credit", "1"}).at("accounts") == 1);
    CHECK(community.quid_json({"bank", "economy", "--last", "1"}).at("periods").at(0).at("turnover") == 0);
    community.quid({"bank", "ledger"});
    CHECK(community.quid_json({"audit", community.link()}).at("verdict") == "sound");
}

TEST_CASE("Servers pay the allowance once between them, also after a kill") {
    LocalCommunity community;
    auto& member = community.add_member(0);
    auto const address = fmt::format("127.0.0.1:{}", free_port());
    Process const second({quid_program(), "bank", "serve", "--dir", community.dir(), "--listen", address});
    auto const granted = [&] { return community.audit().at("granted").get<int>(); };
    CHECK(community.quid_json({"bank", "allowance"}).at("on") == false);

    CHECK(community.quid_json({"bank", "allowance", "--credit", "64", "--every", "7d"}).at("every") == 7 * 86'400);
    REQUIRE(eventually([&] { return member.quid_json({"wallet"}).at("total") == 64; }));
    community.stop(SIGKILL);
    community.start();
    CHECK_THAT(community.quid({"bank", "allowance", "--credit", "64", "--every", "7d"}), Contains("next payment"));
    CHECK(granted() == 64);

    auto const began = community.quid_json({"bank", "allowance"}).at("last").get<std::int64_t>();
    community.quid({"bank", "allowance", "--credit", "1", "--every", "1s", "--seen-within", "1d"});
    REQUIRE(eventually([&] { return granted() >= 67; }));
    auto const ended = community.quid_json({"bank", "allowance", "off"});
    CHECK(ended.at("next").is_null());
    CHECK(granted() - 64 <= ended.at("last").get<std::int64_t>() - began);
}

TEST_CASE("A server tells its log and its metrics that trade has dried up") {
    LocalCommunity community;
    community.add_member(0);
    community.add_member(0);
    community.stop();
    must(bank::BankStore::open(community.dir() / "bank.db"))
        ->database()
        .execute("UPDATE accounts SET opened = ?", wall_clock() - 8 * day);
    auto const metrics = fmt::format("127.0.0.1:{}", free_port());
    community.start({"--metrics", metrics});
    CHECK(eventually([&] { return community.process().err().find("Trade has dried up") != std::string::npos; }));
    CHECK_THAT(must(http::Client().get(must(http::Url::parse("http://" + metrics + "/metrics")))).body,
               Contains("\nquid_bank_trade_dry 1\n"));
    CHECK_THAT(community.quid({"bank", "economy", "--by", "week"}), Contains("Warning: Trade has dried up"));
}

} // namespace quid::test
