#include "quid/cashlib/arbiter/rules.hpp"

#include "quid/cashlib/arbiter/gap.hpp"

namespace quid::arbiter {
namespace {

Result<> check_time_to_resolve(Instant time, Claim const& claim) {
    if (time >= offer_end(claim.terms.deadline, claim.windows)) {
        return fail("the offer has ended");
    }
    return {};
}

tl::unexpected<Error> claim_was_lost() {
    return fail("the claim did not win before the complaint window ended");
}

bool shows_every_piece(Claim const& claim) {
    return claim.terms.goods.piece_count <= claim_sample_size;
}

DisputeAnswer progress_of(Claim const& claim) {
    return claim.stage == Stage::voided ? DisputeAnswer(ClaimVoided{}) : claim.progress;
}

DisputeAnswer hand_out_key(Instant time, Claim& claim) {
    claim.key_fetched = claim.key_fetched.value_or(time);
    return claim.key.value();
}

Result<DisputeAnswer> hand_out_winnings(Instant time, Claim& claim) {
    if (claim.stage == Stage::lost) {
        return claim_was_lost();
    }
    if (claim.is_undecided() || claim.stage == Stage::voided) {
        return progress_of(claim);
    }
    if (!claim.return_key && !claim.award) {
        return fail("the award was collected long ago");
    }
    claim.winnings_fetched = claim.winnings_fetched.value_or(time);
    return claim.return_key ? DisputeAnswer(*claim.return_key) : *claim.award;
}

/// What a piece would have to be judged by, or the answer if none is needed.
Result<Hearing> frame_question(Instant time, Claim& claim, EvidenceHeader const& header) {
    if (claim.stage == Stage::voided) {
        return DisputeAnswer(ClaimVoided{});
    }
    if (header.kind == EvidenceKind::drawn_piece) {
        return lists_position(claim.progress, header.position)
                   ? Hearing(Question{header, claim.terms.goods, claim.key.value()})
                   : DisputeAnswer(claim.progress);
    }
    if (claim.stage == Stage::half_made) {
        return no_such_claim();
    }
    if (header.kind == EvidenceKind::complaint) {
        if (claim.stage == Stage::open) {
            return Question{header, claim.terms.goods, claim.key.value()};
        }
        return time >= claim.complaints_end() ? fail("the complaint window has ended") : fail("the claim has won");
    }
    if (!claim.terms.return_goods) {
        return fail("the contract is no barter");
    }
    if (claim.stage == Stage::key_won) {
        return Question{header, *claim.terms.return_goods, claim.return_key.value()};
    }
    if (claim.stage == Stage::key_settled) {
        return fail("the window for showing the buyer's key wrong has ended");
    }
    if (claim.stage == Stage::open) {
        return fail("the claim has not won yet");
    }
    QUID_TRY(award, hand_out_winnings(time, claim));
    return std::move(award);
}

Result<DisputeAnswer> apply_verdict(Instant time, Claim& claim, EvidenceHeader const& header, Verdict verdict) {
    if (header.kind == EvidenceKind::drawn_piece) {
        if (verdict != Verdict::right) {
            return fail("the piece does not decrypt to its hash");
        }
        std::erase(claim.progress.missing, header.position);
        if (claim.progress.missing.empty()) {
            claim.stage = Stage::open;
            if (shows_every_piece(claim)) {
                claim.win();
            }
        }
        return claim.progress;
    }
    if (verdict != Verdict::wrong) {
        return fail("the piece decrypts rightly");
    }
    if (header.kind == EvidenceKind::complaint) {
        claim.make_void();
        return ClaimVoided{};
    }
    claim.forfeit_collateral();
    return hand_out_winnings(time, claim);
}

} // namespace

template <class Request>
Result<> Rules::check_signer(Signed<Request> const& request, Claim const& claim, Party party) const {
    return party == Party::buyer ? docket_.check_signer(request, claim.buyer_key, "buyer")
                                 : docket_.check_signer(request, claim.terms.seller_key, "seller");
}

template <class Answer>
Result<Answer> Rules::take(Step<Answer> const& step, Instant time, Claim& claim) {
    auto const before = encode_secret(claim);
    auto answer = step(time, claim);
    if (answer && encode_secret(claim) != before) {
        store_.save(claim);
    }
    return answer;
}

template <class Answer, class Request>
Result<Answer> Rules::carry_on(Instant now, Signed<Request> const& request, Party party, Step<Answer> const& step) {
    auto const known = store_.find(request.value.contract);
    if (!known) {
        return no_such_claim();
    }
    QUID_CHECK(check_signer(request, *known, party));
    return docket_.decide(now, [&](Instant time) -> Result<Answer> {
        auto claim = docket_.current_claim(time, known->id);
        return claim ? take(step, time, *claim) : no_such_claim();
    });
}

template <class Request>
Result<Claim> Rules::examine(Instant now, Signed<Request> const& request, Party party) {
    auto const& [encoded, offer, commitment] = request.value.papers;
    auto const& pass = request.value.pass;
    auto const& terms = offer.value.terms;
    QUID_TRY(admitted, admission_.check_setup(encoded));
    auto const& setup = admitted.facts;
    Claim claim{offer.value.id(), terms, setup.buyer_key, setup.windows, pass.pseudonym};
    QUID_CHECK(check_signer(request, claim, party));
    QUID_CHECK(docket_.notary->check(offer, setup));
    QUID_CHECK(docket_.notary->check(commitment.agreement, offer.value, setup));
    if (party == Party::buyer) {
        QUID_CHECK(check_time_to_resolve(now, claim));
    } else if (now >= terms.deadline) {
        return claim_is_late();
    }
    QUID_CHECK(admission_.check_pass(
        now, pass, party == Party::buyer ? PassScope::buyer_at_arbiter : PassScope::seller_at_arbiter, claim));
    QUID_CHECK(admission_.check_room(claim));
    if (admitted.needs_newer_parameters) {
        return admission_.put_off();
    }
    QUID_TRY(releases, docket_.escrows->release(encoded, commitment.escrows));

    auto const unlock = [&](EscrowedKey const& key, EscrowLabel const& label) {
        auto const opened = open_escrowed_key(key, docket_.secrets.barter, label, docket_.notary->primitives());
        return opened ? std::optional(*opened) : std::nullopt;
    };
    claim.key = unlock(offer.value.key, terms.key_label());
    if (auto const& return_key = commitment.agreement.value.return_key) {
        claim.return_key = unlock(*return_key, return_key_label(claim.id));
    }
    claim.award = Award{commitment.escrows, std::move(releases)};
    claim.progress = docket_.draw(claim.id, terms.goods);
    if (!claim.key) {
        claim.make_void();
    }
    return claim;
}

template <class Request>
Result<DisputeAnswer> Rules::open(Instant now, Signed<Request> const& request, Party party,
                                  Step<DisputeAnswer> const& step) {
    auto const& papers = request.value.papers;
    auto const id = papers.offer.value.id();
    QUID_CHECK(check_size(papers.setup));
    std::optional<Claim> fresh;
    if (auto const known = store_.find(id)) {
        QUID_CHECK(check_signer(request, *known, party));
    } else {
        QUID_TRY(examined, examine(now, request, party));
        fresh = std::move(examined);
    }
    return docket_.decide(now, [&](Instant time) -> Result<DisputeAnswer> {
        if (auto known = docket_.current_claim(time, id)) {
            return take(step, time, *known);
        }
        if (!fresh || time >= fresh->terms.deadline) {
            return claim_is_late();
        }
        if (auto const gap = store_.last_gap(); gap && may_precede(*gap, fresh->terms.deadline, fresh->windows)) {
            return contract_precedes_gap();
        }
        QUID_CHECK(party == Party::buyer ? check_time_to_resolve(time, *fresh) : Result<>());
        QUID_CHECK(admission_.check_room(*fresh));
        QUID_TRY(answer, step(time, *fresh));
        store_.save(*fresh);
        store_.charge(time, fresh->opener, std::max(least_claim_bytes, encode_secret(*fresh).size()));
        return std::move(answer);
    });
}

Result<DisputeAnswer> Rules::handle(Instant now, Signed<Resolve> const& request) {
    return open(now, request, Party::buyer, [](Instant time, Claim& claim) -> Result<DisputeAnswer> {
        if (claim.stage == Stage::voided) {
            return ClaimVoided{};
        }
        if (claim.stage == Stage::half_made) {
            QUID_CHECK(check_time_to_resolve(time, claim));
            claim.stage = Stage::open;
            // The buyer now checks every piece itself, so a sample would prove nothing more.
            if (!shows_every_piece(claim)) {
                claim.progress = {};
            }
        }
        return hand_out_key(time, claim);
    });
}

Result<DisputeAnswer> Rules::handle(Instant now, Signed<MakeClaim> const& request) {
    return open(now, request, Party::seller,
                [](Instant /*time*/, Claim const& claim) -> Result<DisputeAnswer> { return progress_of(claim); });
}

Result<DisputeAnswer> Rules::handle(Instant now, Signed<FetchKey> const& request) {
    return carry_on<DisputeAnswer>(now, request, Party::buyer, [](Instant time, Claim& claim) -> Result<DisputeAnswer> {
        if (claim.stage == Stage::half_made) {
            return no_such_claim();
        }
        return claim.key ? hand_out_key(time, claim) : ClaimVoided{};
    });
}

Result<DisputeAnswer> Rules::handle(Instant now, Signed<Confirm> const& request) {
    return carry_on<DisputeAnswer>(now, request, Party::buyer, [](Instant time, Claim& claim) -> Result<DisputeAnswer> {
        if (claim.stage == Stage::half_made) {
            return no_such_claim();
        }
        if (claim.stage == Stage::voided) {
            return ClaimVoided{};
        }
        if (claim.stage == Stage::lost) {
            return claim_was_lost();
        }
        if (claim.stage == Stage::open) {
            claim.win();
        }
        // Whoever confirms has the key.
        claim.key_fetched = claim.key_fetched.value_or(time);
        return Confirmed{};
    });
}

Result<DisputeAnswer> Rules::handle(Instant now, Signed<Collect> const& request) {
    return carry_on<DisputeAnswer>(now, request, Party::seller, hand_out_winnings);
}

Result<DisputeAnswer> Rules::handle(Instant now, Evidence const& evidence) {
    QUID_TRY(hearing, hear(now, evidence.header));
    auto const* const question = std::get_if<Question>(&hearing);
    if (question == nullptr) {
        return std::get<DisputeAnswer>(std::move(hearing));
    }
    auto const& header = question->header;
    QUID_TRY(verdict,
             docket_.notary->judge(question->lot, {header.position, header.piece, header.path, evidence.ciphertext},
                                   question->key));
    return rule(now, *question, verdict);
}

Result<Hearing> Rules::hear(Instant now, Signed<EvidenceHeader> const& header) {
    auto const party = header.value.kind == EvidenceKind::complaint ? Party::buyer : Party::seller;
    return carry_on<Hearing>(now, header, party,
                             [&](Instant time, Claim& claim) { return frame_question(time, claim, header.value); });
}

Result<DisputeAnswer> Rules::rule(Instant now, Question const& question, Verdict verdict) {
    // The claim may have been decided, or its time have run out, while the piece was on its way.
    Step<DisputeAnswer> const step = [&](Instant time, Claim& claim) -> Result<DisputeAnswer> {
        QUID_TRY(hearing, frame_question(time, claim, question.header));
        if (auto* const answer = std::get_if<DisputeAnswer>(&hearing)) {
            return std::move(*answer);
        }
        return apply_verdict(time, claim, question.header, verdict);
    };
    return docket_.decide(now, [&](Instant time) -> Result<DisputeAnswer> {
        auto claim = docket_.current_claim(time, question.header.contract);
        return claim ? take(step, time, *claim) : claim_is_late();
    });
}

} // namespace quid::arbiter
