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

/// One coin, endorsed twice. `first` may be its return.
struct DoubleSpend {
    ecash::EndorsedCoin first;
    ecash::EndorsedCoin second;

    static auto fields(auto& self) { return std::tie(self.first, self.second); }
};

struct RevocationEntry {
    ecash::AccountKey account;
    /// An entry without evidence is a pardon.
    std::optional<DoubleSpend> evidence;

    static auto fields(auto& self) { return std::tie(self.account, self.evidence); }
};

/// Checks the coin's terms and its endorsement or release, which is cheap next to `check_coin`.
[[nodiscard]] Result<ecash::OpenedCoin> open_coin(ecash::Scheme& scheme, Charter const& charter,
                                                  ecash::EndorsedCoin const& coin);
[[nodiscard]] Result<> check_coin(ecash::Scheme& scheme, Charter const& charter, ecash::Coin const& coin);

/// The account that valid evidence names. The error is transient if it needs newer parameters.
[[nodiscard]] Result<ecash::AccountKey> find_double_spender(ecash::Scheme& scheme, Charter const& charter,
                                                            DoubleSpend const& evidence);

} // namespace quid::community
