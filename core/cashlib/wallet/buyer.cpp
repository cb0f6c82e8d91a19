#include "quid/cashlib/wallet/buyer.hpp"

#include "quid/cashlib/community/timing.hpp"
#include "quid/cashlib/wallet/wants.hpp"

#include <bit>

namespace quid::wallet {
namespace {

/// Beyond a credit in this time, which is well over a gigabit at the standard price, proofs would slow a transfer down.
constexpr Duration time_per_credit = std::chrono::milliseconds(6);
/// For the lots that are ordered together.
constexpr Duration most_time_saved = 64 * time_per_credit;
/// So that the pauses of a fast transfer do not pass for a slow one.
constexpr Duration most_time_owed = std::chrono::seconds(1);

} // namespace

/// Keeps other threads off some free coins while their proofs are made.
class Buyer::Reservation {
public:
    explicit Reservation(Context& context) : context_(context) {}
    Reservation(Reservation const&) = delete;
    Reservation& operator=(Reservation const&) = delete;
    ~Reservation() {
        auto const live = context_.live();
        for (auto const coin : coins_) {
            live->reserved.erase(coin);
        }
    }

    void add(CoinId coin) {
        coins_.push_back(coin);
        context_.live()->reserved.insert(coin);
    }
    [[nodiscard]] std::vector<CoinId> const& coins() const { return coins_; }

private:
    Context& context_;
    std::vector<CoinId> coins_;
};

tl::unexpected<Shortage> Buyer::wait_for_bank() {
    context_.has_work();
    auto const live = context_.live();
    return tl::unexpected(live->bank_reachable && !live->withdrawals_fail ? Shortage::preparing
                                                                          : Shortage::bank_unreachable);
}

Buyer::Outcome<> Buyer::learn_revocations(Credentials const& member, Book const& book) {
    auto const& head = book.revocations.head.value;
    if (!head.complete_at || book.revocations.entries.size() > max_book_revocations) {
        return tl::unexpected(Shortage::bad_tickets);
    }
    auto const learnt = context_.revocations.learn(member.charter, book.revocations, Revocations::Source::seller);
    if (!learnt && learnt.error().is_verdict()) {
        return tl::unexpected(Shortage::bad_tickets);
    }
    if (!learnt && head.position.length <= context_.revocations.position().length) {
        // The seller's list is from before ours begins, or the bank has signed two.
        return tl::unexpected(Shortage::preparing);
    }
    if (!learnt) {
        context_.live()->wants_news = true;
        return wait_for_bank();
    }
    auto const& era = member.charter.era_of(ecash::id_of(member.charter.current().bank_keys.front()));
    auto const revoked = context_.revocations.listed_at(head.position.length, era);
    auto const latest = context_.revocations.listed_at(context_.revocations.position().length, era);
    if (std::ranges::binary_search(latest, member.account)) {
        return tl::unexpected(Shortage::frozen);
    }
    // If only those who have since been pardoned refused an old list, the seller could tell who they are.
    if (!std::ranges::includes(latest, revoked)) {
        return tl::unexpected(Shortage::preparing);
    }
    return {};
}

Buyer::Outcome<> Buyer::check_lease(Instant now, Instant date, DisputeWindows const& windows) {
    if (context_.live()->is_superseded) {
        return tl::unexpected(Shortage::superseded);
    }
    if (context_.live()->is_moving) {
        return tl::unexpected(Shortage::no_credit);
    }
    if (auto const live = context_.live(); live->is_caught_up()) {
        auto const lease = community::lease(windows);
        bool const has_run_out = date > live->visited_at + lease;
        // A bank could stop one account in this way, to see which pseudonym goes quiet. So the user is told.
        live->dates_conflict = has_run_out && now < live->visited_by_own_clock + lease / 2;
        if (!has_run_out) {
            return {};
        }
        if (live->dates_conflict) {
            return tl::unexpected(Shortage::bank_unreachable);
        }
    }
    return wait_for_bank();
}

CoinsAtHand Buyer::coins_at_hand() {
    auto const member = context_.member();
    if (!member) {
        return {};
    }
    auto const lately = context_.live()->visited_at;
    Holdings const holdings(context_, *member, lately);
    return {holdings.all(), ample_part(holdings.preferred()), context_.store.lent_stock()};
}

Stock Buyer::pace_coins(Instant now, Stock fewest, Stock const& ample, std::size_t tickets) {
    auto const booked = proofs_booked_.value_or(now) + count(value_of(fewest)) * time_per_credit;
    proofs_booked_ = std::clamp(booked, now - most_time_saved, now + most_time_owed);
    return booked <= now ? in_small_coins(std::move(fewest), ample, tickets) : fewest;
}

Buyer::Outcome<> Buyer::choose_coins(Instant now, Credentials const& member, Want const& want, TradeKind kind,
                                     ChangeWish const& change, Reservation& reservation) {
    auto const largest = count(member.charter.current().largest_denomination);
    auto const fewest_possible =
        count(want.amount) / largest + std::popcount(static_cast<std::uint64_t>(count(want.amount) % largest));
    if (std::cmp_greater(fewest_possible, want.most_coins)) {
        // No offence: the book may be from before a rise in the price.
        return tl::unexpected(Shortage::preparing);
    }
    std::scoped_lock const lock(choosing_);
    if (context_.store.books().account.frozen) {
        return tl::unexpected(Shortage::frozen);
    }
    // Read before the store: a reservation ends only after its coins are promised there.
    auto const reserved = context_.live()->reserved;
    Holdings const holdings(context_, member, now);
    auto const ample = ample_part(holdings.preferred());
    std::optional<Stock> chosen;
    for (auto const* const stock : {&ample, &holdings.preferred(), &holdings.all()}) {
        chosen = chosen ? chosen : select_coins(*stock, want.amount, want.most_coins);
    }
    // With too few tickets, a seller could have us withdraw a rare coin that marks the account.
    if (!chosen && change.is_allowed && want.most_coins >= most_coins_for(want.amount)) {
        auto const shortage = ask_for_coins(context_, now, member, want, holdings);
        return shortage == Shortage::preparing ? wait_for_bank() : tl::unexpected(shortage);
    }
    if (chosen && kind == TradeKind::buy && !change.spares_proofs) {
        chosen = pace_coins(now, std::move(*chosen), ample, want.most_coins);
    }
    auto const coins = holdings.next(chosen.value_or(Stock()), reserved);
    if (!chosen || coins.size() < coins_in(*chosen)) {
        // The caller's idea of the coins is out of date.
        context_.changed();
        return tl::unexpected(Shortage::preparing);
    }
    for (auto const coin : coins) {
        reservation.add(coin);
    }
    return {};
}

Buyer::Outcome<> Buyer::promise(StoredSetup const& setup, std::vector<CoinId> const& coins) {
    return context_.store.transact([&]() -> Outcome<> {
        for (auto const coin : coins) {
            if (!context_.store.move_coin(coin, CoinState::free, CoinState::promised, setup.id)) {
                return tl::unexpected(Shortage::preparing);
            }
        }
        context_.store.save(setup);
        if (setup.announced) {
            context_.note_hold(setup.made, LineKind::hold, setup);
        }
        return {};
    });
}

tl::expected<OwnSetup, Shortage> Buyer::make_setup(Instant now, SessionId const& session, TicketBook const& encoded,
                                                   Credits amount, Memo const& memo, ChangeWish const& change) {
    auto const member = context_.member();
    if (!member) {
        return tl::unexpected(Shortage::no_credit);
    }
    auto const book = decode<Book>(encoded);
    if (!book && book.error().kind == ErrorKind::incompatible) {
        return tl::unexpected(Shortage::newer_tickets);
    }
    if (!book || book->parameters_version == 0) {
        return tl::unexpected(Shortage::bad_tickets);
    }
    QUID_CHECK(learn_revocations(*member, *book));
    // One of us is behind the bank, and will not be for long. Answering under another version would tell buyers apart.
    if (!member->charter.may_trade_under(book->parameters_version) ||
        book->revocations.head.value.complete_at > now + community::clock_tolerance) {
        return tl::unexpected(Shortage::preparing);
    }
    auto const& parameters = **member->charter.at(book->parameters_version);
    auto const& head = book->revocations.head.value;
    auto const date = community::payment_date(*head.complete_at, parameters.windows);
    Reservation reservation(context_);
    if (amount > Credits{}) {
        QUID_CHECK(check_lease(now, date, parameters.windows));
        QUID_CHECK(
            choose_coins(now, *member, {amount, book->tickets.size(), change.ahead}, memo.kind, change, reservation));
    }

    auto& scheme = context_.scheme;
    auto const signing_key = scheme.random<SigningKey>();
    ecash::Setup setup{scheme.primitives().verifying_key(signing_key), parameters.version, parameters.windows,
                       parameters.arbiter.barter_key};
    ecash::EndorsementList endorsements;
    ecash::EscrowList escrows;
    for (auto const id : reservation.coins()) {
        auto const coin = context_.store.coin(id);
        if (!coin) {
            return wait_for_bank();
        }
        auto const key = parameters.key_for(coin->shape);
        if (!key || !member->charter.current().key_for(coin->shape)) {
            // The seller has not heard of a new key yet, or we have yet to give back the coins of a retired one.
            return tl::unexpected(Shortage::preparing);
        }
        auto const revoked =
            context_.revocations.listed_at(head.position.length, member->charter.era_of(coin->shape.key));
        auto const& ticket = book->tickets[setup.coins.size()];
        auto const own = scheme.make_coin(**key, coin->purse,
                                          {member->charter.id(), parameters.version, coin->shape, coin->index, ticket,
                                           ecash::mark_for(session, ticket), false, date, head.position.length});
        setup.coins.push_back({own.coin, scheme.prove_unrevoked(own, revoked)});
        escrows.push_back(scheme.make_escrow(parameters.arbiter.escrow_key, own, setup.buyer_key));
        endorsements.push_back(own.endorsement);
    }

    // A gap at the bank may have taken the list away while the proofs were made.
    if (!context_.revocations.holds(head.position)) {
        return tl::unexpected(Shortage::preparing);
    }
    EncodedSetup made{encode(setup)};
    auto const facts = setup.facts(id_of(made));
    auto const promised = promise({.id = facts.id,
                                   .value = facts.value,
                                   .memo = memo,
                                   .made = now,
                                   .announced = memo.kind == TradeKind::barter && amount > Credits{},
                                   .endorsements = Endorsements{encode_secret(endorsements)}},
                                  reservation.coins());
    if (promised) {
        auto const live = context_.live();
        live->lacking = amount >= live->lacking ? Credits{} : live->lacking;
        for (auto const& offered : setup.coins) {
            live->used.insert(offered.coin.terms.shape.denomination);
        }
    }
    context_.has_work();
    context_.changed();
    QUID_CHECK(promised);
    return OwnSetup{std::move(made), facts, signing_key, Escrows{encode(escrows)}};
}

} // namespace quid::wallet
