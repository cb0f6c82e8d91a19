// Downloads of real sizes from the default grant, and what the bank hears of them.
#include "quid/tests/support/catch.hpp"

#include "quid/cashlib/community/timing.hpp"
#include "quid/tests/bazaar/bazaar.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/tests/cash_fixtures/named_requests.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t default_grant = 3072;
constexpr std::int64_t three_quarters = default_grant / 4 * 3;

/// One buyer, beside a twin with the same grant that does nothing.
struct Shopping {
    Shopping(std::int64_t bytes, std::int64_t piece_bytes, std::int64_t grant = default_grant,
             Price rate = Price::standard)
        : bazaar({.pieces = static_cast<std::size_t>((bytes + piece_bytes - 1) / piece_bytes),
                  .piece_bytes = static_cast<std::size_t>(piece_bytes),
                  .is_hollow = true}),
          price(rate) {
        for (auto* const member : {&buyer, &twin}) {
            or_throw(member->wallet->join(bazaar.now(), bazaar.economy.invite(grant)));
            member->terms = {.price = price, .max_price = price};
            member->start();
        }
        buyer.on_delivery = [this](ReceivedLot const& lot) { lots.push_back(lot.manifest.bytes()); };
    }

    Trader& add_stranger() {
        auto& stranger = bazaar.add(0);
        stranger.terms = {.price = price, .max_price = price};
        return stranger;
    }
    void connect(Trader& peer, std::optional<std::int64_t> bytes_per_second) {
        auto& pipe = bazaar.connect(buyer, peer);
        pipe.bytes_per_second = pipe.back->bytes_per_second = bytes_per_second;
    }
    Trader& add_seller(std::optional<std::int64_t> bytes_per_second = std::nullopt) {
        auto& seller = add_stranger().seeding();
        connect(seller, bytes_per_second);
        return seller;
    }
    [[nodiscard]] bool finishes_within(Duration limit) {
        return bazaar.run_until([&] { return buyer.is_complete(); }, limit);
    }
    /// Everybody whom the buyer knows leaves, and it wants the torrent anew.
    void start_next_torrent() {
        bazaar.run_for(2s);
        buyer.remove_torrent(p2p::PaidPieces::forget);
        bazaar.run_for(1s);
        for (auto& other : bazaar.traders) {
            other.is_frozen = &other != &buyer && &other != &twin;
        }
        buyer.pieces.reset();
        buyer.open_torrent();
    }
    [[nodiscard]] std::int64_t spent() { return count(buyer.wallet->balance().spent); }

    void check_looks_idle() {
        CHECK(heard.lines == heard_of_twin.lines);
        auto const least_gap = community::visit_interval(bazaar.windows()) / 2;
        for (std::size_t i = 1; i < heard.visits.size(); ++i) {
            REQUIRE((heard.visits[i] == heard.visits.front() || heard.visits[i] - heard.visits[i - 1] >= least_gap));
        }
    }

    Bazaar bazaar;
    Price price;
    Trader& buyer = bazaar.add(bazaar.economy.add_wallet());
    Trader& twin = bazaar.add(bazaar.economy.add_wallet());
    NamedRequests heard{bazaar.economy, buyer.wallet};
    NamedRequests heard_of_twin{bazaar.economy, twin.wallet};
    std::vector<std::int64_t> lots;
};

TEST_CASE("a buyer spends three quarters of the default grant, and the bank hears of it as of an idle member") {
    struct Habit {
        std::int64_t piece_bytes;
        int torrents;
        int sellers;
        /// Of all sellers together.
        std::optional<std::int64_t> bytes_per_second;
    };
    auto const habit = GENERATE(Habit{mebibyte, 1, 1, std::nullopt}, Habit{512 << 10, 1, 1, 2 * mebibyte},
                                Habit{mebibyte, 1, 1, 12 * mebibyte}, Habit{mebibyte, 1, 12, 4 * mebibyte},
                                Habit{128 << 10, 7, 4, 8 * mebibyte}, Habit{mebibyte, 7, 6, std::nullopt},
                                Habit{4 * mebibyte, 5, 5, 4 * mebibyte}, Habit{16 * mebibyte, 3, 3, 8 * mebibyte},
                                Habit{128 * mebibyte, 1, 2, std::nullopt}, Habit{128 * mebibyte, 2, 1, 8 * mebibyte});
    CAPTURE(habit.piece_bytes, habit.torrents, habit.sellers, habit.bytes_per_second.value_or(0));
    Shopping shopping(three_quarters * mebibyte / habit.torrents, habit.piece_bytes);
    auto const each = habit.bytes_per_second ? std::optional(*habit.bytes_per_second / habit.sellers) : std::nullopt;
    // Sellers that have nothing left to send leave a part of the link unused.
    auto const limit =
        30s + 2 * std::chrono::seconds(each ? three_quarters * mebibyte / *habit.bytes_per_second : 0) / habit.torrents;
    for (int torrent = 0; torrent < habit.torrents; ++torrent) {
        for (int seller = 0; seller < habit.sellers; ++seller) {
            shopping.add_seller(each);
        }
        REQUIRE(shopping.finishes_within(limit));
        shopping.start_next_torrent();
    }
    CHECK(shopping.spent() >= three_quarters);
    shopping.check_looks_idle();
}

