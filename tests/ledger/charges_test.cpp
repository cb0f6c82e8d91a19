// What the bank charges an account, and the coins that it must show for that.
#include "audited.hpp"

namespace quid::test {
namespace {

/// The owner has four coins of one credit, which its wallet has returned, and so can be charged for.
struct Charged : Audited {
    Charged() { owner.settle(); }

    void pay_with(std::size_t place) { payee.deposit(payer.payment(coins[place], payee)); }

    void take_from(Purser& member, std::int64_t amount) {
        auto account = *books->account(number_of(member));
        account.balance -= Credits{amount};
        account.charged += Credits{amount};
        books->save(account);
    }

    /// The bank shows its own list changed, and says how long that is.
    void relist(std::function<void(bank::ChargesPage&)> const& change) {
        bank::ChargesPage list(books->charges(number_of(owner), 0, bank::max_batch));
        change(list);
        owner.intercept = [=, this](ByteView request) {
            if (auto const asked = order_in<bank::ChargesRequest>(request)) {
                auto const first = static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(asked->first, list.size()));
                return encode(bank::Reply(bank::ChargesPage(list.begin() + first, list.end())));
            }
            return with_lie(*this, bank->answer(now, request), [&](bank::Slip& slip) { slip.charges = list.size(); });
        };
    }

    /// How often the member's audit asks for its charges.
    int questions_of(Purser& member) {
        int asked = 0;
        member.intercept = [&](ByteView request) {
            asked += order_in<bank::ChargesRequest>(request) ? 1 : 0;
            return bank->answer(now, request);
        };
        require_sound(member, 1);
        member.intercept = {};
        return asked;
    }

    Purser& owner = add_member(0);
    std::vector<wallet::StoredCoin> const coins = hidden_coins(owner);
    Cheat const payer{*this, owner};
    Cheat const payee{*this, seller};
};

} // namespace

TEST_CASE_METHOD(Charged, "just charges raise no alarm, and are asked about once") {
    CHECK(questions_of(owner) == 0);
    CHECK(questions_of(buyer) == 0);
    // However the bank's store sorts the uses of one coin.
    for (int payment = 0; payment < 3; ++payment) {
        pay_with(0);
    }
    pay_with(1);
    REQUIRE(payer.statement().charged == Credits{4});
    CHECK(questions_of(owner) == 1);
    owner.restart();
    CHECK(questions_of(owner) == 0);

    pay_with(2);
    REQUIRE(payer.statement().debt == Credits{1});
    CHECK(questions_of(owner) == 1);
    must(bank->grant(now, number_of(owner), Credits{1}));
    REQUIRE(payer.statement().charged == Credits{5});
    CHECK(questions_of(owner) == 0);
}

TEST_CASE_METHOD(Charged, "charges from before a wallet's first slip need no evidence") {
    // As the first release made them.
    take_from(owner, 2);
    auto* wallet = &owner;
    SECTION("a restored wallet") {
        wallet = &restore(owner);
    }
    SECTION("a store of the first release") {
        owner.restart([&] {
            must(store::Database::open(owner.file, wallet::schema))
                ->execute("UPDATE account_audit SET last_slip = NULL");
        });
    }
    CHECK(questions_of(*wallet) == 0);
    pay_with(0);
    CHECK(questions_of(*wallet) == 1);
    take_from(owner, 1);
    require_fault(*wallet, "charged this account 1 more");
}

TEST_CASE_METHOD(Charged, "a list of charges that does not arrive is asked for again, and accuses nobody") {
    pay_with(0);
    owner.intercept = [&](ByteView request) -> Result<Bytes> {
        auto reply = bank->answer(now, request);
        return order_in<bank::ChargesRequest>(request) ? fail_for_now("lost") : Result<Bytes>(reply);
    };
    auto const report = audit(owner);
    CHECK_FALSE(report.fault);
    CHECK(report.problem == "lost");
    CHECK(questions_of(owner) == 1);
}

TEST_CASE_METHOD(Charged, "a list of charges that is numbered anew raises no alarm") {
    pay_with(0);
    require_sound(owner, 1);
    pay_with(1);
    relist([](auto& list) { std::ranges::reverse(list); });
    require_sound(owner, 1);
}

TEST_CASE_METHOD(Charged, "a charge without evidence of its own is a fault") {
    auto const other_coins = hidden_coins(seller);
    pay_with(0);
    pay_with(0);
    if (GENERATE(false, true)) {
        require_sound(owner, 1);
    }
    SECTION("none at all") {
        take_from(owner, 1);
    }
    SECTION("a debt") {
        books->add_debt(now, number_of(owner), number_of(seller), Credits{1});
    }
    SECTION("a list with more in it") {
        take_from(owner, 1);
        SECTION("the same again") {
            relist([](auto& list) { list.push_back(list[0]); });
        }
        SECTION("the same coins the other way round") {
            relist([](auto& list) { list.push_back({list[1].second, list[0].second}); });
        }
        SECTION("another account's") {
            relist([&](auto& list) {
                list.push_back({payee.payment(other_coins[0], payee).coin, payee.payment(other_coins[0], payee).coin});
            });
        }
        SECTION("two different coins") {
            relist(
                [&](auto& list) { list.push_back({payer.returned(coins[1]), payer.payment(coins[2], payee).coin}); });
        }
        SECTION("a payment that the bank has redirected") {
            relist([](auto& list) {
                list.push_back(list[0]);
                list.back().second.coin.terms.ticket.bytes[0] ^= 1U;
            });
        }
        SECTION("without end") {
            auto const page = encode(bank::Reply(bank::ChargesPage(books->charges(number_of(owner), 0, 2))));
            owner.intercept = [=, this](ByteView request) {
                return order_in<bank::ChargesRequest>(request)
                           ? page
                           : with_lie(*this, bank->answer(now, request), [](auto& slip) { slip.charges = UINT64_MAX; });
            };
        }
    }
    CHECK(require_fault(owner, "charged this account 1 more than its evidence").slips.size() == 1);
    int requests = 0;
    count_requests(owner, requests);
    owner->audit(now, wallet::AuditEffort::if_news);
    CHECK(requests == 0);
}

} // namespace quid::test
