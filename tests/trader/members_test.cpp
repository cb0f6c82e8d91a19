// Caps, trust and bans go by the pseudonym in a member's pass, and never by its address.
#include "one_lot.hpp"
#include "quid/model/model_scheme.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE_METHOD(OneLot, "a ban follows a member to another address, spares its neighbour, and doubles") {
    seller.spoils = [](PieceIndex) { return true; };
    auto const start = bazaar.now();
    trade();
    buyer.crash();
    buyer.start();
    auto const ban = buyer.market().bans(bazaar.now()).at(0);
    CHECK(ban.peer == p2p::short_name(seller.pseudonym()));
    CHECK(ban.address == seller.name);
    CHECK(std::chrono::abs(ban.until - (start + 5min)) < 2s);

    auto const received = buyer.ciphertext_received;
    seller.address = "elsewhere";
    trade();
    CHECK(buyer.ciphertext_received == received);
    CHECK(buyer.swarm().status().waiting == p2p::WaitReason::sellers_banned);
    CHECK(buyer.swarm().status().wait_ends == ban.until);

    bazaar.run_for(5min);
    CHECK(std::chrono::abs(buyer.market().bans(bazaar.now()).at(0).until - (ban.until + 10min)) < 2s);

    auto& neighbour = bazaar.add(0).seeding();
    neighbour.address = seller.address;
    bazaar.connect(buyer, neighbour);
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }, 2s));
}

TEST_CASE_METHOD(OneLot, "a ban can be lifted, for good") {
    seller.spoils = [](PieceIndex) { return true; };
    trade();
    seller.spoils = nullptr;
    trade();
    REQUIRE(buyer.pieces.none());
    CHECK_FALSE(buyer.market().unban(bazaar.now(), seller.address));
    CHECK(buyer.market().unban(bazaar.now(), p2p::short_name(seller.pseudonym())));
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }, 2s));
    buyer.crash();
    CHECK(buyer.start().market().bans(bazaar.now()).empty());
}

TEST_CASE_METHOD(OneLot, "a pass whose key was retired just before it was shown does not stall the session") {
    bazaar.economy.bank->rotate_key(bazaar.now(), model_bank_key(1));
    bazaar.economy.bank->rotate_key(bazaar.now(), model_bank_key(2));
    seller.wallet.settle();
    bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until([&] { return !bazaar.are_connected(buyer, seller); }));
    trade();
    // Its coins are retired too, and go back at its next visit to the bank.
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }, 90s));
    CHECK(buyer.bans.empty());
    CHECK(seller.bans.empty());
}

TEST_CASE("a pass counts only in its own session and role") {
    OneLot deal({.pieces = 32, .crypto = GENERATE(Crypto::real, Crypto::modelled)});
    auto& [bazaar, seller, buyer] = deal;
    auto& thief = bazaar.add(100).start();
    std::optional<Introduction> seen;
    thief.filter_messages = withhold<Introduction>;
    SECTION("another member's, from another session") {
        buyer.filter_messages = tamper<Introduction>([&](Introduction const& shown) { seen = shown; });
        deal.trade();
    }
    SECTION("the seller's own, sent back") {
        seller.filter_messages = tamper<Introduction>([&](Introduction const& shown) { seen = shown; });
    }
    auto& pipe = bazaar.connect(thief, seller);
    bazaar.run_for(1s);
    pipe.inject(seen.value());
    bazaar.run_for(1s);
    CHECK_FALSE(bazaar.are_connected(thief, seller));
    CHECK(thief.ciphertext_received == 0);
    CHECK(seller.told("its pass is not valid") == 1);
    CHECK(seller.bans.empty());
}

TEST_CASE_METHOD(OneLot, "a session that lasts needs a new pass each day, and takes the new week's name") {
    bool const renews = GENERATE(true, false);
    buyer.disk_is_behind = true;
    trade();
    auto const first_name = buyer.pseudonym();
    buyer.filter_messages = [&](Message const& message) { return renews || withhold<Introduction>(message); };
    for (int day = 1; day <= 7; ++day) {
        bazaar.skip(24h);
        bazaar.run_for(2s);
        CHECK(bazaar.are_connected(buyer, seller) == (renews || day == 1));
    }
    if (renews) {
        CHECK(buyer.pseudonym() != first_name);
        CHECK(bazaar.pipes.back().peer->session->peer().member == buyer.pseudonym());
        buyer.disk_is_behind = false;
        CHECK(bazaar.run_until([&] { return buyer.is_complete(); }));
    }
}

