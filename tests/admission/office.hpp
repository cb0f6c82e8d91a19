#pragma once

#include "quid/base/text.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/pki/pki.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

/// With these and P-256, a proof takes a fraction of the usual time.
constexpr std::string_view tight_limits =
    "\n[limits]\nbytes = 560\nsubject-bytes = 96\nattributes = 4\nextensions = 8\nnames = 1\n";

/// An authority that hands out files.
struct Office {
    explicit Office(cert::KeyKind kind = p_256) : authority(TestKey::numbered(kind, 0), "Staff") {}

    /// One file with the certificate and the key.
    std::string issue(TestKey const& key, Draft const& draft) {
        return saved(folder / fmt::format("holder {}.pem", ++files),
                     pem_of("CERTIFICATE", authority.sign(draft)) + key.pem());
    }

    std::string issue(TestKey const& key, std::uint32_t serial = 1) { return issue(key, authority.draft(key, serial)); }

    std::string form(std::string const& text = "") {
        return saved(folder / fmt::format("template {}.toml", ++files), text + std::string(tight_limits));
    }

    /// Returns the link.
    std::string admit(LocalCommunity const& community, CommandLine const& options) const {
        CommandLine command{"bank", "admit", "--ca", authority_file, "--credit", "100"};
        command.insert(command.end(), options.begin(), options.end());
        return std::string(trim(community.quid(command)));
    }

    TempFolder folder;
    int files = 0;
    TestAuthority authority;
    std::string authority_file = saved(folder / "authority.pem", authority.certificate());
};

inline void require_failure(Outcome const& outcome, std::string const& cause, int status = 1) {
    REQUIRE_THAT(outcome.err, Catch::Matchers::Contains(cause));
    REQUIRE(outcome.status == status);
    REQUIRE(outcome.out.empty());
}

} // namespace quid::test
