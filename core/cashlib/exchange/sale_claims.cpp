// The steps of a Sale that concern the arbiter.
#include "quid/cashlib/exchange/sale.hpp"
#include "quid/cashlib/exchange/supplying.hpp"

namespace quid {

bool Sale::is_time_to_claim(Instant now) const {
    // A buyer that is alive settles by itself, and at less cost. But a barter's return pieces are waiting for the key.
    auto const patience = contract_patience(windows_);
    auto const wait = !record_.return_goods           ? std::min(reply_patience, windows_.claim / 4)
                      : counterpart_->link != nullptr ? patience
                                                      : patience / 4;
    // No buyer can resolve a contract of the first release.
    return is_hurried_ || record_.is_of_first_release() || now >= waiting_since_ + wait ||
           services_.clocks.arbiter(now) >= terms().deadline - windows_.claim / 3;
}

void Sale::begin_claim(Instant now) {
    if (terms().price == Credits{} && !record_.return_goods) {
        return enter(GivingUp());
    }
    tell(now, Gravity::notable,
         fmt::format("No payment has come from {}, so Quid claims it from the arbiter.", buyer()));
    services_.observer.claiming(now, record_);
    enter(Claiming());
}

void Sale::lose_claim(Instant now, std::string_view why) {
    services_.observer.claim_decided(record_);
    give_up(now, why);
}

// The feed may be too slow to tell us of a resolved barter before its return pieces are ordered elsewhere. So we ask
// the arbiter soon after the connection has ended, and once more before we let go of them.
bool Sale::inquire_after_barter(Instant now) {
    auto const waited = now - waiting_since_;
    auto const due = waited >= signature_patience * 3 / 4                                ? 2
                     : counterpart_->link == nullptr && waited >= signature_patience / 8 ? 1
                                                                                         : 0;
    if (!record_.return_goods || inquiries_ >= due) {
        return false;
    }
    inquiries_ = due;
    ask_arbiter(
        "ask the arbiter about a barter",
        [key = record_.signing_key, id = id()](Primitives const& with) { return with.sign(key, Collect{id}); },
        [this](Instant, Result<DisputeAnswer> const& answer) {
            if (answer) {
                enter(Collecting());
            }
        });
    return true;
}

bool Sale::follow_feed(Instant now, ClaimNews const& news) {
    if (news.state == ClaimState::voided) {
        lose_claim(now, "the arbiter found the trade void");
    } else if (news.state) {
        enter(record_.is_of_first_release() ? State(AwaitingAward()) : Collecting());
    }
    return news.state.has_value();
}

void Sale::act(Instant now, Claiming& state) {
    // Whatever fails, starting over makes the arbiter say what it still wants, or that it is too late.
    if (auto const wanted = std::exchange(state.wanted, std::nullopt)) {
        return show_piece(*wanted);
    }
    RequestMaker request;
    if (auto const* const agreement = std::get_if<Signed<first_release::Agreement>>(&record_.contract)) {
        request = [key = record_.signing_key,
                   claim = first_release::OpenClaim{record_.setup.encoded, *agreement, record_.key}](
                      Primitives const& with) { return with.sign(key, claim); };
    } else {
        request = opening<MakeClaim>(
            now, {record_.setup.encoded, std::get<Signed<Contract>>(record_.contract), *record_.commitment},
            record_.signing_key, PassScope::seller_at_arbiter, record_.meeting.day);
    }
    ask_arbiter("make a claim at the arbiter", std::move(request), std::bind_front(&Sale::progress_reported, this));
}

void Sale::show_piece(std::uint32_t position) {
    constexpr auto task = "show the arbiter a piece";
    auto send = [this](Instant now, Result<PieceEvidence> evidence) {
        if (!evidence) {
            return retry_later(now, task, evidence.error());
        }
        ask_arbiter(
            task,
            [key = record_.signing_key, id = id(), piece = std::move(*evidence), kind = terms().goods.hash_kind,
             is_old = record_.is_of_first_release()](Primitives const& with) -> DisputeRequest {
                if (is_old) {
                    return with.sign(key, first_release::ShowPiece{id, piece});
                }
                return Evidence::sign(with, key, id, EvidenceKind::drawn_piece, kind, piece);
            },
            std::bind_front(&Sale::progress_reported, this), Lane::evidence);
    };
    services_.warehouse.testify(torrent_, record_.goods, record_.key, position, await(std::move(send)));
}

void Sale::progress_reported(Instant now, Result<DisputeAnswer> const& answer) {
    auto const* const progress = answer ? std::get_if<ClaimProgress>(&*answer) : nullptr;
    auto const is_in_lot = [&](std::uint32_t position) { return position < record_.goods.pieces.size(); };
    auto* const claiming = std::get_if<Claiming>(&state_);
    if (is_answer<ClaimVoided>(answer)) {
        lose_claim(now, "the arbiter found the trade void");
    } else if (progress == nullptr || !std::ranges::all_of(progress->missing, is_in_lot)) {
        // The buyer may have opened the claim, or may yet, and then it can win without our pieces.
        tell(now, Gravity::warning,
             fmt::format("The arbiter refused a claim against {}: {}.", buyer(), objection_in(answer)));
        enter(AwaitingAward());
    } else if (!progress->missing.empty()) {
        (claiming != nullptr ? claiming->wanted : std::get<Collecting>(state_).wanted) = progress->missing.back();
    } else if (claiming != nullptr) {
        tell(now, Gravity::notable, fmt::format("The arbiter has accepted the claim against {}.", buyer()));
        enter(record_.is_of_first_release() ? State(AwaitingAward()) : Collecting());
    }
}

void Sale::act(Instant /*now*/, Collecting& state) {
    if (auto const wanted = std::exchange(state.wanted, std::nullopt)) {
        return show_piece(*wanted);
    }
    auto request = [key = record_.signing_key, id = id(), piece = state.wrong_piece, lot = terms().return_goods,
                    is_old = record_.is_of_first_release()](Primitives const& with) -> DisputeRequest {
        if (is_old) {
            return with.sign(key, first_release::CollectAward{id, piece ? std::optional(*piece) : std::nullopt});
        }
        if (piece) {
            return Evidence::sign(with, key, id, EvidenceKind::wrong_return, lot.value().hash_kind, *piece);
        }
        return with.sign(key, Collect{id});
    };
    ask_arbiter(
        "collect an award from the arbiter", request,
        [this, asked = state](Instant now, Result<DisputeAnswer> const& answer) { award_answered(now, asked, answer); },
        state.wrong_piece ? Lane::evidence : Lane::arbiter);
}

void Sale::award_answered(Instant now, Collecting const& asked, Result<DisputeAnswer> const& answer) {
    if (tendered_) {
        return;
    }
    if (is_answer<Award>(answer)) {
        if (record_.return_goods && !asked.wrong_piece) {
            caught(now, "the key that it escrowed for its lot is not right");
        }
        enter(CheckingPayment{{std::get<Award>(*answer)}, asked});
    } else if (is_answer<Releases>(answer) && record_.is_of_first_release()) {
        Award award{escrows_inside(record_.setup.encoded).value_or(Escrows()), std::get<Releases>(*answer)};
        enter(CheckingPayment{{std::move(award)}, asked});
    } else if (is_answer<StreamKey>(answer) && record_.return_goods && !asked.wrong_piece) {
        enter(CheckingPayment{{std::get<StreamKey>(*answer)}, asked});
    } else if (!is_answer<ClaimProgress>(answer)) {
        lose_claim(now, is_answer<ClaimVoided>(answer) ? "the arbiter found the trade void"
                                                       : "the arbiter refused the award: " + objection_in(answer));
    } else if (std::get<ClaimProgress>(*answer).missing.empty()) {
        enter(AwaitingAward());
    } else {
        progress_reported(now, answer);
    }
}

void Sale::act(Instant now, AwaitingAward& /*state*/) {
    look_at_claims(now, [this](Instant then, ClaimNews const& news) {
        if (!news.state) {
            if (news.as_of > terms().deadline) {
                lose_claim(then, "no claim was made in time");
            }
        } else if (news.state == ClaimState::voided) {
            lose_claim(then, "the arbiter found the trade void");
        } else if (news.state != ClaimState::open || news.as_of >= award_due()) {
            enter(Collecting());
        }
    });
}

} // namespace quid
