// A wallet whose servers are of another version, or that meets an error of its own.
#include "quid/tests/market/market.hpp"

namespace quid::test {
namespace {

Bytes in_a_later_format(Bytes encoded) {
    ++encoded.front();
    return encoded;
}

TEST_CASE_METHOD(ModelMarket, "a bank of another version is named as such, and is not taken for a liar") {
    std::string advice;
    SECTION("newer") {
        buyer.intercept = [&](ByteView request) { return in_a_later_format(bank->answer(now, request)); };
        advice = "the bank runs a newer version of Quid: upgrade Quid";
    }
    SECTION("older") {
        buyer.intercept = [&](ByteView request) { return bank->answer(now, in_a_later_format(to_bytes(request))); };
        advice = "an older version of Quid: ask its operator";
    }
    buyer.settle();
    CHECK_THAT(buyer->status().bank_problem, Catch::Contains(advice));
    buyer->audit(now, wallet::AuditEffort::ask_the_bank);
    CHECK_FALSE(buyer->ledger_report(now).fault);
    CHECK_THAT(buyer->ledger_report(now).problem, Catch::Contains(advice));

    buyer.intercept = {};
    pay(buyer, seller, 10);
    require_conserved(*this, {&buyer, &seller});
}

TEST_CASE_METHOD(ModelMarket, "an arbiter of a newer version is named as such") {
    arbiter_feed = [](ByteView) { return in_a_later_format(encode(community::FeedPage())); };
    buyer.settle();
    CHECK_THAT(buyer->status().arbiter_problem, Catch::Contains("the arbiter runs a newer version of Quid"));
}

TEST_CASE_METHOD(ModelMarket, "a wallet stops at an error of its own, and goes on when its owner asks") {
    int tries = 0;
    bool const is_own = GENERATE(true, false);
    buyer.intercept = [&](ByteView request) -> Result<Bytes> {
        if (!order_in<bank::Visit>(request)) {
            return bank->answer(now, request);
        }
        ++tries;
        throw Failure({"it broke", is_own ? ErrorKind::ours : ErrorKind::try_again});
    };
    for (int minute = 0; minute < 10; ++minute) {
        for (now += 1min; buyer->maintain(now) <= now;) {
        }
    }
    CHECK(tries == (is_own ? 3 : 10));
    CHECK_THAT(buyer->status().bank_problem, Catch::EndsWith(is_own ? "to try again: it broke" : "it broke"));
    buyer.intercept = {};
    buyer.settle();
    CHECK(buyer->status().bank_problem.empty());
}

} // namespace
} // namespace quid::test
