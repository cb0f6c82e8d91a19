#include "quid/cashlib/arbiter/docket.hpp"

#include <numeric>

namespace quid::arbiter {

ClaimProgress Docket::draw(ContractId const& contract, LotSummary const& goods) const {
    ClaimProgress drawn;
    if (goods.piece_count <= claim_sample_size) {
        drawn.missing.resize(goods.piece_count);
        std::iota(drawn.missing.begin(), drawn.missing.end(), 0U);
        return drawn;
    }
    auto const seed = notary->primitives().derive<SharedSecret>(secrets.barter, "quid claim draw", contract);
    for (std::uint32_t round = 0; drawn.missing.size() < claim_sample_size; ++round) {
        auto const digest = hash_of("quid drawn piece", seed, round);
        auto const position = static_cast<std::uint32_t>(Reader(digest).read<std::uint64_t>() % goods.piece_count);
        if (!lists_position(drawn, position)) {
            drawn.missing.push_back(position);
        }
    }
    return drawn;
}

std::optional<Claim> Docket::current_claim(Instant time, ContractId const& contract) const {
    auto claim = store->find(contract);
    while (claim && claim->due().value_or(Instant::max()) <= time) {
        if (!claim->lapse()) {
            store->erase(contract);
            return std::nullopt;
        }
        store->save(*claim);
    }
    return claim;
}

Instant Docket::advance(Instant now) const {
    // Whoever stored a later time may have left changes that were due by then.
    if (auto const latest = store->clock(); latest && now <= *latest) {
        now = *latest;
    } else {
        store->set_clock(now);
    }
    // These are not batched: a process of the first release on the same store takes them as done by the stored time.
    while (auto claim = store->next_first_release_due(now)) {
        if (claim->state) {
            // A barter whose key does not open has nothing but the collateral to award.
            claim->state = claim->return_key ? ClaimState::closed : ClaimState::awarded;
            store->save(now, *claim);
        } else {
            store->erase_first_release(first_release::id_of(claim->contract));
        }
    }
    for (std::size_t made = 0; made < changes_per_transaction; ++made) {
        auto claim = store->next_due(now);
        if (!claim) {
            break;
        }
        claim->lapse() ? store->save(*claim) : store->erase(claim->id);
    }
    return now;
}

bool lists_position(ClaimProgress const& progress, std::uint32_t position) {
    return std::ranges::find(progress.missing, position) != progress.missing.end();
}

Result<> check_size(EncodedSetup const& setup) {
    if (setup.bytes.size() > max_setup_bytes) {
        return fail("the setup is larger than {} bytes", max_setup_bytes);
    }
    return {};
}

} // namespace quid::arbiter
