// The entries of the bank's two feeds, and the checks that a bank and its members share.
#pragma once

#include "quid/cashlib/community/parameters.hpp"

namespace quid::community {

/// A coin that the bank has taken in. Each serial is listed once.
struct SerialEntry {
    ecash::SerialHash serial;
    ecash::KeyId key;
    Credits denomination{};
    bool returned = false;

    static auto fields(auto& self) { return std::tie(self.serial, self.key, self.denomination, self.returned); }
};

/// How a serial came to the bank.
using Redemption = std::variant<ecash::EndorsedCoin, ecash::ReturnedCoin, ecash::CoinStub>;

/// A payment with a coin that was also paid to somebody else, or returned.
struct DoubleSpend {
    Redemption first;
    ecash::EndorsedCoin second;

    static auto fields(auto& self) { return std::tie(self.first, self.second); }
};

/// As the first release listed it. Its returns were coins too.
struct RevocationEntryV1 {
    struct TwoCoins {
        ecash::EndorsedCoin first;
        ecash::EndorsedCoin second;

        static auto fields(auto& self) { return std::tie(self.first, self.second); }
    };

    ecash::AccountKey account;
    std::optional<TwoCoins> evidence;

    static auto fields(auto& self) { return std::tie(self.account, self.evidence); }
};

struct RevocationEntry {
    static constexpr FormatVersion format_version = 2;
    using Previous = RevocationEntryV1;
    [[nodiscard]] static RevocationEntry upgrade(RevocationEntryV1 old);

    ecash::AccountKey account;
    std::optional<DoubleSpend> evidence;
    /// The owner's own word that the key is given up for a new one. An entry with neither is a pardon.
    std::optional<ecash::AccountProof> retirement;

    static auto fields(auto& self) { return std::tie(self.account, self.evidence, self.retirement); }
};

[[nodiscard]] inline Digest retirement_context(CommunityId const& community) {
    return hash_of("quid retired account", community);
}

[[nodiscard]] ecash::PurseShape const& shape_of(Redemption const& redemption);
/// Nothing for a payment.
[[nodiscard]] std::optional<Instant> return_date(Redemption const& redemption);

/// Nothing for a return.
[[nodiscard]] std::optional<ecash::Payee> payee_of(Redemption const& redemption);

/// The key of a returned coin. Refuses another community, and a shape that was never listed.
[[nodiscard]] Result<ecash::BankKey const*> key_for(Charter const& charter, ecash::ReturnTerms const& terms);

/// Checks the coin's terms and its endorsement or release, which is cheap next to `check_coin`.
[[nodiscard]] Result<ecash::OpenedCoin> open_coin(ecash::Scheme& scheme, Charter const& charter,
                                                  ecash::EndorsedCoin const& coin);
[[nodiscard]] Result<> check_coin(ecash::Scheme& scheme, Charter const& charter, ecash::Coin const& coin);

/// Whether the owner of a returned coin has also paid with it.
[[nodiscard]] bool shows_payment_with(ecash::Scheme& scheme, Charter const& charter, ecash::ReturnedCoin const& coin,
                                      Redemption const& evidence);
/// Whose coin was used twice, which is enough for a charge. The error is transient if it needs newer parameters.
[[nodiscard]] Result<ecash::AccountKey> find_owner(ecash::Scheme& scheme, Charter const& charter,
                                                   DoubleSpend const& evidence);
/// A restored wallet returns coins that it may have paid with before, and that is no offence.
[[nodiscard]] bool is_excused(DoubleSpend const& evidence);
/// The owner, unless it is excused. This is enough for a revocation.
[[nodiscard]] Result<ecash::AccountKey> find_double_spender(ecash::Scheme& scheme, Charter const& charter,
                                                            DoubleSpend const& evidence);

} // namespace quid::community
