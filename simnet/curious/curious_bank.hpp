#pragma once

#include "quid/cashlib/bank/messages.hpp"
#include "quid/cashlib/ecash/setup.hpp"
#include "quid/simnet/swarm/world.hpp"

namespace quid::sim {

/// Keeps what passes between the bank and its members during a run. It knows who sends each request, named or not, as a
/// bank does that sees addresses. Of a coin it reads only the public terms, since the model hides nothing in the rest.
class CuriousBank {
public:
    CuriousBank(World const& world, ecash::KeyId const& first_key);

    void see(std::size_t member, bank::Request const& request, ByteView reply);
    void see_rotation() { record_.seen.rotation = world_.clock.elapsed(); }
    /// Tells the scoring whose coins these are. No guesser learns of it.
    void confide(std::size_t payer, ecash::Setup const& setup);

    [[nodiscard]] Curiosity guess(Dice dice) const;

private:
    [[nodiscard]] CoinKind kind_of(ecash::PurseShape const& shape) const;
    /// Returns false for an order that moves no money.
    bool see_money(std::size_t member, bank::MemberRequest::Order const& order, bank::Outcome const& outcome);
    void see_deposit(std::size_t seller, ecash::CoinTerms const& terms);

    World const& world_;
    ecash::KeyId first_key_;
    SolvedRecord record_;
    std::vector<PaidLot> lots_;
    /// For each coin that is not deposited yet, its place in `lots_`.
    std::map<ecash::SessionMark, std::size_t> lot_of_;
};

} // namespace quid::sim
