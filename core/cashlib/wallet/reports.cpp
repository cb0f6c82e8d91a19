#include "quid/cashlib/wallet/reports.hpp"

namespace quid::wallet {

std::string_view name_of(LineKind kind) {
    constexpr std::array names{"grant",        "purchase",       "sale",          "hold",         "hold ended",
                               "dispute paid", "dispute earned", "unpaid",        "charge",       "repayment",
                               "restored",     "gift sent",      "gift received", "other machine"};
    static_assert(names.size() == static_cast<std::size_t>(LineKind::last) + 1);
    return names.at(static_cast<std::size_t>(kind));
}

Turnover turnover_of(HistoryLine const& line) {
    switch (line.kind) {
    case LineKind::purchase:
    case LineKind::dispute_paid:
    case LineKind::charge:
        return {.spent = -line.change};
    case LineKind::sale:
    case LineKind::dispute_earned:
    case LineKind::unpaid:
    case LineKind::repayment:
        return {.earned = line.change};
    default:
        return {};
    }
}

} // namespace quid::wallet
