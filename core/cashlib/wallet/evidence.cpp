#include "quid/cashlib/wallet/evidence.hpp"

#include "quid/cashlib/ledger/auditor.hpp"
#include "quid/cashlib/wallet/receipts.hpp"

#include <set>

namespace quid::wallet {
namespace {

/// Nothing, if the evidence does not show that kind of fault.
using Charge = std::optional<std::string>;

struct ShownSlip {
    AnsweredOrder answer;
    /// Empty if the order is not shown.
    std::vector<JudgedCoin> coins;
    bool lacks_receipts = false;

    [[nodiscard]] bank::Slip const& slip() const { return answer.slip.value; }
};

Result<ShownSlip> open_exhibit(ecash::Scheme& scheme, community::Charter const& charter, Exhibit const& exhibit) {
    QUID_TRY(slip, decode<Signed<bank::Slip>>(exhibit.slip));
    if (!charter.is_signed_by_bank(slip)) {
        return fail("this community's bank has not signed the slip");
    }
    ShownSlip shown{{bank::StatementRequest{}, std::move(slip)}};
    if (exhibit.order.empty()) {
        return shown;
    }
    QUID_TRY(order, decode<bank::MemberRequest::Order>(exhibit.order));
    if (bank::digest_of(order) != shown.slip().order) {
        return fail("the slip answers another order");
    }
    shown.answer.order = std::move(order);
    shown.lacks_receipts = count_coins(shown.answer.order) > 0 && !has_receipt_for_each_coin(shown.answer);
    if (!shown.lacks_receipts) {
        shown.coins = judge_receipts(scheme, charter, shown.answer, shown.slip().time);
    }
    return shown;
}

Charge charge_in_one(ShownSlip const& shown) {
    if (shown.lacks_receipts) {
        return "the bank answered for other coins than it was given";
    }
    if (std::ranges::count(shown.coins, Finding::unjust, &JudgedCoin::finding) > 0) {
        return "the bank refused or cut good coins, and showed no reason";
    }
    if (auto const& statement = shown.slip().statement; statement.balance != statement.totals().balance()) {
        return "the bank signed a balance that its own figures do not come to";
    }
    return std::nullopt;
}

/// Of two slips for one account.
Charge charge_in_two(ShownSlip const& first, ShownSlip const& second, std::optional<ledger::Row> const& row) {
    auto const& before = first.slip().statement;
    auto const& after = second.slip().statement;
    if (first.slip().generation < second.slip().generation && !after.totals().could_follow(before.totals())) {
        return "the bank took back figures that it had signed for an account";
    }
    Credits value{};
    bool are_kept = true;
    std::set<Bytes> counted;
    for (auto const& coin : first.coins) {
        auto const again = std::ranges::find(second.coins, coin.id, &JudgedCoin::id);
        if (row && coin.finding == Finding::withheld && again != second.coins.end() &&
            (coin.is_kept || !again->is_kept) && refutes(*row, before, after, coin) && counted.insert(coin.id).second) {
            value += coin.shape.denomination;
            are_kept = are_kept && coin.is_kept;
        }
    }
    if (value > Credits{} && (!are_kept || after.granted - before.granted < value)) {
        return fmt::format("the bank did not pay for coins, though row {} shows room for them", row->number);
    }
    return std::nullopt;
}

/// Holds the heads against each other and against the rows that the bank shows, the last of which it puts in `row`.
Result<Charge> charge_in_heads(community::Charter const& charter, ledger::Source& source,
                               std::vector<Signed<ledger::Head>> const& heads, std::optional<ledger::Row>& row) {
    std::map<std::uint32_t, Signed<ledger::Head>> by_number;
    auto const is_second = [&](Signed<ledger::Head> const& head) {
        return by_number.emplace(head.value.number, head).first->second != head;
    };
    auto const fork_at = [](std::uint32_t number) {
        return Charge(fmt::format("the bank has signed two versions of row {}", number));
    };
    for (auto const& head : heads) {
        if (!charter.is_signed_by_bank(head)) {
            return fail("this community's bank has not signed row {} like that", head.value.number);
        }
        if (is_second(head)) {
            return fork_at(head.value.number);
        }
    }
    for (auto const& head : heads) {
        auto const number = head.value.number;
        QUID_TRY(reply, source.row(number));
        if (!reply.row || reply.row->row.number != number || !charter.is_signed_by_bank(reply.row->head())) {
            return Charge(fmt::format("the bank does not show row {}, which it has signed", number));
        }
        if (is_second(reply.row->head())) {
            return fork_at(number);
        }
        row = reply.row->row;
    }
    return Charge();
}

/// Checks a row, with the one before it.
Result<Charge> charge_in_row(community::Charter const& charter, bank::Ask const& ask, std::uint32_t number) {
    auto const first = std::max(number, 2U) - 1;
    ledger::Auditor auditor(bank::ledger_source(ask), charter, std::nullopt, first);
    for (auto left = number - first + 1; left > 0; --left) {
        if (auto const advanced = auditor.advance(); !advanced) {
            return advanced.error().is_verdict() ? Result<Charge>(Charge(advanced.error().message))
                                                 : tl::unexpected(advanced.error());
        }
    }
    return Charge();
}

/// Whether the evidence may be from a history that the bank has publicly given up.
Result<bool> falls_into_gap(community::Charter const& charter, ledger::Source& source,
                            std::vector<Signed<ledger::Head>> const& heads, std::vector<ShownSlip> const& slips) {
    QUID_TRY(first, source.row(1));
    QUID_TRY(newest, source.row(first.published));
    if (!newest.row || !charter.is_signed_by_bank(newest.row->head()) || newest.row->row.gaps().empty()) {
        return false;
    }
    auto const gap = newest.row->row.gaps().back().gap;
    for (auto const& head : heads) {
        QUID_TRY(shown, source.row(head.value.number));
        if (ledger::may_be_lost(head.value.number, gap, charter) && (!shown.row || shown.row->head() != head)) {
            return true;
        }
    }
    return slips.size() == 2 && std::min(slips[0].slip().time, slips[1].slip().time) <= gap.noticed;
}

} // namespace

Result<std::string> check_evidence(ecash::Scheme& scheme, community::Charter const& charter, bank::Ask const& ask,
                                   LedgerFault const& fault) {
    if (fault.slips.size() > 2 || fault.evidence.size() > 2) {
        return fail("no fault has more than two slips or two rows as its evidence");
    }
    std::vector<ShownSlip> slips;
    slips.reserve(fault.slips.size());
    for (auto const& exhibit : fault.slips) {
        QUID_TRY(shown, open_exhibit(scheme, charter, exhibit));
        if (auto const charge = charge_in_one(shown)) {
            return *charge;
        }
        slips.push_back(std::move(shown));
    }
    QUID_TRY(is_excused, falls_into_gap(charter, *bank::ledger_source(ask), fault.evidence, slips));
    if (is_excused) {
        return fail("the evidence may be from before a gap that the ledger lists");
    }
    std::optional<ledger::Row> row;
    QUID_TRY(charge, charge_in_heads(charter, *bank::ledger_source(ask), fault.evidence, row));
    if (!charge && slips.size() == 2 && slips[0].slip().account == slips[1].slip().account) {
        charge = charge_in_two(slips[0], slips[1], row);
    }
    if (!charge && row) {
        QUID_TRY(in_row, charge_in_row(charter, ask, row->number));
        charge = std::move(in_row);
    }
    return charge ? Result<std::string>(*charge) : fail("what the bank has signed shows no fault by itself");
}

} // namespace quid::wallet
