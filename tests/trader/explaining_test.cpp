// What trading says of itself, and what each kind of error leads to.
#include "quid/cashlib/ecash/setup.hpp"
#include "quid/p2p/trader/event_log.hpp"

#include "one_lot.hpp"

#include <SQLiteCpp/Database.h>

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;

TEST_CASE_METHOD(OneLot, "a trade that goes well reports each state, and bothers nobody") {
    trade();
    CHECK(buyer.states == Names{"awaiting the key", "checking a key", "storing the right key", "paying",
                                "awaiting the receipt", "saving the pieces", "ended"});
    CHECK(seller.states == Names{"offered", "checking the buyer's signature", "awaiting the payment",
                                 "checking a payment", "paid", "ended"});
    CHECK(buyer.news.empty());
    CHECK(seller.news.empty());
}

TEST_CASE_METHOD(OneLot, "both sides of a resolved trade tell how it went") {
    seller.filter_messages = withhold<Reveal>;
    trade();
    bazaar.close();
    CHECK(buyer.states == Names{"awaiting the key", "resolving at the arbiter", "checking a key",
                                "storing the right key", "confirming to the arbiter", "saving the pieces", "ended"});
    CHECK(seller.states == Names{"offered", "checking the buyer's signature", "awaiting the payment",
                                 "collecting the award", "checking a payment", "paid", "ended"});
    CHECK(buyer.told("you will not pay twice") == 1);
    CHECK(buyer.told("has come from the arbiter") == 1);
    CHECK(seller.told("The arbiter has paid") == 1);
    // A closed laptop looks the same, so none of this may sound like fraud.
    CHECK(std::ranges::none_of(buyer.news, &p2p::TradeEvent::is_warning));
    CHECK(std::ranges::none_of(seller.news, &p2p::TradeEvent::is_warning));
}

TEST_CASE_METHOD(OneLot, "both sides of a claim tell how it went") {
    seller.filter_messages = tamper<Reveal>([&](Reveal const&) { buyer.is_frozen = true; });
    trade();
    bazaar.pipes.back().is_open = false;
    bazaar.run_for(10min);
    buyer.crash();
    buyer.is_frozen = false;
    buyer.start();
    bazaar.run_for(2min);
    CHECK(seller.states == Names{"offered", "checking the buyer's signature", "awaiting the payment", "making a claim",
                                 "collecting the award", "awaiting the award", "collecting the award",
                                 "checking a payment", "paid", "ended"});
    CHECK(buyer.told("has come from the arbiter") == 1);
    CHECK(seller.told("No payment has come from the buyer at member-1") == 1);
    CHECK(seller.told("The arbiter has paid") == 1);
}

TEST_CASE_METHOD(OneLot, "a void trade is explained to both sides") {
    seller.spoils = [](PieceIndex) { return true; };
    trade();
    bazaar.close();
    REQUIRE(seller.told("stay unpaid, because the arbiter found the trade void") == 1);
    CHECK(seller.news.back().is_warning);
    CHECK(buyer.told(
              fmt::format("banned the peer at member-0, member {}, for 5m", p2p::short_name(seller.pseudonym()))) == 1);
    CHECK(buyer.told("It cost nothing") == 1);
}

TEST_CASE_METHOD(OneLot, "the arbiter's reason for refusing a claim reaches the user") {
    seller.spoils = [](PieceIndex) { return true; };
    buyer.filter_requests = omit_all;
    trade();
    bazaar.close();
    CHECK(seller.told("The arbiter refused a claim against the buyer at member-1: the piece does not decrypt") == 1);
    CHECK(seller.told("stay unpaid") == 1);
}

TEST_CASE_METHOD(OneLot, "an arbiter that is away or of another version is named once, and the claim is kept") {
    bazaar.arbiter_error = Error{"it is not to be had", GENERATE(ErrorKind::try_again, ErrorKind::incompatible)};
    buyer.filter_messages = withhold<Payment>;
    trade();
    bazaar.pipes.back().is_open = false;
    bazaar.run_for(20min);
    CHECK(buyer.told("could not settle a trade at the arbiter: it is not to be had") == 1);
    CHECK(seller.told("could not make a claim at the arbiter: it is not to be had") == 1);
    bazaar.arbiter_error.reset();
    bazaar.close();
    CHECK(seller.total() == 32);
}

TEST_CASE_METHOD(OneLot, "an error of our own is reported and not retried for ever, and loses nothing") {
    int tries = 0;
    buyer.on_store = [&] {
        if (!buyer.states.empty()) {
            ++tries;
            throw std::logic_error("a bug");
        }
    };
    trade();
    bazaar.run_for(10s);
    CHECK(tries == 5);
    CHECK(buyer.told("stopped trying to store a contract, because of an error of its own: a bug") == 1);
    CHECK(buyer.swarm().status().waiting == p2p::WaitReason::internal_error);
    CHECK(buyer.bans.empty());

    buyer.on_store = {};
    buyer.crash();
    buyer.start();
    bazaar.close();
    CHECK(buyer.is_complete());
    CHECK(buyer.total() == 68);
    require_at_rest(bazaar, buyer);
}

