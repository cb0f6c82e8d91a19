// An arbiter whose store goes back to an older copy, and the real wallets that read its feed.
#include "court.hpp"

#include "quid/cashlib/bank/parameters_source.hpp"
#include "quid/cashlib/wallet/store.hpp"
#include "quid/tests/postgres/postgres.hpp"

#include <future>

namespace quid::test {
namespace {

using SignedHead = Signed<community::FeedHead>;

struct PaidTrade : DisputedTrade {
    OfferedSetup coins;
};

struct BackedUpCourt : Court {
    BackedUpCourt() {
        economy.arbiter_feed = [this](ByteView request) { return arbiter->answer_reader(now, economy.now, request); };
        serve_for(1s);
    }

    /// As a server does, which takes over a later time from its store. Then the wallets that are online read.
    void serve_for(Duration time) {
        economy.now += time;
        now = std::max(now, arbiter->stored_time().value_or(now)) + time;
        arbiter->store_time(now, economy.now);
        REQUIRE_FALSE(waits());
        for (auto* const member : online) {
            member->settle();
        }
    }
    bool waits() { return arbiter->waits_for_wallets(economy.now, economy.now); }

    void back_up() {
        auto const copy = must(store::Database::open(backup, arbiter::schema));
        must(must(store::Database::open(store_file(), arbiter::schema))->copy_to(*copy));
    }
    /// Returns whether the arbiter waits.
    bool restore() {
        arbiter.reset();
        copy_file(backup, store_file(), std::filesystem::copy_options::overwrite_existing);
        restart();
        now = arbiter->stored_time().value();
        return waits();
    }
    /// The wallets that are online read once, and the wait ends.
    void recover() {
        restore();
        for (auto* const member : online) {
            member->settle();
            REQUIRE((*member)->status().arbiter_problem.empty());
        }
        economy.now += 90s;
        REQUIRE_FALSE(waits());
        serve_for(1s);
    }

    /// The payer signs for 8 credits of its own.
    PaidTrade sign_for(EncryptedLot goods = EncryptedLot(), Duration lead = {}) {
        auto const coins = economy.offer(payer, seller, 8);
        PaidTrade trade{{coins.setup, now + windows.claim + lead, std::move(goods)}, coins};
        must(payer->bind_contract(coins.setup.facts.id, trade.id(), trade.offer.value.terms.deadline));
        payer->close_setup(economy.now, coins.setup.facts.id);
        return trade;
    }
    void deposit(PaidTrade const& trade, Award const& award) {
        must(seller->receive(economy.now, trade.setup.encoded, trade.coins.id, award, trade.coins.memo));
        seller.settle();
    }

    SignedHead head() { return arbiter->feed(now, UINT64_MAX).head; }
    Result<Signed<community::ClaimsGap>> show(SignedHead const& shown) {
        return arbiter->admit_gap(now, economy.now, shown);
    }
    [[nodiscard]] std::int64_t promised() const { return count(payer->balance().promised); }
    [[nodiscard]] std::int64_t wealth() const { return count(payer->balance().total); }

