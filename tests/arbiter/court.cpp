#include "court.hpp"

#include "quid/cashlib/bank/parameters_source.hpp"

namespace quid::test {
namespace {

OwnSetup own_setup(Bytes encoded, SigningKey const& key, ecash::SetupV1 const& with_escrows) {
    OwnSetup made{.encoded = {std::move(encoded)}, .signing_key = key};
    made.facts = must(decode<ecash::Setup>(made.encoded)).facts(id_of(made.encoded));
    made.escrows = must(escrows_inside({encode(with_escrows)}));
    return made;
}

} // namespace

Courthouse::Courthouse(bool forgetful, arbiter::Limits const& limits) : forgetful_(forgetful), limits_(limits) {
    must(arbiter::open_store(store_file()))->set_first_release_cutoff(first_release_cutoff);
    restart();
}

void Courthouse::restart() {
    arbiter.reset();
    arbiter = std::make_unique<arbiter::Arbiter>(must(arbiter::open_store(store_file())), economy.arbiter_secrets,
                                                 keeper, runs_apart ? nullptr : bank::parameters_source(*economy.bank),
                                                 economy.scheme, std::make_shared<Notary>(), limits_);
}

ecash::SetupV1 Courthouse::made_up_setup(SigningKey const& key) const {
    auto const& keys = economy.settings.arbiter;
    ecash::OwnCoin own;
    own.coin.terms.shape.denomination = Credits{8};
    return {verifying_key(key),
            1,
            windows,
            keys.barter_key,
            {{own.coin, economy.scheme.make_escrow(keys.escrow_key, own, verifying_key(key))}}};
}

Result<DisputeAnswer> Courthouse::ask(DisputeRequest const& request) {
    if (forgetful_) {
        restart();
    }
    return arbiter->answer(now, request);
}

std::vector<std::uint32_t> Courthouse::missing_after(DisputeRequest const& request) {
    return std::get<ClaimProgress>(must(ask(request))).missing;
}

States Courthouse::states_of(ContractId const& contract) {
    if (forgetful_) {
        restart();
    }
    auto const page = arbiter->feed(now, read_.length);
    must(page.check(community::FeedName::claims, economy.settings.arbiter.feed_key, read_));
    read_ = page.head.value.position;
    feed_date = page.head.value.complete_at.value();
    for (auto const& bytes : page.entries) {
        auto const entry = must(decode<community::ClaimEntry>(bytes));
        listed_[entry.contract].push_back(entry.state);
    }
    return listed_[contract];
}

void Courthouse::require_key(DisputeRequest const& request, StreamKey const& key) {
    REQUIRE(std::get<StreamKey>(must(ask(request))).bytes == key.bytes);
}

void Courthouse::require_void(DisputeRequest const& request) {
    REQUIRE(std::holds_alternative<ClaimVoided>(must(ask(request))));
}

void Courthouse::require_final(DisputeRequest const& request, std::string_view reason) {
    auto const answer = ask(request);
    require_refused(answer, reason);
    REQUIRE(answer.error().is_verdict());
}

void Courthouse::require_not_yet(DisputeRequest const& request, std::string_view reason) {
    auto const answer = ask(request);
    require_refused(answer, reason);
    REQUIRE(answer.error().is_transient());
}

OwnSetup Court::setup(std::function<void(ecash::Setup&)> const& change) const {
    auto const key = random_value<SigningKey>();
    auto const with_escrows = made_up_setup(key);
    auto made = ecash::Setup::upgrade(with_escrows);
    if (change) {
        change(made);
    }
    return own_setup(encode(made), key, with_escrows);
}

DisputedTrade Court::buy(EncryptedLot goods) const {
    return {setup(), now + windows.claim, std::move(goods)};
}

DisputedTrade Court::barter(EncryptedLot return_goods, EncryptedLot goods) const {
    return {setup(), now + windows.claim, std::move(goods), std::move(return_goods)};
}

DisputedTrade Court::claim_spoiled() {
    for (;;) {
        auto trade = buy(EncryptedLot(100, {spoiled}));
        if (std::ranges::count(missing_after(claiming(trade)), spoiled) == 0) {
            claim(trade);
            return trade;
        }
    }
}

Signed<Resolve> Court::resolving(DisputedTrade const& trade) const {
    return trade.resolve(trade.pass(*buyer, economy.now, PassScope::buyer_at_arbiter));
}

Signed<MakeClaim> Court::claiming(DisputedTrade const& trade) const {
    return trade.claim(trade.pass(*seller, economy.now, PassScope::seller_at_arbiter));
}

void Court::confirm(DisputedTrade const& trade) {
    REQUIRE(std::holds_alternative<Confirmed>(must(ask(trade.confirm()))));
}

void Court::claim(DisputedTrade const& trade) {
    for (auto missing = missing_after(claiming(trade)); !missing.empty();) {
        auto const before = missing.size();
        missing = missing_after(trade.show(missing.back()));
        REQUIRE(missing.size() == before - 1);
    }
}

void Court::require_award(DisputeRequest const& request, DisputedTrade const& trade) {
    REQUIRE(encode(std::get<Award>(must(ask(request)))) == encode(economy.award({.setup = trade.setup})));
}

OwnSetup FirstReleaseCourt::setup(DisputeWindows chosen, bool sound) const {
    auto const key = random_value<SigningKey>();
    auto made = made_up_setup(key);
    made.windows = chosen;
    if (!sound) {
        made.coins.front().escrow.bytes.back() ^= 1;
    }
    return own_setup(encode(made), key, made);
}

FirstReleaseTrade FirstReleaseCourt::buy(EncryptedLot goods) const {
    return {setup(), deadline, std::move(goods)};
}

FirstReleaseTrade FirstReleaseCourt::barter(EncryptedLot return_goods) const {
    return {setup(), deadline, EncryptedLot(), std::move(return_goods)};
}

FirstReleaseTrade FirstReleaseCourt::claim_spoiled() {
    for (;;) {
        auto trade = buy(EncryptedLot(100, {spoiled}));
        if (std::ranges::count(missing_after(trade.open()), spoiled) == 0) {
            claim(trade);
            return trade;
        }
    }
}

void FirstReleaseCourt::claim(FirstReleaseTrade const& trade) {
    for (auto missing = missing_after(trade.open()); !missing.empty();) {
        auto const before = missing.size();
        missing = missing_after(trade.show(missing.back()));
        REQUIRE(missing.size() == before - 1);
    }
}

void FirstReleaseCourt::require_award(DisputeRequest const& request, FirstReleaseTrade const& trade) {
    REQUIRE(std::get<Releases>(must(ask(request))).bytes == economy.award({.setup = trade.setup}).releases.bytes);
}

} // namespace quid::test
