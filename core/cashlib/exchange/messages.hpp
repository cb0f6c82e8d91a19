// The control messages between two members. Each can be buyer and seller in one session.
#pragma once

#include "quid/cashlib/exchange/contract.hpp"
#include "quid/cashlib/exchange/price.hpp"

namespace quid {

/// Chosen by the buyer, rising within a session.
enum class OrderId : std::uint32_t { last = 0xffff'ffff };

/// Sent first, and again whenever it changes.
struct Terms {
    /// What the sender asks, if it sells.
    std::optional<Price> price;
    /// The sender lacks pieces that it may trade for, so it needs tickets.
    bool buying = false;
    /// The sender could put up the collateral for a barter.
    bool can_pledge = false;
    std::uint64_t revocation_version = 0;
    /// So that the bank cannot show its members different books.
    std::optional<Signed<ledger::Head>> ledger_head;

    bool operator==(Terms const&) const = default;
    static auto fields(auto& self) {
        return std::tie(self.price, self.buying, self.can_pledge, self.revocation_version, self.ledger_head);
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

/// The collateral of all barter orders that follow.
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
    OrderId order{};
    VerifyingKey seller_key;
    /// So that the buyer never signs a deadline that the seller would refuse.
    Instant seller_clock;
    /// In a barter, what the seller wants back. It sends as many pieces, from the front of the order.
    PieceList in_return;

    static auto fields(auto& self) { return std::tie(self.order, self.seller_key, self.seller_clock, self.in_return); }
};

enum class RefusalReason : std::uint8_t { busy, terms_changed, nothing_wanted, no_collateral, last = no_collateral };

/// The seller ends an order before its contract.
struct Refusal {
    OrderId order{};
    RefusalReason reason{};

    static auto fields(auto& self) { return std::tie(self.order, self.reason); }
};

/// The buyer ends an order before its contract.
struct Cancellation {
    OrderId order{};

    static auto fields(auto& self) { return std::tie(self.order); }
};

// The last four name the contract and not the order, so that an exchange can end on another connection.

/// The seller knows the lot by the key that it chose for the contract.
struct Commitment {
    Signed<Agreement> agreement;

    static auto fields(auto& self) { return std::tie(self.agreement); }
};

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
                             Payment, Receipt>;

} // namespace quid
