#pragma once

#include "quid/cashlib/bank/messages.hpp"

namespace quid::test::model {

/// What a request is for, such as "deposit". Empty if it only reads, or fetches a pass.
[[nodiscard]] inline std::string_view errand_in(ByteView bytes) {
    auto const request = or_throw(decode<bank::Request>(bytes));
    if (auto const* const gift = std::get_if<bank::GiftCoins>(&request)) {
        return gift->coins.empty() ? "question about a gift" : "payment into a gift";
    }
    auto const* const named = std::get_if<Signed<bank::MemberRequest>>(&request);
    if (named == nullptr) {
        return "";
    }
    auto const& order = named->value.order;
    return std::holds_alternative<bank::Deposit>(order)         ? "deposit"
           : std::holds_alternative<bank::Withdrawal>(order)    ? "withdrawal"
           : std::holds_alternative<bank::Return>(order)        ? "return"
           : std::holds_alternative<bank::GiftClaim>(order)     ? "claim of a gift"
           : std::holds_alternative<bank::UnlinkMachine>(order) ? "removal"
           : std::holds_alternative<bank::PursesRequest>(order) ? "request for purses"
           : std::holds_alternative<bank::Visit>(order)         ? "visit"
                                                                : "";
}

} // namespace quid::test::model