TEST_CASE("collateral for barter is found among the coins at hand too") {
    auto const piece_bytes = GENERATE(as<std::int64_t>(), mebibyte, 16 * mebibyte);
    CAPTURE(piece_bytes);
    constexpr std::int64_t swapped = 128;
    Shopping shopping((three_quarters + 2 * swapped) * mebibyte, piece_bytes);
    auto const share = static_cast<std::size_t>(swapped * mebibyte / piece_bytes);
    shopping.buyer.holding(0, share).open_torrent();
    for (std::size_t partner = 0; partner < 4; ++partner) {
        // With no budget it never buys, which would give the buyer something to deposit.
        auto& other = shopping.add_stranger().holding(share + partner * share / 4, share + (partner + 1) * share / 4);
        other.terms.budget = Credits{};
        shopping.connect(other.start(), piece_bytes / 4);
    }
    shopping.add_seller(16 * mebibyte);
    REQUIRE(shopping.finishes_within(5min));
    CHECK(shopping.buyer.tally().bartered_in_bytes > 0);
    shopping.bazaar.run_for(1s);
    CHECK(shopping.spent() >= three_quarters);
    shopping.check_looks_idle();
}

TEST_CASE("a member that spends everything does not look idle, and finishes with its last credit") {
    auto const piece_bytes = GENERATE(as<std::int64_t>(), mebibyte, 3 * mebibyte, 16 * mebibyte);
    auto const speed = GENERATE(as<std::optional<std::int64_t>>(), std::nullopt, 24 * mebibyte);
    CAPTURE(piece_bytes, speed.value_or(0));
    Shopping shopping(default_grant * mebibyte, piece_bytes);
    shopping.add_seller(speed);
    REQUIRE(shopping.finishes_within(speed ? 3min : 1min));
    shopping.bazaar.run_for(1s);
    CHECK(shopping.buyer.total() == 0);
    CHECK(shopping.heard.lines != shopping.heard_of_twin.lines);
}

TEST_CASE("a tiny grant is spent to its last credit") {
    auto const grant = GENERATE(1, 5, 16, 17, 63, 130, 500);
    CAPTURE(grant);
    Shopping shopping(grant * mebibyte, 256 << 10, grant);
    shopping.add_seller();
    REQUIRE(shopping.finishes_within(1min));
    shopping.bazaar.run_for(1s);
    CHECK(shopping.buyer.total() == 0);
}

