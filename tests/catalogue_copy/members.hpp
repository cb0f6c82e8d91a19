#pragma once

#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

/// Makes a torrent of a new file of 2 MiB, and returns its hash.
inline std::string share(MemberDaemon& member, std::string const& name, CommandLine const& options = {}) {
    member.create(write_noise(member / name, 2 << 20), options);
    return member.torrent(name).at("hash");
}

inline std::vector<std::string> names_found(MemberDaemon const& member, CommandLine words = {}) {
    words.insert(words.begin(), "search");
    std::vector<std::string> names;
    std::ranges::transform(member.quid_json(words), std::back_inserter(names),
                           [](Json const& entry) { return entry.at("name").get<std::string>(); });
    std::ranges::sort(names);
    return names;
}

/// A search waits only a second for news, which a busy machine may miss.
inline bool comes_to_list(MemberDaemon const& member, std::vector<std::string> const& names) {
    return eventually([&] { return names_found(member) == names; });
}

inline void check_refusal(Outcome const& outcome, std::string const& reason) {
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Catch::Contains(reason));
}

} // namespace quid::test
