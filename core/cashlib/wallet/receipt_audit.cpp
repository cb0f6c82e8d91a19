#include "quid/cashlib/wallet/receipt_audit.hpp"

namespace quid::wallet {
namespace {

/// A coin that is not kept is sent again until it is paid, and then leaves no word here.
constexpr Duration longest_watch = std::chrono::weeks(13);

/// The order with only its coins at these places.
bank::MemberRequest::Order narrowed(bank::MemberRequest::Order const& order, std::vector<std::size_t> const& places) {
    auto const pick = [&](auto const& all) {
        std::remove_cvref_t<decltype(all)> picked;
        std::ranges::transform(places, std::back_inserter(picked), [&](std::size_t place) { return all.at(place); });
        return picked;
    };
    if (auto const* const returned = std::get_if<bank::Return>(&order)) {
        return bank::Return{returned->hold, pick(returned->coins)};
    }
    return bank::Deposit{pick(std::get<bank::Deposit>(order).payments)};
}

/// What the receipts of a return mean for the account's other figures.
void check_return(Context& context, bank::Return const& returned, AnsweredOrder const& answer,
                  std::vector<Finding> const& findings) {
    auto const& slip = answer.slip.value;
    auto& store = context.store;
    if (std::ranges::count(slip.outcome.receipts, bank::Verdict::later, &bank::Receipt::verdict) > 0) {
        if (auto const last = store.last_slip(); last && overstates_use_of_quota(last->value, slip)) {
            record_fault(context, {"the bank puts off a return for a daily quota that the account has not used",
                                   {},
                                   {exhibit_of(*last), exhibit_of(answer)}});
        }
    }
    for (std::size_t place = 0; place < findings.size(); ++place) {
        auto const& other = slip.outcome.evidence[place];
        auto const payee = other ? community::payee_of(*other) : std::nullopt;
        // A return that was not paid is no ground for a charge, although it looks like one.
        if (payee && findings[place] == Finding::in_order && slip.outcome.receipts[place].paid == Credits{}) {
            store.transact([&, &serial = returned.coins[place].terms.serial] {
                std::ignore = store.add_coin_use(serial, {});
                std::ignore = store.add_coin_use(serial, *payee);
            });
        }
    }
}

} // namespace

Result<std::vector<Finding>> ReceiptAudit::check(Instant now, Credentials const& member, AnsweredOrder const& answer) {
    if (!has_receipt_for_each_coin(answer)) {
        auto const mismatch = fail("the bank answered for other coins than it was given");
        record_fault(context_, {mismatch.value().message, {}, {exhibit_of(answer)}});
        return mismatch;
    }
    std::uint32_t version = 0;
    for (auto const& other : answer.slip.value.outcome.evidence) {
        version = std::max(version, other ? parameters_named(*other) : 0);
    }
    QUID_TRY(charter, charter_up_to(bank_, member, version));
    auto const coins = judge_receipts(context_.scheme, charter, answer, now, member.lineage.moves);
    std::vector<Finding> findings;
    findings.reserve(coins.size());
    Credits disputed{};
    for (auto const& coin : coins) {
        findings.push_back(coin.finding);
        disputed += coin.finding == Finding::unjust ? coin.shape.denomination : Credits{};
    }
    if (disputed > Credits{}) {
        record_fault(context_,
                     {fmt::format("the bank has refused or cut a {} of good coins worth {}, and shows no reason",
                                  std::holds_alternative<bank::Deposit>(answer.order) ? "deposit" : "return", disputed),
                      {},
                      {exhibit_of(answer)}});
    }
    if (auto const* const returned = std::get_if<bank::Return>(&answer.order)) {
        check_return(context_, *returned, answer, findings);
    }
    if (std::ranges::count(findings, Finding::withheld) > 0) {
        store_.transact([&] { watch(now, answer, coins); });
    }
    return findings;
}

void ReceiptAudit::watch(Instant now, AnsweredOrder const& answer, std::vector<JudgedCoin> const& coins) {
    auto const& statement = answer.slip.value.statement;
    auto const newest = store_.newest_row();
    store_.forget_unkept_coins(now - longest_watch);
    // By the number of the answer that first withheld them.
    std::map<std::int64_t, std::vector<WithheldCoin>> refuted;
    std::optional<std::int64_t> number;
    for (std::size_t place = 0; place < coins.size(); ++place) {
        auto const& coin = coins[place];
        if (coin.finding != Finding::withheld) {
            continue;
        }
        auto const known = store_.withheld_coin(coin.id);
        if (!known || (coin.is_kept && !known->is_kept)) {
            number = number ? number : store_.add_withholding(now, statement, exhibit_of(answer));
            store_.save(WithheldCoin{coin.id, *number, place, coin.shape.key, coin.shape.denomination, coin.is_kept});
        } else if (newest && refutes(newest->row, store_.statement_with(known->answer), statement, coin)) {
            refuted[known->answer].push_back(*known);
        }
    }
    for (auto const& [first, withheld] : refuted) {
        Credits value{};
        for (auto const& coin : withheld) {
            value += coin.value;
        }
        // An operator pays kept coins by a grant, which leaves their receipts as they are.
        bool const may_be_paid = std::ranges::all_of(withheld, &WithheldCoin::is_kept) &&
                                 statement.granted - store_.statement_with(first).granted >= value;
        if (!may_be_paid) {
            record_fault(context_,
                         {fmt::format("the bank does not pay for coins worth {}, though row {} shows room for "
                                      "them under their key",
                                      value, newest->row.number),
                          {newest->head()},
                          {store_.withholding(first), exhibit_of(answer)}});
        }
        for (auto const& coin : withheld) {
            store_.forget_withheld_coin(coin.id);
        }
    }
}

Result<> ReceiptAudit::reclaim_kept_coins(Instant now, Credentials const& member) {
    auto const newest = store_.newest_row();
    if (!newest) {
        return {};
    }
    std::map<std::int64_t, std::vector<WithheldCoin>> by_answer;
    for (auto const& key : newest->row.keys) {
        for (auto const& coin : store_.kept_coins(key.key, key.outstanding(), newest->row.number)) {
            by_answer[coin.answer].push_back(coin);
        }
    }
    if (by_answer.empty()) {
        return {};
    }
    // One grant must not pass for the payment of several answers' coins.
    auto const granted_before = store_.statement_with(by_answer.begin()->first).granted;
    Credits unpaid{};
    for (auto const& [number, coins] : by_answer) {
        std::vector<std::size_t> places;
        std::ranges::transform(coins, std::back_inserter(places), &WithheldCoin::place);
        QUID_TRY(first_order, decode<bank::MemberRequest::Order>(store_.withholding(number).order));
        auto const order = narrowed(first_order, places);
        QUID_TRY(slip, bank_.slip_for(member, order));
        AnsweredOrder const answer{order, slip};
        if (slip.value.statement.periods_ended < newest->row.number) {
            record_fault(context_, {fmt::format("the bank has published row {}, but tells this account that its period "
                                                "has not ended",
                                                newest->row.number),
                                    {newest->head()},
                                    {exhibit_of(answer)}});
        }
        if (auto const checked = check(now, member, answer); !checked && !checked.error().is_verdict()) {
            return tl::unexpected(checked.error());
        }
        auto const& receipts = slip.value.outcome.receipts;
        auto const unpaid_before = unpaid;
        bool const is_shared = store_.fleet().has_had_others();
        store_.update_books([&](Books& books) {
            for (std::size_t place = 0; place < coins.size(); ++place) {
                auto const receipt = place < receipts.size() ? receipts[place] : bank::Receipt{};
                if (receipt.verdict == bank::Verdict::later) {
                    continue;
                }
                // The statements must show it from now on. With several machines, a visit may have counted it already.
                books.paid_in += is_shared ? Credits{} : std::min(receipt.paid, coins[place].value);
                unpaid += receipt.verdict == bank::Verdict::key_exhausted ? coins[place].value : Credits{};
                store_.forget_withheld_coin(coins[place].id);
            }
        });
        if (unpaid_before > Credits{} && unpaid > slip.value.statement.granted - granted_before) {
            record_fault(context_,
                         {fmt::format("the bank has granted less than the coins that it keeps are worth, though "
                                      "row {} shows room for them",
                                      newest->row.number),
                          {newest->head()},
                          {exhibit_of(answer)}});
        }
    }
    return {};
}

} // namespace quid::wallet
