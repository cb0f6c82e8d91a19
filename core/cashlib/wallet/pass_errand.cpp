#include "quid/cashlib/wallet/pass_errand.hpp"

#include "quid/cashlib/community/pass.hpp"
#include "quid/cashlib/wallet/pass_holder.hpp"

namespace quid::wallet {
namespace {

constexpr Duration pause_after_refusal = std::chrono::minutes(1);
/// A claim may carry the pass of its contract's day. This is twice the longest window, and the days ahead.
constexpr int pass_days_kept = 64;

/// How long after midnight a member fetches the day that has come within reach. Members differ, so they do not all
/// come at once.
Duration wait_after_midnight(Credentials const& member) {
    auto const draw = member.primitives.derive<Digest>(member.seed, "quid time for passes", member.charter.id());
    return Duration(Reader(draw).read<std::uint32_t>() % Duration(std::chrono::hours(1)).count());
}

} // namespace

bool PassErrand::holds_pass(Credentials const& member, Day day) {
    auto const held = context_.store.pass(day);
    return held && held->key == ecash::id_of(key_for_pass(context_.store, member.charter, day));
}

std::vector<Day> PassErrand::missing_days(Credentials const& member, Instant bank_now, Days days) {
    std::vector<Day> missing;
    for (int ahead = 0; ahead <= (days == Days::all ? community::pass_days_ahead : 0); ++ahead) {
        auto const day = community::day_at(bank_now + std::chrono::days(ahead));
        if (holds_pass(member, day)) {
            continue;
        }
        bool const can_wait = ahead == community::pass_days_ahead && missing.empty() &&
                              bank_now < community::start_of(community::day_at(bank_now)) + wait_after_midnight(member);
        if (!can_wait) {
            missing.push_back(day);
        }
    }
    return missing;
}

Result<std::string_view> PassErrand::fetch(Credentials const& member, Day day) {
    auto const& key = key_for_pass(context_.store, member.charter, day);
    QUID_CHECK(bank_.check_key(member, key));
    bank::PassOrder const order{ecash::id_of(key), day, context_.scheme.request_pass(key, day, member.secret)};
    QUID_TRY(reply, bank_.exchange(member, BankClient::signed_by(member, order)));
    if (auto const* const refusal = std::get_if<bank::Refusal>(&reply)) {
        switch (*refusal) {
        case bank::Refusal::frozen:
            return "the account is revoked, and only the bank's operator can pardon it";
        case bank::Refusal::in_debt:
            return "the account has owed credit for a week. A grant from the bank's operator would pay the debt";
        default:
            return fail("the bank gave no pass: {}", bank::explain(*refusal));
        }
    }
    QUID_TRY(answer, BankClient::expect<ecash::PassAnswer>(reply));
    QUID_TRY(pass, context_.scheme.accept_pass(key, day, member.secret, answer));
    context_.store.save(day, {order.key, pass}, pass_days_kept);
    return std::string_view();
}

void PassErrand::run(Instant now, Days days) {
    // The bank's date or its keys may be new.
    announce(now);
    auto const bank_now = context_.pass_time(now);
    if (!bank_now) {
        return;
    }
    auto const member = context_.member();
    Pause const next_pause{now + pause_after_refusal, community::day_at(*bank_now), member->charter.version()};
    bool const is_paused = pause_ && now < pause_->until && pause_->day == next_pause.day &&
                           pause_->parameters_version == next_pause.parameters_version;
    if (auto const live = context_.live(); is_paused || !live->bank_reachable || live->is_shut_out()) {
        return;
    }
    auto const outcome = attempt([&]() -> Result<std::string_view> {
        for (auto const day : missing_days(*member, *bank_now, days)) {
            QUID_TRY(refusal, fetch(*member, day));
            if (!refusal.empty()) {
                return refusal;
            }
            announce(now);
        }
        return std::string_view();
    });
    bool const was_refused = outcome ? !outcome->empty() : !outcome.error().is_transient();
    pause_ = was_refused ? std::optional(next_pause) : std::nullopt;
    auto const live = context_.live();
    live->pass_problem = outcome ? "" : outcome.error().message;
    live->pass_refusal = outcome.value_or("");
}

void PassErrand::announce(Instant now) {
    auto const bank_now = context_.pass_time(now);
    auto const today = community::day_at(bank_now.value_or(now));
    auto const is_held = attempt([&] { return Result<bool>(bank_now && holds_pass(*context_.member(), today)); });
    if (!is_held) {
        // `run` reports a failing store.
        return;
    }
    bool const is_shut_out = context_.live()->is_shut_out();
    auto const day = *is_held && !is_shut_out ? std::optional(today) : std::nullopt;
    if (std::exchange(context_.live()->pass_day, day) != day) {
        context_.changed();
    }
}

Instant PassErrand::next_midnight(Instant now) {
    auto const bank_now = context_.pass_time(now).value_or(now);
    return now + (std::chrono::floor<std::chrono::days>(bank_now) + std::chrono::days(1) - bank_now);
}

} // namespace quid::wallet
