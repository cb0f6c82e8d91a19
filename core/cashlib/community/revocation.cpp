#include "quid/cashlib/community/revocation.hpp"

namespace quid::community {

RevocationEntry RevocationEntry::upgrade(RevocationEntryV1 old) {
    RevocationEntry entry{old.account};
    if (old.evidence) {
        entry.evidence = DoubleSpend{std::move(old.evidence->first), std::move(old.evidence->second)};
    }
    return entry;
}

ecash::PurseShape const& shape_of(Redemption const& redemption) {
    if (auto const* const stub = std::get_if<ecash::CoinStub>(&redemption)) {
        return stub->shape;
    }
    auto const* const returned = std::get_if<ecash::ReturnedCoin>(&redemption);
    return returned ? returned->terms.shape : std::get<ecash::EndorsedCoin>(redemption).coin.terms.shape;
}

std::optional<Instant> return_date(Redemption const& redemption) {
    if (auto const* const returned = std::get_if<ecash::ReturnedCoin>(&redemption)) {
        return returned->terms.date;
    }
    auto const* const coin = std::get_if<ecash::EndorsedCoin>(&redemption);
    return coin != nullptr && coin->coin.terms.is_return ? std::optional(coin->coin.terms.date) : std::nullopt;
}

std::optional<ecash::Payee> payee_of(Redemption const& redemption) {
    if (return_date(redemption)) {
        return std::nullopt;
    }
    auto const* const stub = std::get_if<ecash::CoinStub>(&redemption);
    return stub != nullptr ? stub->opened.payee : std::get<ecash::EndorsedCoin>(redemption).coin.terms.payee();
}

Result<ecash::BankKey const*> key_for(Charter const& charter, ecash::ReturnTerms const& terms) {
    if (terms.community != charter.id()) {
        return fail("the coin is another community's");
    }
    QUID_TRY(parameters, charter.parameters_for(terms.shape));
    return parameters->key_for(terms.shape);
}

Result<ecash::OpenedCoin> open_coin(ecash::Scheme& scheme, Charter const& charter, ecash::EndorsedCoin const& coin) {
    QUID_CHECK(charter.key_for(coin.coin.terms));
    QUID_TRY(parameters, charter.at(coin.coin.terms.parameters_version));
    return scheme.open_coin(parameters->arbiter.escrow_key, coin);
}

Result<> check_coin(ecash::Scheme& scheme, Charter const& charter, ecash::Coin const& coin) {
    QUID_TRY(key, charter.key_for(coin.terms));
    return scheme.check_coin(*key, coin);
}

bool shows_payment_with(ecash::Scheme& scheme, Charter const& charter, ecash::ReturnedCoin const& coin,
                        Redemption const& evidence) {
    if (auto const* const stub = std::get_if<ecash::CoinStub>(&evidence)) {
        return stub->opened.serial == coin.terms.serial && stub->shape == coin.terms.shape && scheme.check_stub(*stub);
    }
    auto const* const payment = std::get_if<ecash::EndorsedCoin>(&evidence);
    return payment != nullptr && find_owner(scheme, charter, {coin, *payment});
}

Result<ecash::AccountKey> find_owner(ecash::Scheme& scheme, Charter const& charter, DoubleSpend const& evidence) {
    auto const* const coin = std::get_if<ecash::EndorsedCoin>(&evidence.first);
    auto const& later = evidence.second.coin.terms;
    if (std::max(coin ? coin->coin.terms.parameters_version : 0, later.parameters_version) > charter.version()) {
        return fail_for_now("the bank's evidence names parameters that this wallet has not seen");
    }
    if (later.is_return) {
        return fail("the second coin is no payment");
    }
    QUID_TRY(second, open_coin(scheme, charter, evidence.second));
    QUID_CHECK(check_coin(scheme, charter, evidence.second.coin));
    if (coin != nullptr) {
        QUID_TRY(first, open_coin(scheme, charter, *coin));
        QUID_CHECK(check_coin(scheme, charter, coin->coin));
        return scheme.identify(first, second);
    }
    if (auto const* const stub = std::get_if<ecash::CoinStub>(&evidence.first)) {
        QUID_CHECK(scheme.check_stub(*stub));
        return scheme.identify(stub->opened, second);
    }
    auto const& returned = std::get<ecash::ReturnedCoin>(evidence.first);
    if (returned.terms.serial != second.serial || returned.terms.shape != later.shape) {
        return fail("the return is that of another coin");
    }
    QUID_TRY(key, key_for(charter, returned.terms));
    QUID_CHECK(scheme.check_return(*key, returned));
    return returned.terms.account;
}

bool is_excused(DoubleSpend const& evidence) {
    auto const returned = return_date(evidence.first);
    return returned && evidence.second.coin.terms.date <= *returned;
}

Result<ecash::AccountKey> find_double_spender(ecash::Scheme& scheme, Charter const& charter,
                                              DoubleSpend const& evidence) {
    if (is_excused(evidence)) {
        return fail("a payment made before the coin's return is not a double spend");
    }
    return find_owner(scheme, charter, evidence);
}

} // namespace quid::community
