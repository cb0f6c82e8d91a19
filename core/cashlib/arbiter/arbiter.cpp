#include "quid/cashlib/arbiter/arbiter.hpp"

#include "quid/cashlib/arbiter/store.hpp"
#include "quid/cashlib/community/parameters.hpp"
#include "quid/cashlib/ecash/escrow_keeper.hpp"

#include <numeric>

namespace quid::arbiter {
namespace {

template <class Request>
Result<> check_signer(Notary const& notary, Signed<Request> const& request, VerifyingKey const& key,
                      std::string_view party) {
    if (!notary.primitives().verify(key, request)) {
        return fail("the request is not signed by the contract's {}", party);
    }
    return {};
}

Result<> check_wrong(Notary& notary, LotSummary const& lot, PieceEvidence const& evidence, StreamKey const& key) {
    QUID_TRY(verdict, notary.judge(lot, evidence, key));
    if (verdict != Verdict::wrong) {
        return fail("the piece decrypts rightly");
    }
    return {};
}

bool lists_position(ClaimProgress const& progress, std::uint32_t position) {
    return std::ranges::find(progress.missing, position) != progress.missing.end();
}

tl::unexpected<Error> claim_is_late() {
    return fail("the contract's deadline has passed");
}

tl::unexpected<Error> claim_is_not_begun() {
    return fail_for_now("no claim is being made for this contract: open it first");
}

} // namespace

Result<std::unique_ptr<Arbiter>> Arbiter::open(store::Place const& place, community::ArbiterSecrets const& secrets) {
    QUID_TRY(store, open_store(place, store::IfMissing::refuse));
    return std::make_unique<Arbiter>(std::move(store), secrets, ecash::make_escrow_keeper(secrets.escrow));
}

Result<std::unique_ptr<Arbiter>> Arbiter::create(store::Place const& place, community::ArbiterSecrets const& secrets) {
    QUID_CHECK(open_store(place, store::IfMissing::create));
    return open(place, secrets);
}

Arbiter::Arbiter(std::unique_ptr<ArbiterStore> store, community::ArbiterSecrets secrets,
                 std::shared_ptr<EscrowKeeper> escrows, std::shared_ptr<Notary> notary, std::size_t half_made_limit)
    : store_(std::move(store)), secrets_(std::move(secrets)), escrows_(std::move(escrows)), notary_(std::move(notary)),
      half_made_limit_(half_made_limit) {}

Arbiter::~Arbiter() = default;

bool Arbiter::knows(ContractId const& contract) {
    return store_->find(contract).has_value();
}

std::int64_t Arbiter::claims() {
    return store_->count_claims();
}

Result<DisputeAnswer> Arbiter::answer(Instant now, DisputeRequest const& request) {
    return std::visit([&](auto const& chosen) { return handle(now, chosen); }, request);
}

community::FeedPage Arbiter::feed(Instant now, std::uint64_t from) {
    community::FeedPage page;
    store_->transact([&] { page = store_->feed_page(advance(now), from, secrets_.feed, notary_->primitives()); });
    return page;
}

Result<DisputeAnswer> Arbiter::handle(Instant now, Signed<first_release::OpenClaim> const& request) {
    auto const& contract = request.value.agreement.value.contract;
    if (request.value.setup.bytes.size() > max_setup_bytes) {
        return fail("the setup is larger than {} bytes", max_setup_bytes);
    }
    QUID_CHECK(check_signer(*notary_, request, contract.seller_key, "seller"));
    std::optional<Claim> fresh;
    if (!store_->find(first_release::id_of(contract))) {
        QUID_TRY(examined, examine(now, request.value));
        fresh = std::move(examined);
    }
    return decide(now, first_release::id_of(contract),
                  [&](Instant time, std::optional<Claim> known) -> Result<DisputeAnswer> {
                      if (known) {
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
                      store_->trim_half_made(half_made_limit_ - 1);
                      store_->save(time, *fresh);
                      return fresh->progress;
                  });
}

Result<Claim> Arbiter::examine(Instant now, first_release::OpenClaim const& request) {
    auto const& [contract, return_key] = request.agreement.value;
    if (now >= contract.deadline) {
        return claim_is_late();
    }
    if (id_of(request.setup) != contract.setup) {
        return fail("the contract is for another setup");
    }
    QUID_TRY(escrows, escrows_inside(request.setup));
    QUID_TRY(setup, escrows_->check_escrows(request.setup, escrows));
    QUID_CHECK(check_terms(contract, setup, max_lot_pieces));
    if (contract.return_goods.has_value() != return_key.has_value()) {
        return fail("the contract is malformed");
    }
    if (!notary_->primitives().verify(setup.buyer_key, request.agreement)) {
        return fail("the contract is not signed by the buyer");
    }
    QUID_CHECK(community::check_windows(setup.windows));
    // The seller allowed for the buyer's clock, and we allow for the seller's.
    if (contract.deadline > now + setup.windows.claim + setup.windows.claim / 2) {
        return fail_for_now("the contract's deadline is too far ahead of the arbiter's clock");
    }
    QUID_TRY(releases, escrows_->release(request.setup, escrows));

    Claim claim{contract, setup.buyer_key, setup.windows.complaint, request.key};
    if (return_key) {
        if (auto const opened =
                open_escrowed_key(*return_key, secrets_.barter, return_key_label(first_release::id_of(contract)),
                                  notary_->primitives())) {
            claim.return_key = *opened;
        }
    }
    claim.releases = std::move(releases);
    claim.progress = draw(contract);
    return claim;
}

/// The draw follows from a secret and the contract, so nobody foresees it, and a forgotten claim gets no second one.
ClaimProgress Arbiter::draw(ContractTerms const& contract) const {
    auto const pieces = contract.goods.piece_count;
    ClaimProgress drawn;
    if (pieces <= claim_sample_size) {
        drawn.missing.resize(pieces);
        std::iota(drawn.missing.begin(), drawn.missing.end(), 0U);
        return drawn;
    }
    auto const seed =
        notary_->primitives().derive<SharedSecret>(secrets_.barter, "quid claim draw", first_release::id_of(contract));
    for (std::uint32_t round = 0; drawn.missing.size() < claim_sample_size; ++round) {
        auto const digest = hash_of("quid drawn piece", seed, round);
        auto const position = static_cast<std::uint32_t>(Reader(digest).read<std::uint64_t>() % pieces);
        if (!lists_position(drawn, position)) {
            drawn.missing.push_back(position);
        }
    }
    return drawn;
}

Result<DisputeAnswer> Arbiter::handle(Instant now, Signed<first_release::ShowPiece> const& request) {
    auto const& evidence = request.value.evidence;
    auto const begun = store_->find(request.value.contract);
    if (!begun) {
        return claim_is_not_begun();
    }
    QUID_CHECK(check_signer(*notary_, request, begun->contract.seller_key, "seller"));
    if (!lists_position(draw(begun->contract), evidence.position)) {
        return fail("the piece was not drawn");
    }
    if (!lists_position(begun->progress, evidence.position)) {
        return begun->progress;
    }
    QUID_TRY(verdict, notary_->judge(begun->contract.goods, evidence, begun->key));
    if (verdict != Verdict::right) {
        return fail("the piece does not decrypt to its hash");
    }
    return decide(now, request.value.contract, [&](Instant time, std::optional<Claim> claim) -> Result<DisputeAnswer> {
        if (!claim && time >= begun->contract.deadline) {
            return claim_is_late();
        }
        // While the piece was judged, the claim may have been forgotten and opened again.
        if (!claim || !equal_secrets(claim->key, begun->key)) {
            return claim_is_not_begun();
        }
        if (std::erase(claim->progress.missing, evidence.position) > 0) {
            claim->progress.missing.empty() ? enter(time, *claim, ClaimState::open) : store_->save(time, *claim);
        }
        return claim->progress;
    });
}

Result<DisputeAnswer> Arbiter::handle(Instant /*now*/, Signed<FetchKey> const& request) {
    QUID_TRY(claim, made_claim(request.value.contract));
    QUID_CHECK(check_signer(*notary_, request, claim.buyer_key, "buyer"));
    return claim.key;
}

Result<DisputeAnswer> Arbiter::handle(Instant now, Signed<first_release::Complaint> const& request) {
    QUID_TRY(made, made_claim(request.value.contract));
    QUID_CHECK(check_signer(*notary_, request, made.buyer_key, "buyer"));
    QUID_CHECK(check_wrong(*notary_, made.contract.goods, request.value.evidence, made.key));
    return decide(now, request.value.contract, [&](Instant time, std::optional<Claim> claim) -> Result<DisputeAnswer> {
        if (claim->state != ClaimState::voided) {
            if (time >= claim->complaints_end()) {
                return fail("the complaint window has ended");
            }
            enter(time, *claim, ClaimState::voided);
        }
        return ClaimVoided{};
    });
}

Result<DisputeAnswer> Arbiter::handle(Instant now, Signed<first_release::CollectAward> const& request) {
    auto const& wrong_piece = request.value.wrong_piece;
    QUID_TRY(made, made_claim(request.value.contract));
    QUID_CHECK(check_signer(*notary_, request, made.contract.seller_key, "seller"));
    Result<> shown_wrong;
    if (wrong_piece && made.return_key) {
        shown_wrong = check_wrong(*notary_, *made.contract.return_goods, *wrong_piece, *made.return_key);
    }
    return decide(now, request.value.contract, [&](Instant time, std::optional<Claim> claim) -> Result<DisputeAnswer> {
        if (claim->state == ClaimState::voided) {
            return fail("the claim is void: the buyer showed a wrong piece");
        }
        if (time < claim->complaints_end()) {
            return fail_for_now("the complaint window has not ended");
        }
        if (claim->state == ClaimState::awarded) {
            return claim->releases;
        }
        if (!wrong_piece) {
            return claim->return_key.value();
        }
        if (claim->state == ClaimState::closed) {
            return fail("the window for showing the buyer's key wrong has ended");
        }
        QUID_CHECK(shown_wrong);
        enter(time, *claim, ClaimState::awarded);
        return claim->releases;
    });
}

Result<Claim> Arbiter::made_claim(ContractId const& contract) {
    auto claim = store_->find(contract);
    if (!claim || !claim->state) {
        return fail("there is no claim for this contract");
    }
    return std::move(*claim);
}

Result<DisputeAnswer> Arbiter::decide(Instant now, ContractId const& contract, Decision const& decision) {
    Result<DisputeAnswer> answer;
    store_->transact([&] {
        auto const time = advance(now);
        answer = decision(time, store_->find(contract));
    });
    return answer;
}

Instant Arbiter::advance(Instant now) {
    if (auto const latest = store_->clock(); now <= latest) {
        return latest;
    }
    store_->set_clock(now);
    while (auto claim = store_->next_due(now)) {
        if (!claim->state) {
            store_->erase(first_release::id_of(claim->contract));
        } else {
            // A barter whose key does not open has nothing but the collateral to award.
            enter(now, *claim, claim->return_key ? ClaimState::closed : ClaimState::awarded);
        }
    }
    return now;
}

void Arbiter::enter(Instant now, Claim& claim, ClaimState state) {
    claim.state = state;
    store_->save(now, claim);
    store_->publish({first_release::id_of(claim.contract), state});
}

} // namespace quid::arbiter