TEST_CASE_METHOD(OneLot, "a peer without a pass gets no tickets, and may not order") {
    buyer.filter_messages = withhold<Introduction>;
    seller.filter_messages = tamper<Tickets>([](Tickets const&) { FAIL("tickets were sent"); });
    trade();
    CHECK(buyer.swarm().status().waiting == p2p::WaitReason::sellers_busy);
    bazaar.pipes.front().inject(Order{OrderId{1}, {PieceIndex{0}}, credit_per_kib, Credits{1}});
    bazaar.run_for(1s);
    CHECK_FALSE(bazaar.are_connected(buyer, seller));
}

TEST_CASE_METHOD(OneLot, "strangers at one address cost few proofs, and members there cost each other nothing") {
    bool const shows_pass = GENERATE(true, false);
    buyer.filter_messages = [&](Message const& message) { return shows_pass || withhold<Introduction>(message); };
    // So that it goes on wanting pieces.
    buyer.disk_is_behind = true;
    int proofs = 0;
    seller.filter_messages = tamper<Introduction>([&](Introduction const&) { ++proofs; });
    for (int connection = 0; connection < 100; ++connection) {
        bazaar.connect(buyer, seller);
    }
    bazaar.run_for(2s);
    CHECK(proofs == (shows_pass ? 100 : 36));
}

TEST_CASE_METHOD(OneLot, "a third party that replays the messages of a contract changes nothing") {
    auto& meddler = bazaar.add(0).holding(0, 1).start();
    auto& to_buyer = bazaar.connect(meddler, buyer);
    auto& to_seller = bazaar.connect(meddler, seller);
    meddler.filter_messages = withhold<Tickets>;
    bazaar.run_for(1s);
    int replayed = 0;
    buyer.filter_messages = seller.filter_messages = [&](Message const& message) {
        auto copy = message;
        if (auto* const reveal = std::get_if<Reveal>(&copy)) {
            to_buyer.inject(copy);
            reveal->key.bytes[0] ^= 1U;
            to_buyer.inject(copy);
            to_buyer.inject(Receipt{reveal->contract});
            ++replayed;
        } else if (std::holds_alternative<Commitment>(copy) || std::holds_alternative<Payment>(copy)) {
            to_seller.inject(copy);
            ++replayed;
        }
        return true;
    };
    // The honest pair is slower than the meddler.
    auto& pipe = bazaar.connect(buyer, seller);
    for (int turn = 0; turn < 40; ++turn) {
        pipe.is_clogged = pipe.back->is_clogged = turn % 2 == 0;
        bazaar.run_for(100ms);
    }
    CHECK(replayed == 3);
    CHECK(buyer.is_complete());
    CHECK(seller.total() == 32);
    CHECK(buyer.bans.empty());
    CHECK(seller.bans.empty());
    CHECK(bazaar.arbiter->claims() == 0);
}

TEST_CASE("members that never sign use up their own caps, and stop nobody else's purchase") {
    Bazaar bazaar({.pieces = 128});
    auto& seller = bazaar.add(0);
    seller.sold_cap = {128 << 10, 256 << 10};
    seller.seeding();
    for (int i = 0; i < 4; ++i) {
        auto& idler = bazaar.add(1000).start();
        idler.filter_messages = withhold<Commitment>;
        idler.filter_requests = omit_all;
        bazaar.connect(idler, seller);
        bazaar.run_for(2s);
        CHECK(idler.ciphertext_received == 128 << 10);

        // Its offers count against it on a new connection too.
        idler.crash();
        auto& twin = bazaar.add(bazaar.economy.add_copy(idler.wallet));
        bazaar.connect(twin.start(), seller);
        bazaar.run_for(2s);
        CHECK(twin.ciphertext_received == 0);
        twin.crash();
    }
    auto& buyer = bazaar.add(128).start();
    bazaar.connect(buyer, seller);
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }, 2s));
}

