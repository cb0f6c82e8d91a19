// How an arbiter that runs apart learns its community's parameters from the bank.
#pragma once

#include "quid/cashlib/community/invite.hpp"
#include "quid/daemon/services/links.hpp"
#include "quid/daemon/services/stores.hpp"

#include <atomic>
#include <thread>

namespace quid::services {

/// Fetches the parameters of the community that the link names, and stores them. An invite is not used up.
[[nodiscard]] Result<> join_community(arbiter::Arbiter& arbiter, community::Invite const& link,
                                      http::Route const& route);

/// Fetches new versions in the background, for as long as it lives.
class CommunityFollower {
public:
    CommunityFollower(Stores& stores, http::Route const& route);
    ~CommunityFollower();

    /// Refuses while the arbiter lacks its community, or may lack a version that a request needs and cannot ask. A pass
    /// under an unknown key cannot be checked, so anyone can send such a request, but that only makes deadlines wait.
    [[nodiscard]] Result<> check_up_to_date(arbiter::Arbiter& arbiter);

private:
    Result<> fetch_if_due(arbiter::Arbiter& arbiter);
    void follow();

    Stores& stores_;
    ServerLinks links_;
    /// How many requests had been put off when the bank last answered.
    std::atomic<std::uint64_t> explained_ = 0;
    std::atomic<bool> is_cut_off_ = false;
    std::chrono::steady_clock::time_point next_fetch_;
    std::jthread thread_;
};

} // namespace quid::services
