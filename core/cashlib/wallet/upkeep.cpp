#include "quid/cashlib/wallet/upkeep.hpp"

#include "quid/base/text.hpp"
#include "quid/cashlib/community/timing.hpp"

namespace quid::wallet {

Instant Upkeep::maintain(Instant now) {
    std::scoped_lock const lock(mutex_);
    auto const member = context_.member();
    if (!member) {
        return now + std::chrono::hours(1);
    }
    auto const& windows = member->charter.current().windows;
    auto const window = std::min(windows.claim, windows.complaint);
    // A buyer must see a claim early in its complaint window.
    auto const arbiter_interval = std::max(std::min(window / 8, pace_.arbiter), shortest_pause);
    // A silent arbiter takes a whole timeout to fail. Its pause counts from the next call, which leaves the bank time.
    if (std::exchange(arbiter_just_failed_, false)) {
        claims_.set_due(now + arbiter_interval);
    }
    auto const step = now - std::exchange(last_call_, now);
    context_.live()->clock.note_step(step);
    // Likewise for a chore at the bank, which would otherwise be due again at once, and keep the others waiting.
    if (auto* const failed = std::exchange(just_failed_, nullptr); failed && !failed->is_due(now - step)) {
        failed->set_due(std::max(failed->due(), now + shortest_pause));
    }
    if (std::exchange(context_.live()->wants_refresh, false) || step < Duration()) {
        wake_chores();
        passes_.end_pause();
    }
    // Before any server is asked, which may take a whole timeout.
    passes_.announce(now);
    if (std::exchange(context_.live()->wants_claims, false)) {
        claims_.hasten(now);
    }
    if (claims_.is_due(now)) {
        visit_arbiter(now, arbiter_interval);
    }

    Round round{now, std::max(std::min(window / 4, pace_.bank), shortest_pause)};
    run_bank_chores(round);
    auto next = std::min({claims_.due(), chores_.news.due(), chores_.visit.due(), passes_.next_midnight(now)});
    std::string problem;
    for (auto const* const chore : chores_.all()) {
        problem = problem.empty() ? chore->problem() : problem;
        next = chore->failures() > 0 && !chore->is_due(now) ? std::min(next, chore->due()) : next;
    }
    auto const live = context_.live();
    live->bank_problem = problem;
    live->withdrawals_fail = chores_.withdraw.failures() > 0;
    bool const is_wanted = live->wants_news || live->wants_visit || live->wants_claims ||
                           (live->is_recovering && chores_.recover.is_due(now));
    return round.is_busy || round.has_failed || is_wanted || arbiter_just_failed_ ? now : std::max(next, now);
}

void Upkeep::wake_chores() {
    std::ranges::for_each(chores_.all(), &Chore::wake);
    claims_.wake();
    just_failed_ = nullptr;
}

void Upkeep::visit_arbiter(Instant now, Duration interval) {
    arbiter_just_failed_ = !claims_.run(now, interval, [&] {
        promises_.announce_holds(now, interval);
        return news_.read_claims(now, *context_.member());
    });
    // At a steady pace, so that the arbiter cannot tell who has a stake in a claim.
    claims_.set_due(now + (arbiter_just_failed_ ? interval : rest_if_told(Publisher::arbiter).value_or(interval)));
    context_.live()->arbiter_problem = claims_.problem();
}

void Upkeep::run(Round& round, Chore& chore, std::function<Result<bool>()> const& work) {
    if (!round.has_failed && chore.is_due(round.now)) {
        round.has_failed = !chore.run(round.now, round.interval, [&] {
            return work().map([&](bool has_worked) { round.is_busy |= has_worked; });
        });
        just_failed_ = round.has_failed ? &chore : nullptr;
    }
}

void Upkeep::recover(Round& round) {
    run(round, chores_.recover, [&] { return recovery_.go_on(*context_.member()).map([] { return true; }); });
    if (!context_.live()->is_recovering) {
        wake_chores();
        passes_.end_pause();
        return;
    }
    {
        auto const live = context_.live();
        live->wants_news = live->wants_visit = false;
    }
    read_news(round);
    // The bank may refuse this copy for a reason that only a visit brings out.
    chores_.recover.failures() > 0 ? visit_bank(round) : chores_.visit.set_due(round.now + round.interval);
}

void Upkeep::run_bank_chores(Round& round) {
    auto const now = round.now;
    if (context_.live()->is_recovering) {
        return recover(round);
    }
    // After a lost reply to a move, no other named request would be answered.
    run(round, chores_.move, [&] { return mover_.go_on(*context_.member()); });
    // Early, so that a statement seldom comes while the outcome of a deposit is unknown.
    run(round, chores_.deposit, [&] { return errands_.deposit(now, *context_.member()); });
    run(round, chores_.claim, [&] { return claiming_.go_on(now, *context_.member()); });
    // Before the feed is read, which may list the purse's coins if another copy has got it too.
    if (bool const has_read = context_.live()->has_read_serials; !has_read) {
        run(round, chores_.withdraw,
            [&] { return errands_.finish_withdrawal(*context_.member()).map([] { return false; }); });
    }
    if (std::exchange(context_.live()->wants_visit, false)) {
        chores_.visit.hasten(now);
    }
    if (std::exchange(context_.live()->wants_news, false)) {
        chores_.news.hasten(now);
    }
    if (chores_.visit.is_due(now) && random_below(context_.scheme, 2) == 0) {
        visit_bank(round);
    }
    read_news(round);
    visit_bank(round);
    run(round, chores_.machines, [&] { return fleet_.go_on(now, *context_.member()); });
    run(round, chores_.give, [&] { return giving_.deliver(now, *context_.member()); });
    move_coins(round);
    // A wallet that cannot withdraw or deposit can still sell and swap, so it goes on getting passes.
    passes_.run(now, round.is_busy ? PassErrand::Days::today : PassErrand::Days::all);
}

Instant Upkeep::some_time_within(Instant now, Duration interval, Duration spread) {
    return now + interval - Duration(random_below(context_.scheme, spread.count()));
}

std::optional<Duration> Upkeep::rest_if_told(Publisher publisher) {
    bool const is_told = publisher == Publisher::bank ? context_.live()->bank_tells : context_.live()->arbiter_tells;
    auto const windows = context_.member()->charter.current().windows;
    auto const rest = std::min(std::min(windows.claim, windows.complaint) / 8, pace_.when_told);
    return is_told && rest > pace_.arbiter ? std::optional(rest) : std::nullopt;
}

void Upkeep::visit_bank(Round& round) {
    run(round, chores_.visit, [&]() -> Result<bool> {
        auto const member = context_.member();
        bool const is_first = !context_.live()->has_visited;
        QUID_CHECK(visits_.visit(round.now, *member));
        is_fresh_from_visit_ = true;
        auto interval = std::max(community::visit_interval(member->charter.current().windows), shortest_pause);
        // After a restore from a backup, a key is good again as soon as the members have brought their purses.
        if (auto const leeway = context_.live()->leeway; !leeway.exhausted_keys.empty() || leeway.newest_key_is_lost) {
            interval = std::min(interval, round.interval);
        }
        if (fleet_.awaits_coins(round.now)) {
            interval = std::min<Duration>(interval, std::chrono::seconds(3));
        }
        chores_.visit.set_due(some_time_within(round.now, interval, interval / 6));
        // Coins are freed only by a wallet that has visited.
        bool const has_lapsed = (is_first || !rest_if_told(Publisher::bank)) && !promises_.lapsed().empty();
        auto const live = context_.live();
        live->wants_news |= has_lapsed || !live->has_read_serials;
        return false;
    });
}

void Upkeep::read_news(Round& round) {
    auto& chore = chores_.news;
    auto const has_lapsed = [&] { return attempt([&] { return Result<bool>(!promises_.lapsed().empty()); }); };
    // Between readings that are minutes apart, one out of turn would mark this reader as a buyer.
    bool const may_hasten = !rest_if_told(Publisher::bank);
    bool const may_free = may_hasten && context_.live()->is_caught_up();
    if (!chore.is_due(round.now) && may_free && has_lapsed().value_or(true)) {
        chore.hasten(round.now);
    }
    run(round, chore, [&]() -> Result<bool> {
        if (chore.failures() % 4 == 3) {
            // The bank may have a new TLS key, which its root key vouches for.
            std::ignore = bank_.update_parameters(context_.member()->charter.current().bank.url, std::nullopt);
        }
        context_.live()->wants_news = false;
        QUID_CHECK(read_feeds(round.now));
        if (chore.failures() > 0) {
            // The bank is back.
            std::ranges::for_each(
                chores_.all(), [&](Chore* other) { other->set_due(other->failures() > 0 ? round.now : other->due()); });
            round.is_busy = true;
        }
        auto const rest = rest_if_told(Publisher::bank);
        chore.set_due(rest ? some_time_within(round.now, *rest, *rest / 6)
                           : some_time_within(round.now, round.interval, round.interval / 2));
        return false;
    });
}

Result<> Upkeep::read_feeds(Instant now) {
    // Only a feed that is read after this can tell that nobody has deposited their coins.
    auto const lapsed = promises_.lapsed();
    // Asked without a name, so that the bank cannot give one account a version of its own to recognise it by.
    auto const server = context_.member()->charter.current().bank;
    auto const ahead =
        bank_.read_ahead(server, {context_.member()->charter.version(), context_.revocations.position().length,
                                  context_.store.position(community::FeedName::serials).length});
    QUID_CHECK(ahead);
    QUID_CHECK(bank_.update_parameters(server.url, server.pin));
    auto const member = context_.member();
    QUID_TRY(date, news_.read_revocations(*member));
    context_.live()->clock.take_date(now, date);
    QUID_CHECK(news_.read_serials(now, *member));
    context_.live()->has_read_serials = true;
    QUID_CHECK(recovery_.settle_dispute(*member));
    if (context_.live()->is_caught_up()) {
        for (auto const& setup : lapsed) {
            promises_.free(now, setup);
        }
    }
    context_.changed();
    return {};
}

void Upkeep::move_coins(Round& round) {
    auto const now = round.now;
    auto const member = context_.member();
    // A visit that is wanted will say why the books are out of date.
    if (auto const live = context_.live();
        !live->is_caught_up() || live->wants_visit || live->is_recovering || chores_.visit.failures() > 0) {
        return;
    }
    auto const check_clock = [&]() -> Result<> {
        auto const clock = context_.live()->clock;
        if (clock.is_wrong()) {
            return fail_for_now(
                "this machine's clock and the bank's differ by {}: set the clock, or tell the bank's operator",
                format_duration(clock.error()));
        }
        return {};
    };
    bool has_returned = false;
    run(round, chores_.give_back, [&]() -> Result<bool> {
        QUID_CHECK(check_clock());
        if (std::exchange(is_fresh_from_visit_, false)) {
            restocker_.after_visit(now, *member);
        }
        QUID_TRY(returned, errands_.return_coins(now, *member));
        return has_returned = returned;
    });
    if (has_returned) {
        return;
    }
    run(round, chores_.withdraw, [&]() -> Result<bool> {
        if (context_.store.books().withdrawing) {
            QUID_CHECK(errands_.finish_withdrawal(*member));
            return true;
        }
        if (auto const live = context_.live(); live->is_moving || live->leeway.newest_key_is_lost) {
            return false;
        }
        QUID_CHECK(check_clock());
        QUID_TRY(restocked, restocker_.restock(now, *member));
        return restocked || giving_.make_coins(now, *member) ||
               (context_.scheme.prepares_offers() && restocker_.prepare_offer(now, *member));
    });
}

} // namespace quid::wallet