TEST_CASE("the slowest lot is dropped when the allowance for ciphertext is full") {
    Bazaar bazaar({.pieces = 32});
    auto& seller = bazaar.add(0);
    seller.transit_allowance = 64 << 10;
    seller.seeding();
    for (int i = 0; i < 2; ++i) {
        bazaar.connect(seller, bazaar.add(100).start()).swallows_lots = true;
    }
    bazaar.run_for(1s);
    auto& buyer = bazaar.add(100).start();
    bazaar.connect(buyer, seller);
    CHECK_FALSE(bazaar.run_until([&] { return buyer.is_complete(); }, 8s));
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }, 4s));
    CHECK(seller.bans.empty());
}

TEST_CASE_METHOD(OneLot, "a member that keeps ordering and cancelling is refused, on any connection, and not banned") {
    int lots = 0;
    seller.filter_messages = [&](Message const& message) {
        lots += std::holds_alternative<Acceptance>(message) ? 1 : 0;
        return withhold<Acceptance>(message) && withhold<quid::Offer>(message);
    };
    for (int visit = 0; visit < 120; ++visit) {
        auto& pipe = bazaar.connect(buyer, seller);
        pipe.back->swallows_lots = true;
        bazaar.run_for(100ms);
        pipe.is_open = false;
    }
    CHECK(lots > 48);
    CHECK(lots <= 98);
    CHECK(seller.bans.empty());
}

TEST_CASE("a member enters no contract that its quota at the arbiter could not cover") {
    Bazaar bazaar({.pieces = 1024});
    auto& seller = bazaar.add(0);
    auto& buyer = bazaar.add(2000);
    buyer.filter_requests = omit_all;
    int keys = 0;
    SECTION("as a buyer") {
        buyer.quota = 2;
        seller.filter_messages = withhold<Reveal>;
        bazaar.connect(buyer.start(), seller.seeding());
        bazaar.run_for(5s);
        CHECK(buyer.store().records().size() == 2);
    }
    SECTION("as a seller") {
        seller.quota = 2;
        buyer.filter_messages = withhold<Payment>;
        seller.filter_messages = tamper<Reveal>([&](Reveal const&) { ++keys; });
        bazaar.connect(buyer.start(), seller.seeding());
        bazaar.run_for(5s);
        CHECK(keys == 2);
    }
}

TEST_CASE("a buyer that pays only after each claim does not make the seller overrun its quota") {
    // Too many pieces to be shown, so the claim stays open at the arbiter.
    Bazaar bazaar({.pieces = 1024});
    auto& seller = bazaar.add(0);
    auto& buyer = bazaar.add(2000).start();
    seller.quota = 2;
    buyer.filter_requests = omit_all;
    std::vector<Payment> payments;
    buyer.filter_messages = [&](Message const& message) {
        if (auto const* const payment = std::get_if<Payment>(&message)) {
            payments.push_back(*payment);
        }
        return withhold<Payment>(message);
    };
    auto& pipe = bazaar.connect(buyer, seller.seeding());
    bazaar.run_for(6min);
    REQUIRE(bazaar.arbiter->claims() == 2);
    std::ranges::for_each(payments, [&](Payment const& payment) { pipe.inject(payment); });
    bazaar.run_for(1min);
    CHECK(seller.total() > 0);
    CHECK(payments.size() == 2);

    // Its sales have ended, and their claims count until the arbiter decides them.
    REQUIRE(seller.store().records().empty());
    buyer.crash();
    seller.crash();
    auto& next = bazaar.add(2000).start();
    auto& visit = bazaar.connect(next, seller.start());
    bazaar.run_for(20s);
    CHECK(next.ciphertext_received == 0);
    visit.is_open = false;
    bazaar.skip(bazaar.windows().claim + bazaar.windows().complaint);
    bazaar.connect(next, seller);
    CHECK(bazaar.run_until([&] { return next.is_complete(); }));
}

