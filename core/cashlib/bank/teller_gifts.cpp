// Paying into a gift, taking it, and opening an account with it.
#include "quid/cashlib/bank/gift_keeper.hpp"
#include "quid/cashlib/bank/teller.hpp"

namespace quid::bank {

Reply Teller::serve(Instant now, GiftCoins const& request) {
    auto const known = charter();
    if (request.community != known->id()) {
        return Refusal::invalid;
    }
    auto const ticket = request.ticket();
    bool is_put_off = false;
    std::vector<CheckedCoin> fresh;
    std::vector<ecash::Scheme::KeyedCoin> unchecked;
    for (auto const& endorsed : request.coins) {
        auto const& terms = endorsed.coin.terms;
        if (terms.parameters_version > known->version()) {
            is_put_off = true;
            continue;
        }
        if (terms.is_return || terms.ticket != ticket) {
            return Refusal::invalid;
        }
        auto const opened = community::open_coin(scheme_, *known, endorsed);
        if (!opened) {
            return Refusal::invalid;
        }
        if (!store_.receipt(opened->serial, opened->payee)) {
            fresh.push_back({endorsed, *opened});
            unchecked.push_back({*known->key_for(terms), &endorsed.coin});
        }
    }
    if (!std::ranges::all_of(scheme_.check_coins(unchecked),
                             [](Result<> const& verdict) { return verdict.has_value(); })) {
        return Refusal::invalid;
    }
    return store_.transact(
        [&] {
            is_put_off |= !GiftKeeper(store_, scheme_, now).fund(*known, request.gift, request.amount, fresh);
            auto gifts = store_.gifts();
            return GiftReply{gifts.pot(request.gift).value_or(GiftPot{}).funded, !gifts.takers(request.gift).empty(),
                             is_put_off};
        },
        fresh.empty() ? store::Access::read : store::Access::write);
}

bool Teller::has_consent(GiftClaim const& claim, ecash::AccountKey const& account) {
    return primitives().verify_digest(claim.gift.key, claim.context(charter()->id(), account), claim.consent);
}

std::optional<Reply> Teller::repeated_claim(Instant now, MachineId asker, GiftClaim const& claim) {
    auto const earlier = GiftKeeper(store_, scheme_, now).taken_by(asker.account, claim.gift);
    if (!earlier || earlier->token != claim.token) {
        return std::nullopt;
    }
    return slip(now, asker, claim, {.gift = earlier->receipt});
}

Reply Teller::serve(Instant now, Caller const& caller, GiftClaim const& claim) {
    if (!has_consent(claim, caller.key)) {
        return Refusal::invalid;
    }
    return store_.transact([&]() -> Reply {
        if (auto repeat = repeated_claim(now, caller.machine, claim)) {
            return std::move(*repeat);
        }
        GiftKeeper gifts(store_, scheme_, now);
        if (auto const refusal = caller.closed ? Refusal::closed : gifts.objection_to(claim)) {
            return *refusal;
        }
        return slip(now, caller.machine, claim, {.gift = gifts.pay(caller.number, claim, {})});
    });
}

Reply Teller::serve(Instant now, PaidJoin const& request) {
    auto const& claim = request.claim;
    auto const context = JoinRequest{.request_key = request.request_key}.context(charter()->id());
    if (!has_consent(claim, request.account) || !scheme_.check_account(request.account, request.proof, context)) {
        return Refusal::invalid;
    }
    return store_.transact([&]() -> Reply {
        auto const code = hash_of_code(claim.gift);
        if (auto const account = store_.account(request.account)) {
            // Any other claim could be a removed machine's, which gets no statement.
            bool const has_opened_it = store_.invite(code).value_or(InviteSummary{}).used_by == account->number;
            return (has_opened_it ? repeated_claim(now, {account->number}, claim) : std::nullopt)
                .value_or(Refusal::invalid);
        }
        GiftKeeper gifts(store_, scheme_, now);
        if (auto const refusal = store_.invite(code) ? Refusal::gift_taken : gifts.objection_to(claim)) {
            return *refusal;
        }
        auto const pot = store_.gifts().pot(claim.gift).value();
        auto const terms = pot.replaces ? InviteTerms{} : store_.gifts().invite_terms();
        if (!terms || pot.left() < terms->least) {
            return terms ? Refusal::gift_too_small : Refusal::no_member_invites;
        }
        if (store_.former_key(request.account)) {
            return Refusal::invalid;
        }
        auto const note = pot.replaces ? fmt::format("replaces account {}", static_cast<std::uint32_t>(*pot.replaces))
                                       : "paid for by a member";
        store_.add_invite(code, {.note = note, .made = now, .expires = now});
        auto const number = store_.add_account(now, code, request.account, request.request_key);
        if (!pot.replaces) {
            store_.gifts().mark_sponsored(number);
        }
        return slip(now, {number}, claim, {.gift = gifts.pay(number, claim, terms->fee)});
    });
}

} // namespace quid::bank
