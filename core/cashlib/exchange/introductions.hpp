#pragma once

#include "quid/cashlib/exchange/exchange.hpp"

namespace quid {

/// What the pass of one side of a session is bound to.
[[nodiscard]] Digest session_pass_context(SessionId const& session, bool is_first);

/// Each side of a session shows today's pass, at the start and again each day, in a proof that holds only for this
/// session and its own role in it. A valid one gives the peer its name.
class Introductions final : public Exchange {
public:
    Introductions(Services const& services, TorrentId const& torrent, std::shared_ptr<Counterpart> counterpart,
                  SessionId const& session, bool is_first)
        : Exchange(services, torrent, std::move(counterpart)), session_(session), is_first_(is_first) {}

    void take(Introduction introduction) { theirs_ = std::move(introduction.pass); }
    /// The day of the peer's last valid pass.
    [[nodiscard]] std::optional<Day> their_day() const { return their_day_; }
    /// The peer has shown no pass of today or yesterday, as when its account was revoked.
    [[nodiscard]] bool has_expired() const;
    void close() { end(); }

private:
    void step(Instant now) override;
    void show_ours(Instant now);
    void check_theirs(Instant now);

    SessionId session_;
    bool is_first_;
    std::optional<Day> our_day_;
    std::optional<Day> their_day_;
    /// Until it is checked.
    std::optional<ShownPass> theirs_;
    Instant next_check_;
};

} // namespace quid