TEST_CASE("a claim takes one place in the quota until it is decided, however often the seller restarts") {
    Bazaar bazaar({.pieces = 32});
    auto& seller = bazaar.add(0);
    auto& defaulter = bazaar.add(100).start();
    defaulter.filter_messages = withhold<Payment>;
    defaulter.filter_requests = omit_all;
    bazaar.connect(defaulter, seller.seeding());
    bazaar.run_for(6min);
    auto const charged = seller.store().conducts(bazaar.now()).at(0).claim_bytes;
    REQUIRE(charged > 0);
    defaulter.crash();
    // So near the deadline, it asks for the claim again.
    bazaar.skip(45min);
    auto const sells_with_quota = [&](std::int64_t quota) {
        seller.crash();
        seller.quota = quota;
        auto& buyer = bazaar.add(100).start();
        bazaar.connect(buyer, seller.start());
        bazaar.run_for(8s);
        return buyer.is_complete();
    };
    CHECK_FALSE(sells_with_quota(1));
    CHECK(sells_with_quota(2));
    REQUIRE(seller.told("Quid claims it") > 1);
    CHECK(seller.store().conducts(bazaar.now()).at(0).claim_bytes == charged);

    defaulter.filter_requests = nullptr;
    defaulter.start();
    REQUIRE(bazaar.run_until([&] { return seller.store().records().empty(); }, 2min));
    CHECK(sells_with_quota(1));
}

TEST_CASE_METHOD(OneLot, "a seller whose claims have used up its week's allowance leaves the keys to the arbiter") {
    auto& defaulter = bazaar.add(100).start();
    defaulter.filter_messages = withhold<Payment>;
    defaulter.filter_requests = omit_all;
    bazaar.connect(defaulter, seller);
    bazaar.run_for(6min);
    auto conduct = seller.store().conducts(bazaar.now()).at(0);
    REQUIRE(conduct.claim_bytes >= 2048);
    conduct.claim_bytes = 12 * mebibyte;
    seller.store().remember(conduct);
    seller.crash();
    seller.start();

    seller.filter_messages = tamper<Reveal>([](Reveal const&) { FAIL("the key was revealed"); });
    trade();
    CHECK(buyer.is_complete());
    bazaar.run_for(1min);
    CHECK(seller.total() == 32);
}

TEST_CASE("a member that forces many claims or starts many sessions is held back") {
    p2p::Reputation reputation;
    Pseudonym const member{{1, 2}};
    Instant const now(24h);
    for (std::uint8_t claim = 0; claim < 64; ++claim) {
        CHECK(reputation.allows_order(now, member));
        std::ignore = reputation.forced_a_claim(now, member, {ContractId{{claim}}, now}, 4096);
    }
    CHECK_FALSE(reputation.allows_order(now + 24h, member));
    int sessions = 0;
    while (reputation.allows_session(now, member)) {
        ++sessions;
    }
    CHECK(sessions == 256);
}

TEST_CASE("trust grows with right keys and confirmed deposits, and halves with each lot that goes wrong") {
    p2p::Reputation reputation;
    Pseudonym const member{{1, 2}};
    Instant const date;
    reputation.met(date, member);
    std::ignore = reputation.delivered(member, 300);
    reputation.deposit_confirmed(member, 100);
    reputation.set_back(member, p2p::Setback::failed);
    CHECK(reputation.trust(member) == 400);
    reputation.let_down(member);
    CHECK(reputation.trust(member) == 200);
    CHECK_FALSE(reputation.banned_until(date, member));

    auto time = date;
    for (int offence = 0; offence < 40; ++offence) {
        auto const until = reputation.ban(time, member, "", "it cheated").value().banned_until;
        CHECK(until - time == std::min<Duration>(5min * (1 << std::min(offence, 20)), std::chrono::days(7)));
        CHECK_FALSE(reputation.ban(time, member, "", "the same again"));
        time = until;
    }
    CHECK(reputation.trust(member) == 0);
    reputation.forget_old(time + std::chrono::days(2));
    CHECK(reputation.turn(member) == 0);
}

TEST_CASE("a seller's cap for one member grows only as the bank confirms its coins") {
    CHECK(p2p::trusted_on_credit(0, 16 << 10) == 64 * mebibyte);
    p2p::Exposure sold({256 * mebibyte, gibibyte});
    Pseudonym const member{{1}};
    auto hold = sold.hold(member, 60 * mebibyte);
    hold.hand_over(SetupId{{7}});
    CHECK(sold.room_to_sell(member, p2p::trusted_on_credit(0, 16 << 10)) == 4 * mebibyte);
    auto const confirmed = sold.follow({});
    REQUIRE(confirmed.size() == 1);
    CHECK(sold.room_to_sell(member, p2p::trusted_on_credit(confirmed[0].amount, 16 << 10)) == 256 * mebibyte);
}

} // namespace
} // namespace quid::test
