#include "quid/simnet/results.hpp"

#include "quid/simnet/report/statistics.hpp"

namespace quid::sim {

void Sample::note_wealth(std::span<Wealth const> members) {
    std::vector<double> credits(members.size());
    std::ranges::transform(members, credits.begin(),
                           [](Wealth const& wealth) { return static_cast<double>(count(wealth.total)); });
    wealth_gini = gini(std::move(credits));
    no_credit_share = ratio(std::ranges::count(members, Credits{}, &Wealth::spendable), members.size()).value_or(0);
}

Result<> MoneyAudit::check() const {
    if (granted != balances + outstanding || granted != held + stranded) {
        return fail("money was not conserved, which is a bug in Quid: {} credits were granted; the bank shows {} in "
                    "accounts and {} in coins; wallets hold {}, and {} are stranded",
                    granted, balances, outstanding, held, stranded);
    }
    return {};
}

} // namespace quid::sim
