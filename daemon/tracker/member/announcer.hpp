#pragma once

#include "quid/daemon/tracker/member/agenda.hpp"
#include "quid/daemon/tracker/member/contacts.hpp"
#include "quid/daemon/tracker/member/listener.hpp"
#include "quid/daemon/tracker/member/reachability.hpp"

namespace quid::tracker {

/// Keeps up a visit to the tracker while the peer has torrents to announce. Whatever goes wrong, it ends the visit, and
/// begins another after a pause. It says goodbye when it goes.
class Announcer {
public:
    /// `bank_route` is only looked at, to warn a user who hides from the bank.
    Announcer(Outfit& outfit, http::RouteSource bank_route);

private:
    /// A visit is good for as long as these stay the same.
    struct Circumstances {
        Destination destination;
        http::Route route;
        std::uint16_t port = 0;
        std::string local_address;
        bool speaks_utp = false;

        bool operator==(Circumstances const&) const = default;
    };

    struct Stay {
        Stay(Outfit& outfit, community::Server const& tracker, std::stop_token const& stop);

        Line line;
        Hello hello;
        Moment began = Uptime::now();
        /// As last announced. Nothing before the first announce.
        std::optional<bool> is_reachable;
        std::optional<Listener> listener;
    };

    void run(std::stop_token const& stop);
    [[nodiscard]] Result<> step(std::stop_token const& stop);
    /// Nothing is under way that a step should follow closely.
    [[nodiscard]] bool is_at_rest();
    /// Takes in the peer's presence and the tracker's address. False if there is nothing to announce.
    [[nodiscard]] bool look_around();
    [[nodiscard]] Result<> begin_stay(std::stop_token const& stop);
    [[nodiscard]] Result<> greet();
    [[nodiscard]] Result<> announce(bool whole);
    /// What the user should know of a visit that works. Empty if there is nothing.
    [[nodiscard]] std::string caveat() const;
    void hear(News const& news);
    void fail_stay(Error const& error);
    void end_stay();
    void say_goodbye();
    void report();

    Outfit& outfit_;
    http::RouteSource bank_route_;
    std::shared_ptr<Presence const> presence_;
    /// Nothing while there is nothing to announce.
    std::optional<Circumstances> circumstances_;
    Reachability reachability_;
    std::uint64_t announces_ = 0;
    Duration hold_ = longest_hold;
    Backoff backoff_;
    Moment last_try_;
    Moment next_try_;
    Status status_;
    std::optional<Status> reported_;
    bool has_warned_ = false;
    bool has_warned_of_address_ = false;

    /// For what the listener's thread uses too.
    std::mutex mutex_;
    std::optional<Agenda> agenda_;
    Surroundings surroundings_;
    TokenBucket<Moment> dials_{2 * max_introductions, std::chrono::milliseconds(50)};
    bool tracker_hears_beacon_ = false;
    bool has_new_counts_ = false;

    std::optional<Stay> stay_;
    std::jthread thread_;
};

} // namespace quid::tracker
