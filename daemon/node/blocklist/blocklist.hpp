#pragma once

#include "quid/base/hash.hpp"
#include "quid/daemon/http/client.hpp"
#include "quid/daemon/node/blocklist/ranges.hpp"
#include "quid/daemon/node/settings/settings.hpp"
#include "quid/daemon/rpc/schema/blocklist.hpp"

#include <libtorrent/ip_filter.hpp>
#include <libtorrent/session_handle.hpp>

#include <condition_variable>
#include <filesystem>
#include <thread>

namespace quid::node {

/// Keeps a copy of the list that the settings name, renews it, and has libtorrent refuse its addresses. Any thread may
/// call it.
class Blocklist {
public:
    /// When it returns, the copy is in force. If that is not of the list that the settings name, it has first waited a
    /// few seconds for that list. What the session's filter blocks already stays blocked.
    Blocklist(std::filesystem::path const& folder, http::RouteSource route, lt::session_handle session,
              Settings const& settings);
    ~Blocklist();

    /// The switch takes effect at once. A new list is fetched in the background.
    void follow(Settings const& settings);
    /// Fetches the list now, even if it is switched off. A failure keeps the copy.
    [[nodiscard]] Result<api::BlocklistStatus> update();
    [[nodiscard]] api::BlocklistStatus status();
    /// Makes a download give up, and all later ones.
    void cancel() { web_.cancel(); }

private:
    using Clock = std::chrono::steady_clock;

    void load_copy();
    void renew_when_due(std::stop_token const& stop);
    /// Needs `updating_`.
    [[nodiscard]] Result<> fetch_and_enforce(std::string const& url);
    [[nodiscard]] bool is_due();
    /// These need `mutex_`.
    [[nodiscard]] bool is_on() const { return is_enabled_ && !url_.empty(); }
    void enforce();

    std::filesystem::path const file_;
    http::Client web_;
    lt::session_handle session_;
    lt::ip_filter const other_rules_;

    /// Held for a whole update, and taken before `mutex_`.
    std::mutex updating_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::string url_;
    bool is_enabled_ = false;
    BlockedRanges ranges_;
    /// The hash of the URL and of the state of a local file, which tells whether the copy is of today's list.
    std::string edition_;
    Instant updated_;
    Clock::time_point fetched_;
    std::string error_;
    /// After a failure, that edition is not tried again before `next_try_`.
    std::string failed_edition_;
    Clock::time_point next_try_;
    Duration pause_{};
    bool has_news_ = false;
    bool has_looked_ = false;
    std::jthread renewing_;
};

} // namespace quid::node
