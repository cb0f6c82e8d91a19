// The order by which a patron pays a wage.
#include "quid/p2p/policy/wage.hpp"
#include "quid/p2p/trader/buying.hpp"

namespace quid::p2p {

std::shared_ptr<Ordering> Buying::start_wage(Instant now, LotContents const& piece, Credits wage) {
    auto& treasury = view_.treasury;
    auto const bytes = piece.bytes();
    if (!can_order(now) || treasury.tied_up.room_for(member()) < bytes ||
        treasury.claims_as_buyer.room_for(member()) <= 0) {
        return nullptr;
    }
    OrderPlan plan{{}, view_.memo(TradeKind::buy), piece, wage_rate(wage, bytes), wage, true};
    return start(now, std::move(plan), promise(now, wage, TradeKind::buy, {}), treasury.tied_up.hold(member(), bytes));
}

} // namespace quid::p2p
