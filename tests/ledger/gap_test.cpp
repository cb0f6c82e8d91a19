// Gaps and revocations in the rows, and banks that tell of a gap to only some.
#include "restorable.hpp"

#include "quid/cashlib/wallet/evidence.hpp"

namespace quid::test {
namespace {

struct Gapped : BackedUp {
    Gapped() : BackedUp(Crypto::real, 40) {
        bank->close_period(now);
        back_up();
    }

    SigningKey feed_key() { return must(bank::BankStore::open(bank_file))->signing_keys()->feed; }

    std::string audited_fault_of(Purser& member) {
        member.settle();
        member->audit(now, wallet::AuditEffort::ask_the_bank);
        return fault_of(member);
    }

    /// The bank gives the member this answer to every reminder, and takes no notice of it.
    void answer_reminders(Purser& member, bank::GapReply const& answer) {
        member.intercept = [this, answer](ByteView request) {
            return is_request<bank::Reminder>(request) ? encode(bank::Reply(answer)) : bank->answer(now, request);
        };
    }
};

} // namespace

TEST_CASE_METHOD(Gapped, "the ledger is sound after a restore, and shows the gap with its cost") {
    // Its withdrawals would lend the key room, and so put the cost off.
    must(bank->freeze(number_of(seller)));
    back_up();
    auto& joiner = add_member(100);
    for (int i = 0; i < 4; ++i) {
        trade(joiner, seller, 16);
    }
    bank->close_period(now);
    bank->close_period(now);
    require_content({&buyer, &seller, &joiner});
    auto const lost_head = seller->standing().ledger_head.value();
    restore_bank();
    bank->close_period(now);

    // The audit is the first to notice.
    buyer->audit(now, wallet::AuditEffort::ask_the_bank);
    CHECK(fault_of(buyer).empty());
    require_content({&buyer, &seller});
    REQUIRE(bank->close_period_if_due(now, 0s));
    CHECK_FALSE(bank->close_period_if_due(now, 0s));
    auto row = must(audit_publicly());
    REQUIRE(row.gaps().size() == 1);
    CHECK(row.gaps()[0].gap.row == 3);
    CHECK(row.gaps()[0].cost > Credits{});
    CHECK(row.granted == Credits{40} + row.gaps()[0].cost);
    require_content({&buyer, &seller});
    buyer->compare_ledger(lost_head);
    auto const proved = wallet::check_evidence(
        scheme, Cheat(*this, buyer).keys.charter,
        [&](bank::Request const& request) { return decode<bank::Reply>(bank->answer(now, encode(request))); },
        {"", {lost_head, buyer->standing().ledger_head.value()}});
    CHECK_THAT(proved.error().message, Catch::Matchers::Contains("before a gap"));

    require_recovered({&joiner, &buyer, &seller});
    bank->close_period(now);
    row = must(audit_publicly());
    CHECK(row.granted == Credits{140});
    CHECK(row.gaps().at(0).cost == Credits{});
    require_content({&joiner, &buyer, &seller});
    CHECK(joiner->ledger_report(now).newest.value().number == 4);
    CHECK(buyer->ledger_report(now).problem.empty());
}

TEST_CASE_METHOD(Gapped, "a peer's head of a lost row is no fault, also for a member who has lost nothing") {
    bank->close_period(now);
    require_content({&seller});
    restore_bank();
    bank->close_period(now);
    require_content({&buyer});
    buyer->compare_ledger(seller->standing().ledger_head.value());
    CHECK(audited_fault_of(buyer).empty());
    CHECK(gaps().size() == 1);
    require_content({&buyer});

    // Past the rows that may be lost, two heads are a fault again.
    answer_reminders(buyer, {});
    buyer->compare_ledger(sign(feed_key(), ledger::Head{gaps().at(0).gap.last_doubtful_row + 1}));
    CHECK_THAT(audited_fault_of(buyer), Catch::Matchers::Contains("has shown another member a row"));
}

TEST_CASE_METHOD(Gapped, "another history is a fault unless the bank admits a gap in its rows") {
    trade(buyer, seller, 5);
    bank->close_period(now);
    require_content({&seller});
    restore_bank();
    bank->close_period(now);
    SECTION("it admits none") {
        answer_reminders(seller, {});
        CHECK_FALSE(audited_fault_of(seller).empty());
        CHECK_THAT(seller->status().bank_problem, Catch::Matchers::Contains("does not continue"));
    }
    SECTION("somebody else has signed the gap") {
        answer_reminders(seller, {sign(scheme.random<SigningKey>(), ledger::Gap{now, 3, 20})});
        CHECK_FALSE(audited_fault_of(seller).empty());
    }
    CHECK(gaps().empty());
}

TEST_CASE_METHOD(Gapped, "a gap that the bank tells one member and leaves out of its rows is a fault") {
    answer_reminders(buyer, {sign(feed_key(), ledger::Gap{now, 2, 20})});
    buyer->compare_ledger(sign(feed_key(), ledger::Head{2}));
    CHECK(audited_fault_of(buyer).empty());
    now += 1min;
    bank->close_period(now);
    CHECK_THAT(audited_fault_of(buyer), Catch::Matchers::Contains("does not list the gap"));
}

TEST_CASE_METHOD(Gapped, "a bank that admits a gap and does not book the deposits is at fault") {
    trade(buyer, seller, 5);
    restore_bank();
    Cheat const member(*this, seller);
    seller.intercept = [&](ByteView request) {
        return is_request<Signed<bank::Replay>>(request) ? encode(member.order(bank::StatementRequest{}))
                                                         : bank->answer(now, request);
    };
    CHECK_THAT(audited_fault_of(seller), Catch::Matchers::Contains("this wallet's history leaves"));
}

TEST_CASE_METHOD(Gapped, "a row covers the revocations, and two signed lists are the bank's fault") {
    auto const pardon = encode(community::RevocationEntry{Cheat(*this, seller).keys.account});
    auto const other = encode(community::RevocationEntry{Cheat(*this, buyer).keys.account});
    must(bank::BankStore::open(bank_file))->feed(community::FeedName::revocations).append(pardon);
    community::FeedPage const other_list{
        {other},
        sign(feed_key(),
             community::FeedHead{community::FeedName::revocations, community::FeedPosition{}.after(other), now})};
    seller.intercept = [&](ByteView request) {
        auto const asked = must(decode<bank::Request>(request));
        auto const* const feed = std::get_if<community::FeedRequest>(&asked);
        if (feed != nullptr && feed->name == community::FeedName::revocations &&
            !seller->standing().revocation_version) {
            return encode(bank::Reply(other_list));
        }
        return is_request<bank::Reminder>(request) ? encode(bank::Reply(bank::GapReply{})) : bank->answer(now, request);
    };
    answer_reminders(buyer, {});
    buyer.settle();
    seller.settle();

    TicketBookId const id{scheme.random<SessionId>(), 0};
    auto const book = must(seller->issue_tickets(id, Credits{1}, 1));
    CHECK(buyer->make_setup(now, id.session, book, Credits{1}, {}).error() == Shortage::preparing);
    CHECK_THAT(audited_fault_of(buyer), Catch::Matchers::Contains("different lists of revoked accounts"));

    CHECK(bank->close_period(now).supplement.value().revocations.length == 1);
    must(audit_publicly());
    CHECK_THAT(audited_fault_of(seller), Catch::Matchers::Contains("another list of revoked accounts"));
}

TEST_CASE_METHOD(Gapped, "an auditor refuses a row that drops a gap, hides a grant in one, or misstates revocations") {
    grant(seller, 1);
    restore_bank();
    seller.settle();
    auto const last = bank->close_period(now);
    auto row = bank->close_period(now);
    std::string expected;
    SECTION("no gap") {
        row.supplement->gaps.clear();
        expected = "leaves out gaps";
    }
    SECTION("no supplement") {
        row.supplement.reset();
        expected = "leaves out gaps";
    }
    SECTION("a gap of the past") {
        row.supplement->gaps.push_back({{now, last.number, 20}});
        expected = "belongs in another row";
    }
    SECTION("a gap of the future") {
        row.supplement->gaps.push_back({{now + 1h, row.number, 20}});
        expected = "later than itself";
    }
    SECTION("a cost that was a grant") {
        row.supplement->gaps[0].cost = Credits{1};
        expected = "takes back grants";
    }
    SECTION("a revocation that the list lacks") {
        ++row.supplement->revocations.length;
        expected = "list of revoked accounts";
    }
    ledger::SignedRow const forged{row, sign(feed_key(), row.head()).signature};
    ledger::Auditor auditor(bank::ledger_source([&](bank::Request const& request) -> Result<bank::Reply> {
                                auto const* const asked = std::get_if<bank::RowRequest>(&request);
                                if (asked != nullptr && asked->number == row.number) {
                                    return bank::RowReply{row.number, forged};
                                }
                                return decode<bank::Reply>(bank->answer(now, encode(request)));
                            }),
                            Cheat(*this, buyer).keys.charter, std::nullopt, last.number);
    REQUIRE(must(auditor.advance()));
    CHECK_THAT(auditor.advance().error().message, Catch::Matchers::Contains(expected));
}

TEST_CASE_METHOD(Gapped, "the longest deposit fits into a replay, with evidence for every coin") {
    auto const made = offer(buyer, seller, 1);
    must(seller->receive(now, made.setup.encoded, made.id, award(made), made.memo));
    seller.settle();
    auto kept = kept_by(seller).front();
    auto& payments = std::get<bank::Deposit>(kept.order).payments;
    payments.resize(bank::max_batch, bank::Payment(payments.at(0)));
    auto& outcome = kept.slip.value.outcome;
    outcome.receipts.resize(bank::max_batch);
    outcome.evidence.assign(bank::max_batch, community::Redemption(payments[0].coin));
    auto const latest = kept_by(buyer).front().slip;
    CHECK(encode(bank::Replay{.latest = latest, .orders = {kept}}).size() + 4096 < bank::max_request_bytes);
}

TEST_CASE_METHOD(Gapped, "a gap that is slipped to one member for a row that never comes hides no fork") {
    REQUIRE(audited_fault_of(buyer).empty());
    auto const noticed = now;
    bank::GapReply answer;
    buyer.intercept = [&](ByteView request) {
        return is_request<bank::Reminder>(request) ? encode(bank::Reply(answer))
                                                   : with_lie(*this, bank->answer(now, request), [&](bank::Slip& slip) {
                                                         slip.provenance.last_gap = noticed;
                                                     });
    };
    buyer.settle();
    answer.newest = sign(feed_key(), ledger::Gap{noticed, 4'000'000'000, 4'000'000'000});
    buyer.settle();
    buyer->compare_ledger(sign(feed_key(), ledger::Head{1}));
    CHECK_THAT(audited_fault_of(buyer), Catch::Matchers::Contains("different versions of row 1"));
}

TEST_CASE_METHOD(Gapped, "a gap is not sound before a row lists it, and excuses only rows that there was time for") {
    answer_reminders(buyer, {sign(feed_key(), ledger::Gap{now, 2, 4'000'000'000})});
    buyer->compare_ledger(sign(feed_key(), ledger::Head{2}));
    CHECK(audited_fault_of(buyer).empty());
    CHECK(audited_fault_of(buyer).empty());
    CHECK_THAT(buyer->ledger_report(now).problem, Catch::Matchers::Contains("no checked row lists"));

    buyer->compare_ledger(sign(feed_key(), ledger::Head{1000}));
    CHECK_THAT(audited_fault_of(buyer), Catch::Matchers::Contains("another member a row 1000"));
}

TEST_CASE_METHOD(Gapped, "a bank does not escape a fault by leaving reminders unanswered") {
    REQUIRE(audited_fault_of(buyer).empty());
    buyer.intercept = [&](ByteView request) -> Result<Bytes> {
        if (is_request<bank::Reminder>(request)) {
            return fail_for_now("dropped");
        }
        return bank->answer(now, request);
    };
    buyer->compare_ledger(sign(feed_key(), ledger::Head{1}));
    CHECK(audited_fault_of(buyer).empty());
    CHECK_FALSE(buyer->ledger_report(now).problem.empty());

    buyer.restart();
    now += 25h;
    bank_down = true;
    buyer->audit(now, wallet::AuditEffort::ask_the_bank);
    CHECK(fault_of(buyer).empty());
    bank_down = false;
    CHECK_THAT(audited_fault_of(buyer), Catch::Matchers::Contains("different versions of row 1"));
    CHECK(buyer->ledger_report(now).fault.value().evidence.size() == 2);
}

TEST_CASE_METHOD(Gapped, "a wrong slip draws out nothing that a wallet has fetched without its name") {
    trade(buyer, seller, 5);
    require_content({&buyer});
    REQUIRE(open_store(buyer)->recovery().head(community::FeedName::serials));
    std::vector<bank::Reminder> shown;
    buyer.intercept = [&](ByteView request) {
        if (is_request<bank::Reminder>(request)) {
            shown.push_back(std::get<bank::Reminder>(must(decode<bank::Request>(request))));
        }
        return with_lie(*this, bank->answer(now, request),
                        [](bank::Slip& slip) { slip.provenance.parameters_version = 0; });
    };
    buyer.settle();
    REQUIRE_FALSE(shown.empty());
    for (auto const& reminder : shown) {
        CHECK(reminder.feed_heads.empty());
        CHECK_FALSE(reminder.row.has_value());
        // So it takes the way of the requests that name the account.
        CHECK(reminder.order.has_value());
    }
}

} // namespace quid::test
