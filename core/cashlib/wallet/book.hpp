#pragma once

#include "quid/cashlib/community/feed.hpp"
#include "quid/cashlib/ecash/setup.hpp"

namespace quid::wallet {

/// A buyer that lacks more revocations than this asks the bank for them.
constexpr std::size_t max_book_revocations = 16;

/// What a TicketBook holds.
struct Book {
    /// The newest that the seller has.
    std::uint32_t parameters_version = 0;
    /// Coin number n of a setup takes ticket number n.
    BoundedList<ecash::Ticket, ecash::max_setup_coins> tickets;
    /// The head gives the coins their date and their version of the list.
    community::FeedPage revocations;

    static auto fields(auto& self) { return std::tie(self.parameters_version, self.tickets, self.revocations); }
};

} // namespace quid::wallet
