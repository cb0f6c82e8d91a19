// A wallet as buyer and seller.
#include "quid/tests/cash_fixtures/named_requests.hpp"
#include "quid/tests/market/market.hpp"

#include <thread>

namespace quid::test {
namespace {

std::size_t coins_of(OfferedSetup const& offer) {
    return must(decode<ecash::Setup>(offer.setup.encoded)).coins.size();
}

Result<SetupFacts> check_at(Purser& seller, OfferedSetup const& offer) {
    return seller->check_setup(offer.setup.encoded, offer.id, offer.book);
}

} // namespace

TEST_CASE_METHOD(Market, "a payment moves exactly its price from buyer to seller") {
    auto const made = offer(buyer, seller, 37);
    REQUIRE(made.setup.facts.value == Credits{37});
    REQUIRE(buyer->balance().promised == Credits{37});
    REQUIRE(total(buyer) == 1000);

    sign_contract(buyer, made);
    for (int repeat = 0; repeat < 2; ++repeat) {
        auto const endorsements = must(buyer->spend(now, made.setup.facts.id));
        must(seller->receive(now, made.setup.encoded, made.id, endorsements, made.memo));
    }
    REQUIRE(seller->standing().undeposited.at(made.setup.facts.id) == Credits{37});

    require_conserved(*this, {&buyer, &seller});
    REQUIRE(total(buyer) == 963);
    REQUIRE(total(seller) == 37);
    REQUIRE(buyer->balance().spent == Credits{37});
    REQUIRE(seller->balance().earned == Credits{37});
    REQUIRE(bank->audit().deposits == 4);
}

TEST_CASE_METHOD(Market, "a setup of one coin takes under 4 KB") {
    REQUIRE(offer(buyer, seller, 16).setup.encoded.bytes.size() < 4000);
}

TEST_CASE_METHOD(Market, "a setup serves one seller, one session and one book") {
    auto const made = *try_offer(buyer, seller, 4);
    auto& other = add_member(0);
    require_refused(check_at(other, made), "another ticket");
    auto moved = made;
    moved.id.number = 1;
    require_refused(check_at(seller, moved), "another ticket");
    moved.id = {scheme.random<SessionId>(), 0};
    require_refused(check_at(seller, moved), "another ticket");

    moved = made;
    moved.setup = *buyer->make_setup(now, scheme.random<SessionId>(), made.book, Credits{4}, {});
    require_refused(check_at(seller, moved), "another session");

    must(check_at(seller, made));
    must(check_at(seller, made));
    moved.setup = *buyer->make_setup(now, made.id.session, made.book, Credits{4}, {});
    require_refused(check_at(seller, moved), "already been used");

    must(seller->receive(now, made.setup.encoded, made.id, must(buyer->spend(now, made.setup.facts.id)), {}));
    seller.restart();
    require_refused(check_at(seller, moved), "already been used");
    auto const second = must(buyer->spend(now, moved.setup.facts.id));
    require_refused(seller->receive(now, moved.setup.encoded, moved.id, second, {}), "already been used");
    require_refused(other->receive(now, moved.setup.encoded, moved.id, second, {}), "another ticket");
}

TEST_CASE_METHOD(Market, "a setup with any one field changed is refused") {
    auto const made = *try_offer(buyer, seller, 2);
    auto const& bytes = made.setup.encoded.bytes;
    // Every byte up to the proof, whose fields are longer.
    for (std::size_t place = 0; place < bytes.size(); place += place < 260 ? 1 : 29) {
        auto changed = made;
        changed.setup.encoded.bytes[place] ^= 1U;
        INFO("byte " << place);
        // The buyer's signing key comes first, and only the escrows are bound to it.
        if (place >= 1 && place <= sizeof(VerifyingKey)) {
            REQUIRE_FALSE(seller->check_escrows(changed.setup.encoded, made.setup.escrows));
        } else {
            REQUIRE_FALSE(check_at(seller, changed));
        }
    }
    must(check_at(seller, made));
}

TEST_CASE_METHOD(Market, "a seller refuses a well-proved coin on other terms than it asked for") {
    Cheat cheat(*this, buyer);
    auto const coin = cheat.free_coin(8);
    auto const check = [&](std::function<void(ecash::CoinTerms&)> const& change) {
        return check_at(seller, cheat.offer(coin, seller, change));
    };
    must(check({}));
    require_refused(check([](auto& t) { t.index = t.shape.size; }), "past the end of its purse");
    require_refused(check([](auto& t) { t.shape.size = 5; }), "no purses of 5 coins");
    require_refused(check([](auto& t) { t.shape.denomination = Credits{7}; }), "no coins of 7 credits");
    require_refused(check([](auto& t) { t.shape.key = {}; }), "no such bank key");
    require_refused(check([](auto& t) { t.community = {}; }), "another community");
    require_refused(check([](auto& t) { t.parameters_version = 2; }), "unknown");
    require_refused(check([](auto& t) { t.is_return = true; }), "another ticket");
    require_refused(check([](auto& t) { t.date -= 1h; }), "another date or version");
    require_refused(check([](auto& t) { t.revocation_version = 1; }), "another date or version");

    auto doubled = cheat.offer(coin, seller);
    auto setup = must(decode<ecash::Setup>(doubled.setup.encoded));
    setup.coins.push_back(setup.coins.front());
    doubled.setup.encoded = {encode(setup)};
    require_refused(check_at(seller, doubled), "another ticket");
}

TEST_CASE_METHOD(Market, "a wrong or missing endorsement earns nothing") {
    auto const made = offer(buyer, seller, 3);
    auto const other = must(buyer->spend(now, offer(buyer, seller, 3).setup.facts.id));
    auto const receive = [&](auto const& payment) {
        return seller->receive(now, made.setup.encoded, made.id, payment, {});
    };
    require_refused(receive(other), "the endorsement is invalid");
    auto list = must(decode<ecash::EndorsementList>(must(buyer->spend(now, made.setup.facts.id))));
    list.pop_back();
    require_refused(receive(Endorsements{encode_secret(list)}), "does not match");
    auto const other_award = award(offer(buyer, seller, 3));
    require_refused(receive(other_award), "the escrow is invalid");
    require_refused(receive(Award{made.setup.escrows, other_award.releases}), "the release is invalid");
    require_refused(receive(Award{{encode(ecash::EscrowList())}, award(made).releases}), "do not match");
    REQUIRE_FALSE(seller->was_paid(made.id));
    REQUIRE(total(seller) == 0);
}

TEST_CASE_METHOD(Market, "a setup holds nothing that the arbiter could open, and wrong escrows are refused") {
    auto const made = offer(buyer, seller, 5);
    REQUIRE_FALSE(escrows_inside(made.setup.encoded));
    auto list = must(decode<ecash::EscrowList>(made.setup.escrows));
    REQUIRE(list.size() == 2);
    REQUIRE(std::ranges::search(made.setup.encoded.bytes, list[0].bytes).empty());

    SECTION("those of another setup") {
        list = must(decode<ecash::EscrowList>(offer(buyer, seller, 3).setup.escrows));
    }
    SECTION("in another order") {
        std::swap(list[0], list[1]);
    }
    SECTION("one too few") {
        list.pop_back();
    }
    SECTION("one too many") {
        list.push_back(list.back());
    }
    SECTION("the last one changed") {
        list.back().bytes.back() ^= 1U;
    }
    Escrows const wrong{encode(list)};
    auto const verdict = seller->check_escrows(made.setup.encoded, wrong);
    require_refused(verdict, "escrow");
    REQUIRE(verdict.error().kind == ErrorKind::peer_fault);
    require_refused(keeper->check_escrows(made.setup.encoded, wrong), "escrow");
    require_refused(keeper->release(made.setup.encoded, wrong), "escrow");
}

TEST_CASE_METHOD(Market, "the arbiter's release pays a seller whose buyer never endorses") {
    auto const made = offer(buyer, seller, 5);
    auto const contract = sign_contract(buyer, made);
    REQUIRE(encode(must(keeper->check_escrows(made.setup.encoded, made.setup.escrows))) == encode(made.setup.facts));

    auto stolen = must(decode<ecash::Setup>(made.setup.encoded));
    stolen.buyer_key = scheme.random<VerifyingKey>();
    require_refused(keeper->check_escrows({encode(stolen)}, made.setup.escrows), "the escrow is invalid");
    require_refused(keeper->release({encode(stolen)}, made.setup.escrows), "the escrow is invalid");

    publish(contract, ClaimState::awarded);
    must(seller->receive(now, made.setup.encoded, made.id, award(made), made.memo));
    REQUIRE(seller->was_paid(made.id));
    require_conserved(*this, {&seller, &buyer});
    REQUIRE(account_of(*this, seller).balance + seller->balance().coins == Credits{5});
    REQUIRE(lines_of(seller, LineKind::dispute_earned) == 5);
    REQUIRE(lines_of(buyer, LineKind::dispute_paid) == -5);
    must(buyer->spend(now, made.setup.facts.id));
    REQUIRE(total(buyer) == 995);
}

TEST_CASE_METHOD(ModelMarket, "a buyer refuses forged tickets, and waits for better ones than it can use") {
    auto const made = offer(buyer, seller, 1);
    auto const shortage = [&](std::function<void(wallet::Book&)> const& change, std::int64_t amount = 1) {
        auto book = must(decode<wallet::Book>(made.book));
        change(book);
        auto const setup = buyer->make_setup(now, made.id.session, {encode(book)}, Credits{amount}, {});
        return setup ? std::nullopt : std::optional(setup.error());
    };
    REQUIRE_FALSE(shortage([](auto&) {}));
    REQUIRE_FALSE(shortage([](auto&) {}, 3));
    REQUIRE(shortage([](auto& b) { b.tickets.resize(1); }, 3) == Shortage::preparing);
    REQUIRE(shortage([](auto& b) { b.parameters_version = 99; }) == Shortage::preparing);
    REQUIRE(buyer->make_setup(now - 2h, made.id.session, made.book, Credits{1}, {}).error() == Shortage::preparing);
    REQUIRE(shortage([](auto& b) { *b.revocations.head.value.complete_at += 1h; }) == Shortage::bad_tickets);
    REQUIRE(shortage([](auto& b) { b.revocations.head.value.position.length = 9; }) == Shortage::bad_tickets);
    REQUIRE(shortage([](auto& b) { b.revocations.entries.emplace_back(); }) == Shortage::bad_tickets);
    REQUIRE(shortage([](auto& b) { b.parameters_version = 0; }) == Shortage::bad_tickets);
    REQUIRE(buyer->make_setup(now, {}, {{1, 2, 3}}, Credits{1}, {}).error() == Shortage::bad_tickets);
}

TEST_CASE_METHOD(ModelMarket, "a wallet pays any price that its account and coins cover, down to the last credit") {
    std::vector<std::int64_t> const prices =
        GENERATE(std::vector<std::int64_t>{1000}, std::vector<std::int64_t>{999, 1},
                 std::vector<std::int64_t>{511, 255, 127, 63, 31, 7, 3, 3}, std::vector<std::int64_t>(125, 8),
                 std::vector<std::int64_t>(8, 125));
    REQUIRE(try_offer(buyer, seller, 1001).error() == Shortage::no_credit);
    for (auto const price : prices) {
        if (auto const made = try_offer(buyer, seller, price)) {
            buyer->close_setup(now, made->setup.facts.id);
        } else {
            // Change takes a hold, or a new allowance.
            REQUIRE(made.error() == (buyer->status().held > Credits{} ? Shortage::no_credit : Shortage::bank_limit));
            buyer.settle();
            pass_windows();
            buyer.settle();
            seller.settle();
        }
        pay(buyer, seller, price);
    }
    REQUIRE(try_offer(buyer, seller, 1).error() == Shortage::no_credit);
    require_conserved(*this, {&buyer, &seller});
    REQUIRE(total(seller) == 1000);
}

TEST_CASE_METHOD(Market, "a wallet with one large coin makes change") {
    auto& small = add_member(0);
    must(bank->grant(now, number_of(small), Credits{4}));
    small.settle();
    small->close_setup(now, offer(small, seller, 4).setup.facts.id);
    REQUIRE(small->balance().account == Credits{});
    pay(small, seller, 1);
    pay(small, seller, 3);
    require_conserved(*this, {&buyer, &seller, &small});
    REQUIRE(lines_of(small, LineKind::restored) == 0);
}

TEST_CASE_METHOD(ModelMarket, "a download that outruns the stock goes on with standard purses") {
    auto& rich = add_member(100'000);
    NamedRequests const heard(*this, rich);
    std::size_t coins = 0;
    for (int lot = 0; lot < 200; ++lot) {
        coins += coins_of(pay(rich, seller, 64));
        rich->maintain(now);
    }
    REQUIRE(coins < 200 * 64 / 5);
    REQUIRE_FALSE(heard.purses.empty());
    for (auto const& purse : heard.purses) {
        REQUIRE(purse.size == wallet::standard_purse_size);
        REQUIRE(purse.denomination <= largest_standard_coin);
    }
}

TEST_CASE_METHOD(ModelMarket, "coins leave a purse in random order") {
    std::array<int, 20> indices{};
    for (auto& index : indices) {
        index = must(decode<ecash::Setup>(pay(buyer, seller, 1).setup.encoded)).coins[0].coin.terms.index;
    }
    REQUIRE_FALSE(std::ranges::is_sorted(indices));
}

TEST_CASE_METHOD(ModelMarket, "a lot that costs nothing needs no coin and no credit") {
    REQUIRE(coins_of(pay(seller, buyer, 0)) == 0);
    REQUIRE(seller->history().empty());
}

TEST_CASE_METHOD(ModelMarket, "trade goes on while the bank is down, and settles when it returns") {
    bank_down = true;
    for (int lot = 0; lot < 28; ++lot) {
        pay(buyer, seller, 1 << lot % 7);
        seller.settle();
        buyer.settle();
    }
    REQUIRE(try_offer(buyer, seller, 400).error() == Shortage::bank_unreachable);
    REQUIRE_FALSE(seller->standing().bank_reachable);
    REQUIRE(seller->status().bank_problem == "cannot reach the bank");
    REQUIRE(seller->balance().undeposited == Credits{4 * 127});

    bank_down = false;
    now += 1min;
    seller->maintain(now);
    REQUIRE(seller->balance().undeposited == Credits{});
    require_conserved(*this, {&buyer, &seller});
}

TEST_CASE_METHOD(ModelMarket, "an arbiter that only times out does not hold up every visit to the bank") {
    int timeouts = 0;
    arbiter_feed = [&](ByteView) -> Result<Bytes> {
        ++timeouts;
        now += 1min;
        return fail_for_now("timed out");
    };
    must(bank->grant(now, number_of(seller), Credits{1000}));
    seller.settle();
    REQUIRE(seller->balance().coins > Credits{500});
    REQUIRE(timeouts == 1);
}

TEST_CASE_METHOD(ModelMarket, "the history sums by torrent and by day") {
    pay(buyer, seller, 3);
    now += 23h;
    pay(buyer, seller, 4);
    REQUIRE(buyer->turnover_by_torrent().size() == 1);
    REQUIRE(buyer->turnover_by_torrent().at(TorrentId{{1}}).spent == Credits{7});
    REQUIRE(seller->turnover_by_torrent().at(TorrentId{{1}}).earned == Credits{7});
    REQUIRE(buyer->turnover_by_day().size() == 1);
    REQUIRE(buyer->turnover_by_day(2h).at(std::chrono::sys_days(std::chrono::days(20'001))).spent == Credits{4});

    auto const lines = buyer->history();
    REQUIRE(lines.size() == 3);
    REQUIRE(lines[1].memo->torrent_name == "a torrent");
    REQUIRE(buyer->history(lines[0].number, 1).at(0).change == Credits{-3});
}

TEST_CASE_METHOD(ModelMarket, "threads that pay at once never share a coin") {
    constexpr int threads = 4;
    constexpr int lots = 25;
    {
        std::vector<std::jthread> payers;
        payers.reserve(threads);
        for (int thread = 0; thread < threads; ++thread) {
            payers.emplace_back([&] {
                for (int lot = 0; lot < lots; ++lot) {
                    pay(buyer, seller, 4);
                    seller->maintain(now);
                }
            });
        }
    }
    require_conserved(*this, {&buyer, &seller});
    REQUIRE(total(seller) == threads * lots * 4);
    REQUIRE(bank->audit().double_spends == 0);
}

} // namespace quid::test
