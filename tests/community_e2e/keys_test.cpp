// Taking an account back, replacing its phrase, and the operator's keys, with the real programs.
#include "checks.hpp"

#include "quid/cashlib/bank/store.hpp"
#include "quid/daemon/http/client.hpp"

namespace quid::test {
namespace {

using Catch::Matchers::Contains;

/// Starts the bank anew, and returns a reader of its metrics.
std::function<std::string()> restart_with_metrics(LocalCommunity& community) {
    auto const address = fmt::format("127.0.0.1:{}", free_port());
    community.stop();
    community.start({"--metrics", address});
    return [url = must(http::Url::parse("http://" + address + "/metrics"))] {
        return must(http::Client(http::ClientOptions{}).get(url)).body;
    };
}

} // namespace

TEST_CASE("A member takes its account back from a thief, and moves to a new phrase") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& member = community.add_member(100);
    require_one_line(member.try_quid({"take-over"}), "nothing to take over");
    auto const leaked = write_text(member / "leaked.txt", member.quid({"phrase", "--bare"}));
    MemberDaemon thief;
    thief.quid({"restore", community.link(), "--phrase-file", leaked});

    REQUIRE(eventually([&] { return member.quid_json({"wallet"}).at("superseded") == true; }));
    CHECK_THAT(member.quid({"wallet"}), Contains("quid take-over") && !Contains("Trouble"));
    member.add(seller.seed(write_noise(seller / "film.mkv", 2 * mib)), seller);
    member.await(1, "waitReason", "superseded");
    require_one_line(member.try_quid({"new-phrase"}), "quid take-over");

    member.call("torrent-stop", {{"ids", 1}});
    member.quid({"take-over"});
    REQUIRE(eventually([&] { return thief.quid_json({"wallet"}).at("superseded") == true; }));
    auto const told = member.quid({"new-phrase"});
    REQUIRE(eventually([&] { return member.quid_json({"wallet"}).at("moving") == false; }));
    auto const phrase = member.quid({"phrase", "--bare"});
    CHECK_THAT(told, Contains(phrase));
    CHECK(phrase != read_text(leaked));
    require_total(member, 100);
    CHECK_THAT(member.quid({"wallet"}), Contains("100 credits are held"));
    require_one_line(member.try_quid({"new-phrase"}), "once in 30 days");

    require_one_line(thief.try_quid({"take-over"}), "has been replaced");
    CHECK_THAT(thief.quid({"wallet"}), Contains("has been replaced"));
    MemberDaemon heir;
    require_one_line(heir.try_quid({"restore", community.link(), "--phrase-file", leaked}), "has been replaced");

    member.stop();
    heir.quid({"restore", community.link(), "--phrase-file", write_text(heir / "phrase.txt", phrase)});
    REQUIRE(eventually([&] { return heir.credits("total") == 100; }));
    CHECK(community.audit().at("granted") == 100);
}

TEST_CASE("A bank whose root key is offline asks for a new key, and makes none by itself") {
    LocalCommunity community;
    auto& member = community.add_member(10);
    TempFolder const safe;
    auto const file = safe / "root.key";
    auto const other = write_text(safe / "notes.txt", "precious");
    require_one_line(community.try_quid({"bank", "take-root-key", other}), "name a new file");
    require_one_line(community.try_quid({"bank", "take-root-key", safe / "absent" / "root.key"}), "cannot write");
    CHECK(read_text(other) == "precious");
    community.quid({"bank", "take-root-key", file});
    using enum std::filesystem::perms;
    CHECK((status(file).permissions() & (group_all | others_all)) == none);

    require_one_line(community.try_quid({"bank", "rotate"}), "--root-key");
    require_one_line(community.try_quid({"bank", "amend", "--key-lifetime", "1s"}), "--root-key");
    require_one_line(community.try_quid({"bank", "rotate", "--root-key", other}), "holds no root key");
    auto const metrics = restart_with_metrics(community);
    CHECK_THAT(metrics(), Contains("\nquid_bank_key_due 0\n"));

    // As it comes back from paper, through a Windows editor.
    auto const typed = write_text(safe / "typed.txt", "\xEF\xBB\xBF" + read_text(file).insert(30, " \r\n"));
    community.quid({"bank", "amend", "--key-lifetime", "1s", "--root-key", typed});
    REQUIRE(eventually([&] { return community.process().err().find("A new key is due") != std::string::npos; }));
    CHECK_THAT(metrics(), Contains("\nquid_bank_key_due 1\n"));
    require_total(member, 10);

    community.quid({"bank", "amend", "--key-lifetime", "90d", "--root-key", file});
    community.quid({"bank", "return-root-key", file});
    community.quid({"bank", "amend", "--claim-window", "2h"});
    auto const log = community.stop().err;
    CHECK(log.find("A new key is due") == log.rfind("A new key is due"));
}

TEST_CASE("Coins over their key's cap are shown to the member, and the operator pays them") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    REQUIRE(eventually([&] { return buyer.credits("coins") > 0; }));
    CHECK_THAT(community.quid({"bank", "kept"}), Contains("no unpaid coins"));
    auto const metrics = restart_with_metrics(community);
    // As if a thief of the key had been here first.
    must(store::Database::open(community.dir() / "bank.db", bank::schema))
        ->execute("UPDATE bank_keys SET redeemed = redeemed + 1000");
    buyer.add(seller.seed(write_noise(seller / "film.mkv", mib), {"--piece-size", "1M"}), seller);

    REQUIRE(eventually([&] { return seller.quid_json({"wallet"}).at("kept") == 1; }));
    CHECK_THAT(seller.quid({"wallet"}), Contains("has not paid 1 credits") && Contains("key is exhausted"));
    // The buyer's own coins are kept too, if it has heard of the next key by now and returned them.
    buyer.stop();
    auto const kept = community.quid_json({"bank", "kept"});
    CHECK(std::ranges::count(kept, Json::parse(R"({"account": 1, "coins": 1, "credit": 1})")) == 1);
    if (kept.size() > 1) {
        community.quid({"bank", "pay-kept", "2"});
    }
    CHECK(community.quid_json({"bank", "kept"}).size() == 1);
    CHECK_THAT(metrics(), Contains("\nquid_bank_kept_credits 1\n"));

    require_one_line(community.try_quid({"bank", "pay-kept", "2"}), "no kept coins");
    community.quid({"bank", "pay-kept", "1"});
    require_one_line(community.try_quid({"bank", "pay-kept", "1"}), "no kept coins");
    REQUIRE(eventually([&] { return seller.quid_json({"wallet"}).at("total") == 1; }));
    CHECK(seller.quid_json({"wallet"}).at("kept") == 0);
    CHECK_THAT(metrics(), Contains("\nquid_bank_kept_credits 0\n"));
}

} // namespace quid::test
