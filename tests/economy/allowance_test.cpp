#include "operated.hpp"

#include <future>

namespace quid::test {
namespace {

constexpr bank::Allowance daily_ten{Credits{10}, day};

bool pays_at(bank::Bank& bank, Instant time) {
    return must(bank.treasury().pay_allowance_if_due(time)).has_value();
}

} // namespace

TEST_CASE_METHOD(OperatedWithLedger, "the allowance is paid once a period, and does not pile up in an outage") {
    open_accounts(2, 0);
    CHECK_FALSE(pays_at(*bank, now));
    must(bank->treasury().set_allowance(now, daily_ten));
    CHECK(pays_at(*bank, now));
    restart_bank();
    CHECK_FALSE(pays_at(*bank, now + day - 1ms));
    CHECK(bank->treasury().allowance(now).next == now + day);
    CHECK(pays_at(*bank, now + day));

    must(bank->freeze(bank::AccountNumber{2}));
    CHECK(pays_at(*bank, now + 30 * day + 5h));
    CHECK_FALSE(pays_at(*bank, now + 30 * day + 6h));
    CHECK(bank->treasury().allowance(now + 30 * day + 6h).next == now + 31 * day);
    CHECK(granted() == Amounts{30, 20});

    bank->treasury().end_allowance();
    CHECK_FALSE(pays_at(*bank, now + 40 * day));
    CHECK(tallies_of(bank->close_period(now + 40 * day).measures()).back() ==
          std::tuple(ledger::MeasureKind::allowance, 5, 50));
    CHECK(bank->audit().is_balanced());
}

TEST_CASE_METHOD(Operated, "steps of the clock neither repeat the allowance nor stop it") {
    open_accounts(1, 0);
    must(bank->treasury().set_allowance(now, daily_ten));
    CHECK(pays_at(*bank, now));
    CHECK(pays_at(*bank, now + day));
    CHECK_FALSE(pays_at(*bank, now + 1h));
    CHECK_FALSE(pays_at(*bank, now - 400 * day));
    CHECK_FALSE(pays_at(*bank, now + day));

    CHECK(pays_at(*bank, now + 400 * day));
    CHECK(pays_at(*bank, now + 2 * day));
    CHECK_FALSE(pays_at(*bank, now + 400 * day));
    CHECK(granted() == Amounts{40});
}

TEST_CASE_METHOD(Operated, "setting the allowance again pays nothing more for the running period") {
    open_accounts(1, 0);
    auto treasury = bank->treasury();
    must(treasury.set_allowance(now, daily_ten));
    CHECK(pays_at(*bank, now));
    treasury.end_allowance();
    must(treasury.set_allowance(now + 1h, {Credits{100}, 7 * day}));
    CHECK_FALSE(pays_at(*bank, now + 6 * day));
    CHECK(pays_at(*bank, now + 7 * day));
    must(treasury.set_allowance(now + 9 * day, daily_ten));
    CHECK(pays_at(*bank, now + 9 * day));
    CHECK(granted() == Amounts{120});

    require_refused(treasury.set_allowance(now, {Credits{1}, {}}), "between 1 second");
    require_refused(treasury.set_allowance(now, {Credits{1}, day, Duration::max()}), "between 1 hour");
    require_refused(treasury.set_allowance(now, {Credits{1}, day, 1min}), "between 1 hour");
    require_refused(treasury.set_allowance(now, {Credits::last, day}), "must lie between");
    CHECK(treasury.allowance(now).terms == daily_ten);
}

TEST_CASE_METHOD(Operated, "an allowance that the supply has no room for is not paid in part") {
    open_accounts(2, 0);
    must(bank->treasury().set_allowance(now, {Credits{count(Credits::last) / 3}, day}));
    CHECK(pays_at(*bank, now));
    auto const before = granted();
    require_refused(bank->treasury().pay_allowance_if_due(now + day), "must lie between");
    CHECK(granted() == before);
}

TEST_CASE_METHOD(Operated, "of several processes, one pays the allowance") {
    open_accounts(2, 0);
    must(bank->treasury().set_allowance(now, daily_ten));
    auto const other = must(bank::Bank::open(must(bank::BankStore::open(bank_place)), scheme));
    for (int days = 0; days < 20; ++days) {
        auto const time = now + days * day;
        auto theirs = std::async(std::launch::async,
                                 [&] { return or_throw(other->treasury().pay_allowance_if_due(time)).has_value(); });
        bool const ours = pays_at(*bank, time);
        CHECK(ours != theirs.get());
    }
    CHECK(granted() == Amounts{200, 200});
}

TEST_CASE_METHOD(Operated,
                 "an allowance for those who were seen leaves out the absent, but not for the bank's outage") {
    auto& present = add_member(0);
    add_member(0);
    must(bank->treasury().set_allowance(now, {Credits{10}, 7 * day, 3 * day}));
    CHECK(pays_at(*bank, now));
    now += 6 * day;
    present.settle();
    CHECK(pays_at(*bank, now += day));
    CHECK(granted() == Amounts{20, 10});

    now += 6 * day;
    present.settle();
    CHECK(pays_at(*bank, now += 30 * day));
    CHECK(granted() == Amounts{30, 10});
    CHECK(pays_at(*bank, now += 7 * day));
    CHECK(granted() == Amounts{30, 10});
}

TEST_CASE_METHOD(BackedUpWithLedger, "a bank that is restored from a backup pays no allowance twice") {
    must(bank->treasury().set_allowance(now, daily_ten));
    REQUIRE(pays_at(*bank, now));
    back_up();
    auto const lost_periods = GENERATE(1, 3);
    for (int period = 0; period < lost_periods; ++period) {
        REQUIRE(pays_at(*bank, now += day + 1min));
    }
    now += 1min;
    grant(buyer, 7);
    seller.settle();
    restore_bank();

    // The buyer is back before the server pays, or after it. The seller is the other way round.
    bool const buyer_is_first = GENERATE(false, true);
    (buyer_is_first ? buyer : seller).settle();
    REQUIRE(pays_at(*bank, now));
    (buyer_is_first ? seller : buyer).settle();
    auto const allowances = 10 * (1 + lost_periods);
    CHECK(granted_by(*bank) == Amounts{27 + allowances, allowances});

    REQUIRE(pays_at(*bank, now += day));
    CHECK(granted_by(*bank) == Amounts{37 + allowances, 10 + allowances});
    bank->close_period(now);
    CHECK(must(audit_publicly()).granted == Credits{47 + 2 * allowances});
    require_recovered({&buyer, &seller});
}

} // namespace quid::test
