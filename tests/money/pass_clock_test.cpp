// Which day's pass a wallet uses when its clock and the bank's differ.
#include "gate.hpp"

namespace quid::test {
namespace {

struct SkewedGate : Gate {
    /// The bank tells the buyer alone another date, and signs passes for it.
    void shift_date(Duration shift) {
        buyer.intercept = [this, shift](ByteView request) {
            orders += order_in<bank::PassOrder>(request) ? 1 : 0;
            return bank->answer(now + shift, request);
        };
        buyer.settle();
    }
    /// Whether the buyer and the seller take each other's passes, when the buyer's clock is off by `error`.
    [[nodiscard]] bool trades_with_clock_off(Duration error) {
        buyer->maintain(now + error);
        auto const shown = buyer->show_pass(now + error, PassScope::peer, session, {});
        return buyer->standing().pass_day == day_in(0) && shown && seller->check_pass(now, *shown, session) &&
               buyer->check_pass(now + error, shown_by(seller), session);
    }
};

} // namespace

TEST_CASE_METHOD(SkewedGate, "a bank cannot make one wallet use the pass of a distant day") {
    auto const long_ago = shown_by(seller);
    now += days(35);
    buyer.settle();
    seller.settle();
    auto const shift = GENERATE(Duration(days(-35)), Duration(days(35)), Duration(15h + 1ms), Duration(-15h - 1ms));
    shift_date(shift);
    REQUIRE(orders == 0);
    REQUIRE(buyer->standing().clock_is_wrong);
    REQUIRE_FALSE(buyer->standing().pass_day);
    REQUIRE_THAT(buyer->status().bank_problem, Catch::Contains("set the clock"));
    for (auto const scope : {PassScope::peer, PassScope::buyer_at_arbiter}) {
        REQUIRE(kind_of(buyer->show_pass(now, scope, session, {})) == ErrorKind::try_again);
    }
    REQUIRE(kind_of(buyer->check_pass(now, long_ago, session)) == ErrorKind::try_again);
    REQUIRE(kind_of(buyer->check_pass(now, shown_by(seller), session)) == ErrorKind::try_again);
    // Nor can it keep the member from the arbiter.
    REQUIRE(must(buyer->show_pass(now, PassScope::buyer_at_arbiter, session, day_in(0))).day == day_in(0));

    SECTION("the wallet recovers with the bank's next date") {
        shift_date({});
    }
    SECTION("and after a restart it goes by its own clock") {
        bank_down = true;
        buyer.restart();
    }
    REQUIRE(trades_with_clock_off({}));
    REQUIRE_FALSE(buyer->standing().clock_is_wrong);
}

TEST_CASE_METHOD(SkewedGate, "a shift of the date that the user is not told of does not change the day") {
    now = community::start_of(day_in(1)) - 1min;
    shift_date(1h);
    REQUIRE_FALSE(buyer->standing().clock_is_wrong);
    REQUIRE(shown_by(buyer).day == day_in(0));
}

TEST_CASE_METHOD(SkewedGate, "a member in the wrong time zone shows and takes the bank's day") {
    auto const error = GENERATE(-15h, 15h);
    REQUIRE(trades_with_clock_off(error));
    REQUIRE(buyer->standing().clock_is_wrong);
    REQUIRE_FALSE(seller->standing().clock_is_wrong);

    bank_down = true;
    for (int hour = 0; hour < 48; ++hour) {
        now += 1h;
        REQUIRE(trades_with_clock_off(error));
    }
    // A small step back, as a time server makes.
    REQUIRE(trades_with_clock_off(error - 1s));
}

TEST_CASE_METHOD(SkewedGate, "a clock that is put right brings the passes back, also while the bank is down") {
    auto const error = GENERATE(Duration(days(-9)), Duration(days(9)), Duration(-15h), Duration(15h));
    buyer->maintain(now + error);
    REQUIRE(buyer->standing().clock_is_wrong);
    REQUIRE(buyer->standing().pass_day.has_value() == (std::chrono::abs(error) == 15h));

    bank_down = GENERATE(true, false);
    REQUIRE(trades_with_clock_off({}));
    REQUIRE_FALSE(buyer->standing().clock_is_wrong);
}

TEST_CASE_METHOD(SkewedGate, "a clock that is set wrong and right again while the bank is down leaves no trace") {
    bank_down = true;
    REQUIRE_FALSE(trades_with_clock_off(days(GENERATE(-35, 35))));
    REQUIRE_FALSE(buyer->standing().pass_day);
    REQUIRE(trades_with_clock_off({}));
}

} // namespace quid::test