    std::filesystem::path const backup = economy.folder / "backup.db";
    Purser& payer = economy.add_member(100);
    std::vector<Purser*> online{&payer, &seller};
};

constexpr std::string_view restored = "restored from a backup";

TEST_CASE_METHOD(BackedUpCourt, "Wallets bring a restored arbiter up to date, and it judges new contracts") {
    back_up();
    // Without a claim the feed is the same, and only its date shows the loss.
    if (GENERATE(false, true)) {
        resolve(buy());
    }
    serve_for(24h);
    auto const last_signed = payer->standing().arbiter_date.value();
    payer.restart();
    online = {&payer};

    recover();
    REQUIRE(payer->standing().arbiter_date > last_signed);
    auto const gap = arbiter->last_gap();
    seller.settle();
    REQUIRE(seller->standing().arbiter_date == payer->standing().arbiter_date);
    REQUIRE(arbiter->last_gap() == gap);

    auto const trade = sign_for();
    claim(trade);
    deposit(trade, std::get<Award>(must(ask(trade.collect()))));
    payer.settle();
    REQUIRE(payer->claim_news(trade.id()).state == ClaimState::awarded);
    REQUIRE(wealth() == 92);
}

TEST_CASE_METHOD(BackedUpCourt, "A seller gets no award for coins that came free in the lost time") {
    auto const open_in_backup = sign_for(EncryptedLot(3, {1}));
    resolve(open_in_backup);
    auto const half_made_in_backup = sign_for(EncryptedLot(1));
    missing_after(claiming(half_made_in_backup));
    auto const unclaimed = sign_for();
    back_up();
    require_void(open_in_backup.complain(1));
    serve_for(3h);
    // The latest deadline that a buyer signs, which has not passed when the loss is found.
    auto const voided = sign_for(EncryptedLot(3, {1}), windows.claim / 4);
    resolve(voided);
    require_void(voided.complain(1));
    serve_for(1s);
    REQUIRE(promised() == 0);

    // The seller is there before any wallet.
    REQUIRE(restore());
    for (auto const& request : std::vector<DisputeRequest>{claiming(unclaimed), claiming(voided),
                                                           half_made_in_backup.show(0), open_in_backup.collect()}) {
        require_not_yet(request, "only just started");
    }
    require_refused(arbiter->hear(now, half_made_in_backup.show(0).header), "only just started");

    // A wallet with no stake in any of this will do.
    online = {&seller};
    recover();
    REQUIRE(seller->claim_news(open_in_backup.id()).state == ClaimState::voided);
    require_final(open_in_backup.collect(), "no claim");
    require_final(claiming(open_in_backup), "deadline has passed");
    require_final(half_made_in_backup.show(0), "no claim");
    require_final(claiming(half_made_in_backup), "deadline has passed");
    require_final(claiming(unclaimed), "deadline has passed");
    require_final(claiming(voided), restored);
    require_final(resolving(voided), restored);
}

TEST_CASE_METHOD(BackedUpCourt, "A cheat gains nothing by bringing the earliest head of the lost time") {
    back_up();
    serve_for(1s);
    auto const early = head();
    serve_for(12h);
    auto const trade = sign_for();
    serve_for(12h);
    auto const late = head();
    REQUIRE(promised() == 0);

    restore();
    auto const gap = must(show(early)).value;
    REQUIRE(waits());
    economy.now += 90s;
    REQUIRE_FALSE(waits());
    require_final(claiming(trade), "deadline has passed");
    REQUIRE(must(show(late)).value == gap);
}

TEST_CASE_METHOD(BackedUpCourt, "A signed date counts even if the arbiter's calendar has gone back too") {
    back_up();
    auto const then = economy.now;
    serve_for(24h);
    auto const lost = head();
    restore();
    must(arbiter->admit_gap(now, then, lost));
    REQUIRE(head().value.complete_at > lost.value.complete_at);
}

TEST_CASE_METHOD(BackedUpCourt, "Only a real sign of loss makes a gap, and only once") {
    auto const old = head();
    resolve(buy());
    back_up();
    resolve(buy());
    serve_for(1h);
    auto const lost = head();
    restore();

    auto later = lost;
    *later.value.complete_at += 1h;
    auto undated = lost.value;
    undated.complete_at.reset();
    auto of_the_bank = lost.value;
    of_the_bank.name = community::FeedName::serials;
    auto const& key = economy.arbiter_secrets.feed;
    for (auto const& forged :
         {later, sign(random_value<SigningKey>(), lost.value), sign(key, undated), sign(key, of_the_bank)}) {
        require_refused(show(forged), "no dated head");
    }
    require_refused(show(old), "continues this head");
    require_refused(show(head()), "continues this head");
    REQUIRE_FALSE(arbiter->last_gap());
    REQUIRE(arbiter->stored_time() == now);

    recover();
    auto const trade = buy();
    resolve(trade);
    auto const before = head();
    economy.now += 1min;
    REQUIRE(must(show(lost)).value == arbiter->last_gap());
    must(show(old));
    require_refused(show(before), "continues this head");
    REQUIRE(encode(head()) == encode(before));
    confirm(trade);
}

TEST_CASE_METHOD(BackedUpCourt, "The same backup can be restored twice") {
    back_up();
    serve_for(24h);
    recover();
    auto const voided = sign_for(EncryptedLot(3, {1}));
    resolve(voided);
    require_void(voided.complain(1));
    serve_for(1s);
    recover();
    require_final(claiming(voided), restored);
    claim(sign_for());
}

TEST_CASE_METHOD(BackedUpCourt, "A stopped arbiter that is moved by a backup loses nothing") {
    auto const offered = sign_for();
    auto const claimed = sign_for(EncryptedLot(3, {1}));
    resolve(claimed);
    serve_for(4min);
    back_up();
    if (GENERATE(false, true)) {
        must(arbiter::open_store(backup))->mark_as_copy();
    } else {
        economy.now += 24h;
    }
    auto const stopped = now;

    REQUIRE(restore());
    economy.now += 89s;
    now += 89s;
    REQUIRE(waits());
    payer.settle();
    REQUIRE(payer->standing().arbiter_date == stopped);
    require_not_yet(resolving(offered), "only just started");
    // A crash does not cut the wait short.
    restart();
    REQUIRE(waits());
    economy.now += 90s;
    REQUIRE_FALSE(waits());

    now = stopped;
    serve_for(59s);
    REQUIRE_FALSE(arbiter->last_gap());
    resolve(offered);
    require_void(claimed.complain(1));

    economy.now += 4min;
    restart();
    REQUIRE_FALSE(waits());
}

TEST_CASE_METHOD(BackedUpCourt, "Coins come free that a lost claim held, and final states stay") {
    auto const awarded = sign_for();
    resolve(awarded);
    auto const collected_late = sign_for();
    claim(collected_late);
    back_up();
    confirm(awarded);
    auto const lost = sign_for();
    resolve(lost);
    serve_for(10min);
    REQUIRE(payer->claim_news(lost.id()).state == ClaimState::open);

    recover();
    REQUIRE(payer->claim_news(awarded.id()).state == ClaimState::awarded);
    REQUIRE_FALSE(payer->claim_news(lost.id()).state);
    REQUIRE(promised() == 8);
    serve_for(windows.claim);
    REQUIRE(promised() == 0);
    REQUIRE(wealth() == 84);
    require_award(collected_late.collect(), collected_late);
}

TEST_CASE_METHOD(BackedUpCourt, "An award that the buyer never heard of costs it the price, and no more") {
    auto const trade = sign_for();
    serve_for(1s);
    back_up();
    online = {&seller};
    claim(trade);
    auto const award = std::get<Award>(must(ask(trade.collect())));
    serve_for(3h);
    recover();

    bool const is_held_back = GENERATE(false, true);
    if (!is_held_back) {
        deposit(trade, award);
    }
    online = {&payer, &seller};
    serve_for(1min);
    serve_for(1min);
    REQUIRE(promised() == 0);
    REQUIRE(payer->status().held == Credits{});
    if (is_held_back) {
        // Had the coins just come free, this would spend them again.
        REQUIRE(wealth() == 100);
        for (int paid = 0; paid < 100; ++paid) {
            serve_for(10min);
            economy.pay(payer, seller, 1);
        }
        seller.settle();
        deposit(trade, award);
        payer.settle();
        REQUIRE(payer->status().debt == Credits{8});
    } else {
        REQUIRE(wealth() == 92);
    }
    REQUIRE_FALSE(payer->status().frozen);
    REQUIRE(seller->standing().revocation_version == 0);
}

TEST_CASE_METHOD(BackedUpCourt, "A wallet starts over only if the arbiter admits the loss") {
    back_up();
    auto const trade = sign_for();
    resolve(trade);
    serve_for(10min);
    auto const last_signed = payer->standing().arbiter_date.value();
    restore();

    auto const admission = GENERATE(0, 1) == 0
                               ? sign(random_value<SigningKey>(), community::ClaimsGap{last_signed})
                               : sign(economy.arbiter_secrets.feed, community::ClaimsGap{last_signed - tick});
    economy.arbiter_feed = [&](ByteView request) {
        auto const read = decode<community::FeedRequest>(request);
        auto page = arbiter->feed(now, 0);
        page.head.value.complete_at = last_signed + 24h;
        page.head = sign(economy.arbiter_secrets.feed, page.head.value);
        return read ? encode(page) : encode(admission);
    };
    payer.settle();
    REQUIRE_THAT(payer->status().arbiter_problem, Catch::Contains("admits no loss"));
    REQUIRE(payer->standing().arbiter_date == last_signed);
    REQUIRE(promised() == 8);
}

TEST_CASE_METHOD(BackedUpCourt, "A wallet that was cut off in the middle of a lost feed reads the new one") {
    back_up();
    resolve(buy());
    auto const served = std::exchange(economy.arbiter_feed, [&](ByteView request) -> Result<Bytes> {
        auto page = arbiter->feed(now, must(decode<community::FeedRequest>(request)).from);
        page.head.value.complete_at.reset();
        page.head = sign(economy.arbiter_secrets.feed, page.head.value);
        return page.entries.empty() ? Result<Bytes>(fail_for_now("cut off")) : encode(page);
    });
    payer.settle();
    REQUIRE(payer->status().arbiter_problem == "cut off");
    economy.arbiter_feed = served;
    recover();
}

TEST_CASE_METHOD(BackedUpCourt, "A gap that is admitted to one wallet must be in the feed, and in the past") {
    back_up();
    resolve(sign_for());
    serve_for(10min);
    auto const last_signed = payer->standing().arbiter_date.value();
    restore();

    bool const is_listed = GENERATE(false, true);
    community::ClaimsGap const gap{last_signed + (is_listed ? 1000h : 1h)};
    if (is_listed) {
        must(arbiter::open_store(store_file()))->save(gap);
    }
    economy.arbiter_feed = [&](ByteView request) {
        auto const& key = economy.arbiter_secrets.feed;
        auto page = arbiter->feed(now, 0);
        page.head.value.complete_at = last_signed + 24h;
        page.head = sign(key, page.head.value);
        return decode<community::FeedRequest>(request) ? encode(page) : encode(sign(key, gap));
    };
    for (int attempt = 0; attempt < 2; ++attempt) {
        payer.settle();
        REQUIRE_THAT(payer->status().arbiter_problem, Catch::Contains("does not continue"));
        REQUIRE(payer->standing().arbiter_date == last_signed);
    }
}

TEST_CASE_METHOD(BackedUpCourt, "A wallet that kept no head lets go of a claim that the arbiter has lost") {
    back_up();
    auto const lost = sign_for();
    resolve(lost);
    serve_for(1s);
    payer.restart([&] {
        must(store::Database::open(payer.file, wallet::schema))->execute("UPDATE claims_feed SET head = NULL");
    });
    online = {&payer};
    recover();
    REQUIRE_FALSE(arbiter->last_gap());
    serve_for(2 * windows.claim);
    REQUIRE(promised() == 0);
}

TEST_CASE_METHOD(BackedUpCourt, "A barter that was won in the backup is still listed after the gap") {
    auto const trade = barter();
    resolve(trade);
    confirm(trade);
    back_up();
    serve_for(10min);
    recover();
    REQUIRE(seller->claim_news(trade.id()).state == ClaimState::open);
    require_key(trade.collect(), trade.return_goods->key);
}

TEST_CASE_METHOD(BackedUpCourt, "New contracts are judged although the arbiter found its gap under shorter windows") {
    back_up();
    serve_for(10min);
    recover();
    economy.settings.windows.claim = 24h;
    must(economy.bank->amend(economy.settings));
    serve_for(1s);
    auto const longer = setup([&](ecash::Setup& changed) {
        changed.parameters_version = 2;
        changed.windows = economy.settings.windows;
    });
    claim({longer, head().value.complete_at.value() + 24h, EncryptedLot()});
}

TEST_CASE("A gap ends the claims of the first release too") {
    FirstReleaseCourt court;
    auto const open = court.buy();
    court.claim(open);
    auto const half_made = court.buy();
    court.missing_after(half_made.open());
    auto lost = court.arbiter->feed(court.now, 0).head.value;
    ++lost.position.length;
    must(court.arbiter->admit_gap(court.now, court.now, sign(court.economy.arbiter_secrets.feed, lost)));

    court.require_not_yet(half_made.show(0), "open it first");
    court.require_final(half_made.open(), restored);
    court.now = Court::complaints_end;
    court.require_final(open.collect(), "void");
}

TEST_CASE_METHOD(BackedUpCourt, "Processes that share a restored store in PostgreSQL wait, and find one gap") {
    auto const open = buy(EncryptedLot(3, {1}));
    resolve(open);
    Postgres postgres;
    auto const database = postgres.new_database();
    must(must(store::Database::open(store_file(), arbiter::schema))
             ->copy_to(*must(store::Database::open(database, arbiter::schema))));
    auto const then = now;
    require_void(open.complain(1));
    serve_for(24h);
    auto const lost = head();

    auto const start_process = [&] {
        return std::make_unique<arbiter::Arbiter>(must(arbiter::open_store(database)), economy.arbiter_secrets, keeper,
                                                  bank::parameters_source(*economy.bank), economy.scheme);
    };
    auto const first = start_process();
    auto const second = start_process();
    REQUIRE(first->waits_for_wallets({}, economy.now));
    REQUIRE(second->waits_for_wallets(Instant(1h), economy.now));
    auto found = std::async(std::launch::async, [&] { return first->admit_gap(then, economy.now, lost); });
    auto const gap = must(second->admit_gap(then, economy.now + 1s, lost)).value;
    REQUIRE(must(found.get()).value == gap);
    REQUIRE(second->feed(then, 0).entries.size() == 3);
    REQUIRE(second->feed(then, 0).head.value.complete_at > lost.value.complete_at);

    REQUIRE_FALSE(first->waits_for_wallets(Instant(90s), economy.now));
    first->store_time(then, economy.now);
    REQUIRE_FALSE(second->waits_for_wallets(Instant(1h), economy.now));
    require_refused(second->answer(then, open.collect()), "no claim");
}

} // namespace
} // namespace quid::test