TEST_CASE_METHOD(OneLot, "only a peer's fault leads to a ban") {
    // A value's first byte is its version. One of 0 is garbage, and one of 9 is from a later Quid.
    auto const version = GENERATE(as<std::uint8_t>(), 0, 9);
    Trader* judge = &seller;
    SECTION("coins") {
        buyer.filter_messages = tamper<Order>([&](Order& order) { order.funding->setup.bytes[0] = version; });
    }
    SECTION("a payment") {
        buyer.filter_messages =
            tamper<Payment>([&](Payment& payment) { std::get<Endorsements>(payment.value).bytes[0] = version; });
    }
    SECTION("tickets") {
        seller.filter_messages = tamper<Tickets>([&](Tickets& tickets) { tickets.book.bytes[0] = version; });
        judge = &buyer;
    }
    trade();
    CHECK(judge->bans.size() == (version == 0 ? 1 : 0));
    CHECK(judge->told("newer version of Quid") == (version == 0 ? 0 : 1));
    CHECK_FALSE(bazaar.are_connected(buyer, seller));
}

TEST_CASE("a coin in a later format, inside a setup that we can read, leads to no ban") {
    OneLot deal({.pieces = 32, .crypto = Crypto::real});
    deal.buyer.filter_messages = tamper<Order>([](Order& order) {
        auto setup = must(decode<ecash::Setup>(order.funding->setup));
        ++setup.coins.front().unrevoked.bytes.front();
        order.funding->setup = {encode(setup)};
    });
    deal.trade();
    CHECK(deal.seller.bans.empty());
    CHECK(deal.seller.told("newer version of Quid") == 1);
    CHECK(deal.buyer.pieces.none());
}

TEST_CASE_METHOD(OneLot, "a seller whose wallet breaks claims in time, and is paid once it is mended") {
    auto const alter_wallet = [&](char const* sql) {
        SQLite::Database(seller.wallet.file, SQLite::OPEN_READWRITE).exec(sql);
    };
    alter_wallet("CREATE TRIGGER broken BEFORE INSERT ON history BEGIN SELECT RAISE(ABORT, 'broken'); END");
    trade();
    bazaar.pipes.back().is_open = false;
    bazaar.run_for(10min);
    CHECK(seller.bans.empty());
    CHECK(seller.told("stopped trying to put a payment in the wallet") == 1);
    alter_wallet("DROP TRIGGER broken");
    seller.crash();
    seller.start();
    bazaar.close();
    CHECK(seller.total() == 32);
    CHECK(buyer.total() == 68);
}

TEST_CASE_METHOD(OneLot, "a late bad payment does not set a claim back") {
    std::optional<Payment> withheld;
    buyer.filter_requests = omit_all;
    buyer.filter_messages = [&](Message& message) {
        withheld = std::holds_alternative<Payment>(message) ? std::get<Payment>(message) : withheld;
        return withhold<Payment>(message);
    };
    auto& pipe = bazaar.connect(buyer, seller);
    bazaar.run_for(6min);
    REQUIRE(seller.states.back() == "awaiting the award");
    std::get<Endorsements>(withheld.value().value).bytes.back() ^= 1U;
    pipe.inject(*withheld);
    bazaar.run_for(1s);
    require_banned(seller, buyer, "paid wrongly");
    CHECK(Names(seller.states.end() - 2, seller.states.end()) == Names{"checking a payment", "awaiting the award"});
}

TEST_CASE("a feature is used only with a peer that states it") {
    Bazaar bazaar;
    auto& first = bazaar.add(100).holding(0, 32).start();
    auto& second = bazaar.add(100).holding(32, 64).start();
    bool const is_stated = GENERATE(true, false);
    if (!is_stated) {
        second.features.erase(p2p::Feature::barter);
    }
    bazaar.connect(first, second);
    REQUIRE(bazaar.run_until([&] { return first.is_complete() && second.is_complete(); }));
    CHECK(first.tally().bartered_in_bytes == (is_stated ? 32 << 10 : 0));
}

TEST_CASE("a torrent's events stay few, and keep their warnings") {
    p2p::EventLog log;
    Instant now;
    CHECK(log.add(now, Gravity::warning, "Lost."));
    CHECK_FALSE(log.add(now += 1s, Gravity::warning, "Lost."));
    for (int lot = 0; lot < 1000; ++lot) {
        log.add(now += 1s, Gravity::notable, std::to_string(lot));
        log.add_trade(now, "192.0.2.1", {.bought_bytes = mebibyte, .spent = Credits{1}});
    }
    auto const events = log.events();
    REQUIRE(events.size() == p2p::EventLog::most_news + 1);
    CHECK(events.front().text == "Lost. (2 times)");
    CHECK(events.back().text == "Bought 1000.0 MiB from 192.0.2.1 for 1000 credits.");
    CHECK(log.add(now, Gravity::warning, "Lost."));
}

} // namespace
} // namespace quid::test
