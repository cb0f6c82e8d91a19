// Tickets, and the checks on what buyers offer and pay. Funds describes each call.
#pragma once

#include "quid/cashlib/wallet/book.hpp"
#include "quid/cashlib/wallet/context.hpp"

namespace quid::wallet {

class Seller {
public:
    explicit Seller(Context& context) : context_(context) {}

    [[nodiscard]] Result<TicketBook> issue_tickets(TicketBookId const& id, Credits largest,
                                                   std::uint64_t buyer_version);
    [[nodiscard]] Result<SetupFacts> check_setup(EncodedSetup const& encoded, TicketBookId const& id,
                                                 TicketBook const& issued);
    [[nodiscard]] Result<> check_escrows(EncodedSetup const& encoded, Escrows const& given);
    [[nodiscard]] Result<> receive(Instant now, EncodedSetup const& encoded, TicketBookId const& id,
                                   std::variant<Endorsements, Award> const& payment, Memo const& memo);

private:
    /// Refuses a book that has served another setup.
    [[nodiscard]] Result<> take_book(TicketBookId const& book, SetupId const& setup);
    [[nodiscard]] Result<> check_proofs(Credentials const& member, ecash::Setup const& setup, Book const& book);

    Context& context_;
    std::mutex mutex_;
    /// The books of the latest setups. The store has those that were paid.
    std::map<Digest, SetupId> taken_;
    std::deque<Digest> taken_order_;
};

} // namespace quid::wallet
