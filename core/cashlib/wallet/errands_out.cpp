// Withdrawals.
#include "quid/cashlib/wallet/errands.hpp"

#include <numeric>

namespace quid::wallet {
namespace {

bool uses_up_its_number(bank::Refusal refusal) {
    using enum bank::Refusal;
    return refusal == frozen || refusal == in_debt || refusal == too_little_credit || refusal == retired_key ||
           refusal == over_quota;
}

} // namespace

Result<> Errands::check_key(Credentials const& member, ecash::PurseShape const& shape) {
    auto const* const key = member.charter.key(shape.key);
    if (key == nullptr) {
        context_.live()->wants_news = true;
        return fail_for_now("the bank lists a purse under a key that this wallet has not seen");
    }
    auto checked = bank_.check_key(member, *key);
    // The proof of a key that was made in a gap is lost. No purse opens unless this seed has checked its key before.
    auto const gap = store_.recovery().gap();
    bool const is_lost = gap && member.charter.era_of(shape.key).since <= gap->value.noticed;
    return !checked && checked.error().is_verdict() && is_lost ? Result<>() : checked;
}

Result<Errands::OpenedPurse> Errands::open_purse(Credentials const& member, bank::IssuedPurse const& issued) {
    auto const& shape = issued.withdrawal.shape;
    auto& scheme = context_.scheme;
    QUID_TRY(parameters, member.charter.parameters_for(shape));
    QUID_TRY(purse, scheme.accept_purse(**parameters->key_for(shape), shape, member.secret,
                                        member.purse_secret(issued.withdrawal), issued.answer));
    std::vector<std::uint16_t> indices(shape.size);
    std::iota(indices.begin(), indices.end(), 0);
    OpenedPurse opened{std::move(purse), {}};
    // A coin's number is public. In order, it would tell a seller how far through a purse its owner is.
    for (auto const index : shuffled(scheme, indices)) {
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
        auto const live = context_.live();
        live->wants_visit = live->wants_news = true;
        // If it has not, the next try must wait.
        bool const is_again = std::exchange(refused_, withdrawal).has_value();
        return is_again ? Result<>(fail_for_now("{}", bank::explain(*refusal))) : Result<>();
    }
    // An answer that could mark the purse is never used, and the wallet withdraws nothing else until it gets a good
    // one.
    QUID_TRY(slip, bank_.accept_slip(member, *withdrawal, reply));
    QUID_TRY(opened, open_purse(member, {*withdrawal, slip.value.outcome.purse.value_or(ecash::PurseAnswer{})}));
    store_.update_books([&](Books& books) {
        store_.add_purse(withdrawal->number, withdrawal->shape, opened.purse, opened.coins);
        books.account.balance -= withdrawal->shape.value();
        books.withdrawn += withdrawal->shape.value();
        books.withdrawing.reset();
        ++books.next_withdrawal;
    });
    refused_.reset();
    context_.changed();
    return {};
}

Result<> Errands::fetch_purses(Instant now, Credentials const& member, PurseSearch const& search) {
    for (auto next = search.first; next < search.end;) {
        QUID_TRY(page, bank_.order<bank::PursesPage>(member, bank::PursesRequest{next}));
        for (auto const& issued : page) {
            auto const& withdrawal = issued.withdrawal;
            if (withdrawal.number < next || bank::machine_of_withdrawal(withdrawal.number) != search.owner.machine) {
                return fail("the bank lists its purses out of order");
            }
            QUID_CHECK(check_key(member, withdrawal.shape));
            next = withdrawal.number + 1;
            auto const opened = open_purse(search.owner, issued);
            if (!opened) {
                audit_.record(
                    fmt::format("the bank lists a purse that this wallet cannot use: {}", opened.error().message), {});
                continue;
            }
            context_.live()->has_read_serials = false;
            store_.transact([&] {
                store_.add_purse(withdrawal.number, withdrawal.shape, opened->purse, opened->coins);
                // Its coins may be anywhere in the feed since its key came in.
                store_.save(community::FeedName::serials,
                            std::ranges::min(store_.position(community::FeedName::serials),
                                             member.charter.era_of(withdrawal.shape.key).serials, {},
                                             &community::FeedPosition::length));
                context_.note_correction(now, withdrawal.shape.value());
                search.take(withdrawal);
                search.advance(next);
            });
        }
        if (page.size() < bank::max_batch) {
            // The numbers that remain were refused.
            next = std::max(next, search.end);
        }
        search.advance(next);
    }
    return {};
}

Result<> Errands::fetch_missing_purses(Instant now, Credentials const& member, std::uint64_t bank_next_withdrawal) {
    auto const take = [&](bank::Withdrawal const& withdrawal) {
        // A bank that denies a withdrawal and then lists it would see all our unspent coins come back by name.
        if (refused_ && refused_->salt == withdrawal.salt) {
            audit_.record("the bank refused a withdrawal, and has charged the account for it", {});
        } else {
            store_.suspect_all_purses();
        }
        store_.update_books([&](Books& books) { books.withdrawn += withdrawal.shape.value(); });
    };
    auto const advance = [&](std::uint64_t next) {
        store_.update_books([&](Books& books) { books.next_withdrawal = next; });
    };
    return fetch_purses(now, member, {member, store_.books().next_withdrawal, bank_next_withdrawal, take, advance});
}

Result<> Errands::fetch_purses_of(Instant now, Credentials const& member, OtherMachine removed) {
    auto const take = [&](bank::Withdrawal const& withdrawal) {
        store_.suspect_purse(withdrawal.number);
        removed.fetched += withdrawal.shape.value();
    };
    auto const advance = [&](std::uint64_t next) {
        removed.next_purse = next;
        store_.fleet().save(removed);
    };
    auto const owner = member.of_machine(removed.number, context_.scheme);
    return fetch_purses(now, member, {owner, removed.next_purse, removed.end_purse, take, advance});
}

} // namespace quid::wallet
