#include "quid/cashlib/wallet/upkeep.hpp"

#include "quid/base/text.hpp"

namespace quid::wallet {
namespace {

constexpr Duration shortest_pause{250};

/// An error of our own will come again, so after this many in a row the step waits for its owner.
constexpr unsigned most_own_errors = 3;

} // namespace

bool Upkeep::Trouble::has_stopped() const {
    return own_errors >= most_own_errors;
}

std::string Upkeep::Trouble::note(Error const* error) {
    own_errors = error != nullptr && error->kind == ErrorKind::ours ? own_errors + 1 : 0;
    if (own_errors > 0) {
        return fmt::format("the wallet has met an error of its own{}: {}",
                           has_stopped() ? ", and waits for `quid wallet` or a restart to try again" : "",
                           error->message);
    }
    return error != nullptr ? error->message : "";
}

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
    auto const bank_interval = std::max(std::min(window / 4, pace_.bank), shortest_pause);
    // A silent arbiter takes a whole timeout to fail. Its pause counts from the next call, which leaves the bank time.
    if (std::exchange(arbiter_just_failed_, false)) {
        arbiter_due_ = now + arbiter_interval;
    }
    auto const step = now - std::exchange(last_call_, now);
    context_.live()->clock.note_step(step);
    if (std::exchange(context_.live()->wants_refresh, false) || step < Duration()) {
        retry_at_ = news_due_ = arbiter_due_ = now;
        bank_trouble_ = arbiter_trouble_ = {};
        date_asked_.reset();
        passes_.end_pause();
    }
    // Before any server is asked, which may take a whole timeout.
    passes_.announce(now);
    if (now >= arbiter_due_) {
        visit_arbiter(now, arbiter_interval);
    }
    if ((now >= retry_at_ && visit_bank(now, bank_interval)) || arbiter_just_failed_) {
        return now;
    }
    return std::min({arbiter_due_, failures_ > 0 ? retry_at_ : news_due_, passes_.next_midnight(now)});
}

void Upkeep::visit_arbiter(Instant now, Duration interval) {
    // At a steady pace, so that the arbiter cannot tell who has a stake in a claim.
    arbiter_due_ = now + interval;
    if (arbiter_trouble_.has_stopped()) {
        return;
    }
    auto const read = attempt([&] {
        promises_.announce_holds(now, interval);
        return news_.read_claims(now, *context_.member());
    });
    arbiter_just_failed_ = !read;
    context_.live()->arbiter_problem = arbiter_trouble_.note(read ? nullptr : &read.error());
}

bool Upkeep::visit_bank(Instant now, Duration interval) {
    bool const has_stopped = bank_trouble_.has_stopped();
    if (!has_stopped) {
        auto const more = attempt([&] { return run_errands(now, interval); });
        context_.live()->bank_problem = bank_trouble_.note(more ? nullptr : &more.error());
        if (more) {
            passes_.run(now, *more ? PassErrand::Days::today : PassErrand::Days::all);
            failures_ = 0;
            return *more || context_.live()->wants_news;
        }
    }
    ++failures_;
    news_due_ = now;
    retry_at_ =
        now + (has_stopped ? interval : std::min(shortest_pause * (1 << std::min(failures_ - 1, 10U)), interval));

    // A wallet that cannot withdraw or deposit can still sell and swap, so it goes on getting passes.
    bool bank_answers = context_.live()->bank_reachable;
    if (!bank_answers && failures_ % 4 == 0) {
        // The bank may have a new TLS key, which its root key vouches for. Or it fails only at one errand.
        auto const url = context_.member()->charter.current().bank.url;
        bank_answers = attempt([&] { return bank_.update_parameters(url, std::nullopt); }).has_value();
    }
    if (bank_answers && (!date_asked_ || now >= *date_asked_ + interval)) {
        date_asked_ = now;
        // The errand's problem is the one that the user is told.
        std::ignore = attempt([&] { return read_keys_and_date(now); });
    }
    passes_.run(now, PassErrand::Days::all);
    return false;
}

Result<> Upkeep::read_keys_and_date(Instant now) {
    QUID_CHECK(update_parameters());
    // Unlike the serials, this feed may be read while the outcome of an errand is unknown.
    QUID_TRY(date, news_.read_revocations(*context_.member()));
    take_date(now, date);
    context_.changed();
    return {};
}

Result<> Upkeep::update_parameters() {
    // Asked without a name, so that the bank cannot give one account a version of its own to recognise it by.
    auto const server = context_.member()->charter.current().bank;
    QUID_CHECK(bank_.update_parameters(server.url, server.pin));
    return {};
}

void Upkeep::take_date(Instant now, Instant date) {
    date_asked_ = now;
    context_.live()->clock.take_date(now, date);
}

Result<bool> Upkeep::run_errands(Instant now, Duration interval) {
    auto const member = context_.member();
    // These two come first, so that no statement or feed is read while their outcome is unknown.
    QUID_TRY(deposited, errands_.deposit(now, *member));
    QUID_CHECK(errands_.finish_withdrawal(*member));

    auto const lapsed = promises_.lapsed();
    bool const was_asked = std::exchange(context_.live()->wants_news, false);
    if (was_asked || now >= news_due_ || !lapsed.empty() || context_.store.has_coins_to_return()) {
        QUID_TRY(unsettled, catch_up(now, lapsed));
        news_due_ = unsettled ? now : now + interval;
        if (unsettled) {
            return true;
        }
    }
    QUID_TRY(restocked, errands_.restock(*context_.member()));
    return restocked || deposited || (context_.scheme.prepares_offers() && errands_.prepare_offer(*member));
}

Result<bool> Upkeep::catch_up(Instant now, std::vector<SetupId> const& lapsed) {
    QUID_CHECK(update_parameters());
    auto const member = context_.member();
    QUID_TRY(statement, bank_.order<bank::Statement>(*member, bank::StatementRequest{}));
    auto const earlier_totals = context_.store.books().account.totals();
    bool const return_in_doubt = context_.store.value_in(CoinState::return_sent) > Credits{};
    if (!return_in_doubt) {
        news_.reconcile(now, statement);
    }
    if (statement.next_withdrawal < context_.store.books().next_withdrawal) {
        audit_.check_statement(now, *member, statement, earlier_totals);
        return fail("the bank has forgotten withdrawals of this account: tell its operator");
    }
    QUID_CHECK(errands_.fetch_missing_purses(now, *member, statement.next_withdrawal));
    audit_.check_statement(now, *member, statement, earlier_totals);
    QUID_CHECK(news_.read_revocations(*member));
    QUID_TRY(date, news_.read_serials(now, *member));

    take_date(now, date);
    context_.live()->caught_up = true;
    for (auto const& setup : lapsed) {
        promises_.free(now, setup);
    }
    context_.changed();
    if (std::chrono::abs(date - now) > community::clock_tolerance) {
        return fail_for_now(
            "this machine's clock and the bank's differ by {}: set the clock, or tell the bank's operator",
            format_duration(std::chrono::abs(date - now)));
    }
    errands_.give_up_old_coins(now, *member);
    QUID_TRY(returned, errands_.return_coins(now, *member, date));
    return returned || return_in_doubt;
}

} // namespace quid::wallet
