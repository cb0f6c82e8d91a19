#pragma once

#include "quid/cashlib/exchange/exchange.hpp"

namespace quid {

/// What the pass of one side of a session is bound to.
[[nodiscard]] Digest session_pass_context(SessionId const& session, bool is_first);

/// The start of a session: each side shows today's pass, in a proof that holds only for this session and its own role
/// in it. It ends when ours has left and the peer's has given it a name, or has proved false.
class Introductions final : public Exchange {
public:
    Introductions(Services const& services, TorrentId const& torrent, std::shared_ptr<Counterpart> counterpart,
                  SessionId const& session, bool is_first)
        : Exchange(services, torrent, std::move(counterpart)), session_(session), is_first_(is_first) {}

    /// Only the first one counts.
    void take(Introduction introduction);
    [[nodiscard]] bool has_shown_ours() const { return has_shown_ours_; }
    void close() { end(); }

private:
    void step(Instant now) override;
    void show_ours(Instant now);
    void check_theirs(Instant now);

    SessionId session_;
    bool is_first_;
    bool has_shown_ours_ = false;
    std::optional<ShownPass> theirs_;
    Instant next_check_;
};

} // namespace quid
