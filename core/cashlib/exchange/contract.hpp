#pragma once

#include "quid/base/primitives.hpp"
#include "quid/cashlib/exchange/funds.hpp"
#include "quid/cashlib/exchange/lot.hpp"

namespace quid {

/// How many random pieces a claim must show. A lot that is half garbage passes once in four million tries.
constexpr std::size_t claim_sample_size = 22;
/// A barter's claim wins by showing every piece, so its lots are no larger than the sample.
constexpr std::size_t max_barter_pieces = claim_sample_size;

/// How long after an offer the buyer can take it to the arbiter.
[[nodiscard]] constexpr Duration resolve_window(DisputeWindows const& windows) {
    return std::min<Duration>(std::chrono::minutes(5), windows.claim / 2);
}

/// An offer is made one claim window before its deadline.
[[nodiscard]] constexpr Instant offer_end(Instant deadline, DisputeWindows const& windows) {
    return deadline - windows.claim + resolve_window(windows);
}

/// The buyer needs time to resolve, and must not have its coins held for long. Both times are the arbiter's.
[[nodiscard]] constexpr bool is_fair_deadline(Instant deadline, Instant now, DisputeWindows const& windows) {
    return offer_end(deadline, windows) >= now + resolve_window(windows) / 2 &&
           deadline <= now + windows.claim + windows.claim / 4;
}

/// A lot's key, encrypted to the arbiter so that it opens under one label only.
struct EscrowedKey {
    AgreementKey ephemeral;
    std::array<std::uint8_t, 48> sealed{};

    static auto fields(auto& self) { return std::tie(self.ephemeral, self.sealed); }
};

/// The seller's key is labelled with a contract's terms, and the pledger's with the whole contract's id.
using EscrowLabel = FixedBytes<struct EscrowLabelTag>;

[[nodiscard]] EscrowedKey escrow_key(StreamKey const& key, AgreementKey const& arbiter, EscrowLabel const& label,
                                     Primitives const& primitives = real_primitives());
[[nodiscard]] Result<StreamKey> open_escrowed_key(EscrowedKey const& escrowed, AgreementSecret const& arbiter,
                                                  EscrowLabel const& label,
                                                  Primitives const& primitives = real_primitives());
[[nodiscard]] inline EscrowLabel return_key_label(ContractId const& contract) {
    return {contract.bytes};
}

struct ContractTerms {
    SetupId setup;
    /// Fresh for each contract.
    VerifyingKey seller_key;
    /// In a barter, the part of the collateral that this contract takes up.
    Credits price{};
    /// A seller's claim must be complete by then, on the arbiter's clock.
    Instant deadline;
    LotSummary goods;
    /// The buyer's lot, which makes the contract a barter.
    std::optional<LotSummary> return_goods;

    [[nodiscard]] TradeKind kind() const { return return_goods ? TradeKind::barter : TradeKind::buy; }
    [[nodiscard]] EscrowLabel key_label() const;
    bool operator==(ContractTerms const&) const = default;
    static auto fields(auto& self) {
        return std::tie(self.setup, self.seller_key, self.price, self.deadline, self.goods, self.return_goods);
    }
};

/// Signed by the seller, it is an offer.
struct Contract {
    static constexpr auto signing_label = "quid offer";

    ContractTerms terms;
    /// The contract's one key. If it does not open, the contract is void.
    EscrowedKey key;

    [[nodiscard]] ContractId id() const;
    static auto fields(auto& self) { return std::tie(self.terms, self.key); }
};

/// What the buyer signs, with the key in its setup.
struct Agreement {
    static constexpr auto signing_label = "quid agreement";

    ContractId contract;
    /// Present exactly in a barter.
    std::optional<EscrowedKey> return_key;

    static auto fields(auto& self) { return std::tie(self.contract, self.return_key); }
};

/// All that the buyer gives for the key, to the seller or to the arbiter.
struct Commitment {
    static constexpr FormatVersion format_version = 2;

    Signed<Agreement> agreement;
    Escrows escrows;

    static auto fields(auto& self) { return std::tie(self.agreement, self.escrows); }
};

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
    [[nodiscard]] virtual EscrowedKey escrow(StreamKey const& key, AgreementKey const& arbiter,
                                             EscrowLabel const& label) {
        return escrow_key(key, arbiter, label, primitives());
    }
    [[nodiscard]] virtual Result<Verdict> judge(LotSummary const& lot, PieceEvidence const& evidence,
                                                StreamKey const& key) {
        return judge_piece(lot, evidence, key);
    }

    [[nodiscard]] Signed<Contract> offer(ContractTerms const& terms, LotKeys const& keys, SetupFacts const& setup);
    [[nodiscard]] Commitment commit(ContractId const& contract, OwnSetup const& setup,
                                    std::optional<StreamKey> const& return_key);
    /// Checks that the offer is well formed, belongs to the setup, and is signed with the seller's key that it names.
    [[nodiscard]] Result<> check(Signed<Contract> const& offer, SetupFacts const& setup) const;
    /// Checks that the agreement is to this contract, and is signed by the setup's buyer.
    [[nodiscard]] Result<> check(Signed<Agreement> const& agreement, Contract const& contract,
                                 SetupFacts const& setup) const;
};

/// Refuses terms for another setup, for more than its coins, or with lots of more than `most_barter_pieces` in a
/// barter.
[[nodiscard]] Result<> check_terms(ContractTerms const& terms, SetupFacts const& setup,
                                   std::size_t most_barter_pieces = max_barter_pieces);

} // namespace quid
