#include "quid/cashlib/wallet/giving.hpp"

#include "quid/cashlib/community/timing.hpp"
#include "quid/cashlib/wallet/reminders.hpp"
#include "quid/cashlib/wallet/wants.hpp"

namespace quid::wallet {
namespace {

/// Each takes a proof, and deposits wait meanwhile.
constexpr std::size_t gift_coins_at_once = 32;

bank::GiftCoins request_for(Credentials const& member, StoredGift const& gift) {
    return {member.charter.id(), id_of_gift(member, gift.code), gift.amount};
}

/// The largest come first, so the small ones stay for purchases.
Stock coins_towards(Credits amount, Stock const& free) {
    Stock chosen;
    for (auto coin = free.rbegin(); coin != free.rend(); ++coin) {
        auto const fit = std::min({coin->second, static_cast<std::size_t>(count(amount) / count(coin->first)),
                                   gift_coins_at_once - coins_in(chosen)});
        if (fit > 0) {
            chosen[coin->first] = fit;
            amount -= Credits{static_cast<std::int64_t>(fit) * count(coin->first)};
        }
    }
    return chosen;
}

} // namespace

bank::GiftId id_of_gift(Credentials const& member, community::InviteCode const& code) {
    return {member.primitives.verifying_key(bank::gift_key(member.primitives, member.charter.id(), code))};
}

Result<> Giving::check_means(Credits amount, bool is_invite) {
    auto const books = store_.books();
    auto means = books.available() + store_.value_in(CoinState::free) + store_.value_in_change();
    for (auto const& gift : store_.gifts(GiftState::sending)) {
        means -= gift.amount - gift.in_coins;
    }
    auto const live = context_.live();
    means += books.may_withdraw() ? live->coins_elsewhere() : Credits{};
    if (live->is_superseded || books.account.frozen) {
        return fail("{}", bank::explain(live->is_removed         ? bank::Refusal::removed
                                        : live->is_superseded    ? bank::Refusal::superseded
                                        : live->leeway.is_closed ? bank::Refusal::closed
                                                                 : bank::Refusal::frozen));
    }
    if (live->is_moving) {
        return fail("the account is moving to a new phrase, and spends nothing meanwhile");
    }
    if (!live->has_visited) {
        return fail_for_now("the wallet has not reached its bank since it started: `quid wallet` says why");
    }
    if (amount <= Credits{} || amount > means) {
        return fail("you can give up to {} credits now", std::max(means, Credits{}));
    }
    if (auto const& terms = live->leeway.invite_terms; is_invite && (!terms || amount < terms->least)) {
        return terms ? fail("an invite takes at least {} credits here, of which the bank keeps {}", terms->least,
                            terms->fee)
                     : fail("the bank's operator does not let members invite others");
    }
    return {};
}

Result<GiftNumber> Giving::begin(Instant now, Credentials const& member, Credits amount, bool is_invite) {
    QUID_CHECK(check_means(amount, is_invite));
    StoredGift const gift{{.made = now, .amount = amount, .is_invite = is_invite},
                          context_.scheme.random<community::InviteCode>(),
                          context_.scheme.random<bank::ClaimToken>()};
    // While the bank is down, nothing is begun.
    QUID_CHECK(send(member, gift, {}));
    auto const number = store_.save(gift);
    context_.live()->gift_shortage.reset();
    context_.has_work();
    return number;
}

std::optional<ecash::CoinTerms> Giving::terms_for(Instant now, Credentials const& member, StoredGift const& gift) {
    auto const head = context_.revocations.head();
    if (!head || store_.books().account.frozen) {
        return std::nullopt;
    }
    // As for a seller, the date comes from a feed that was read with no name, and must lie within the lease.
    auto const& parameters = member.charter.current();
    auto const date = community::payment_date(head->value.complete_at.value(), parameters.windows);
    if (auto const visited = context_.live()->visited_at;
        date > visited + community::lease(parameters.windows) || date > now + community::clock_tolerance) {
        return std::nullopt;
    }
    return ecash::CoinTerms{.community = member.charter.id(),
                            .parameters_version = parameters.version,
                            .ticket = request_for(member, gift).ticket(),
                            .date = date,
                            .revocation_version = head->value.position.length};
}

bool Giving::ask_for_more(Instant now, Credentials const& member, StoredGift gift) {
    // A restocker that cannot help must not be asked without a pause.
    if (std::chrono::abs(now - asking_since_) >= std::chrono::seconds(5)) {
        asking_since_ = now;
        times_asked_ = 0;
    }
    Holdings const holdings(context_, member, now);
    auto const here = store_.books().available() + value_of(holdings.all());
    auto const rest = gift.amount - gift.in_coins;
    auto const shortage = ask_for_coins(context_, now, member,
                                        {here > Credits{} ? std::min(here, rest) : rest, bank::max_batch}, holdings);
    context_.live()->gift_shortage = shortage;
    if (!std::exchange(gift.is_traceable, true)) {
        store_.save(gift);
    }
    constexpr int most_in_a_row = 8;
    return shortage == Shortage::preparing && ++times_asked_ <= most_in_a_row;
}

bool Giving::make_coins(Instant now, Credentials const& member) {
    auto const sending = store_.gifts(GiftState::sending);
    auto const unfinished =
        std::ranges::find_if(sending, [](StoredGift const& gift) { return gift.in_coins < gift.amount; });
    auto terms = unfinished != sending.end() ? terms_for(now, member, *unfinished) : std::nullopt;
    if (!terms) {
        return false;
    }
    auto gift = *unfinished;
    Holdings const holdings(context_, member, now);
    auto const chosen = coins_towards(gift.amount - gift.in_coins, holdings.all());
    if (chosen.empty()) {
        return ask_for_more(now, member, gift);
    }
    auto const reserved = context_.live()->reserved;
    std::vector<std::pair<CoinId, ecash::EndorsedCoin>> made;
    for (auto const id : holdings.next(chosen, reserved)) {
        if (auto const coin = store_.coin(id)) {
            terms->shape = coin->shape;
            terms->index = coin->index;
            auto const own = context_.scheme.make_coin(*or_throw(member.charter.key_for(*terms)), coin->purse, *terms);
            made.emplace_back(id, ecash::EndorsedCoin{own.coin, own.endorsement});
        }
    }
    store_.transact([&] {
        auto const before = gift.in_coins;
        for (auto const& [id, endorsed] : made) {
            // A purchase may have taken it meanwhile.
            if (auto const coin = store_.coin(id); coin && coin->state == CoinState::free) {
                store_.remove_coin(id);
                store_.add_gift_coin(gift.number, endorsed);
                gift.in_coins += coin->shape.denomination;
            }
        }
        auto const earlier = before > Credits{} ? store_.take_back_line(gift.made, LineKind::gift_sent) : Credits{};
        context_.note(now, LineKind::gift_sent, earlier - (gift.in_coins - before));
        store_.save(gift);
    });
    times_asked_ = 0;
    {
        auto const live = context_.live();
        live->gift_shortage.reset();
        live->lacking = {};
    }
    context_.changed();
    return !made.empty();
}

Result<bank::GiftReply> Giving::send(Credentials const& member, StoredGift const& gift,
                                     std::vector<GiftCoin> const& coins) {
    auto request = request_for(member, gift);
    std::ranges::transform(coins, std::back_inserter(request.coins), &GiftCoin::coin);
    return BankClient::expect<bank::GiftReply>(bank_.exchange(member, request));
}

void Giving::follow_gap(Instant now, Credentials const& member, Instant last_gap) {
    if (std::chrono::abs(now - pruned_at_) >= std::chrono::hours(1)) {
        pruned_at_ = now;
        auto const visited_at = context_.live()->visited_at;
        store_.forget_gift_coins(std::min(now, visited_at) - time_to_keep_orders, last_gap);
    }
    if (last_gap == Instant() || !store_.has_gift_coins_from_before(last_gap)) {
        return;
    }
    // Right after this wallet's own recovery, they would show whose they are.
    auto const spread = 5 * community::visit_interval(member.charter.current().windows);
    if (!resend_at_ || *resend_at_ > now + spread) {
        resend_at_ = now + Duration(random_below(context_.scheme, spread.count()));
    }
    if (now >= *resend_at_) {
        resend_at_.reset();
        store_.doubt_gift_coins_from_before(last_gap);
    }
}

Result<bool> Giving::deliver(Instant now, Credentials const& member) {
    // A visit tells of a gap, and of a restore that has returned these coins.
    if (bool const has_visited = context_.live()->has_visited; !has_visited) {
        return false;
    }
    auto const last_gap = Reminders(context_, bank_).last_gap();
    follow_gap(now, member, last_gap);
    auto const numbers = store_.gifts_with_unanswered_coins();
    if (numbers.empty()) {
        return false;
    }
    // One whose coins the bank keeps putting off must not hold up the others.
    auto const gifts = store_.gifts();
    auto gift = *std::ranges::find(gifts, numbers[random_below(context_.scheme, numbers.size())], &StoredGift::number);
    auto const coins = store_.unanswered_gift_coins(gift.number, bank::max_batch);
    QUID_TRY(reply, send(member, gift, coins));
    if (gift.state == GiftState::taken_back && reply.funded > Credits{} && !reply.is_taken) {
        // Its pot was empty when it was given up.
        gift.state = GiftState::claiming;
        store_.save(gift);
    }
    if (reply.is_put_off) {
        return fail_for_now("the bank does not take some coins of gift {}, whose key may be exhausted",
                            static_cast<std::int64_t>(gift.number));
    }
    store_.transact([&] {
        for (auto const& coin : coins) {
            store_.mark_gift_coin_answered(coin.number, now, last_gap);
        }
        if (gift.state == GiftState::sending && gift.in_coins == gift.amount &&
            store_.unanswered_gift_coins(gift.number, 1).empty()) {
            gift.is_short = reply.funded < gift.amount;
            gift.state = gift.is_short ? GiftState::claiming : GiftState::open;
            store_.save(gift);
        }
    });
    return true;
}

Result<> Giving::look_up(Credentials const& member) {
    for (auto& gift : store_.gifts(GiftState::open)) {
        QUID_TRY(reply, send(member, gift, {}));
        if (reply.is_taken) {
            gift.state = GiftState::received;
            store_.save(gift);
        } else if (reply.funded < gift.amount && store_.doubt_gift_coins(gift.number)) {
            context_.has_work();
        }
    }
    return {};
}

} // namespace quid::wallet
