#pragma once

#include "quid/tests/model_check/engine/world.hpp"

namespace quid::test::model {

/// Offers the script the attacker's moves. It runs the product like the others, but can change or hold back whatever
/// that sends. It overhears every message and request, as if nothing were sealed. It forges nothing.
class Attacker {
public:
    explicit Attacker(World& world);

    void overhear(Message const& message);
    void overhear(DisputeRequest const& request);
    void overhear_at_bank(Trader const& member, ByteView request);
    /// May spoil the attacker's own message. False if it is held back.
    [[nodiscard]] bool lets_out(Message& message);
    [[nodiscard]] bool lets_out(DisputeRequest const& request);
    /// Between two events.
    void at_moment(bool is_timely);
    /// In a subplot, after the wallets have been to the bank.
    void at_pause();

private:
    enum class Plea : std::uint8_t { resolve, claim, fetch, confirm, collect, complain, wrong_return };

    template <class Value>
    struct Overheard {
        Value value;
        bool is_new = true;
    };

    [[nodiscard]] bool spoils(PieceIndex piece);
    /// On every open connection of its own, or only on that to one member.
    void send(Message const& message, Trader const* to = nullptr);
    void replay_messages(bool is_timely);
    void replay_requests(bool is_timely);
    void go_to_arbiter(bool is_timely);
    /// Signed with the attacker's key of that contract, whether or not the request is its to make.
    void plead(Plea plea, Deal const& deal);
    void abuse_coins(bool is_timely);
    /// In a request of its own, which arrives first.
    void steal_claim(ByteView request);
    /// Such a move is as good in a story without a habit or a subplot, so it is timely only there.
    [[nodiscard]] Weight weight_of_move(bool is_timely) const;

    World& world_;
    Script& script_;
    Trader& self_;
    std::deque<Overheard<Message>> messages_;
    std::deque<Overheard<DisputeRequest>> requests_;
    std::vector<Bytes> errands_;
    std::set<Trader const*> visitors_;
    std::set<Bytes> known_;
    std::set<ContractId> signed_in_public_;
    std::set<std::size_t> omitted_requests_;
    std::optional<bool> sends_garbage_;
    bool is_silent_ = false;
    bool is_gone_ = false;
};

} // namespace quid::test::model
