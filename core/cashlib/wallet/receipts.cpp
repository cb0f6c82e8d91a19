#include "quid/cashlib/wallet/receipts.hpp"

namespace quid::wallet {
namespace {

Result<Finding> weigh(ecash::Scheme& scheme, community::Charter const& charter,
                      community::DoubleSpend const& evidence) {
    auto const owner = community::find_owner(scheme, charter, evidence);
    if (!owner) {
        return owner.error().is_verdict() ? Result<Finding>(Finding::unjust) : tl::unexpected(owner.error());
    }
    return community::is_excused(evidence) ? Finding::in_order : Finding::double_spent;
}

bool needs_no_reason(bank::Receipt const& receipt, Credits value) {
    return receipt.paid >= value || receipt.verdict == bank::Verdict::key_exhausted ||
           receipt.verdict == bank::Verdict::later;
}

} // namespace

Result<Finding> judge_deposit(ecash::Scheme& scheme, community::Charter const& charter, ecash::EndorsedCoin const& coin,
                              bank::Outcome const& outcome, std::size_t place) {
    auto const& receipt = outcome.receipts.at(place);
    bool const is_content = needs_no_reason(receipt, coin.coin.terms.shape.denomination);
    auto const& other = outcome.evidence.at(place);
    if (!other) {
        return is_content ? Finding::in_order : Finding::unjust;
    }
    QUID_TRY(finding, weigh(scheme, charter, {*other, coin}));
    bool const is_accused = receipt.verdict == bank::Verdict::double_spent;
    return finding == Finding::double_spent && !is_accused ? Finding::in_order : finding;
}

Result<Finding> judge_return(ecash::Scheme& scheme, community::Charter const& charter, ecash::ReturnedCoin const& coin,
                             bank::Outcome const& outcome, std::size_t place) {
    if (needs_no_reason(outcome.receipts.at(place), coin.terms.shape.denomination)) {
        return Finding::in_order;
    }
    auto const& other = outcome.evidence.at(place);
    auto const* const payment = other ? std::get_if<ecash::EndorsedCoin>(&*other) : nullptr;
    return payment ? weigh(scheme, charter, {coin, *payment}) : Finding::unjust;
}

} // namespace quid::wallet
