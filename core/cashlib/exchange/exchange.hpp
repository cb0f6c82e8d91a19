// An exchange passes through two machines on each side:
//
//            before its signature: in memory, ends with the connection     from its signature on: stored
//   buyer    Ordering                                                      Purchase
//   seller   Supplying                                                     Sale
//
// Each is in one state at a time, and takes the step that follows from it. A restart rebuilds the last two from their
// records.
#pragma once

#include "quid/cashlib/exchange/services.hpp"

namespace quid {

/// How long the other side may take over one step. Control messages can wait behind ciphertext on a slow link.
constexpr Duration reply_patience = std::chrono::minutes(5);

/// How long a signed contract waits for the other side before it turns to the arbiter, which costs nobody anything.
[[nodiscard]] constexpr Duration contract_patience(DisputeWindows const& windows) {
    return std::min<Duration>(std::chrono::seconds(10), resolve_window(windows) / 4);
}

/// Puts `accusation` before an error that is a peer's fault. Any other error accuses nobody.
[[nodiscard]] Error accusing(std::string_view accusation, Error error);

class Exchange : public std::enable_shared_from_this<Exchange> {
public:
    Exchange(Exchange const&) = delete;
    Exchange& operator=(Exchange const&) = delete;
    virtual ~Exchange() = default;

    /// Call it once after construction, and then a few times a second.
    void advance(Instant now);
    [[nodiscard]] bool is_over() const { return over_; }
    /// It met an error of our own again and again, and rests until the program starts anew. Its record stays.
    [[nodiscard]] bool is_halted() const { return own_errors_ >= most_own_errors; }
    [[nodiscard]] Counterpart const& counterpart() const { return *counterpart_; }

protected:
    Exchange(Services const& services, TorrentId const& torrent, std::shared_ptr<Counterpart> counterpart)
        : services_(services), torrent_(torrent), counterpart_(std::move(counterpart)) {}

    virtual void step(Instant now) = 0;

    /// A continuation for work that runs beside the steps.
    template <class Handler>
    auto meanwhile(Handler handler) {
        return [self = shared_from_this(), handler = std::move(handler)](Instant now, auto&& result) mutable {
            handler(now, std::forward<decltype(result)>(result));
            self->take_news(now);
        };
    }

    /// A continuation for work that the next step waits for.
    template <class Handler>
    auto await(Handler handler) {
        busy_ = true;
        return meanwhile([this, handler = std::move(handler)](Instant now, auto&& result) mutable {
            busy_ = false;
            handler(now, std::forward<decltype(result)>(result));
        });
    }

    /// The same for work that has to succeed: `handler` gets only a success, and a failed step is taken again later.
    template <class Handler>
    auto await_success(char const* task, Handler handler) {
        return await([this, task, handler = std::move(handler)](Instant now, auto&& result) mutable {
            if (result) {
                succeeded();
                handler(now, std::forward<decltype(result)>(result));
            } else {
                retry_later(now, task, result.error());
            }
        });
    }

    /// Steps on after an event, and tells the observer.
    void take_news(Instant now);
    /// Tells the user once that Quid could not do `task`, such as "store a contract", and takes the step again later.
    void retry_later(Instant now, std::string_view task, Error const& error);
    /// The same for a step that is not taken again.
    void tell_of_error(Instant now, std::string_view task, Error const& error);
    void succeeded();
    [[nodiscard]] bool is_waiting() const { return busy_ || over_; }
    /// How often in a row the present step has failed.
    [[nodiscard]] int failures() const { return failures_; }
    /// New input is worth a step even while a retry is pending.
    void retry_now() { retry_at_ = {}; }
    void end() { over_ = true; }
    void tell(Instant now, Gravity gravity, std::string const& news) const;
    void caught(Instant now, std::string what) const;
    /// Ends the connection to a peer that has left a step unanswered.
    void timed_out(std::string const& what) const;

    Services const& services_;
    TorrentId torrent_;
    std::shared_ptr<Counterpart> counterpart_;

private:
    /// A bug or a damaged store fails the same way each time. A few tries cover an error that was wrongly taken for
    /// one.
    static constexpr int most_own_errors = 5;

    bool busy_ = false;
    bool over_ = false;
    int failures_ = 0;
    int own_errors_ = 0;
    std::string last_error_;
    Instant retry_at_;
};

} // namespace quid
