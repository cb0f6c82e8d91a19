// A member whose peer has shown a valid pass, and then sends what the input says.
//
// The peer runs the product, so it has real coins, signatures and keys to send. But they wait in its connection, and
// the input lets them through, drops them, or sends other messages that it builds from those of both sides.
#include "quid/tests/bazaar/bazaar.hpp"
#include "quid/tests/bazaar/memory_stores.hpp"
#include "quid/tests/fuzz/targets/targets.hpp"

namespace quid::test {
namespace {

/// The input's first byte.
enum class SessionRole : std::uint8_t { buys, sells, pledges, takes_pledge, count };

/// Each is a byte, and its operands follow.
enum class SessionStep : std::uint8_t {
    pass_on,
    drop,
    /// Which earlier message.
    repeat,
    /// Which message, where, and the bits to flip.
    change,
    /// Which message and where, and from which and where a value is copied into it.
    graft,
    /// A length, and a message of that many bytes.
    invent,
    /// For two to the power of this many seconds.
    wait,
    reconnect,
    count,
};

class FuzzedSession {
public:
    explicit FuzzedSession(ByteView input) : input_(input) {
        auto const role = choice<SessionRole>();
        if (role == SessionRole::buys || role == SessionRole::sells) {
            (role == SessionRole::buys ? peer_ : member_).holding(0, 2);
        } else {
            member_.holding(0, 1);
            peer_.holding(1, 2);
        }
        is_member_first_ = role != SessionRole::takes_pledge;
        member_.start();
        peer_.start();
        member_.filter_messages = peer_.filter_messages = [this](Message const& message) {
            seen_.push_back(encode(message));
            return true;
        };
        // Otherwise it would settle there whatever the input keeps from the member.
        peer_.filter_requests = [](DisputeRequest const&) { return false; };
        connect();
    }

    /// True if the member has completed a trade.
    bool play() {
        constexpr int most_steps = 64;
        for (int step = 0; step < most_steps && !input_.empty(); ++step) {
            take(choice<SessionStep>());
            bazaar_.run_for(Duration());
        }
        auto const tally = member_.tally();
        if (!bazaar_.economy.bank->audit().is_balanced() || member_.total() < credit - tally.bought_bytes / 1024) {
            throw std::logic_error("a peer's messages cost the member money");
        }
        if (member_.told("An error in Quid") + member_.told("error of its own") > 0) {
            throw std::logic_error("a peer's messages caused an error of the member's own");
        }
        return tally.bought_bytes + tally.sold_bytes + tally.bartered_in_bytes > 0;
    }

private:
    /// One purse, so that no trade waits for change.
    static constexpr std::int64_t credit = 16;

    std::size_t byte() {
        if (input_.empty()) {
            return 0;
        }
        return std::exchange(input_, input_.subspan(1)).front();
    }
    template <class Enum>
    Enum choice() {
        return static_cast<Enum>(byte() % static_cast<std::size_t>(Enum::count));
    }
    /// Counted from the newest.
    Bytes earlier_message() { return seen_[seen_.size() - 1 - byte() % seen_.size()]; }
    MutableByteView tail_of(Bytes& message) {
        auto const high = byte();
        return MutableByteView(message).subspan((high << 8U | byte()) % message.size());
    }

    void connect() {
        for (auto& pipe : bazaar_.pipes) {
            pipe.is_open = false;
        }
        from_peer_ = is_member_first_ ? bazaar_.connect(member_, peer_).back : &bazaar_.connect(peer_, member_);
        bazaar_.run_until(
            [&] {
                auto const* const known = from_peer_->back->peer;
                return known == nullptr || known->session->peer().member;
            },
            Duration());
        from_peer_->is_clogged = true;
    }

    [[nodiscard]] bool is_connected() const { return from_peer_->back->is_open; }

    void send(ByteView bytes) {
        if (auto message = decode<Message>(bytes); message && is_connected()) {
            member_.swarm().take(bazaar_.now(), *from_peer_->back->peer, std::move(*message));
        }
    }

    void take(SessionStep step) {
        auto& waiting = from_peer_->in_flight;
        if (step == SessionStep::pass_on && !waiting.empty() && is_connected()) {
            bazaar_.run({&member_, &waiting});
        } else if (step == SessionStep::drop && !waiting.empty()) {
            waiting.pop_front();
        } else if (step == SessionStep::repeat) {
            send(earlier_message());
        } else if (step == SessionStep::change) {
            auto message = earlier_message();
            auto const place = tail_of(message);
            place.front() ^= static_cast<std::uint8_t>(byte());
            send(message);
        } else if (step == SessionStep::graft) {
            auto message = earlier_message();
            auto const place = tail_of(message);
            auto source = earlier_message();
            auto const value = tail_of(source);
            std::copy_n(value.begin(), std::min({value.size(), place.size(), sizeof(Digest)}), place.begin());
            send(message);
        } else if (step == SessionStep::invent) {
            auto const wanted = byte();
            auto const length = std::min(wanted, input_.size());
            send(std::exchange(input_, input_.subspan(length)).first(length));
        } else if (step == SessionStep::wait) {
            bazaar_.skip(std::chrono::seconds(1 << byte() % 10));
            bazaar_.tick();
        } else if (step == SessionStep::reconnect) {
            connect();
        }
    }

    ByteView input_;
    MemoryStores stores_;
    Bazaar bazaar_{{.pieces = 2, .primitives = &hashed_primitives()}};
    Trader& member_ = bazaar_.add(credit);
    Trader& peer_ = bazaar_.add(credit);
    bool is_member_first_ = true;
    Pipe* from_peer_ = nullptr;
    std::vector<Bytes> seen_;
};

} // namespace

FuzzTarget session_fuzz_target() {
    FuzzTarget target{{}, [](ByteView input) { return FuzzedSession(input).play(); }};
    auto const code = [](SessionStep step) { return static_cast<std::uint8_t>(step); };
    for (std::uint8_t role = 0; role < static_cast<std::uint8_t>(SessionRole::count); ++role) {
        Bytes honest(24, code(SessionStep::pass_on));
        honest.front() = role;
        target.samples.push_back(honest);
        // The same after a stray receipt and a new connection, and then each other step.
        auto const receipt = encode(Message(Receipt()));
        Bytes varied{role, code(SessionStep::invent), static_cast<std::uint8_t>(receipt.size())};
        varied.insert(varied.end(), receipt.begin(), receipt.end());
        varied.push_back(code(SessionStep::reconnect));
        varied.insert(varied.end(), honest.begin() + 1, honest.end());
        varied.insert(varied.end(),
                      {code(SessionStep::repeat), 1, code(SessionStep::change), 2, 0, 9, 1, code(SessionStep::graft), 3,
                       0, 2, 4, 0, 2, code(SessionStep::wait), 4, code(SessionStep::drop)});
        target.samples.push_back(varied);
    }
    return target;
}

} // namespace quid::test
