#pragma once

#include "quid/daemon/http/client.hpp"
#include "quid/daemon/tracker/member/bearings.hpp"
#include "quid/daemon/tracker/messages.hpp"

#include <stop_token>

namespace quid::tracker {

/// What it takes to talk to the tracker under one pseudonym.
struct Outfit {
    guests::Guest guest;
    Bearings& bearings;
    http::RouteSource route;
    LocalPeer& peer;
};

/// Refuses a tracker that cannot see its members' addresses.
[[nodiscard]] Result<http::Url> url_of(community::Server const& tracker);

/// One thread's connection to a tracker.
class Line {
public:
    /// A request may take `timeout`, and as long again to connect, though not more than 10 seconds. `stop` cuts it off.
    Line(Outfit& outfit, community::Server tracker, Duration timeout, std::stop_token const& stop);

    [[nodiscard]] community::Server const& tracker() const { return tracker_; }

    /// Fails for Forgotten, and for Elsewhere, which it passes on to the bearings.
    [[nodiscard]] Result<Reply> ask(Request const& request);
    template <class Wanted>
    [[nodiscard]] Result<Wanted> ask_for(Request const& request) {
        QUID_TRY(reply, ask(request));
        if (auto* const wanted = std::get_if<Wanted>(&reply)) {
            return std::move(*wanted);
        }
        return fail_for_now("{} gives an answer that does not fit the request", tracker_.url);
    }

private:
    Outfit& outfit_;
    community::Server tracker_;
    http::Client client_;
    std::stop_callback<std::function<void()>> on_stop_;
};

/// Pauses that grow. They are random, so that the members of a tracker that has restarted do not all return at once.
class Backoff {
public:
    [[nodiscard]] Duration next();
    void reset() { ceiling_ = {}; }

private:
    Duration ceiling_{};
};

/// From `least` to `most`, at random.
[[nodiscard]] Duration between(Duration least, Duration most);

/// False if it was cut short.
bool pause_for(Duration pause, std::stop_token const& stop);

} // namespace quid::tracker
