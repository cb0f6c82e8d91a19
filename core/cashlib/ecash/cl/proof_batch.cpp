#include "quid/cashlib/ecash/cl/proof_batch.hpp"

namespace quid::ecash::cl {

void ProofBatch::add(BankKey const& key, Result<Item> item) {
    auto const enlist = [&]() -> Result<> {
        QUID_TRY(group, about("the bank's key", key_group(key)));
        QUID_CHECK(item);
        items_[group].emplace(verdicts_.size(), std::move(*item));
        return {};
    };
    verdicts_.push_back(enlist());
}

std::vector<Result<>> ProofBatch::verify(std::string_view what) {
    for (auto const& [group, items] : items_) {
        std::vector<zkp::Claim> claims;
        claims.reserve(items.size());
        for (auto const& [place, item] : items) {
            claims.push_back({item.inputs, item.proof, item.context});
        }
        auto const results = ((*group).*program_).verify_batch(claims);
        for (auto result = results.begin(); auto const& [place, item] : items) {
            verdicts_[place] = about(what, *result++).map([](zkp::Values const&) {});
        }
    }
    return verdicts_;
}

} // namespace quid::ecash::cl
