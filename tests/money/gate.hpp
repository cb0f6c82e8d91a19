// What the tests of passes share.
#pragma once

#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/community/pass.hpp"
#include "quid/model/model_scheme.hpp"
#include "quid/tests/market/market.hpp"

namespace quid::test {

using std::chrono::days;

struct Gate : Market {
    explicit Gate(Crypto crypto = Crypto::modelled) : Market(crypto) {
        // Noon on a Monday.
        now += days(3) + 12h;
        buyer.settle();
        seller.settle();
    }

    [[nodiscard]] Day day_in(int ahead) const { return community::day_at(now + days(ahead)); }
    [[nodiscard]] ShownPass shown_by(Purser& member) const {
        return must(member->show_pass(now, PassScope::peer, session, {}));
    }
    [[nodiscard]] bool is_admitted(Purser& member) const {
        auto const shown = member->show_pass(now, PassScope::peer, session, {});
        return shown && seller->check_pass(now, *shown, session);
    }
    [[nodiscard]] bank::PassOrder order_for(Cheat const& asker, Day day) const {
        auto const key = bank->parameters().bank_keys.back();
        return {ecash::id_of(key), day, scheme.request_pass(key, day, asker.keys.secret)};
    }
    [[nodiscard]] bool gets_pass(Cheat const& asker, int ahead) const {
        return std::holds_alternative<ecash::PassAnswer>(asker.order(order_for(asker, day_in(ahead))));
    }
    [[nodiscard]] int rows_of_passes() const {
        return must(store::Database::open(bank_place, bank::schema))->find<int>("SELECT COUNT(*) FROM passes").value();
    }
    /// Counts the buyer's orders for passes. Those that `answer` returns nothing for reach the bank.
    void watch_orders(std::function<std::optional<bank::Reply>()> const& answer = {}) {
        buyer.intercept = [this, answer](ByteView request) {
            bool const is_for_pass = order_in<bank::PassOrder>(request).has_value();
            orders += is_for_pass ? 1 : 0;
            auto const reply = is_for_pass && answer ? answer() : std::nullopt;
            return reply ? encode(*reply) : bank->answer(now, request);
        };
    }
    [[nodiscard]] static ecash::KeyId key_number(std::uint8_t number) {
        return ecash::id_of(model_bank_key(number).key);
    }

    Digest session = scheme.random<Digest>();
    int orders = 0;
};

struct RealGate : Gate {
    RealGate() : Gate(Crypto::real) {}
};

template <class T>
std::optional<ErrorKind> kind_of(Result<T> const& result) {
    return result ? std::nullopt : std::optional(result.error().kind);
}

} // namespace quid::test
