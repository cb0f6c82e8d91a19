#include "court.hpp"

#include "quid/cashlib/arbiter/store.hpp"

namespace quid::test {

Court::Court(bool forgetful, std::size_t half_made_limit) : forgetful_(forgetful), half_made_limit_(half_made_limit) {
    restart();
}

void Court::restart() {
    arbiter.reset();
    arbiter = std::make_unique<arbiter::Arbiter>(must(arbiter::open_store(folder / "arbiter.db")), secrets, keeper,
                                                 std::make_shared<Notary>(), half_made_limit_);
}

OwnSetup Court::setup(DisputeWindows chosen, bool sound) const {
    OwnSetup made{.signing_key = random_value<SigningKey>()};
    made.facts = {{}, verifying_key(made.signing_key), Credits{7}, chosen, agreement_key(secrets.barter)};
    made.encoded = {encode(ModelSetup{made.facts, sound})};
    made.facts.id = id_of(made.encoded);
    return made;
}

DisputedTrade Court::buy(EncryptedLot goods) const {
    return {setup(), deadline, std::move(goods)};
}

DisputedTrade Court::barter(EncryptedLot return_goods) const {
    return {setup(), deadline, EncryptedLot(), std::move(return_goods)};
}

Result<DisputeAnswer> Court::ask(DisputeRequest const& request) {
    if (forgetful_) {
        restart();
    }
    return arbiter->answer(now, request);
}

std::vector<std::uint32_t> Court::missing_after(DisputeRequest const& request) {
    return std::get<ClaimProgress>(must(ask(request))).missing;
}

void Court::claim(DisputedTrade const& trade) {
    for (auto missing = missing_after(trade.open()); !missing.empty();) {
        auto const before = missing.size();
        missing = missing_after(trade.show(missing.back()));
        REQUIRE(missing.size() == before - 1);
    }
}

DisputedTrade Court::claim_spoiled() {
    for (;;) {
        auto trade = buy(EncryptedLot(100, {spoiled}));
        if (std::ranges::count(missing_after(trade.open()), spoiled) == 0) {
            claim(trade);
            return trade;
        }
    }
}

std::vector<ClaimState> Court::states(DisputedTrade const& trade) {
    if (forgetful_) {
        restart();
    }
    auto const page = arbiter->feed(now, read_.length);
    must(page.check(community::FeedName::claims, verifying_key(secrets.feed), read_));
    read_ = page.head.value.position;
    feed_date = page.head.value.complete_at.value();
    for (auto const& bytes : page.entries) {
        auto const entry = must(decode<community::ClaimEntry>(bytes));
        listed_[entry.contract].push_back(entry.state);
    }
    return listed_[trade.id()];
}

void Court::require_key(DisputeRequest const& request, StreamKey const& key) {
    REQUIRE(std::get<StreamKey>(must(ask(request))).bytes == key.bytes);
}

void Court::require_award(DisputeRequest const& request, DisputedTrade const& trade) {
    REQUIRE(std::get<Releases>(must(ask(request))).bytes == to_bytes(trade.setup.facts.id));
}

void Court::require_final(DisputeRequest const& request, std::string_view reason) {
    auto const answer = ask(request);
    require_refused(answer, reason);
    REQUIRE_FALSE(answer.error().is_transient());
}

void Court::require_not_yet(DisputeRequest const& request, std::string_view reason) {
    auto const answer = ask(request);
    require_refused(answer, reason);
    REQUIRE(answer.error().is_transient());
}

} // namespace quid::test
