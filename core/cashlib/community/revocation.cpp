#include "quid/cashlib/community/revocation.hpp"

namespace quid::community {

Result<ecash::OpenedCoin> open_coin(ecash::Scheme& scheme, Charter const& charter, ecash::EndorsedCoin const& coin) {
    QUID_CHECK(charter.key_for(coin.coin.terms));
    QUID_TRY(parameters, charter.at(coin.coin.terms.parameters_version));
    return scheme.open_coin(parameters->arbiter.escrow_key, coin);
}

Result<> check_coin(ecash::Scheme& scheme, Charter const& charter, ecash::Coin const& coin) {
    QUID_TRY(key, charter.key_for(coin.terms));
    return scheme.check_coin(*key, coin);
}

Result<ecash::AccountKey> find_double_spender(ecash::Scheme& scheme, Charter const& charter,
                                              DoubleSpend const& evidence) {
    auto const& earlier = evidence.first.coin.terms;
    auto const& later = evidence.second.coin.terms;
    if (std::max(earlier.parameters_version, later.parameters_version) > charter.version()) {
        return fail_for_now("a revocation names parameters that this wallet has not seen");
    }
    // A restored wallet returns coins that it may have paid with before.
    if (later.is_return || (earlier.is_return && later.date <= earlier.date)) {
        return fail("a payment made before the coin's return is not a double spend");
    }
    QUID_TRY(first, open_coin(scheme, charter, evidence.first));
    QUID_TRY(second, open_coin(scheme, charter, evidence.second));
    QUID_TRY(account, scheme.identify(first, second));
    QUID_CHECK(check_coin(scheme, charter, evidence.first.coin));
    QUID_CHECK(check_coin(scheme, charter, evidence.second.coin));
    return account;
}

} // namespace quid::community
