// Members who use valid requests to steal from sellers, or to make the bank work and store without end.
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/community/timing.hpp"
#include "quid/model/model_scheme.hpp"
#include "quid/tests/market/market.hpp"

namespace quid::test {
namespace {

/// Accounts whose wallets never withdraw.
struct Den : Economy {
    Den() : Economy({Crypto::modelled}) {}

    Purser& joined(std::int64_t credit) {
        auto& member = add_wallet();
        must(member->join(now, invite(credit)));
        return member;
    }
    [[nodiscard]] static Credits withdrawable(Cheat const& member) {
        auto const statement = member.statement();
        return statement.debt > Credits{} ? Credits{} : statement.balance - statement.held;
    }
    void pass_hold() { now += community::time_to_settle(thief.keys.charter); }
    void give(Cheat const& member, std::int64_t credit) {
        must(bank->grant(now, member.statement().number, Credits{credit}));
    }

    Cheat thief{*this, joined(64)};
    Cheat accomplice{*this, joined(0)};
    Cheat victim{*this, joined(0)};
};

} // namespace

TEST_CASE_METHOD(Den, "returning coins lets an account back only the allowance in contracts that it never pays") {
    std::vector<bank::Payment> awards;
    while (awards.size() < 16 && withdrawable(thief) >= Credits{64}) {
        auto const coin = thief.take_purse(1, 64).front();
        awards.push_back(thief.payment(coin, victim));
        now += 1s;
        REQUIRE(thief.give_back(thief.returned(coin)).paid == Credits{64});
    }
    REQUIRE(awards.size() == 2);

    now += settings.windows.claim + 2 * settings.windows.complaint;
    REQUIRE(withdrawable(thief) == Credits{});
    for (auto const& award : awards) {
        victim.deposit(award);
    }
    REQUIRE(victim.statement().balance == Credits{64});
    REQUIRE(thief.statement().debt == bank::return_allowance);
    REQUIRE(bank->audit().is_balanced());
}

TEST_CASE_METHOD(Den, "a friend who is paid with a coin that was returned long ago cannot empty the hold") {
    auto const old = thief.take_purse(1, 64).front();
    auto const backdated = thief.payment(old, accomplice);
    thief.give_back(thief.returned(old));
    now += 1s;
    auto const coin = thief.take_purse(1, 64).front();
    auto const award = thief.payment(coin, victim);
    thief.give_back(thief.returned(coin));

    REQUIRE(accomplice.deposit(backdated).paid == Credits{});
    std::ignore = slip_in(accomplice.order(bank::Visit{{0, 1}}));
    REQUIRE(accomplice.statement().balance == Credits{});
    REQUIRE(victim.deposit(award).paid == Credits{64});
}

TEST_CASE_METHOD(Den, "a return that is dated ahead is held from its date") {
    auto const coin = thief.take_purse(1, 64).front();
    thief.give_back(thief.returned(coin, [](auto& terms) { terms.date += 1h; }), true);
    pass_hold();
    REQUIRE(withdrawable(thief) == Credits{});
    now += 1h;
    REQUIRE(withdrawable(thief) == Credits{64});
}

TEST_CASE_METHOD(Den, "the allowance comes back after the windows, and coins that nobody takes any more are not held") {
    give(thief, 3 * 64);
    auto const coins = thief.take_purse(4, 64);
    thief.give_back(thief.returned(coins[0]));
    REQUIRE(slip_in(thief.order(bank::StatementRequest{})).leeway.unheld_returns == Credits{});
    pass_hold();
    bank->rotate_key(now, model_bank_key(2));
    bank->rotate_key(now, model_bank_key(3));
    thief.give_back(thief.returned(coins[1]));
    REQUIRE(withdrawable(thief) == Credits{128});
    thief.give_back(thief.returned(coins[2]));
    REQUIRE(withdrawable(thief) == Credits{128});
    pass_hold();
    thief.give_back(thief.returned(coins[3]), true);
    REQUIRE(withdrawable(thief) == Credits{256});
}

TEST_CASE_METHOD(Den, "a member cannot owe itself, and a credit goes once round a circle of debts for each request") {
    auto const owe = [&](Cheat& debtor, Cheat const& creditor) {
        auto const coin = debtor.take_purse(1, 64).front();
        auto const payment = debtor.payment(coin, creditor);
        debtor.give_back(debtor.returned(coin));
        std::ignore = debtor.take_purse(1, 64);
        return payment;
    };
    thief.deposit(owe(thief, thief));
    REQUIRE(thief.statement().debt == Credits{});

    pass_hold();
    give(thief, 64);
    give(accomplice, 64);
    auto const there = owe(thief, accomplice);
    auto const back = owe(accomplice, thief);
    accomplice.deposit(there);
    thief.deposit(back);
    give(thief, 1);
    REQUIRE(thief.statement().debt == Credits{63});
    REQUIRE(accomplice.statement().debt == Credits{64});

    // A creditor need not wait for its debtor to come by.
    std::ignore = slip_in(thief.order(bank::Visit{{0, 1}}));
    REQUIRE(accomplice.statement().debt == Credits{63});
    REQUIRE(thief.statement().balance == Credits{1});
    REQUIRE(bank->audit().is_balanced());
}

TEST_CASE_METHOD(Den, "an account withdraws and returns only so many coins a day, and can always deposit new ones") {
    give(thief, 100'000);
    give(victim, 1);
    auto const coin = thief.take_purse(1, 1).front();
    auto const books = must(bank::BankStore::open(bank_file));
    auto account = *books->account(thief.statement().number);
    REQUIRE(account.usage.coins == 16);
    account.usage.coins = bank::daily_coins - 65;
    books->save(account);

    auto const coins = thief.take_purse(64, 1);
    REQUIRE(is_refusal(thief.order(thief.withdrawal(1, 1)), bank::Refusal::over_quota));
    auto const receipts =
        slip_in(thief.order(bank::Return{false, {thief.returned(coins[0]), thief.returned(coins[1])}}))
            .outcome.receipts;
    REQUIRE(receipts.at(0).verdict == bank::Verdict::accepted);
    REQUIRE(receipts.at(1).verdict == bank::Verdict::later);
    REQUIRE(thief.give_back(thief.returned(coin)).verdict == bank::Verdict::later);
    REQUIRE(thief.give_back(thief.returned(coins[0])).verdict == bank::Verdict::accepted);
    REQUIRE(thief.deposit(victim.payment(victim.take_purse(1, 1).front(), thief)).paid == Credits{1});

    now += 24h;
    REQUIRE(thief.give_back(thief.returned(coin)).verdict == bank::Verdict::accepted);
    REQUIRE(has_purse(thief.order(thief.withdrawal(64, 1))));
}

TEST_CASE_METHOD(Den, "one coin made out to ever new payees adds only so many rows a day") {
    auto const coins = thief.take_purse(4, 1);
    bank::Receipts receipts;
    for (std::size_t batch = 0; batch <= bank::daily_known_serials / bank::max_batch; ++batch) {
        bank::Deposit deposit;
        while (deposit.payments.size() < bank::max_batch) {
            deposit.payments.push_back(thief.payment(coins[0], accomplice));
        }
        receipts = slip_in(accomplice.order(deposit)).outcome.receipts;
    }
    REQUIRE(receipts.back().verdict == bank::Verdict::later);
    REQUIRE(bank->audit().deposits == 1 + bank::daily_known_serials);
    REQUIRE(accomplice.deposit(thief.payment(coins[1], accomplice)).verdict == bank::Verdict::accepted);
}

TEST_CASE("a day's quota of the largest coins adds less than 200 MB to the bank's store") {
    Economy economy;
    auto& member = economy.add_wallet();
    must(member->join(economy.now, economy.invite(64)));
    Cheat hostile(economy, member);
    auto const store_bytes = [&] {
        auto const store = must(store::Database::open(economy.bank_place, bank::schema));
        return *store->find<std::int64_t>("PRAGMA page_count") * *store->find<std::int64_t>("PRAGMA page_size");
    };
    auto const before = store_bytes();
    auto const is_returned = GENERATE(true, false);
    constexpr int coins = 64;
    for (int purse = 0; purse < coins / 16; ++purse) {
        for (auto const& coin : hostile.take_purse(16, 1)) {
            if (is_returned) {
                REQUIRE(hostile.give_back(hostile.returned(coin)).paid == Credits{1});
                continue;
            }
            // A coin that the arbiter has released is the longest.
            auto const nonce = economy.scheme.random<ecash::TicketNonce>();
            auto const own = hostile.make(coin, hostile.terms(coin, ecash::ticket_for(hostile.keys.account, nonce)));
            auto const escrow = economy.scheme.make_escrow(economy.settings.arbiter.escrow_key, own, {});
            auto const release = must(economy.scheme.release(economy.arbiter_secrets.escrow, own.coin, {}, escrow));
            REQUIRE(hostile.deposit({{own.coin, ecash::ReleasedEscrow{{}, escrow, release}}, nonce}).paid ==
                    Credits{1});
        }
    }
    REQUIRE((store_bytes() - before) / coins * (bank::daily_coins + bank::daily_known_serials) < 200'000'000);
}

TEST_CASE_METHOD(ModelMarket, "no more is redeemed under a key than was withdrawn, and the rest is kept") {
    // The model lets a purse pass for one of another value, as a stolen key would.
    Cheat forger(*this, buyer);
    auto forged = forger.free_coin(1);
    auto const outstanding = bank->audit().outstanding;
    auto& fence = add_member(0);
    Cheat const fencing(*this, fence);
    auto const purse_of = forged.purse;
    for (auto rest = count(outstanding); rest > 0; rest &= rest - 1) {
        forged.shape.denomination = Credits{rest & -rest};
        forged.purse.bytes.back() =
            purse_of.bytes.back() ^ static_cast<std::uint8_t>(std::bit_width<std::uint64_t>(rest & -rest));
        REQUIRE(fencing.deposit(forger.payment(forged, fencing)).verdict == bank::Verdict::accepted);
    }
    auto const next = must(try_offer(buyer, seller, 4).map_error([](auto) { return Error{}; }));
    pay(buyer, seller, 4);
    seller.settle();
    REQUIRE(total(seller) == 0);
    REQUIRE(seller->status().kept == Credits{4});
    REQUIRE(seller->standing().double_spent.empty());
    REQUIRE(seller->standing().short_paid.size() == 1);
    REQUIRE(seller->check_setup(next.setup.encoded, next.id, next.book).error().kind == ErrorKind::try_again);
    REQUIRE(bank->audit().outstanding == Credits{});
    REQUIRE(is_refusal(forger.order(forger.withdrawal(1, 1)), bank::Refusal::retired_key));
    REQUIRE_FALSE(bank->needs_new_key(now));
    REQUIRE(bank->needs_new_key(now + 10min));

    // One coin is worth one grant, to however many payees it is made out.
    auto const coin = forger.free_coin(1);
    for (int copy = 0; copy < 3; ++copy) {
        REQUIRE(fencing.deposit(forger.payment(coin, fencing)).verdict == bank::Verdict::key_exhausted);
    }
    REQUIRE(forger.give_back(forger.returned(coin)).verdict == bank::Verdict::key_exhausted);
    REQUIRE(bank->kept().size() == 2);
    REQUIRE(must(bank->pay_kept(now, number_of(fence))) == Credits{1});

    REQUIRE(bank->kept().at(0).value == Credits{4});
    REQUIRE(must(bank->pay_kept(now, number_of(seller))) == Credits{4});
    require_refused(bank->pay_kept(now, number_of(seller)), "no kept coins");
    seller.settle();
    REQUIRE(total(seller) == 4);
    REQUIRE(bank->audit().is_balanced());
}

} // namespace quid::test
