#include "checks.hpp"

#include "quid/cashlib/community/invite.hpp"

namespace quid::test {
namespace {

std::string in_capitals(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return text;
}

/// As a text editor on Windows would save it, with a word on each line.
std::filesystem::path saved_on_windows(MemberDaemon const& machine, std::string const& phrase) {
    std::string text = "\xEF\xBB\xBF\"";
    for (char const letter : in_capitals(phrase)) {
        text += letter == ' ' ? " \r\n" : std::string(1, letter);
    }
    return write_text(machine / "phrase.txt", text + "\"\r\n");
}

} // namespace

TEST_CASE("Each bad invite gets one clear line, and a pasted one works") {
    LocalCommunity community;
    MemberDaemon member;
    auto const link = community.invite(70);
    auto const join = [&](std::string const& typed) { return member.try_quid({"join", typed}); };

    REQUIRE(member.quid_json({"wallet"}).at("member") == false);
    require_one_line(member.try_quid({"phrase"}), "join");
    require_one_line(join("https://example.org/invite"), "not an invite link");
    require_one_line(join(link.substr(0, link.size() - 3)), "mistyped");
    auto mistyped = link;
    mistyped[link.size() - 20] = link[link.size() - 20] == '0' ? '1' : '0';
    require_one_line(join(mistyped), "mistyped");

    auto forged = must(community::parse_link(link));
    forged.code->bytes[0] ^= 1;
    require_one_line(join(to_link(forged)), "invite");
    forged = must(community::parse_link(link));
    forged.community.bytes[0] ^= 1;
    require_one_line(join(to_link(forged)), "another community");

    community.stop();
    require_one_line(join(link), "cannot reach " + community.address());
    community.start();

    auto const wrapped = in_capitals(link);
    auto const welcome = member.quid({"join", " <" + wrapped.substr(0, 50) + "\r\n", wrapped.substr(50) + ">. "});
    auto const phrase = member.quid_json({"phrase"}).at("phrase").get<std::string>();
    REQUIRE(welcome.find(phrase) != std::string::npos);
    require_total(member, 70);
    require_one_line(join(community.invite(1)), "already");

    MemberDaemon latecomer;
    require_one_line(latecomer.try_quid({"join", link}), "used");
    latecomer.quid({"join", community.invite(3)});
    REQUIRE(community.audit().at("granted") == 73);

    latecomer.stop();
    require_one_line(latecomer.try_quid({"wallet"}), "no daemon is running");
    REQUIRE(member.stop().err.find(phrase) == std::string::npos);
}

TEST_CASE("The phrase restores the account and its coins on a new machine") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& lost = community.add_member(300);
    lost.add(seller.seed(write_noise(seller / "first.bin", 3 * mib)), seller, {"--wait"});
    REQUIRE(payments_settle({&lost, &seller}));
    REQUIRE(eventually([&] { return lost.credits("coins") > 0; }));
    auto const recovery = lost.quid_json({"phrase"});
    std::string const phrase = recovery.at("phrase");
    lost.stop(SIGKILL);
    auto const coins = 297 - community.quid_json({"bank", "accounts"})[1].at("balance").get<int>();

    MemberDaemon fresh;
    auto const restore = [&](std::string const& typed) {
        return fresh.try_quid({"restore", recovery.at("link"), "--phrase-file", saved_on_windows(fresh, typed)});
    };
    require_one_line(restore(phrase.substr(phrase.find(' '))), "phrase");
    require_one_line(fresh.try_quid({"restore", recovery.at("link")}), "phrase");
    REQUIRE(restore(phrase).status == 0);
    REQUIRE(eventually([&] { return fresh.quid_json({"wallet"}).at("recovering") == false; }));
    require_total(fresh, 297);
    REQUIRE(fresh.quid_json({"phrase"}) == recovery);
    REQUIRE(fresh.credits("held") >= coins);
    REQUIRE(fresh.quid({"wallet"}).find("credits are held") != std::string::npos);

    fresh.add(seller.seed(write_noise(seller / "second.bin", 2 * mib)), seller, {"--wait"});
    REQUIRE(eventually([&] { return seller.credits("total") == 5 && seller.credits("undeposited") == 0; }));
    require_total(fresh, 295);
    REQUIRE(community.audit().at("double_spends") == 0);
}

TEST_CASE("Starting from an old copy of the folder gets nobody frozen") {
    LocalCommunity community({.windows = {std::chrono::seconds(5), std::chrono::seconds(2)}});
    auto& seller = community.add_member(0);
    auto& member = community.add_member(200);
    REQUIRE(eventually([&] { return member.credits("coins") > 0; }));
    member.stop();
    MemberDaemon old_copy(Daemon::Start::later);
    copy(member.dir(), old_copy.dir(), std::filesystem::copy_options::recursive);

    member.start();
    member.add(seller.seed(write_noise(seller / "first.bin", 15 * mib)), seller, {"--wait"});
    REQUIRE(payments_settle({&member, &seller}));
    member.stop();

    old_copy.start();
    REQUIRE(eventually([&] { return old_copy.quid_json({"wallet"}).at("superseded") == true; }));
    old_copy.quid({"take-over"});
    old_copy.add(seller.seed(write_noise(seller / "second.bin", 20 * mib)), seller, {"--wait"});
    REQUIRE(eventually([&] { return seller.credits("total") == 35 && seller.credits("undeposited") == 0; }));
    require_total(old_copy, 165);
    REQUIRE(community.audit().at("double_spends") == 0);
    REQUIRE(community.quid_json({"bank", "accounts"})[1].at("state") == "active");
}

} // namespace quid::test
