// The ledger and the operator's commands, on real processes.
#include "quid/cashlib/bank/store.hpp"
#include "quid/daemon/http/client.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include <fstream>

namespace quid::test {
namespace {

using Catch::Matchers::Contains;
using namespace std::chrono_literals;

Json audit_of(MemberDaemon const& member) {
    return member.call("wallet-get")["audit"];
}

} // namespace

TEST_CASE("Daemons audit each row by themselves, and trade on through a scheduled change of key") {
    LocalCommunity bank({.windows = {8s, 4s}});
    auto& seller = bank.add_member(0);
    auto& buyer = bank.add_member(100);
    CHECK_THAT(buyer.quid({"audit"}), Contains("no row yet"));
    bank.quid({"bank", "amend", "--ledger-period", "1s"});
    auto const buy = [&](std::string const& name) {
        buyer.add(seller.seed(write_noise(seller / name, 4 << 20)), seller, {"--wait"});
        REQUIRE(payments_settle({&seller, &buyer}));
    };
    buy("before");
    bank.quid({"bank", "amend", "--key-lifetime", "1s"});
    REQUIRE(eventually([&] { return bank.process().err().find("signs with a new key") != std::string::npos; }, 10min));
    bank.quid({"bank", "amend", "--key-lifetime", "90d"});
    buy("after");

    auto const rows = bank.quid_json({"bank", "supply"})["ledger_rows"].get<int>();
    for (auto const* const member : {&seller, &buyer}) {
        REQUIRE(eventually([&] { return audit_of(*member)["row"]["number"] > rows; }));
        CHECK(audit_of(*member)["verdict"] == "sound");
        CHECK(audit_of(*member)["row"]["granted"] == 100);
    }
    CHECK(seller.credits("total") == 8);
    CHECK(buyer.credits("total") == 92);
    CHECK_THAT(buyer.quid({"audit"}), Contains("agree with this wallet's history"));
    CHECK_THAT(output_of({quid_program(), "audit", bank.invite(0)}), Contains("Checked rows 1 to"));
}

TEST_CASE("An operator who prints money fails every audit, with the evidence") {
    LocalCommunity bank;
    auto const& member = bank.add_member(100);
    bank.add_member(0);
    auto const link = bank.invite(0);
    CHECK_THAT(bank.quid({"bank", "ledger"}), Contains("Published row 1, of 2 accounts: 100 credits"));
    CHECK(member.quid_json({"audit"})["verdict"] == "sound");

    must(store::Database::open(bank.dir() / "bank.db", bank::schema))
        ->execute("UPDATE accounts SET balance = 50 WHERE number = 2");
    bank.quid({"bank", "ledger"});
    for (auto const& outcome : {member.try_quid({"audit"}), run({quid_program(), "audit", link})}) {
        CHECK(outcome.status == 1);
        CHECK_THAT(outcome.err, Contains("row 2 is wrong") && Contains("add up to the 100 granted"));
        CHECK_THAT(outcome.out, Contains("Evidence: the bank signed row 2"));
    }
    CHECK_THAT(member.quid({"wallet"}), Contains("The bank has failed its audit"));

    // The operator takes the credit back, and a grant with it.
    must(store::Database::open(bank.dir() / "bank.db", bank::schema))
        ->execute("UPDATE accounts SET balance = 0, granted = 0");
    auto report = Json::object();
    REQUIRE(eventually([&] {
        report = Json::parse(member.try_quid({"audit", "--all", "--json"}).out);
        return report["faults"].size() > 1;
    }));
    CHECK(report["reason"] == report["faults"][0]["reason"]);
    CHECK(report["faults"][1]["slips"].size() == 2);
    CHECK_FALSE(audit_of(member)["faults"][1].contains("slips"));

    auto const weigh = [&] {
        auto const file = bank.dir() / "report.json";
        std::ofstream(file) << report;
        return run({quid_program(), "audit", link, "--evidence", file});
    };
    auto const proved = weigh();
    CHECK(proved.status == 1);
    CHECK_THAT(proved.out, Contains("Fault 1 is proved: row 2 is wrong") && Contains("Fault 2 is proved"));
    report["faults"][0]["evidence"].erase(1);
    report["faults"][1]["slips"].erase(1);
    auto const unproved = weigh();
    CHECK(unproved.status == 0);
    CHECK_THAT(unproved.out, Contains("proves no fault"));
    bank.stop();
    CHECK_THAT(run({quid_program(), "audit", link}).err, Contains("cannot connect") || Contains("refused"));
}

TEST_CASE("Peers find out that the bank has shown them different rows, and it must admit that in public") {
    LocalCommunity bank;
    auto& one = bank.add_member(0);
    auto& other = bank.add_member(0);
    TempFolder const spare;
    bank.quid({"bank", "backup", "-o", spare / "copy"});
    other.stop();
    bank.quid({"bank", "ledger"});
    CHECK(one.quid_json({"audit"})["verdict"] == "sound");

    bank.stop();
    std::filesystem::remove_all(bank.dir());
    std::filesystem::rename(spare / "copy", bank.dir());
    bank.quid({"bank", "ledger"});
    bank.start();
    other.start();
    CHECK(other.quid_json({"audit"})["verdict"] == "sound");
    CHECK(audit_of(one)["verdict"] == "sound");

    other.add(one.seed(write_noise(one / "film", 1 << 20)), one);
    for (auto const* const member : {&one, &other}) {
        REQUIRE(eventually([&] { return audit_of(*member)["row"]["gaps"].size() == 1; }));
    }
    CHECK(bank.quid_json({"bank", "supply"})["gaps"] == 1);
}

TEST_CASE("An operator lists and withdraws invites, and watches the supply") {
    LocalCommunity bank;
    bank.add_member(70);
    auto const unwanted = bank.quid({"bank", "invite", "--credit", "5", "--note", "a\x1B[2Jb"});
    auto const brief = bank.quid({"bank", "invite", "--expires", "1s"});
    bank.quid({"bank", "invite", "--credit", "9"});
    bank.quid({"bank", "uninvite", "2"});
    CHECK(bank.try_quid({"bank", "uninvite", "1"}).status == 1);
    REQUIRE(eventually([&] { return bank.quid_json({"bank", "invites"})[2]["state"] == "expired"; }));
    CHECK_THAT(bank.quid({"bank", "invites"}),
               Contains("used") && Contains("withdrawn") && Contains("open") && !Contains("\x1B"));
    MemberDaemon const stranger;
    for (auto const& link : {unwanted, brief}) {
        CHECK_THAT(stranger.try_quid({"join", link}).err, Contains("expired or was withdrawn"));
    }
    auto const supply = bank.quid_json({"bank", "supply"});
    CHECK(supply["granted"] == 70);
    CHECK(supply["invited"] == 9);

    auto const address = fmt::format("127.0.0.1:{}", free_port());
    bank.stop();
    bank.start({"--metrics", address});
    http::Client client({.any_key = true});
    auto const get = [&](std::string const& url) { return must(client.get(must(http::Url::parse(url)))); };
    CHECK_THAT(get("http://" + address + "/metrics").body,
               Contains("\nquid_bank_accounts{state=\"active\"} 1\n") && Contains("\nquid_bank_invited_credits 9\n"));
    CHECK(get("http://" + address + "/health").status == 200);
    CHECK(get("https://" + bank.address() + "/health").status == 200);
    CHECK(get("https://" + bank.address() + "/metrics").status == 404);
}

} // namespace quid::test
