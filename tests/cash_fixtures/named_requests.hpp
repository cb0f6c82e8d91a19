// What a bank can note of one member: the requests that name its account.
#pragma once

#include "quid/cashlib/bank/messages.hpp"
#include "quid/tests/cash_fixtures/economy.hpp"

namespace quid::test {

class NamedRequests {
public:
    struct Return {
        Instant time;
        Stock coins;
    };

    NamedRequests(Economy& economy, Purser& member) : member_(member) {
        member.intercept = [this, &economy](ByteView request) {
            auto const asked = or_throw(decode<bank::Request>(request));
            if (auto const* const named = std::get_if<Signed<bank::MemberRequest>>(&asked)) {
                note(economy.now, named->value.order);
            }
            return Result<Bytes>(economy.bank->answer(economy.now, request));
        };
    }
    NamedRequests(NamedRequests const&) = delete;
    NamedRequests& operator=(NamedRequests const&) = delete;
    ~NamedRequests() { member_.intercept = nullptr; }

    /// All but the visits, with their times and what they show.
    std::vector<std::string> lines;
    std::vector<Instant> visits;
    std::vector<ecash::PurseShape> purses;
    std::vector<Return> returns;

private:
    void note(Instant now, bank::MemberRequest::Order const& order) {
        if (std::holds_alternative<bank::Visit>(order)) {
            visits.push_back(now);
            return;
        }
        auto line = fmt::format("{}: order {}", now.time_since_epoch().count(), order.index());
        if (auto const* const withdrawal = std::get_if<bank::Withdrawal>(&order)) {
            purses.push_back(withdrawal->shape);
            line += fmt::format(" for {} coins of {}", withdrawal->shape.size, withdrawal->shape.denomination);
        } else if (auto const* const given = std::get_if<bank::Return>(&order)) {
            if (returns.empty() || returns.back().time != now) {
                returns.push_back({now, {}});
            }
            for (auto const& coin : given->coins) {
                ++returns.back().coins[coin.terms.shape.denomination];
            }
        }
        lines.push_back(std::move(line));
    }

    Purser& member_;
};

} // namespace quid::test
