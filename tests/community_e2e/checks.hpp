#pragma once

#include "quid/cashlib/community/feed.hpp"
#include "quid/daemon/services/links.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

constexpr std::size_t mib = 1 << 20;

/// Requires a refusal in one line that names the cause.
inline void require_one_line(Outcome const& outcome, std::string_view cause, int status = 1) {
    INFO("expected: " << cause << "\nit says: " << outcome.err);
    REQUIRE(outcome.status == status);
    REQUIRE(outcome.out.empty());
    REQUIRE(std::ranges::count(outcome.err, '\n') == 1);
    REQUIRE(outcome.err.find(cause) != std::string::npos);
}

/// Requires that the wallet's figures and its history both add up to `total`.
inline void require_total(MemberDaemon const& member, std::int64_t total) {
    auto const wallet = member.quid_json({"wallet"});
    INFO(wallet.dump());
    REQUIRE(wallet.at("total") == total);
    std::int64_t parts = 0;
    for (auto const* const figure : {"account", "coins", "promised", "undeposited"}) {
        parts += wallet.at(figure).get<std::int64_t>();
    }
    REQUIRE(parts == total);

    std::int64_t changes = 0;
    for (auto const& line : member.quid_json({"history"})) {
        changes += line.at("change").get<std::int64_t>();
        REQUIRE(line.at("total") == changes);
    }
    REQUIRE(changes == total);
}

/// The date of the arbiter's feed.
[[nodiscard]] inline Instant arbiter_date(services::ServerLinks& links, community::Server const& arbiter) {
    auto const page =
        must(links.read_arbiter_feed(arbiter, encode(community::FeedRequest{community::FeedName::claims})));
    return must(decode<community::FeedPage>(page)).head.value.complete_at.value();
}

[[nodiscard]] inline bool progresses_to(MemberDaemon const& member, std::string const& name, double progress) {
    return eventually([&] { return member.torrent(name).at("progress") >= progress; });
}

} // namespace quid::test
