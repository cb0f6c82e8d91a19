#pragma once

#include "quid/daemon/tracker/member/line.hpp"

#include <thread>

namespace quid::tracker {

/// Keeps a Listen waiting at the tracker, until it goes or a request fails.
class Listener {
public:
    struct End {
        Error error;
        /// Nothing at all came back, as when a NAT has forgotten a connection that was silent for too long.
        bool was_silence = false;
    };

    /// `on_news` runs on the listener's thread. Each Listen is held for three quarters of `hold`, or up to all of it.
    Listener(Outfit& outfit, community::Server const& tracker, Duration hold, std::function<void(News const&)> on_news);

    /// Nothing while it listens.
    [[nodiscard]] std::optional<End> end();

private:
    End listen(Line& line, Duration hold, std::stop_token const& stop);

    std::function<void(News const&)> on_news_;
    std::mutex mutex_;
    std::optional<End> end_;
    std::jthread thread_;
};

} // namespace quid::tracker
