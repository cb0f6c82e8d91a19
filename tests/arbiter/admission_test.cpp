// The community's parameters, passes and quotas.
#include "court.hpp"

#include "quid/cashlib/bank/parameters_source.hpp"
#include "quid/model/model_scheme.hpp"

namespace quid::test {
namespace {

constexpr std::chrono::days one_day(1);

void move_calendar(Court& court, Duration by) {
    court.economy.now += by;
    court.buyer.settle();
    court.seller.settle();
}

void lengthen_complaints(Court& court) {
    court.economy.settings.windows.complaint = 50min;
    must(court.economy.bank->amend(court.economy.settings));
}

DisputedTrade trade_under(Court const& court, std::uint32_t version, Duration complaint_window) {
    auto const setup = court.setup([&](ecash::Setup& changed) {
        changed.parameters_version = version;
        changed.windows.complaint = complaint_window;
    });
    return {setup, Court::deadline, EncryptedLot()};
}

Result<> learn_from(Economy& economy, arbiter::Arbiter& arbiter) {
    return arbiter.learn(economy.bank->parameters().id(), bank::parameters_source(*economy.bank)(0));
}

} // namespace

TEST_CASE("A setup must carry the windows and the arbiter of the version that it names") {
    Court court;
    court.resolve(court.buy());
    lengthen_complaints(court);
    court.resolve(trade_under(court, 2, 50min));
    court.resolve(trade_under(court, 1, 40min));
    court.require_final(court.resolving(trade_under(court, 1, 50min)), "not the community's");
    court.require_final(court.claiming(trade_under(court, 2, 1s)), "not the community's");
    court.require_final(court.resolving(trade_under(court, 0, 40min)), "unknown");
    DisputedTrade const foreign(
        court.setup([](ecash::Setup& setup) { setup.arbiter_key = agreement_key(random_value<AgreementSecret>()); }),
        Court::deadline, EncryptedLot());
    court.require_final(court.resolving(foreign), "not the community's");
}

TEST_CASE("A claim is opened only with a member's pass, for that role and contract") {
    Court court;
    auto const trade = court.buy();
    auto const date = court.economy.now;
    auto const good = trade.pass(*court.buyer, date, PassScope::buyer_at_arbiter);
    auto renamed = good;
    renamed.pseudonym.bytes.back() ^= 1;
    auto redated = good;
    redated.day = Day{static_cast<std::uint32_t>(good.day) + 7};
    for (auto const& pass : {renamed, redated, trade.pass(*court.buyer, date, PassScope::peer),
                             trade.pass(*court.buyer, date, PassScope::seller_at_arbiter),
                             court.buy().pass(*court.buyer, date, PassScope::buyer_at_arbiter)}) {
        court.require_final(trade.resolve(pass), "pass");
    }
    court.require_final(trade.claim(good), "pass");
    REQUIRE_FALSE(court.ask(trade.resolve({.day = good.day})));
    REQUIRE(court.keeper->checks == 0);
    court.require_key(trade.resolve(good), trade.goods.key);
}

TEST_CASE("After an outage, a pass of today or of the contract's day is good") {
    Court court(GENERATE(false, true));
    court.arbiter->store_time(court.now, court.economy.now);
    auto const before = court.buy();
    auto const old_request = court.resolving(before);
    auto const after = court.buy();

    // Members carried the arbiter's date forward meanwhile.
    move_calendar(court, 10 * one_day);
    DisputedTrade const during(court.setup(), Court::deadline + 10 * one_day, EncryptedLot());
    auto const request_from_outage = court.claiming(during);
    move_calendar(court, 10 * one_day);
    court.arbiter->store_time(court.now, court.economy.now);

    court.require_key(old_request, before.goods.key);
    court.resolve(after);
    for (int day = 0; day < 10; ++day) {
        court.now += one_day;
        court.arbiter->store_time(court.now, court.now + 20 * one_day);
    }
    REQUIRE(court.missing_after(request_from_outage).size() == 3);
}

TEST_CASE("A contract's pass is good although the arbiter's clock first ran weeks later") {
    Court court;
    auto const trade = court.buy();
    auto const request = court.resolving(trade);
    REQUIRE(court.states(trade).empty());
    court.arbiter->store_time(court.now, court.economy.now + 20 * one_day);
    court.require_key(request, trade.goods.key);
}

TEST_CASE("Passes of past weeks open no new contract, however far the arbiter lags") {
    Court court;
    auto const lag = GENERATE(0, 300) * one_day;
    court.arbiter->store_time(court.now, court.economy.now);
    // The pass is shown early, since a wallet would not keep it.
    move_calendar(court, lag + 90 * one_day);
    DisputedTrade const trade(court.setup(), Court::deadline + 100 * one_day, EncryptedLot());
    auto const hoarded = court.resolving(trade);

    move_calendar(court, 10 * one_day);
    court.now += 100 * one_day;
    court.arbiter->store_time(court.now, court.economy.now);
    court.require_not_yet(hoarded, "older than the contract");
    court.resolve(trade);
}

TEST_CASE("A calendar that jumps ahead at the arbiter refuses no pass") {
    Court court;
    court.arbiter->store_time(court.now, court.economy.now);
    court.now += one_day;
    move_calendar(court, one_day);
    court.arbiter->store_time(court.now, court.economy.now + 1000 * one_day);
    court.resolve(court.buy());
}

TEST_CASE("The quota counts one member's undecided claims in one role, and holds up no claim that is there") {
    Court court(GENERATE(false, true), {.quota = 2});
    auto const first = court.buy();
    auto const second = court.buy(EncryptedLot(3, {1}));
    court.resolve(first);
    court.resolve(second);
    auto const third = court.buy();
    auto const checks = court.keeper->checks.load();
    court.require_not_yet(court.resolving(third), "2 claims open");
    REQUIRE(court.keeper->checks == checks);

    court.resolve(first);
    auto const others = court.buy();
    court.require_key(others.resolve(others.pass(*court.seller, court.economy.now, PassScope::buyer_at_arbiter)),
                      others.goods.key);
    auto const sold = court.buy();
    court.missing_after(sold.claim(sold.pass(*court.buyer, court.economy.now, PassScope::seller_at_arbiter)));
    court.resolve(sold);

    court.confirm(first);
    court.resolve(third);
    auto const fourth = court.buy();
    court.require_not_yet(court.resolving(fourth), "2 claims open");
    court.require_void(second.complain(1));
    court.resolve(fourth);
}

TEST_CASE("One member's half-made claims fill only its own quota, until their deadline") {
    Court court(false, {.quota = 2, .half_made_of_first_release = 1});
    auto const honest = court.buy();
    court.missing_after(honest.claim(honest.pass(*court.buyer, court.economy.now, PassScope::seller_at_arbiter)));
    court.missing_after(court.claiming(court.buy()));
    court.missing_after(court.claiming(court.buy()));
    court.require_not_yet(court.claiming(court.buy()), "2 claims open");
    REQUIRE(court.missing_after(honest.show(0)).size() == 2);

    court.now = Court::deadline;
    REQUIRE(court.states(honest).empty());
    court.claim(court.buy());
}

TEST_CASE("A member that deals with itself can make the arbiter store only its allowance") {
    Court court(GENERATE(false, true), {.allowance_bytes = 5 * least_claim_bytes});
    auto const distant = [&] { return DisputedTrade(court.setup(), Court::start + 9000 * one_day, EncryptedLot()); };
    for (int i = 0; i < 5; ++i) {
        auto const trade = distant();
        court.resolve(trade);
        court.confirm(trade);
    }
    court.now += one_day;
    court.arbiter->store_time(court.now, court.now);
    court.require_not_yet(court.resolving(distant()), "in a week");
    court.claim(distant());

    move_calendar(court, 7 * one_day);
    court.resolve(distant());
}

TEST_CASE("Barters that a peer breaks off leave a seller room to claim its payments") {
    Court court(false, {.allowance_bytes = 4 * least_claim_bytes});
    court.claim(court.barter());
    court.claim(court.barter());
    court.require_not_yet(court.claiming(court.barter()), "in a week");
    court.claim(court.buy());
}

TEST_CASE("An arbiter that runs apart serves only the community that it was told") {
    Court court(GENERATE(false, true));
    court.runs_apart = true;
    court.restart();
    auto const trade = court.buy();
    court.require_not_yet(court.resolving(trade), "quid arbiter join");

    Economy stranger({.crypto = Crypto::modelled, .seed = 2});
    require_refused(learn_from(stranger, *court.arbiter), "another arbiter");
    auto const strangers_own = bank::parameters_source(*stranger.bank)(0);
    require_refused(court.arbiter->learn(court.economy.bank->parameters().id(), strangers_own), "another community");
    REQUIRE_FALSE(court.arbiter->charter());

    must(learn_from(court.economy, *court.arbiter));
    must(learn_from(court.economy, *court.arbiter));
    require_refused(learn_from(stranger, *court.arbiter), "serves another community");
    court.resolve(trade);
}

TEST_CASE("An arbiter that is behind the bank judges what it can, and refuses nothing for good") {
    Court court;
    court.runs_apart = true;
    court.restart();
    must(learn_from(court.economy, *court.arbiter));
    court.resolve(trade_under(court, 2, Court::windows.complaint));
    REQUIRE(court.arbiter->requests_put_off() == 0);

    lengthen_complaints(court);
    auto const amended = court.resolving(trade_under(court, 2, 50min));
    court.economy.bank->rotate_key(court.economy.now, model_bank_key(2));
    // Passes come under the new key only after some days.
    move_calendar(court, 5 * one_day);
    auto const trade = court.buy();
    auto const rekeyed = court.resolving(trade);
    court.require_not_yet(amended, "newest parameters");
    court.require_not_yet(rekeyed, "newest parameters");
    REQUIRE(court.arbiter->requests_put_off() == 2);

    must(learn_from(court.economy, *court.arbiter));
    must(court.ask(amended));
    court.require_key(rekeyed, trade.goods.key);
}

TEST_CASE("A request for newer parameters is put off only if all else about it holds") {
    Court court;
    auto const trade = trade_under(court, 2, 50min);
    auto const sound = court.resolving(trade);
    auto renamed = sound.value.pass;
    renamed.pseudonym.bytes.back() ^= 1;
    auto unoffered = trade;
    unoffered.offer = sign(trade.setup.signing_key, trade.offer.value);
    DisputedTrade const foreign(court.setup([](ecash::Setup& setup) {
        setup.parameters_version = 2;
        setup.arbiter_key = agreement_key(random_value<AgreementSecret>());
    }),
                                Court::deadline, EncryptedLot());

    court.require_final(sign(trade.seller, sound.value), "not signed by the contract's buyer");
    court.require_final(court.resolving(unoffered), "not signed by the seller");
    court.require_final(trade.resolve(renamed), "pass");
    court.require_final(court.resolving(trade_under(court, 2, 31 * one_day)), "not the community's");
    court.require_final(court.resolving(foreign), "not the community's");
    REQUIRE(court.arbiter->requests_put_off() == 0);
    court.require_not_yet(sound, "newest parameters");
    REQUIRE(court.arbiter->requests_put_off() == 1);
}

TEST_CASE("A request has a sender only if the right party signed it for a claim that is there") {
    Court court;
    auto const trade = court.buy();
    REQUIRE_FALSE(court.arbiter->sender_of(court.resolving(trade)));
    court.resolve(trade);
    for (auto const& request :
         std::vector<DisputeRequest>{court.resolving(trade), trade.fetch(), trade.confirm(), trade.complain(0)}) {
        REQUIRE(court.arbiter->sender_of(request).value().is_buyer);
    }
    for (auto const& request : std::vector<DisputeRequest>{court.claiming(trade), trade.collect(), trade.show(0)}) {
        REQUIRE_FALSE(court.arbiter->sender_of(request).value().is_buyer);
    }
    REQUIRE_FALSE(court.arbiter->sender_of(sign(trade.seller, Confirm{trade.id()})));
}

} // namespace quid::test
