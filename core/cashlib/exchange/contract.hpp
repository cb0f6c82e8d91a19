#pragma once

#include "quid/base/primitives.hpp"
#include "quid/cashlib/exchange/funds.hpp"
#include "quid/cashlib/exchange/lot.hpp"

namespace quid {

struct Contract {
    SetupId setup;
    /// Fresh for each contract.
    VerifyingKey seller_key;
    /// In a barter, the part of the collateral that this contract takes up.
    Credits price{};
    /// A claim must be complete by then, on the arbiter's clock.
    Instant deadline;
    LotSummary goods;
    /// The buyer's lot, which makes the contract a barter.
    std::optional<LotSummary> return_goods;

    [[nodiscard]] TradeKind kind() const { return return_goods ? TradeKind::barter : TradeKind::buy; }
    [[nodiscard]] ContractId id() const;
    bool operator==(Contract const&) const = default;
    static auto fields(auto& self) {
        return std::tie(self.setup, self.seller_key, self.price, self.deadline, self.goods, self.return_goods);
    }
};

/// The key of the buyer's lot, encrypted to the arbiter so that it opens under one contract only.
struct EscrowedKey {
    AgreementKey ephemeral;
    std::array<std::uint8_t, 48> sealed{};

    static auto fields(auto& self) { return std::tie(self.ephemeral, self.sealed); }
};

[[nodiscard]] EscrowedKey escrow_key(StreamKey const& key, AgreementKey const& arbiter, ContractId const& label,
                                     Primitives const& primitives = real_primitives());
[[nodiscard]] Result<StreamKey> open_escrowed_key(EscrowedKey const& escrowed, AgreementSecret const& arbiter,
                                                  ContractId const& label,
                                                  Primitives const& primitives = real_primitives());

/// What the buyer signs, with the key in its setup.
struct Agreement {
    static constexpr auto signing_label = "quid contract";

    Contract contract;
    /// Present exactly in a barter.
    std::optional<EscrowedKey> return_key;

    static auto fields(auto& self) { return std::tie(self.contract, self.return_key); }
};

/// How far two members' clocks may differ.
[[nodiscard]] constexpr Duration allowed_skew(DisputeWindows const& windows) {
    return windows.claim / 4;
}

/// A seller needs time to claim, and must not be kept waiting for its award.
[[nodiscard]] constexpr bool is_fair_deadline(Instant deadline, Instant now, DisputeWindows const& windows) {
    return deadline >= now + windows.claim / 2 && deadline <= now + windows.claim + allowed_skew(windows);
}

/// The fresh secrets of one lot.
struct LotKeys {
    StreamKey cipher;
    SigningKey signing;
    VerifyingKey verifying;
};

/// The cryptography of contracts. A simulation overrides it with a model.
class Notary {
public:
    virtual ~Notary() = default;

    [[nodiscard]] virtual Primitives const& primitives() const { return real_primitives(); }
    [[nodiscard]] virtual StreamKey fresh_cipher_key();
    [[nodiscard]] virtual LotKeys fresh_seller_keys();
    [[nodiscard]] virtual Signed<Agreement> agree_to(Contract const& contract, OwnSetup const& setup,
                                                     std::optional<StreamKey> const& return_key);
    /// Checks that the agreement is well formed, belongs to the setup, and is signed by its buyer.
    [[nodiscard]] virtual Result<> check(Signed<Agreement> const& agreement, SetupFacts const& setup);
    [[nodiscard]] virtual Result<Verdict> judge(LotSummary const& lot, PieceEvidence const& evidence,
                                                StreamKey const& key) {
        return judge_piece(lot, evidence, key);
    }
};

} // namespace quid
