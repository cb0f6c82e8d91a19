// Real daemons that share an account.
#pragma once

#include "../community_e2e/checks.hpp"
#include "quid/base/text.hpp"
#include "quid/cashlib/bank/bank.hpp"

namespace quid::test {

using Catch::Matchers::Contains;

/// With the default dispute windows, under which a hold would last for hours.
struct Home {
    /// The command must print a link, and nothing else.
    static std::string link_in(std::string const& printed) {
        REQUIRE(std::ranges::count(printed, '\n') == 1);
        REQUIRE(printed.starts_with("quid://"));
        return std::string(trim(printed));
    }

    MemberDaemon& link_to(MemberDaemon const& first) {
        auto& machine = machines.emplace_back();
        CHECK_THAT(machine.quid({"join", link_in(first.quid({"link"}))}), Contains("now belongs to account"));
        return machine;
    }

    /// Waits until the wallet has turned its grant into coins.
    static void await_coins(MemberDaemon const& member, std::int64_t coins) {
        REQUIRE(eventually([&] { return member.credits("coins") >= coins; }));
    }

    void require_no_blame(std::vector<MemberDaemon const*> const& members) const {
        community.quid({"bank", "ledger"});
        for (auto const* const member : members) {
            CHECK(member->quid_json({"bans"}).empty());
            CHECK(member->quid_json({"audit"}).at("verdict") == "sound");
            auto const wallet = member->quid_json({"wallet"});
            INFO(wallet.dump());
            CHECK(wallet.at("frozen") == false);
            CHECK(wallet.at("superseded") == false);
            CHECK(wallet.at("held") == 0);
        }
        CHECK(community.audit().at("double_spends") == 0);
    }

    LocalCommunity community{{.windows = bank::Settings().windows}};
    std::list<MemberDaemon> machines;
};

} // namespace quid::test
