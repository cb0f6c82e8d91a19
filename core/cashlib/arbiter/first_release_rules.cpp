#include "quid/cashlib/arbiter/first_release_rules.hpp"

#include "quid/cashlib/arbiter/gap.hpp"

namespace quid::arbiter {
namespace {

tl::unexpected<Error> claim_is_not_begun() {
    return fail_for_now("no claim is being made for this contract: open it first");
}

} // namespace

Result<DisputeAnswer> FirstReleaseRules::handle(Instant now, Signed<first_release::OpenClaim> const& request) {
    auto const& contract = request.value.agreement.value.contract;
    auto const id = first_release::id_of(contract);
    QUID_CHECK(check_size(request.value.setup));
    QUID_CHECK(docket_.check_signer(request, contract.seller_key, "seller"));
    std::optional<FirstReleaseClaim> fresh;
    if (!store_.find_first_release(id)) {
        QUID_TRY(examined, examine(now, request.value));
        fresh = std::move(examined);
    }
    return docket_.decide(now, [&](Instant time) -> Result<DisputeAnswer> {
        if (auto const known = store_.find_first_release(id)) {
            if (!equal_secrets(known->key, request.value.key)) {
                return fail("the claim was opened with another key");
            }
            return known->progress;
        }
        if (time >= contract.deadline) {
            return claim_is_late();
        }
        if (!fresh) {
            return claim_is_not_begun();
        }
        // Only a wallet of a later release finds a gap, and these deadlines did not go by the arbiter's clock.
        if (store_.last_gap()) {
            return contract_precedes_gap();
        }
        if (store_.usage_of_first_release(time) >= docket_.limits.daily_bytes_of_first_release) {
            return fail_for_now("the arbiter has taken as many claims of Quid 0.1.0 as it does in a day");
        }
        store_.charge_first_release(time, std::max(least_claim_bytes, encode_secret(*fresh).size()));
        store_.trim_half_made_of_first_release(docket_.limits.half_made_of_first_release - 1);
        store_.save(time, *fresh);
        return fresh->progress;
    });
}

Result<FirstReleaseClaim> FirstReleaseRules::examine(Instant now, first_release::OpenClaim const& request) {
    auto const& [contract, return_key] = request.agreement.value;
    auto const& primitives = docket_.notary->primitives();
    auto const id = first_release::id_of(contract);
    if (now >= contract.deadline) {
        return claim_is_late();
    }
    if (auto const cutoff = store_.first_release_cutoff(); !cutoff || contract.deadline > *cutoff) {
        return fail_as_incompatible("the arbiter takes no new contracts of Quid 0.1.0: upgrade Quid to go on trading");
    }
    if (id_of(request.setup) != contract.setup) {
        return fail("the contract is for another setup");
    }
    QUID_TRY(escrows, escrows_inside(request.setup));
    QUID_TRY(setup, docket_.escrows->check_escrows(request.setup, escrows));
    QUID_CHECK(check_terms(contract, setup, max_lot_pieces));
    if (contract.return_goods.has_value() != return_key.has_value()) {
        return fail("the contract is malformed");
    }
    if (!primitives.verify(setup.buyer_key, request.agreement)) {
        return fail("the contract is not signed by the buyer");
    }
    QUID_CHECK(community::check_windows(setup.windows));
    QUID_TRY(releases, docket_.escrows->release(request.setup, escrows));

    FirstReleaseClaim claim{contract, setup.buyer_key, setup.windows.complaint, request.key};
    if (return_key) {
        if (auto const opened =
                open_escrowed_key(*return_key, docket_.secrets.barter, return_key_label(id), primitives)) {
            claim.return_key = *opened;
        }
    }
    claim.releases = std::move(releases);
    claim.progress = docket_.draw(id, contract.goods);
    return claim;
}

Result<DisputeAnswer> FirstReleaseRules::handle(Instant now, Signed<first_release::ShowPiece> const& request) {
    auto const& id = request.value.contract;
    auto const& evidence = request.value.evidence;
    auto const begun = store_.find_first_release(id);
    if (!begun) {
        return claim_is_not_begun();
    }
    QUID_CHECK(docket_.check_signer(request, begun->contract.seller_key, "seller"));
    if (!lists_position(docket_.draw(id, begun->contract.goods), evidence.position)) {
        return fail("the piece was not drawn");
    }
    if (!lists_position(begun->progress, evidence.position)) {
        return begun->progress;
    }
    QUID_TRY(verdict, docket_.notary->judge(begun->contract.goods, evidence, begun->key));
    if (verdict != Verdict::right) {
        return fail("the piece does not decrypt to its hash");
    }
    return docket_.decide(now, [&](Instant time) -> Result<DisputeAnswer> {
        auto claim = store_.find_first_release(id);
        if (!claim && time >= begun->contract.deadline) {
            return claim_is_late();
        }
        // While the piece was judged, the claim may have been forgotten and opened again.
        if (!claim || !equal_secrets(claim->key, begun->key)) {
            return claim_is_not_begun();
        }
        if (std::erase(claim->progress.missing, evidence.position) > 0) {
            if (claim->progress.missing.empty()) {
                claim->state = ClaimState::open;
            }
            store_.save(time, *claim);
        }
        return claim->progress;
    });
}

Result<DisputeAnswer> FirstReleaseRules::handle(Instant /*now*/, Signed<FetchKey> const& request) {
    QUID_TRY(claim, made_claim(request.value.contract));
    QUID_CHECK(docket_.check_signer(request, claim.buyer_key, "buyer"));
    return claim.key;
}

Result<DisputeAnswer> FirstReleaseRules::handle(Instant now, Signed<first_release::Complaint> const& request) {
    QUID_TRY(made, made_claim(request.value.contract));
    QUID_CHECK(docket_.check_signer(request, made.buyer_key, "buyer"));
    QUID_CHECK(check_wrong(made.contract.goods, request.value.evidence, made.key));
    return docket_.decide(now, [&](Instant time) -> Result<DisputeAnswer> {
        QUID_TRY(claim, made_claim(request.value.contract));
        if (claim.state != ClaimState::voided) {
            if (time >= claim.complaints_end()) {
                return fail("the complaint window has ended");
            }
            claim.state = ClaimState::voided;
            store_.save(time, claim);
        }
        return ClaimVoided{};
    });
}

Result<DisputeAnswer> FirstReleaseRules::handle(Instant now, Signed<first_release::CollectAward> const& request) {
    auto const& wrong_piece = request.value.wrong_piece;
    QUID_TRY(made, made_claim(request.value.contract));
    QUID_CHECK(docket_.check_signer(request, made.contract.seller_key, "seller"));
    Result<> shown_wrong;
    if (wrong_piece && made.return_key) {
        shown_wrong = check_wrong(*made.contract.return_goods, *wrong_piece, *made.return_key);
    }
    return docket_.decide(now, [&](Instant time) -> Result<DisputeAnswer> {
        QUID_TRY(claim, made_claim(request.value.contract));
        if (claim.state == ClaimState::voided) {
            return fail("the claim is void: the buyer showed a wrong piece");
        }
        if (time < claim.complaints_end()) {
            return fail_for_now("the complaint window has not ended");
        }
        if (claim.state == ClaimState::awarded) {
            return claim.releases;
        }
        if (!wrong_piece) {
            return claim.return_key.value();
        }
        if (claim.state == ClaimState::closed) {
            return fail("the window for showing the buyer's key wrong has ended");
        }
        QUID_CHECK(shown_wrong);
        claim.state = ClaimState::awarded;
        store_.save(time, claim);
        return claim.releases;
    });
}

Result<FirstReleaseClaim> FirstReleaseRules::made_claim(ContractId const& contract) {
    auto claim = store_.find_first_release(contract);
    if (!claim || !claim->state) {
        return no_such_claim();
    }
    return std::move(*claim);
}

Result<> FirstReleaseRules::check_wrong(LotSummary const& lot, PieceEvidence const& evidence, StreamKey const& key) {
    QUID_TRY(verdict, docket_.notary->judge(lot, evidence, key));
    if (verdict != Verdict::wrong) {
        return fail("the piece decrypts rightly");
    }
    return {};
}

} // namespace quid::arbiter
