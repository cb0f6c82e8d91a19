#include "quid/cashlib/wallet/claiming.hpp"

namespace quid::wallet {

bank::GiftClaim claim_for(Credentials const& member, community::InviteCode const& code, bank::ClaimToken const& token,
                          bool takes_part) {
    auto const& community = member.charter.id();
    bank::GiftClaim claim{id_of_gift(member, code), token, takes_part};
    claim.consent = member.primitives.sign_digest(bank::gift_key(member.primitives, community, code),
                                                  claim.context(community, member.account));
    return claim;
}

bank::ClaimToken joining_token(Credentials const& stranger, community::Invite const& link) {
    return stranger.primitives.derive<bank::ClaimToken>(stranger.seed, "quid claim token", link.code.value());
}

Result<Credits> Claiming::receive(Instant now, Credentials const& member, community::Invite const& link) {
    if (link.kind != community::LinkKind::gift) {
        return fail(
            "this link is no gift: `quid join` takes an invite or a machine's link, in a folder with no account");
    }
    if (link.community != member.charter.id()) {
        return fail("this gift is for another community");
    }
    for (auto const& known : store_.gifts()) {
        if (equal_secrets(known.code, *link.code)) {
            return begin(now, member, known);
        }
    }
    return begin(now, member, {{.made = now}, *link.code});
}

Result<Credits> Claiming::take_back(Instant now, Credentials const& member, GiftNumber number) {
    auto const gifts = store_.gifts();
    auto const gift = std::ranges::find(gifts, number, &StoredGift::number);
    if (gift == gifts.end() || !gift->is_ours()) {
        return fail("there is no gift {}: `quid gifts` lists them", static_cast<std::int64_t>(number));
    }
    return begin(now, member, *gift);
}

Result<Credits> Claiming::begin(Instant now, Credentials const& member, StoredGift gift) {
    if (gift.state == GiftState::received || gift.state == GiftState::taken_back) {
        return fail("this gift has already been {}", gift.state == GiftState::received ? "received" : "taken back");
    }
    gift.is_short |= gift.is_ours() && gift.state == GiftState::sending;
    if (gift.state != GiftState::claiming) {
        // A copy of this folder may have taken the gift, and its receipt must not pass for ours.
        gift.token = context_.scheme.random<bank::ClaimToken>();
    }
    gift.state = GiftState::claiming;
    gift.number = store_.save(gift);
    context_.has_work();
    auto taken = finish(now, member, gift);
    if (!taken && !taken.error().is_verdict()) {
        taken.error().message += ". The wallet keeps trying, and `quid history` will show the gift";
    }
    return taken;
}

void Claiming::end(StoredGift gift, GiftState state) {
    gift.state = state;
    if (gift.is_ours()) {
        store_.save(gift);
    } else {
        store_.remove_gift(gift.number);
    }
}

Result<Credits> Claiming::take_refusal(StoredGift gift, bank::Refusal refusal) {
    bool const is_lost = refusal == bank::Refusal::unknown_gift || refusal == bank::Refusal::gift_unfinished;
    if (gift.is_short && refusal == bank::Refusal::unknown_gift) {
        end(gift, GiftState::taken_back);
        return Credits{};
    }
    if (is_lost && gift.is_ours() && (store_.doubt_gift_coins(gift.number) || !gift.is_short)) {
        // The bank was restored from a backup. It gets the coins once more, and then pays what it has.
        gift.is_short = true;
        store_.save(gift);
        return fail_for_now("the bank has lost coins of this gift, and is being brought them again");
    }
    auto const before = gift.in_coins < gift.amount ? GiftState::sending : GiftState::open;
    gift.is_short = false;
    end(gift, refusal == bank::Refusal::gift_taken ? GiftState::received : before);
    return fail("{}", bank::explain(refusal));
}

Result<Credits> Claiming::finish(Instant now, Credentials const& member, StoredGift gift) {
    // Coins that reach the bank only after the claim go to its account too.
    while (!store_.unanswered_gift_coins(gift.number, 1).empty() && giving_.deliver(now, member).value_or(false)) {
    }
    auto const claim = claim_for(member, gift.code, gift.token, gift.is_short);
    QUID_TRY(reply, bank_.exchange(member, BankClient::signed_by(member, claim)));
    // A bank that does not know the account may have been restored, and one that has replaced its key is told of the
    // claim again under the new one.
    if (auto const* const refusal = std::get_if<bank::Refusal>(&reply);
        refusal && *refusal != bank::Refusal::unknown_account && *refusal != bank::Refusal::replaced) {
        return take_refusal(gift, *refusal);
    }
    auto const slip = bank_.accept_slip(member, claim, reply);
    if (!slip) {
        return fail_for_now("{}", slip.error().message);
    }
    auto const credited = slip->value.outcome.gift.value_or(bank::GiftReceipt{}).credited;
    store_.update_books([&](Books& books) {
        books.account.balance += credited;
        books.paid_in += credited;
        context_.note(now, LineKind::gift_received, credited);
        end(gift, GiftState::taken_back);
    });
    // The gift may have paid a debt, or be held after a move.
    context_.live()->wants_visit = true;
    context_.changed();
    return credited;
}

Result<bool> Claiming::go_on(Instant now, Credentials const& member) {
    auto const pending = store_.gifts(GiftState::claiming);
    for (auto const& gift : pending) {
        if (auto const taken = finish(now, member, gift); !taken && !taken.error().is_verdict()) {
            return tl::unexpected(taken.error());
        }
    }
    return !pending.empty();
}

} // namespace quid::wallet
