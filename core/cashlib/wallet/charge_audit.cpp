#include "quid/cashlib/wallet/charge_audit.hpp"

namespace quid::wallet {
namespace {

/// A coin is returned once at most, so all returns count as one use. Call it on evidence that holds.
ecash::Payee payee_of_use(community::Redemption const& use) {
    return community::payee_of(use).value_or(ecash::Payee{});
}

} // namespace

Result<> ChargeAudit::check(Credentials const& member) {
    auto const slip = store_.last_slip();
    auto cover = store_.charge_cover();
    if (!slip || liability_in(slip->value.statement) <= cover.credits) {
        return {};
    }
    auto const liability = liability_in(slip->value.statement);
    bool const has_begun_midway = cover.next > 0;
    QUID_CHECK(read_list(member, slip->value, cover));
    if (cover.credits < liability && has_begun_midway) {
        // A bank that was restored from a backup has numbered its list anew.
        cover.next = 0;
        QUID_CHECK(read_list(member, slip->value, cover));
    }
    if (cover.credits < liability) {
        record_fault(context_, {fmt::format("the bank has charged this account {} more than its evidence explains",
                                            liability - cover.credits),
                                {},
                                {exhibit_of(*slip)}});
        store_.save(ChargeCover{liability, slip->value.charges});
    }
    return {};
}

Result<> ChargeAudit::read_list(Credentials const& member, bank::Slip const& slip, ChargeCover& cover) {
    // An honest list repeats no more than we have seen, so an endless one ends here too.
    auto repeats_left = store_.count_coin_uses();
    while (cover.next < slip.charges && cover.credits < liability_in(slip.statement)) {
        QUID_TRY(page, bank_.order<bank::ChargesPage>(member, bank::ChargesRequest{cover.next}));
        if (page.empty()) {
            return {};
        }
        for (auto const& evidence : page) {
            auto const& terms = evidence.second.coin.terms;
            QUID_TRY(charter, charter_up_to(bank_, member,
                                            std::max(parameters_named(evidence.first), terms.parameters_version)));
            auto const owner = community::find_owner(context_.scheme, charter, evidence);
            if (!owner || !member.owns(*owner)) {
                return {};
            }
            QUID_TRY(opened, community::open_coin(context_.scheme, charter, evidence.second));
            // Each use of a coin but its first is worth one charge, however the bank pairs them.
            auto const charges = store_.transact([&] {
                int uses = store_.has_coin_uses(opened.serial) ? 0 : -1;
                uses += store_.add_coin_use(opened.serial, payee_of_use(evidence.first)) ? 1 : 0;
                uses += store_.add_coin_use(opened.serial, opened.payee) ? 1 : 0;
                cover = {cover.credits + Credits{uses * count(terms.shape.denomination)}, cover.next + 1};
                store_.save(cover);
                return uses;
            });
            if (charges == 0 && repeats_left-- == 0) {
                return {};
            }
        }
    }
    return {};
}

} // namespace quid::wallet
