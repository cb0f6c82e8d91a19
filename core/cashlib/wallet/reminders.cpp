#include "quid/cashlib/wallet/reminders.hpp"

#include "quid/cashlib/ledger/auditor.hpp"

namespace quid::wallet {
namespace {

Result<> unless_recovering(bool is_recovering) {
    if (is_recovering) {
        return fail_for_now("the bank was restored from a backup, and this wallet is bringing it what it has lost");
    }
    return {};
}

Credits paid_for(bank::Receipts const& receipts, std::optional<bank::Verdict> only = {}) {
    Credits sum{};
    for (auto const& receipt : receipts) {
        sum += only.value_or(receipt.verdict) == receipt.verdict ? receipt.paid : Credits{};
    }
    return sum;
}

bool says_the_same(bank::Slip const& a, bank::Slip const& b) {
    return a.account == b.account && a.provenance == b.provenance && encode(a.statement) == encode(b.statement);
}

bool could_follow(bank::Slip const& earlier, bank::Slip const& slip) {
    auto const& before = earlier.statement;
    auto const& after = slip.statement;
    // A new grant may stand in the place of a lost one, which only the bank can tell.
    return after.totals().could_follow(before.totals()) && after.next_withdrawal >= before.next_withdrawal &&
           after.periods_ended >= before.periods_ended && after.granted == before.granted &&
           slip.provenance.last_grant == earlier.provenance.last_grant;
}

} // namespace

Instant Reminders::last_gap() {
    auto const gap = store_.gap();
    return gap ? gap->value.noticed : Instant();
}

bool Reminders::is_doubtful(std::uint32_t row) {
    auto const gap = store_.gap();
    auto const member = context_.member();
    return gap && member && ledger::may_be_lost(row, gap->value, member->charter);
}

Result<> Reminders::take(Credentials const& member, bank::MemberRequest::Order const& order,
                         Signed<bank::Slip> const& slip) {
    if (!context_.member()) {
        store_.save(slip);
        return {};
    }
    auto const latest = store_.latest_slip();
    QUID_CHECK(look_for_gap(member, order, slip.value, latest));
    auto const& stated = slip.value.statement;
    // The audit asks for statements beside the upkeep's orders, so those may come out of turn.
    if (std::holds_alternative<bank::StatementRequest>(order) && latest && latest->value.account == member.account) {
        return {};
    }
    context_.store.transact([&] {
        keep_order(order, slip);
        // A purse whose answer has not come would be lost with the bank, and must not be paid for.
        auto const withdrawing = context_.store.books().withdrawing;
        bool const counts_unseen_purse = withdrawing && stated.next_withdrawal > withdrawing->number &&
                                         !std::holds_alternative<bank::Withdrawal>(order);
        // A replay has no room for the evidence of two slips.
        bool const is_long =
            std::ranges::any_of(slip.value.outcome.evidence, [](auto& use) { return use.has_value(); });
        if (!latest || (!counts_unseen_purse && !is_long && !says_the_same(latest->value, slip.value))) {
            store_.save(slip);
        }
        if (!std::holds_alternative<bank::Visit>(order)) {
            return;
        }
        store_.forget_orders_before(slip.value.time - time_to_keep_orders);
        // Earlier folders of the account may have brought the bank withdrawals that it cannot list.
        if (slip.value.provenance.recovered != ledger::Flow{} && store_.gap() &&
            std::get<bank::Visit>(order).generation.restores > 0) {
            context_.store.update_books(
                [&](Books& books) { books.withdrawn += store_.note_recovered(slip.value.provenance.recovered); });
        }
    });
    return {};
}

Result<> Reminders::look_for_gap(Credentials const& member, bank::MemberRequest::Order const& order,
                                 bank::Slip const& slip, std::optional<Signed<bank::Slip>> const& latest) {
    QUID_CHECK(unless_recovering(context_.live()->is_recovering));
    if (slip.provenance.last_gap != last_gap() || slip.provenance.parameters_version < member.charter.version()) {
        QUID_CHECK(show_by_name(member).and_then(unless_recovering));
    }
    // A new deposit may be worth more than those that are lost.
    auto const paid = std::holds_alternative<bank::Deposit>(order) || std::holds_alternative<bank::Return>(order)
                          ? paid_for(slip.outcome.receipts)
                          : Credits{};
    if (latest && (!could_follow(latest->value, slip) ||
                   (paid > Credits{} && slip.statement.paid_in - context_.store.books().paid_in < paid))) {
        QUID_CHECK(show_slips(member).and_then(unless_recovering));
    }
    return {};
}

void Reminders::keep_order(bank::MemberRequest::Order const& order, Signed<bank::Slip> const& slip) {
    auto const& receipts = slip.value.outcome.receipts;
    bool const has_verdict = std::ranges::any_of(receipts, [](bank::Receipt const& receipt) {
        return receipt.verdict != bank::Verdict::later && receipt.verdict != bank::Verdict::invalid;
    });
    if (auto const* const withdrawal = std::get_if<bank::Withdrawal>(&order)) {
        // With the salt, this store would give away a purse that has been emptied and dropped. The slip has it sealed.
        store_.keep({bank::Withdrawal{withdrawal->number, withdrawal->shape, {}, withdrawal->request}, slip}, {});
    } else if (auto const* const deposit = std::get_if<bank::Deposit>(&order); deposit && has_verdict) {
        store_.keep({*deposit, slip}, paid_for(receipts) - paid_for(receipts, bank::Verdict::accepted));
    } else if (auto const* const returned = std::get_if<bank::Return>(&order); returned && has_verdict) {
        store_.keep({*returned, slip}, returned->hold ? paid_for(receipts) : Credits{});
    } else if (auto const* const claim = std::get_if<bank::GiftClaim>(&order)) {
        store_.keep({*claim, slip}, {});
    }
}

Result<> Reminders::take_denial(Credentials const& member) {
    return context_.member() ? show_slips(member).and_then(unless_recovering) : Result<>();
}

bool Reminders::is_vouched_for_since_gap(community::FeedName feed, community::FeedPosition const& position) {
    auto const head = store_.head(feed);
    return head && head->value.position == position && head->value.complete_at > last_gap();
}

void Reminders::take(Signed<community::FeedHead> const& head) {
    if (head.value.position.length > 0 && !is_vouched_for_since_gap(head.value.name, head.value.position)) {
        store_.save(head);
    }
}

Result<bool> Reminders::show(Credentials const& member, bank::Reminder const& reminder) {
    QUID_TRY(reply, bank_.exchange(member, reminder));
    auto const* const answer = std::get_if<bank::GapReply>(&reply);
    if (answer != nullptr && answer->newest && member.charter.is_signed_by_bank(*answer->newest)) {
        auto const noticed = answer->newest->value.noticed;
        bool const has_begun = context_.store.transact([&] {
            if (noticed <= last_gap()) {
                return false;
            }
            // A wallet that has joined since has nothing to bring. A slip that names a gap is from its period or later.
            if (auto const latest = store_.latest_slip(); latest && latest->value.provenance.last_gap == noticed) {
                if (answer->newest->value.row <= std::uint64_t{latest->value.statement.periods_ended} + 1) {
                    store_.save(*answer->newest);
                }
                return false;
            }
            store_.save(*answer->newest);
            store_.save_replayed(0);
            return true;
        });
        if (has_begun) {
            context_.live()->is_recovering = true;
            context_.has_work();
            context_.changed();
        }
    }
    return context_.live()->is_recovering;
}

Result<bool> Reminders::show_public(Credentials const& member, bank::Reminder reminder) {
    reminder.row = context_.store.newest_row();
    for (auto const feed : {community::FeedName::serials, community::FeedName::revocations}) {
        if (auto const head = store_.head(feed)) {
            reminder.feed_heads.push_back(*head);
        }
    }
    return show_with_charter(member, std::move(reminder));
}

Result<bool> Reminders::show_by_name(Credentials const& member) {
    bank::Reminder reminder;
    if (auto const latest = store_.latest_slip()) {
        reminder.order = bank::KeptOrder{bank::StatementRequest{}, *latest};
    }
    return show_with_charter(member, std::move(reminder));
}

Result<bool> Reminders::show_with_charter(Credentials const& member, bank::Reminder reminder) {
    reminder.gap = store_.gap();
    auto const versions = context_.store.parameters();
    auto const newest = static_cast<std::ptrdiff_t>(std::min(versions.size(), bank::max_parameters_page));
    reminder.parameters.assign(versions.end() - newest, versions.end());
    return show(member, reminder);
}

Result<bool> Reminders::show_slips(Credentials const& member) {
    auto const latest = store_.latest_slip();
    if (!latest) {
        return false;
    }
    QUID_TRY(is_recovering, show(member, {.order = bank::KeptOrder{bank::StatementRequest{}, *latest}}));
    auto const order = is_recovering ? std::nullopt : store_.last_order_with_coins();
    return order ? show(member, {.order = order}) : is_recovering;
}

Result<community::FeedPosition> Reminders::way_back(Credentials const& member, community::FeedName feed,
                                                    community::FeedPosition const& from) {
    auto const is_explained = [&] { return from.length > 0 && store_.gap() && !is_vouched_for_since_gap(feed, from); };
    if (!is_explained()) {
        QUID_CHECK(show_public(member));
    }
    if (!is_explained()) {
        return fail("the feed does not continue what it showed before");
    }
    // The parameters name the only earlier places whose digests we know. Those of a lost key are lost as well.
    community::FeedPosition earlier;
    for (std::uint32_t version = 1; version <= member.charter.version(); ++version) {
        auto const& era = (*member.charter.at(version))->era;
        auto const& start = feed == community::FeedName::serials ? era.serials : era.revocations;
        if (era.since <= last_gap() && start.length < from.length && start.length > earlier.length) {
            earlier = start;
        }
    }
    return earlier;
}

Result<> Reminders::check_supplement(ledger::Row const& row) {
    auto const supplement = row.supplement.value_or(ledger::Supplement{});
    if (auto const gap = store_.gap(); gap && row.number >= gap->value.row &&
                                       std::ranges::count(supplement.gaps, gap->value, &ledger::ListedGap::gap) == 0) {
        return fail("row {} does not list the gap that the bank has admitted here", row.number);
    }
    // A list from before a gap is yet to be read again.
    if (auto const head = context_.revocations.head();
        head && head->value.complete_at > last_gap() && context_.revocations.contradicts(supplement.revocations)) {
        return fail("row {} covers another list of revoked accounts than the bank has shown here", row.number);
    }
    return {};
}

} // namespace quid::wallet
