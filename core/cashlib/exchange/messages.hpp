// The control messages between two members. Each can be buyer and seller in one session.
#pragma once

#include "quid/cashlib/exchange/contract.hpp"
#include "quid/cashlib/exchange/price.hpp"

namespace quid {

/// Chosen by the buyer, rising within a session.
enum class OrderId : std::uint32_t { last = 0xffff'ffff };

/// Shows that the sender is a member. Until it has come, nothing but terms and tickets is taken.
struct Introduction {
    ShownPass pass;

    static auto fields(auto& self) { return std::tie(self.pass); }
};

/// What a member could put up for a barter. The side that can put up more orders.
enum class Pledging : std::uint8_t { none, without_collateral, with_collateral, last = with_collateral };

/// Sent first, and again whenever it changes.
struct Terms {
    static constexpr FormatVersion format_version = 2;

    /// What the sender asks, if it sells.
    std::optional<Price> price;
    /// The sender lacks pieces that it may trade for, so it needs tickets.
    bool buying = false;
    Pledging pledging{};
    std::uint64_t revocation_version = 0;
    /// So that the bank cannot show its members different books.
    std::optional<Signed<ledger::Head>> ledger_head;
    /// The sender is a patron in a round, and may order one piece for more than its price.
    bool pays_wages = false;

    bool operator==(Terms const&) const = default;
    static auto fields(auto& self) {
        return std::tie(self.price, self.buying, self.pledging, self.revocation_version, self.ledger_head,
                        self.pays_wages);
    }
};

struct Tickets {
    std::uint32_t number = 0;
    /// Books with a lower number than this are withdrawn.
    std::uint32_t oldest_valid = 0;
    TicketBook book;

    static auto fields(auto& self) { return std::tie(self.number, self.oldest_valid, self.book); }
};

struct Funding {
    std::uint32_t book_number = 0;
    EncodedSetup setup;

    static auto fields(auto& self) { return std::tie(self.book_number, self.setup); }
};

/// The collateral of all barter orders that follow. One without coins is good for a single piece at a time.
struct Pledge {
    Funding funding;

    static auto fields(auto& self) { return std::tie(self.funding); }
};

struct Order {
    OrderId id{};
    PieceList pieces;
    /// The seller's price as the buyer knew it.
    Price rate{};
    Credits price{};
    /// An order without it is for a barter.
    std::optional<Funding> funding;

    static auto fields(auto& self) { return std::tie(self.id, self.pieces, self.rate, self.price, self.funding); }
};

/// The encrypted lot follows.
struct Acceptance {
    static constexpr FormatVersion format_version = 2;

    OrderId order{};
    /// The arbiter's time as the seller reckons it, so that no lot travels for an offer that the buyer would refuse.
    Instant arbiter_time;
    /// In a barter, what the seller wants back. It sends as many pieces, from the front of the order.
    PieceList in_return;

    static auto fields(auto& self) { return std::tie(self.order, self.arbiter_time, self.in_return); }
};

/// Follows the lot. From now on the buyer can get the key, from the seller or from the arbiter, by owing its coins.
struct Offer {
    OrderId order{};
    Signed<Contract> contract;

    static auto fields(auto& self) { return std::tie(self.order, self.contract); }
};

enum class RefusalReason : std::uint8_t {
    busy,
    terms_changed,
    nothing_wanted,
    no_collateral,
    /// The session's rounding remainder does not cover what the order counts on.
    shortfall,
    /// The seller no longer has one of the pieces.
    piece_withdrawn,
    last = piece_withdrawn,
};

/// The seller ends an order before its offer.
struct Refusal {
    OrderId order{};
    RefusalReason reason{};

    static auto fields(auto& self) { return std::tie(self.order, self.reason); }
};

/// The buyer ends an order that it has not signed. The seller cannot rely on that once it has made its offer.
struct Cancellation {
    OrderId order{};

    static auto fields(auto& self) { return std::tie(self.order); }
};

// The buyer answers an offer with a Commitment. That and the last three count only in the session of their contract.

struct Reveal {
    ContractId contract;
    StreamKey key;

    static auto fields(auto& self) { return std::tie(self.contract, self.key); }
};

struct Payment {
    ContractId contract;
    std::variant<Endorsements, StreamKey> value;

    static auto fields(auto& self) { return std::tie(self.contract, self.value); }
};

struct Receipt {
    ContractId contract;

    static auto fields(auto& self) { return std::tie(self.contract); }
};

using Message = std::variant<Terms, Tickets, Pledge, Order, Acceptance, Refusal, Cancellation, Commitment, Reveal,
                             Payment, Receipt, Introduction, Offer>;

} // namespace quid
