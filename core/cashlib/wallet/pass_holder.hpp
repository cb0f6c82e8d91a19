// Shows the member's passes, and checks those of others. Days go by `BankClock`.
#pragma once

#include "quid/cashlib/wallet/context.hpp"

namespace quid::wallet {

/// As `pass_key`, except after the rotation that follows a gap: the bank may have lost the older key then.
[[nodiscard]] ecash::BankKey const& key_for_pass(WalletStore& store, community::Charter const& charter, Day day);

/// Safe to share between threads. `Passes` describes the calls.
class PassHolder {
public:
    explicit PassHolder(Context& context) : context_(context) {}

    [[nodiscard]] Result<ShownPass> show(Instant now, PassScope scope, Digest const& context,
                                         std::optional<Day> contract_day);
    [[nodiscard]] Result<> check(Instant now, ShownPass const& pass, Digest const& context);

private:
    Context& context_;
};

} // namespace quid::wallet
