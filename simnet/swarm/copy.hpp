// Who has which pieces, and who is connected to whom. This much is the same in every regime.
#pragma once

#include "quid/p2p/policy/picker.hpp"
#include "quid/simnet/engine/network.hpp"
#include "quid/simnet/scenario/scenario.hpp"

namespace quid::sim {

class Copy;
class Peer;

struct Torrent {
    std::size_t index = 0;
    TorrentGroup const& plan;
    /// What a tracker would list.
    std::vector<Copy*> present;
    /// Its rate is 1 while any of those is complete.
    Integral seeded;
    std::size_t seeds = 0;
    std::size_t publishers_present = 0;
    /// The pieces that any downloader has gained.
    p2p::PieceSet spread;
};

/// One end of a connection.
class Wire : public std::enable_shared_from_this<Wire> {
public:
    Wire(Copy& ours, Copy& theirs);
    virtual ~Wire() = default;

    /// Closes the connection as soon as that harms nobody.
    virtual void part() { close(); }
    /// The other end learns of it after the messages that are on their way.
    void close();
    [[nodiscard]] bool is_open() const { return state_ == State::open; }
    /// The peer at either end is frozen or without power.
    [[nodiscard]] bool is_silent() const { return silent_since_.has_value(); }

protected:
    virtual void on_open() = 0;
    virtual void on_close() = 0;
    virtual void on_have(PieceIndex piece) = 0;
    /// `is_silent` has changed.
    virtual void on_silence() {}

    /// The other end, while this one is open. Both are of one type.
    template <class Self>
    [[nodiscard]] Self& other() const {
        return static_cast<Self&>(*other_);
    }
    /// Runs `event` after a delay, or once this end's peer thaws, if this end is still open then.
    template <class Event>
    void later(Duration delay, Event event) {
        after(delay, [self = shared_from_this(), event = std::move(event)]() mutable {
            if (self->is_open()) {
                event();
            }
        });
    }

    Clock& clock_;
    Duration const latency_;
    Copy& ours_;
    Copy& theirs_;
    Flow upload_;

private:
    friend Copy;
    enum class State : std::uint8_t { dialling, open, closed };

    void after(Duration delay, Clock::Event event);
    void shut();
    void review_silence();

    State state_ = State::dialling;
    std::shared_ptr<Wire> other_;
    std::optional<Instant> silent_since_;
};

/// One peer's copy of a torrent, whole or not.
class Copy {
public:
    Copy(Peer& owner, Torrent& of, bool is_publisher);
    Copy(Copy const&) = delete;
    Copy& operator=(Copy const&) = delete;

    [[nodiscard]] p2p::PieceSet const& have() const { return have_; }
    /// What it tells the other that it has.
    [[nodiscard]] p2p::PieceSet shown_to(Copy const& other) const;
    /// Whether a neighbour shows a piece that it lacks.
    [[nodiscard]] bool has_source() const;
    [[nodiscard]] bool is_complete() const { return missing_ == 0; }
    [[nodiscard]] bool is_present() const { return place_.has_value(); }
    [[nodiscard]] std::vector<std::shared_ptr<Wire>> const& wires() const { return wires_; }
    /// With this copy's pieces marked.
    [[nodiscard]] p2p::Picker make_picker() const;

    /// Takes pieces that passed their check, and announces them.
    void gain(PieceList const& pieces);
    void join();
    enum class Manner : std::uint8_t { politely, abruptly, silently };
    void leave(Manner manner);
    /// Call it when its peer goes silent or comes back.
    void review_silence();
    /// Asks the tracker for peers, if it has too few or they brought nothing since it last asked.
    void announce();
    void disconnect_from(Peer const& offender);

    Peer& peer;
    Torrent& torrent;

private:
    friend Wire;

    [[nodiscard]] std::size_t wanted_connections() const;
    [[nodiscard]] bool is_full() const { return wires_.size() >= 4 * wanted_connections(); }
    /// By the tracker. Connections that stand do not depend on it.
    [[nodiscard]] bool is_admitted() const;
    void dial(std::size_t connections);
    void connect(Copy& other);
    void count_seed(int change);
    void note_spread(PieceIndex piece);

    p2p::PieceSet have_;
    std::size_t missing_;
    std::size_t missing_at_announce_ = 0;
    bool is_publisher_;
    /// Its position in the torrent's list.
    std::optional<std::size_t> place_;
    std::vector<std::shared_ptr<Wire>> wires_;
};

} // namespace quid::sim
