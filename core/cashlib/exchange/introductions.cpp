#include "quid/cashlib/exchange/introductions.hpp"

namespace quid {
namespace {

/// Time for the wallet to hear of a new key or a new day.
constexpr Duration pause_between_checks = std::chrono::seconds(15);

} // namespace

Digest session_pass_context(SessionId const& session, bool is_first) {
    return hash_of("quid session pass", session, is_first);
}

bool Introductions::has_expired() const {
    auto const today = services_.clocks.pass_day;
    return their_day_ && today && static_cast<std::uint32_t>(*their_day_) + 1 < static_cast<std::uint32_t>(*today);
}

void Introductions::step(Instant now) {
    if (services_.clocks.pass_day && services_.clocks.pass_day != our_day_) {
        show_ours(now);
    } else if (our_day_ && theirs_ && theirs_->day > their_day_ && now >= next_check_) {
        check_theirs(now);
    }
}

void Introductions::show_ours(Instant now) {
    services_.jobs.run(
        Lane::proofs,
        [&funds = services_.funds, date = services_.clocks.calendar(now),
         context = session_pass_context(session_, is_first_)] {
            return funds.show_pass(date, PassScope::peer, context, std::nullopt);
        },
        await_success("show a peer its pass", [this, day = services_.clocks.pass_day](Instant, Result<ShownPass> pass) {
            our_day_ = day;
            counterpart_->send(Introduction{std::move(*pass)});
        }));
}

void Introductions::check_theirs(Instant now) {
    bool const is_repeat = std::exchange(next_check_, now + pause_between_checks) != Instant();
    services_.jobs.run(
        Lane::proofs,
        [&funds = services_.funds, date = services_.clocks.calendar(now), pass = *theirs_,
         context = session_pass_context(session_, !is_first_)] { return funds.check_pass(date, pass, context); },
        await([this, is_repeat, pseudonym = theirs_->pseudonym, day = theirs_->day](Instant then,
                                                                                    Result<> const& checked) {
            if (checked) {
                counterpart_->member = pseudonym;
                their_day_ = day;
            } else if (checked.error().is_transient() && is_repeat && !their_day_ && day == our_day_ &&
                       counterpart_->link != nullptr) {
                // Its key may have been retired. A session sees one pass a day, so only a new one sees the replacement.
                counterpart_->link->drop(checked.error().message);
            } else if (checked.error().is_transient()) {
                tell_of_error(then, fmt::format("accept the pass of {}", counterpart_->described_as("peer")),
                              checked.error());
            } else {
                services_.observer.failed_with(then, torrent_, *counterpart_,
                                               accusing("its pass is not valid", checked.error()));
                end();
            }
        }));
}

} // namespace quid
