// Who may open a claim, and with what.
#pragma once

#include "quid/cashlib/arbiter/docket.hpp"
#include "quid/cashlib/community/parameters_source.hpp"

#include <atomic>
#include <mutex>

namespace quid::arbiter {

/// How long the arbiter remembers its lag behind the calendar: the longest claim window, and as much again for the
/// deadlines that members set while it was down.
constexpr Duration lag_memory = std::chrono::days(60);

struct AdmittedSetup {
    SetupFacts facts;
    /// Its windows are not those at hand, but may be those of the newer version that it names.
    bool needs_newer_parameters = false;
};

/// Safe to share between threads.
class Admission {
public:
    Admission(Docket const& docket, community::ParametersSource source, ecash::Scheme& scheme)
        : docket_(docket), source_(std::move(source)), scheme_(scheme) {}

    /// Reads the versions that are new. Null while the community is unknown.
    [[nodiscard]] std::shared_ptr<community::Charter const> newest_charter();
    /// Refuses a setup whose windows or arbiter cannot be the community's.
    [[nodiscard]] Result<AdmittedSetup> check_setup(EncodedSetup const& encoded);
    [[nodiscard]] Result<> check_pass(Instant now, ShownPass const& pass, PassScope scope, Claim const& claim);
    /// Whether its opener has room for the claim. Only a transaction's answer is final.
    [[nodiscard]] Result<> check_room(Claim const& claim) const;
    [[nodiscard]] std::uint64_t requests_put_off() const { return put_off_; }
    /// This can stop the arbiter's clock, so it comes after every check that can be made.
    [[nodiscard]] tl::unexpected<Error> put_off();

private:
    /// Reads newer versions only if those at hand do not suffice.
    [[nodiscard]] Result<std::shared_ptr<community::Charter const>>
    charter(std::function<bool(community::Charter const&)> const& suffices);

    Docket const& docket_;
    community::ParametersSource source_;
    ecash::Scheme& scheme_;
    std::atomic<std::uint64_t> put_off_ = 0;
    std::mutex mutex_;
    std::shared_ptr<community::Charter const> charter_;
};

} // namespace quid::arbiter