TEST_CASE("on a slow link lots stay small while the small coins last") {
    Shopping shopping(6 * mebibyte, 64 << 10);
    shopping.add_seller(50'000);
    REQUIRE(shopping.finishes_within(3min));
    CHECK(std::ranges::max(shopping.lots) == 128 << 10);
}

TEST_CASE("a fast link needs few coins for a lot") {
    Shopping shopping(gibibyte, mebibyte);
    auto const before = coins_in(shopping.buyer.wallet->standing().coins.free);
    shopping.add_seller();
    REQUIRE(shopping.finishes_within(5s));
    CHECK(shopping.lots.size() < 80);
    CHECK(before - coins_in(shopping.buyer.wallet->standing().coins.free) < 3 * shopping.lots.size());
}

TEST_CASE("with the bank down, a buyer spends three quarters of the default grant") {
    Shopping shopping(three_quarters * mebibyte, mebibyte);
    // Each seller takes only so much before the bank has confirmed it.
    for (int seller = 0; seller < 48; ++seller) {
        shopping.add_seller();
    }
    shopping.bazaar.economy.bank_down = true;
    CHECK(shopping.finishes_within(1min));
}

TEST_CASE("a link that breaks before any large lot is through still brings the whole download") {
    Shopping shopping(24 * mebibyte, 256 << 10);
    auto& seller = shopping.add_stranger().seeding();
    while (count_in(shopping.buyer.wallet->standing().coins.free, Credits{1}) > 0) {
        shopping.bazaar.economy.pay(shopping.buyer.wallet, seller.wallet, 1);
    }
    for (int connection = 0; connection < 100 && !shopping.buyer.is_complete(); ++connection) {
        shopping.connect(seller, 256 << 10);
        shopping.bazaar.run_for(10s);
        shopping.bazaar.pipes.back().is_open = false;
        shopping.bazaar.run_for(1s);
    }
    CHECK(shopping.buyer.is_complete());
}

TEST_CASE("a seller that has forgotten the buyer is not asked for large lots for ever") {
    Shopping shopping(1200 * mebibyte, mebibyte);
    auto& seller = shopping.add_seller(8 * mebibyte);
    REQUIRE(shopping.bazaar.run_until([&] { return shopping.buyer.pieces.count() > 1100; }, 4min));
    seller.crash();
    shopping.bazaar.run_for(1s);
    shopping.connect(seller.start(), mebibyte);
    CHECK(shopping.finishes_within(3min));
    shopping.check_looks_idle();
}

TEST_CASE("buying goes on without a pause while the coins of a key are exchanged") {
    Shopping shopping(mebibyte * 64, mebibyte);
    auto& bazaar = shopping.bazaar;
    bazaar.economy.bank->rotate_key(bazaar.now(), model_bank_key(1));
    // Until the buyer has read of the new key, as its sellers have.
    bazaar.run_for(20s);
    for (int torrent = 0; torrent < 20; ++torrent) {
        CAPTURE(torrent);
        shopping.add_seller();
        REQUIRE(shopping.finishes_within(5s));
        shopping.start_next_torrent();
        bazaar.skip(30min);
        bazaar.run_for(1s);
    }
    CHECK(shopping.heard.returns.size() == 2);
    CHECK(shopping.buyer.total() == default_grant - 20 * 64);
    CHECK(shopping.buyer.wallet->status().held == Credits{});
}

TEST_CASE("pieces that no coins of the stock can pay for cost one hold, and the wait is explained") {
    bool const is_dear = GENERATE(true, false);
    CAPTURE(is_dear);
    // Three pieces of 977 credits, or lots of one credit at the most.
    auto shopping = is_dear ? Shopping(3 * mebibyte, mebibyte, default_grant, Price{1'000'000})
                            : Shopping(700 * 32 * mebibyte, 32 * mebibyte, 800, Price{32});
    auto& bazaar = shopping.bazaar;
    shopping.add_seller();
    REQUIRE_FALSE(shopping.finishes_within(1min));
    auto const status = shopping.buyer.swarm().status();
    CHECK(status.waiting == p2p::WaitReason::coins_tied_up);
    bazaar.skip(status.wait_ends.value() - bazaar.now());
    CHECK(shopping.finishes_within(3min));
}

TEST_CASE("a price at which no lot can be paid in large coins alone costs one hold") {
    Shopping shop(8 * gibibyte, 16 * mebibyte, default_grant, Price{320});
    shop.add_seller();
    CHECK(shop.finishes_within(4h));
}

TEST_CASE("a wait for the allowance says so, and when it ends") {
    Shopping shopping(2 * mebibyte, mebibyte, 1000);
    auto& economy = shopping.bazaar.economy;
    auto& seller = shopping.add_stranger().seeding();
    auto& wallet = shopping.buyer.wallet;
    auto const is_stuck = [&] {
        if (auto const offer = economy.try_offer(wallet, seller.wallet, 1)) {
            or_throw(wallet->spend(economy.now, offer->setup.facts.id));
            return false;
        }
        return true;
    };
    while (!is_stuck()) {
    }
    REQUIRE(wallet->status().held == Credits{});
    REQUIRE(wallet->balance().total >= Credits{64});

    shopping.connect(seller, std::nullopt);
    REQUIRE_FALSE(shopping.finishes_within(10s));
    auto const status = shopping.buyer.swarm().status();
    CHECK(status.waiting == p2p::WaitReason::bank_limit);
    shopping.bazaar.skip(status.wait_ends.value() - economy.now);
    CHECK(shopping.finishes_within(2min));
}

} // namespace
} // namespace quid::test
