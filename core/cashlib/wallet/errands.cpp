#include "quid/cashlib/wallet/errands.hpp"

namespace quid::wallet {
namespace {

/// Each returned coin takes a proof, and deposits wait meanwhile.
constexpr std::size_t returns_at_once = 32;
/// Lots of one price come in bursts, as many as are in flight.
constexpr std::size_t prepared_when_used = 4;
constexpr std::size_t remembered_double_spends = 256;

bool uses_up_its_number(bank::Refusal refusal) {
    return refusal == bank::Refusal::frozen || refusal == bank::Refusal::in_debt ||
           refusal == bank::Refusal::too_little_credit || refusal == bank::Refusal::retired_key;
}

} // namespace

Result<bool> Errands::deposit(Instant now, Credentials const& member) {
    auto const queued = store_.oldest_payments(bank::max_batch);
    if (queued.empty()) {
        return false;
    }
    bank::Deposit deposit;
    for (auto const& item : queued) {
        deposit.payments.push_back(item.payment);
    }
    QUID_TRY(receipts, bank_.order<bank::Receipts>(member, std::move(deposit)));
    if (receipts.size() != queued.size()) {
        return fail("the bank answered for other coins than were deposited");
    }
    // Noted before the payments leave the standing, so that nobody sees them settled and not yet known as bad.
    for (std::size_t i = 0; i < queued.size(); ++i) {
        auto const live = context_.live();
        live->wants_news |= receipts[i].verdict != bank::Verdict::accepted;
        if (receipts[i].verdict == bank::Verdict::double_spent) {
            live->double_spent.push_back(queued[i].setup);
        }
        if (live->double_spent.size() > remembered_double_spends) {
            live->double_spent.pop_front();
        }
    }
    store_.update_books([&](Books& books) {
        for (std::size_t i = 0; i < queued.size(); ++i) {
            auto const value = queued[i].payment.coin.coin.terms.shape.denomination;
            auto const paid = std::min(receipts[i].paid, value);
            books.account.balance += paid;
            books.paid_in += paid;
            store_.remove_payment(queued[i].number);
            context_.note(now, LineKind::unpaid, paid - value, queued[i].memo);
        }
    });
    context_.changed();
    return true;
}

Result<Errands::OpenedPurse> Errands::open_purse(Credentials const& member, bank::IssuedPurse const& issued) {
    auto const& shape = issued.withdrawal.shape;
    auto& scheme = context_.scheme;
    QUID_TRY(parameters, member.charter.parameters_for(shape));
    auto const& key = **parameters->key_for(shape);
    QUID_CHECK(bank_.check_key(member, key));
    QUID_TRY(purse,
             scheme.accept_purse(key, shape, member.secret, member.purse_secret(issued.withdrawal), issued.answer));
    // A coin's number is public. In order, it would tell a seller how far through a purse its owner is.
    std::map<Digest, std::uint16_t> shuffled;
    for (std::uint16_t index = 0; index < shape.size; ++index) {
        shuffled.emplace(scheme.random<Digest>(), index);
    }
    OpenedPurse opened{std::move(purse), {}};
    for (auto const& [rank, index] : shuffled) {
        opened.coins.emplace_back(index, ecash::short_hash(scheme.serial(opened.purse, index)));
    }
    return opened;
}

Result<> Errands::withdraw(Credentials const& member, PurseOrder const& order) {
    auto const& key = member.charter.current().bank_keys.back();
    QUID_CHECK(bank_.check_key(member, key));
    bank::Withdrawal withdrawal{store_.books().next_withdrawal,
                                {ecash::id_of(key), order.size, order.denomination},
                                context_.scheme.random<bank::PurseSalt>()};
    withdrawal.request =
        context_.scheme.request_purse(key, withdrawal.shape, member.secret, member.purse_secret(withdrawal));
    store_.update_books([&](Books& books) { books.withdrawing = withdrawal; });
    return finish_withdrawal(member);
}

Result<> Errands::finish_withdrawal(Credentials const& member) {
    auto const withdrawal = store_.books().withdrawing;
    if (!withdrawal) {
        return {};
    }
    QUID_TRY(reply, bank_.exchange(member, BankClient::signed_by(member, *withdrawal)));
    // A malformed request never got as far as the account, so an earlier copy of it may have.
    auto const* const refusal = std::get_if<bank::Refusal>(&reply);
    if (refusal && (uses_up_its_number(*refusal) || *refusal == bank::Refusal::out_of_turn)) {
        store_.update_books([&](Books& books) {
            books.withdrawing.reset();
            books.next_withdrawal += uses_up_its_number(*refusal) ? 1 : 0;
        });
        // Our books are out of date, and the statement will say how.
        context_.live()->wants_news = true;
        return {};
    }
    // An answer that could mark the purse is never used, and the wallet withdraws nothing else until it gets a good
    // one.
    QUID_TRY(answer, BankClient::expect<ecash::PurseAnswer>(reply));
    QUID_TRY(opened, open_purse(member, {*withdrawal, answer}));
    store_.update_books([&](Books& books) {
        store_.add_purse(withdrawal->number, withdrawal->shape, opened.purse, opened.coins);
        books.account.balance -= withdrawal->shape.value();
        books.withdrawn += withdrawal->shape.value();
        books.withdrawing.reset();
        ++books.next_withdrawal;
    });
    context_.changed();
    return {};
}

Result<> Errands::fetch_missing_purses(Instant now, Credentials const& member, std::uint64_t bank_next_withdrawal) {
    for (auto next = store_.books().next_withdrawal; next < bank_next_withdrawal;) {
        QUID_TRY(page, bank_.order<bank::PursesPage>(member, bank::PursesRequest{next}));
        for (auto const& issued : page) {
            if (issued.withdrawal.number < next) {
                return fail("the bank lists its purses out of order");
            }
            QUID_TRY(opened, open_purse(member, issued));
            next = issued.withdrawal.number + 1;
            store_.update_books([&](Books& books) {
                store_.add_purse(issued.withdrawal.number, issued.withdrawal.shape, opened.purse, opened.coins);
                store_.suspect_all_purses();
                // Its coins may be anywhere in the feed since its key came in.
                store_.save(community::FeedName::serials,
                            std::ranges::min(store_.position(community::FeedName::serials),
                                             member.charter.era_of(issued.withdrawal.shape.key).serials, {},
                                             &community::FeedPosition::length));
                books.withdrawn += issued.withdrawal.shape.value();
                context_.note_correction(now, issued.withdrawal.shape.value());
                books.next_withdrawal = next;
            });
        }
        if (page.size() < bank::max_batch) {
            // The numbers that remain were refused.
            next = std::max(next, bank_next_withdrawal);
            store_.update_books([&](Books& books) { books.next_withdrawal = next; });
        }
    }
    return {};
}

void Errands::book_return(Instant now, StoredCoin const& coin, Credits paid) {
    store_.remove_coin(coin.id);
    store_.update_books([&](Books& books) {
        books.account.balance += paid;
        books.paid_in += paid;
        books.account.held += coin.suspect ? paid : Credits{};
    });
    context_.note_correction(now, paid - coin.shape.denomination);
}

Result<bool> Errands::return_coins(Instant now, Credentials const& member, Instant date) {
    auto coins = store_.coins_to_return(returns_at_once);
    if (coins.empty()) {
        return false;
    }
    bank::Return request{.hold = coins.front().suspect};
    std::erase_if(coins, [&](StoredCoin const& coin) { return coin.suspect != request.hold; });
    for (auto const& coin : coins) {
        QUID_TRY(parameters, member.charter.parameters_for(coin.shape));
        auto const own = context_.scheme.make_coin(**parameters->key_for(coin.shape), coin.purse,
                                                   {.community = member.charter.id(),
                                                    .parameters_version = parameters->version,
                                                    .shape = coin.shape,
                                                    .index = coin.index,
                                                    .ticket = bank::return_ticket(member.account),
                                                    .is_return = true,
                                                    .date = date});
        request.coins.push_back({{own.coin, own.endorsement}, context_.scheme.prove_owner(own)});
    }
    store_.transact([&] {
        for (auto const& coin : coins) {
            store_.move_coin(coin.id, CoinState::to_return, CoinState::return_sent);
        }
    });

    QUID_TRY(receipts, bank_.order<bank::Receipts>(member, std::move(request)));
    if (receipts.size() != coins.size() ||
        std::ranges::count(receipts, bank::Verdict::invalid, &bank::Receipt::verdict) > 0) {
        return fail("the bank does not take back this wallet's coins");
    }
    store_.transact([&] {
        for (std::size_t i = 0; i < coins.size(); ++i) {
            book_return(now, coins[i], std::min(receipts[i].paid, coins[i].shape.denomination));
            if (receipts[i].verdict != bank::Verdict::accepted && !coins[i].suspect) {
                store_.suspect_all_purses();
            }
        }
    });
    context_.changed();
    return true;
}

void Errands::give_up_old_coins(Instant now, Credentials const& member) {
    if (member.charter.version() == 1) {
        return;
    }
    auto const& keys = member.charter.current().bank_keys;
    auto const& also_kept = now < member.time_to_change_coins() ? keys.front() : keys.back();
    store_.return_free_coins_except(ecash::id_of(keys.back()), ecash::id_of(also_kept));
}

std::vector<FreeCoin> Errands::unreserved_coins() {
    auto const reserved = context_.live()->reserved;
    auto free = store_.free_coins();
    std::erase_if(free, [&](FreeCoin const& coin) { return reserved.contains(coin.id); });
    return free;
}

bool Errands::prepare_offer(Credentials const& member) {
    auto const free = unreserved_coins();
    std::erase_if(prepared_, [&](CoinId id) { return !std::ranges::binary_search(free, id, {}, &FreeCoin::id); });
    auto const used = context_.live()->used;
    Stock seen;
    auto const next = std::ranges::find_if(free, [&](FreeCoin const& coin) {
        auto const ahead = used.contains(coin.denomination) ? prepared_when_used : 1;
        return seen[coin.denomination]++ < ahead && !prepared_.contains(coin.id);
    });
    auto const coin = next == free.end() ? std::nullopt : store_.coin(next->id);
    if (!coin) {
        return false;
    }
    auto const& parameters = *or_throw(member.charter.parameters_for(coin->shape));
    context_.scheme.prepare_offer(**parameters.key_for(coin->shape), coin->purse, coin->index,
                                  parameters.arbiter.escrow_key);
    prepared_.insert(coin->id);
    return true;
}

Result<bool> Errands::restock(Credentials const& member) {
    auto const books = store_.books();
    auto const free = unreserved_coins();
    StockPlanner planner{member.charter.current(), {}, context_.live()->used, books.available()};
    for (auto const& coin : free) {
        ++planner.free[coin.denomination];
    }

    auto const wants = context_.live()->wants;
    if (wants.empty()) {
        auto const order = planner.refill();
        return order ? withdraw(member, *order).map([] { return true; }) : false;
    }
    auto step = books.may_withdraw() ? planner.make_change(wants.front()) : std::nullopt;
    if (!step) {
        context_.live()->wants.pop_front();
        context_.changed();
    } else if (auto const* const order = std::get_if<PurseOrder>(&*step)) {
        QUID_CHECK(withdraw(member, *order));
    } else {
        store_.transact([&] {
            for (auto const& coin : free) {
                if (auto& left = std::get<Stock>(*step)[coin.denomination]; left > 0) {
                    --left;
                    store_.move_coin(coin.id, CoinState::free, CoinState::to_return);
                }
            }
        });
    }
    return true;
}

} // namespace quid::wallet
