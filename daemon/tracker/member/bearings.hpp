#pragma once

#include "quid/daemon/tracker/client.hpp"
#include "quid/daemon/tracker/pacing.hpp"

namespace quid::tracker {

struct Destination {
    CommunityId community;
    community::Server tracker;

    bool operator==(Destination const&) const = default;
};

/// Knows where the community's tracker is. Safe to share between threads.
class Bearings {
public:
    Bearings(guests::Credentials credentials, Locator named_tracker)
        : credentials_(std::move(credentials)), named_tracker_(std::move(named_tracker)) {}

    /// Nothing until the wallet is a member.
    [[nodiscard]] std::optional<Destination> current();
    /// Only the bank's server may send members elsewhere. That holds until the profile changes, or `doubt` is called.
    void redirect(community::Server const& from, community::Server const& to);
    /// For a tracker that does not answer.
    void doubt(community::Server const& tracker);

private:
    guests::Credentials credentials_;
    Locator named_tracker_;

    std::mutex mutex_;
    Moment next_look_;
    std::optional<Destination> named_;
    community::Server bank_;
    std::optional<community::Server> redirected_;
};

} // namespace quid::tracker
