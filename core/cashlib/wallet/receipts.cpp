#include "quid/cashlib/wallet/receipts.hpp"

#include "quid/cashlib/community/pass.hpp"

namespace quid::wallet {
namespace {

struct ReceiptJudge {
    ecash::Scheme& scheme;
    community::Charter const& charter;
    bank::Slip const& slip;
    Instant sent;
    bank::MovesPage const& moves;

    [[nodiscard]] JudgedCoin judge(bank::Payment const& payment, std::size_t place) const {
        auto const& terms = payment.coin.coin.terms;
        auto const [verdict, paid] = slip.outcome.receipts.at(place);
        auto const& other = slip.outcome.evidence.at(place);
        bool const is_accused = verdict == bank::Verdict::double_spent;
        if (paid >= terms.shape.denomination && verdict != bank::Verdict::later && !is_accused) {
            return {Finding::in_order, terms.shape};
        }
        if (other) {
            if (community::DoubleSpend const evidence{*other, payment.coin};
                community::find_owner(scheme, charter, evidence)) {
                bool const is_guilty = is_accused && !community::is_excused(evidence);
                return {is_guilty ? Finding::double_spent : Finding::in_order, terms.shape};
            }
        }
        auto const opened = community::open_coin(scheme, charter, payment.coin);
        if (terms.is_return || !is_for_account(payment) || !opened ||
            !community::check_coin(scheme, charter, payment.coin.coin)) {
            return {Finding::in_order, terms.shape};
        }
        bool const is_kept = verdict == bank::Verdict::key_exhausted;
        if (!is_kept && verdict != bank::Verdict::later) {
            return {Finding::unjust, terms.shape};
        }
        auto id = encode(opened->serial);
        std::ranges::copy(ByteView(opened->payee), std::back_inserter(id));
        return {Finding::withheld, terms.shape, std::move(id), is_kept, terms.parameters_version};
    }

    [[nodiscard]] JudgedCoin judge(ecash::ReturnedCoin const& coin, std::size_t place) const {
        auto const& shape = coin.terms.shape;
        auto const [verdict, paid] = slip.outcome.receipts.at(place);
        bool const is_put_off = verdict == bank::Verdict::later;
        if (is_put_off ? slip.leeway.coins_today == 0 : paid >= shape.denomination) {
            return {Finding::in_order, shape};
        }
        auto const& other = slip.outcome.evidence.at(place);
        if ((other && community::shows_payment_with(scheme, charter, coin, *other)) || !is_good(coin, verdict)) {
            return {Finding::in_order, shape};
        }
        // A bank that was restored from a backup finds a coin invalid until it has the coin's key again.
        bool const is_kept = verdict == bank::Verdict::key_exhausted;
        if (is_kept || verdict == bank::Verdict::invalid) {
            return {Finding::withheld, shape, encode(coin.terms.serial), is_kept};
        }
        return {Finding::unjust, shape};
    }

    [[nodiscard]] bool is_for_account(bank::Payment const& payment) const {
        auto const is_for = [&](ecash::AccountKey const& key) {
            return payment.coin.coin.terms.ticket == ecash::ticket_for(key, payment.nonce);
        };
        return is_for(slip.account) || std::ranges::any_of(moves, is_for, &bank::PastMove::former);
    }

    [[nodiscard]] bool is_good(ecash::ReturnedCoin const& coin, bank::Verdict verdict) const {
        auto const key = community::key_for(charter, coin.terms);
        auto const latest = std::max(sent, slip.time) + community::clock_tolerance;
        // A date excuses only the verdict on which a wallet keeps its coin.
        bool const is_too_late = coin.terms.date > latest && verdict == bank::Verdict::invalid;
        return key && coin.terms.account == slip.account && !is_too_late && scheme.check_return(**key, coin);
    }
};

} // namespace

std::size_t count_coins(bank::MemberRequest::Order const& order) {
    if (auto const* const deposit = std::get_if<bank::Deposit>(&order)) {
        return deposit->payments.size();
    }
    auto const* const returned = std::get_if<bank::Return>(&order);
    return returned ? returned->coins.size() : 0;
}

bool has_receipt_for_each_coin(AnsweredOrder const& answer) {
    auto const& outcome = answer.slip.value.outcome;
    return outcome.receipts.size() == count_coins(answer.order) && outcome.evidence.size() == outcome.receipts.size();
}

std::uint32_t parameters_named(community::Redemption const& redemption) {
    auto const* const payment = std::get_if<ecash::EndorsedCoin>(&redemption);
    return payment ? payment->coin.terms.parameters_version : 0;
}

std::vector<JudgedCoin> judge_receipts(ecash::Scheme& scheme, community::Charter const& charter,
                                       AnsweredOrder const& answer, Instant sent, bank::MovesPage const& moves) {
    ReceiptJudge const bench{scheme, charter, answer.slip.value, sent, moves};
    auto const* const deposit = std::get_if<bank::Deposit>(&answer.order);
    std::vector<JudgedCoin> coins(count_coins(answer.order));
    for (std::size_t place = 0; place < coins.size(); ++place) {
        coins[place] = deposit ? bench.judge(deposit->payments[place], place)
                               : bench.judge(std::get<bank::Return>(answer.order).coins[place], place);
    }
    return coins;
}

bool overstates_use_of_quota(bank::Slip const& earlier, bank::Slip const& slip) {
    auto const used = [](bank::Slip const& any) { return std::int64_t{bank::daily_coins} - any.leeway.coins_today; };
    auto const& before = earlier.statement;
    auto const& after = slip.statement;
    // A returned coin is paid or kept, and a purse of one credit counts the most for its value.
    auto const returned =
        (after.paid_in - before.paid_in) + (after.granted - before.granted) + slip.kept - earlier.kept;
    auto const carried = community::day_at(slip.time) > community::day_at(earlier.time) ? 0 : used(earlier);
    auto const withdrawn = std::clamp<std::int64_t>(count(after.withdrawn - before.withdrawn), 0, bank::daily_coins);
    return used(slip) > bank::daily_coins / 2 &&
           used(slip) - carried > std::max<std::int64_t>(count(returned), 0) + withdrawn * bank::quota_for({.size = 1});
}

bool refutes(ledger::Row const& row, bank::Statement const& before, bank::Statement const& after,
             JudgedCoin const& coin) {
    auto const key = std::ranges::find(row.keys, coin.shape.key, &ledger::KeyTotals::key);
    return before.periods_ended < row.number && row.number <= after.periods_ended &&
           row.parameters_version >= coin.parameters_version && key != row.keys.end() &&
           key->outstanding() >= coin.shape.denomination;
}

} // namespace quid::wallet
