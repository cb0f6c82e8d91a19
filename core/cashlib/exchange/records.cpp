#include "quid/cashlib/exchange/records.hpp"

namespace quid {

PurchaseRecord PurchaseRecord::upgrade(PurchaseRecordV1 old) {
    return {std::move(old.memo), {}, old.agreement, old.windows, old.signing_key, std::move(old.goods), old.return_key,
            old.return_bytes};
}

ContractTerms const& PurchaseRecord::terms() const {
    return is_of_first_release() ? std::get<Signed<first_release::Agreement>>(papers).value.contract
                                 : std::get<ClaimPapers>(papers).offer.value.terms;
}

ContractId PurchaseRecord::id() const {
    return is_of_first_release() ? first_release::id_of(terms()) : std::get<ClaimPapers>(papers).offer.value.id();
}

SaleRecord SaleRecord::upgrade(SaleRecordV1 old) {
    return {std::move(old.memo),
            {},
            std::move(old.setup),
            old.agreement,
            std::nullopt,
            old.signing_key,
            old.key,
            std::move(old.goods),
            std::move(old.return_goods)};
}

ContractTerms const& SaleRecord::terms() const {
    return is_of_first_release() ? std::get<Signed<first_release::Agreement>>(contract).value.contract
                                 : std::get<Signed<Contract>>(contract).value.terms;
}

ContractId SaleRecord::id() const {
    return is_of_first_release() ? first_release::id_of(terms()) : std::get<Signed<Contract>>(contract).value.id();
}

Tally Tally::of_purchase(std::int64_t bytes, Credits spent, std::optional<Price> rate) {
    auto const kib = rate ? (bytes + 1023) / 1024 : 0;
    return {.bought_bytes = bytes,
            .spent = spent,
            .rated_kib = kib,
            .sum_of_rates = kib * count(rate.value_or(Price::free))};
}

Tally Tally::upgrade(TallyV1 const& old) {
    return {old.bought_bytes, old.sold_bytes, old.bartered_in_bytes, old.bartered_out_bytes, old.spent, old.earned};
}

} // namespace quid
