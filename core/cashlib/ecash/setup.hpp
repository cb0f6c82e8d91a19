// What the opaque values of ecash/encoded_setup.hpp hold.
#pragma once

#include "quid/cashlib/ecash/encoded_setup.hpp"
#include "quid/cashlib/ecash/values.hpp"

namespace quid::ecash {

/// Enough for any price below 2^33 with one coin for each of its bits. It bounds the proofs that one message can cost.
constexpr std::size_t max_setup_coins = 40;

struct OfferedCoin {
    Coin coin;
    RevocationProof unrevoked;

    static auto fields(auto& self) { return std::tie(self.coin, self.unrevoked); }
};

/// As the first release made it, with the escrows inside.
struct SetupV1 {
    struct EscrowedCoin {
        Coin coin;
        Escrow escrow;
        RevocationProof unrevoked;

        static auto fields(auto& self) { return std::tie(self.coin, self.escrow, self.unrevoked); }
    };

    VerifyingKey buyer_key;
    std::uint32_t parameters_version = 0;
    DisputeWindows windows;
    AgreementKey arbiter_key;
    BoundedList<EscrowedCoin, max_setup_coins> coins;

    static auto fields(auto& self) {
        return std::tie(self.buyer_key, self.parameters_version, self.windows, self.arbiter_key, self.coins);
    }
};

struct Setup {
    static constexpr FormatVersion format_version = 2;
    using Previous = SetupV1;
    [[nodiscard]] static Setup upgrade(SetupV1 old);

    VerifyingKey buyer_key;
    std::uint32_t parameters_version = 0;
    /// These two are that version's. The seller checks them and each contract signs them, so the arbiter need not ask
    /// the bank.
    DisputeWindows windows;
    AgreementKey arbiter_key;
    BoundedList<OfferedCoin, max_setup_coins> coins;

    [[nodiscard]] Credits value() const {
        Credits sum{};
        for (auto const& offered : coins) {
            sum += offered.coin.terms.shape.denomination;
        }
        return sum;
    }
    [[nodiscard]] SetupFacts facts(SetupId const& id) const { return {id, buyer_key, value(), windows, arbiter_key}; }
    static auto fields(auto& self) {
        return std::tie(self.buyer_key, self.parameters_version, self.windows, self.arbiter_key, self.coins);
    }
};

/// One for each coin of a setup, in its order.
using EndorsementList = BoundedList<Endorsement, max_setup_coins>;
using EscrowList = BoundedList<Escrow, max_setup_coins>;
using ReleaseList = BoundedList<Release, max_setup_coins>;

/// Refuses escrows that are not one for each coin of the setup. It checks no proof.
[[nodiscard]] Result<EscrowList> escrows_for(Setup const& setup, Escrows const& escrows);

} // namespace quid::ecash
