#include "quid/cashlib/bank/registry.hpp"

#include "quid/base/text.hpp"
#include "quid/cashlib/bank/gift_keeper.hpp"

namespace quid::bank {

Result<Account> member_account(BankStore& store, AccountNumber number) {
    if (auto account = store.account(number); account && !account->is_pool) {
        return *account;
    }
    return fail("there is no account {}: `quid bank accounts` lists them", static_cast<std::uint32_t>(number));
}

Registry Bank::registry() {
    return {*store_, scheme_, parameters()};
}

Result<> Registry::close(AccountNumber number) {
    return store_.transact([&]() -> Result<> {
        QUID_TRY(account, member_account(store_, number));
        account.frozen = account.closed = true;
        store_.save(account);
        return {};
    });
}

Result<Reissue> Registry::reissue(Instant now, AccountNumber number) {
    return store_.transact([&]() -> Result<Reissue> {
        QUID_TRY(account, member_account(store_, number));
        // The new account would not answer for the old one's coins.
        if (account.revoked) {
            return fail("the account is revoked for spending a coin twice: pardon it first, if you trust its member");
        }
        Bookkeeper(store_, scheme_, now).pay_debts(number);
        if (auto const debt = store_.debt_of(number); debt > Credits{}) {
            return fail("the account owes sellers {} credits: grant it that much first", debt);
        }
        if (auto const held = account.held_at(now); held > Credits{}) {
            return fail("{} of the account's credits are held for sellers: try again in {}", held,
                        format_duration(account.held_until - now));
        }
        auto const& primitives = scheme_.primitives();
        auto const code = scheme_.random<community::InviteCode>();
        GiftId const id{primitives.verifying_key(gift_key(primitives, parameters_.id(), code))};
        return Reissue{{parameters_.bank.url, parameters_.id(), code, community::LinkKind::gift},
                       GiftKeeper(store_, scheme_, now).reissue(number, id)};
    });
}

Result<> Registry::set_invite_terms(std::optional<InviteTerms> const& terms) {
    if (terms && (terms->fee < Credits{} || terms->least < std::max(terms->fee, Credits{1}))) {
        return fail("the least gift must be above 0, and cover the fee");
    }
    store_.transact([&] { store_.gifts().save_invite_terms(terms); });
    return {};
}

} // namespace quid::bank
