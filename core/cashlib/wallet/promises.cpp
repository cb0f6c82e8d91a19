#include "quid/cashlib/wallet/promises.hpp"

namespace quid::wallet {

Result<> Promises::bind_contract(SetupId const& id, ContractId const& contract, Instant deadline) {
    return store_.transact([&]() -> Result<> {
        auto setup = store_.setup(id);
        if (!setup || !setup->open) {
            return fail("the setup is closed");
        }
        if (!store_.has_contract(id, contract)) {
            store_.add_contract(id, contract);
        }
        // We check what we send in a barter, so an honest arbiter never awards our collateral, and it needs no hold.
        if (setup->memo.kind == TradeKind::buy) {
            setup->ends = std::max(setup->ends.value_or(Instant::min()), deadline);
            store_.save(*setup);
        }
        return {};
    });
}

void Promises::close(Instant now, SetupId const& id) {
    // A setup that is still open was made since the start, and so after the bank's feed was read.
    bool const was_open = store_.transact([&] {
        auto setup = store_.setup(id);
        if (!setup || !setup->open) {
            return false;
        }
        setup->open = false;
        store_.save(*setup);
        if (!setup->ends) {
            free(now, id);
        }
        return true;
    });
    if (was_open) {
        context_.changed();
    }
}

void Promises::mark_spent(Instant now, StoredSetup& setup, LineKind kind) {
    setup.open = false;
    setup.spent = true;
    store_.save(setup);
    store_.remove_contents(setup.id);
    context_.note(now, kind, -setup.value, setup.memo);
}

Result<Endorsements> Promises::spend(Instant now, SetupId const& id) {
    bool const caught_up = context_.live()->is_caught_up();
    auto endorsements = store_.transact([&]() -> Result<Endorsements> {
        auto setup = store_.setup(id);
        if (!setup || !setup->endorsements) {
            return fail("the setup's coins are no longer promised to it");
        }
        if (!setup->spent) {
            // A later copy of this wallet may have freed these coins and spent them elsewhere.
            if (!caught_up && setup->value > Credits{}) {
                return fail_for_now("the wallet has not yet read the bank's feed");
            }
            mark_spent(now, *setup, LineKind::purchase);
        }
        return *setup->endorsements;
    });
    if (endorsements) {
        context_.changed();
    }
    return endorsements;
}

void Promises::spend_awarded(Instant now) {
    for (auto const& id : store_.setups_with_claim(ClaimState::awarded)) {
        auto setup = store_.setup(id).value();
        mark_spent(now, setup, LineKind::dispute_paid);
    }
}

void Promises::spend_lost_award(Instant now, SetupId const& id) {
    auto setup = store_.setup(id).value();
    mark_spent(now, setup, LineKind::dispute_paid);
}

std::vector<SetupId> Promises::lapsed() {
    // The date is read first, because it is set after the claims that it covers are stored.
    auto const as_of = context_.live()->claims_as_of;
    return store_.read([&] {
        auto ids = store_.setups_ended_before(as_of);
        for (auto const& disputed : ids.empty() ? ids : store_.setups_with_claim(ClaimState::open)) {
            if (store_.setup(disputed).value().ends) {
                std::erase(ids, disputed);
            }
        }
        for (auto const& voided : store_.setups_with_claim(ClaimState::voided)) {
            auto const setup = store_.setup(voided).value();
            if (!setup.open && setup.ends && setup.wait == Duration() && std::ranges::count(ids, voided) == 0) {
                ids.push_back(voided);
            }
        }
        return ids;
    });
}

void Promises::free(Instant now, SetupId const& id) {
    store_.transact([&] {
        if (auto const setup = store_.setup(id); setup && !setup->spent) {
            store_.return_coins_if_doubted(id);
            store_.dissolve(id);
            if (setup->announced) {
                context_.note_hold(now, LineKind::hold_ended, *setup);
            }
        }
    });
}

void Promises::announce_holds(Instant now, Duration patience) {
    store_.transact([&] {
        for (auto& setup : store_.unannounced_holds(now - patience)) {
            setup.announced = true;
            store_.save(setup);
            context_.note_hold(now, LineKind::hold, setup);
        }
    });
}

} // namespace quid::wallet
