#include "checks.hpp"

namespace quid::test {

TEST_CASE("An operator's mistakes each get one clear line, and lose nothing") {
    LocalCommunity community;
    auto const keys = must(read_file(community.dir() / "server.keys", mib));
    require_one_line(community.try_quid({"bank", "init", "--listen", community.address()}), "already holds a bank");
    require_one_line(community.try_quid({"arbiter", "init", "--listen", community.address()}), "already holds a bank");
    require_one_line(community.try_quid({"bank", "serve"}), "is in use");
    require_one_line(community.try_quid({"arbiter", "serve"}), "`quid bank`");
    require_one_line(community.try_quid({"bank", "freeze", "9"}), "no account 9");
    require_one_line(community.try_quid({"bank", "invite", "--credit", "lots"}), "--credit", 2);
    REQUIRE(must(read_file(community.dir() / "server.keys", mib)) == keys);

    for (auto const& entry : std::filesystem::directory_iterator(community.dir())) {
        using enum std::filesystem::perms;
        REQUIRE((entry.status().permissions() & (group_all | others_all)) == none);
    }

    TempFolder const scratch;
    auto const unused = scratch / "unused";
    auto const init = [&](CommandLine const& options) {
        CommandLine words{quid_program(), "bank", "init", "--dir", unused};
        words.insert(words.end(), options.begin(), options.end());
        return run(words);
    };
    require_one_line(run({quid_program(), "bank", "serve", "--dir", unused}), "quid bank init");
    require_one_line(init({"--listen", "7450"}), "HOST:PORT", 2);
    require_one_line(init({"--listen", "0.0.0.0:7450"}), "--url");
    require_one_line(init({"--listen", "127.0.0.1:0"}), "fixed port");
    require_one_line(init({"--listen", community.address(), "--url", "http://localhost"}), "https://");
    require_one_line(init({"--listen", community.address(), "--claim-window", "90d"}), "30 days");
    require_one_line(init({"--listen", community.address(), "--arbiter", community.dir() / "server.keys"}),
                     "description");
    REQUIRE_FALSE(exists(unused));

    community.stop();
    remove(community.dir() / "arbiter.db");
    require_one_line(community.try_quid({"bank", "serve"}), "arbiter.db is missing");
}

TEST_CASE("Members follow a bank that has moved") {
    LocalCommunity community;
    auto& member = community.add_member(10);
    community.stop();
    auto const address = fmt::format("127.0.0.1:{}", free_port());
    require_one_line(community.try_quid({"bank", "amend"}), "something to change", 2);
    auto const notice = community.quid({"bank", "amend", "--url", "https://" + address, "--claim-window", "2h"});
    community.start({"--listen", address});

    member.quid({"join", notice.substr(notice.find("quid://"))});
    REQUIRE(eventually([&] { return member.quid_json({"wallet"}).at("notices").empty(); }));
    REQUIRE(member.quid_json({"wallet"}).at("bank") == "https://" + address);
    require_total(member, 10);
}

TEST_CASE("The operator freezes, pardons and grants") {
    LocalCommunity community;
    MemberDaemon member;
    auto const link = community.quid({"bank", "invite", "--credit", "0", "--note", "Ann\033[2J"});
    member.quid({"join", link});
    auto const frozen_is = [&](bool wanted) {
        return eventually([&] { return member.quid_json({"wallet"}).at("frozen") == wanted; });
    };

    community.quid({"bank", "freeze", "1"});
    community.quid({"bank", "grant", "1", "--credit", "64"});
    REQUIRE(frozen_is(true));
    REQUIRE(member.quid({"wallet"}).find("frozen") != std::string::npos);
    auto const account = community.quid_json({"bank", "accounts"}).at(0);
    REQUIRE(account.at("state") == "frozen");
    REQUIRE(account.at("balance") == 64);
    auto const table = community.quid({"bank", "accounts"});
    REQUIRE(table.find("Ann") != std::string::npos);
    REQUIRE(table.find('\033') == std::string::npos);

    community.quid({"bank", "pardon", "1"});
    REQUIRE(frozen_is(false));
    REQUIRE(eventually([&] { return member.credits("coins") > 0; }));
    require_total(member, 64);
}

} // namespace quid::test
