#pragma once

#include "quid/daemon/catalogue/copy/copy.hpp"
#include "quid/daemon/node/catalogue/wish_matcher.hpp"
#include "quid/daemon/node/torrents/library.hpp"
#include "quid/daemon/rpc/schema/catalogue.hpp"

namespace quid::node {

/// Holds the daemon's torrents against the catalogue, on a thread of its own. It keeps the prices of published ones
/// right, logs what members ask for, and looks whether a failing tracker has moved. Safe to share between threads.
class Steward {
public:
    Steward(Library& library, catalogue::Copy& copy);

    /// Whether or not another member seeds them.
    [[nodiscard]] std::vector<api::WantedTorrent> wanted();
    [[nodiscard]] std::vector<api::StaleEntry> stale();

private:
    /// A price that the catalogue did not take.
    struct Setback {
        Price price{};
        std::string reason;
        std::chrono::steady_clock::time_point next_try;
    };

    /// What the daemon now asks for something that it published, as a relative price.
    struct Asking {
        catalogue::OwnEntry own;
        std::optional<std::int64_t> id;
        std::optional<Price> price;
    };

    void do_chores();
    [[nodiscard]] std::vector<Asking> askings();
    void follow_prices();
    void log_wanted();
    void look_for_new_tracker();

    Library& library_;
    catalogue::Copy& copy_;
    WishMatcher matcher_{library_};
    std::mutex mutex_;
    std::map<TorrentId, Setback> setbacks_;
    /// By hash.
    std::map<std::string, std::int64_t> logged_requests_;
    /// Nothing while the tracker answers.
    std::optional<std::chrono::steady_clock::time_point> tracker_failed_;
    std::chrono::steady_clock::time_point next_look_;
    std::jthread thread_;
};

} // namespace quid::node
