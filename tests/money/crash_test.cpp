// Crashes, a bad network and a full disk.
#include "faults.hpp"
#include "quid/tests/market/market.hpp"

namespace quid::test {
namespace {

/// Counts the commits of all stores and both ends of each request. From one of them on, nothing more happens.
struct Crash {
    explicit Crash(Crypto crypto) : economy({crypto}) {}

    StoreFaults faults;
    Economy economy;
    int boundaries_left = 0;

    bool passes() { return boundaries_left-- > 0; }

    /// Runs `work` up to a boundary and then restarts `member` and the bank. Returns whether it got that far.
    bool interrupts(int boundary, Purser& member, std::function<void()> const& work) {
        boundaries_left = boundary;
        faults.may_commit = [this] { return passes(); };
        member.intercept = [this](ByteView request) -> Result<Bytes> {
            auto reply = passes() ? economy.bank->answer(economy.now, request) : Bytes();
            return passes() ? Result<Bytes>(reply) : fail_for_now("crashed");
        };
        try {
            work();
        } catch (std::runtime_error const&) {
            REQUIRE(boundaries_left < 0);
        }
        faults.may_commit = {};
        member.intercept = {};
        member.restart();
        economy.restart_bank();
        REQUIRE(economy.bank->audit().is_balanced());
        require_history_adds_up(member);
        return boundaries_left < 0;
    }

    void require_whole(std::vector<Purser*> const& members) {
        require_conserved(economy, members);
        for (auto const* const member : members) {
            REQUIRE_FALSE((*member)->status().frozen);
        }
    }
};

/// Runs a scenario with a crash at each boundary in turn, until it finishes without one.
void at_each_boundary(Crypto crypto, std::function<bool(Crash&, int boundary)> const& scenario) {
    for (int boundary = 0;; ++boundary) {
        INFO("boundary " << boundary);
        Crash crash(crypto);
        if (!scenario(crash, boundary)) {
            REQUIRE(boundary > 4);
            return;
        }
    }
}

} // namespace

TEST_CASE("a crash at any boundary of joining and withdrawing loses nothing") {
    at_each_boundary(Crypto::real, [](Crash& crash, int boundary) {
        auto& economy = crash.economy;
        auto& member = economy.add_wallet();
        auto const invite = economy.invite(20);
        bool const crashed = crash.interrupts(boundary, member, [&] {
            or_throw(member->join(economy.now, invite));
            member.settle();
        });
        if (!member->parameters()) {
            must(member->join(economy.now, invite));
        }
        crash.require_whole({&member});
        REQUIRE(total(member) == 20);
        REQUIRE(member->balance().coins == Credits{16});
        REQUIRE(member->history().size() == 1);
        return crashed;
    });
}

TEST_CASE("a crash at any boundary of a deposit credits it once") {
    at_each_boundary(Crypto::modelled, [](Crash& crash, int boundary) {
        auto& economy = crash.economy;
        auto& buyer = economy.add_member(10);
        auto& seller = economy.add_member(0);
        auto const made = economy.offer(buyer, seller, 3);
        auto const endorsements = must(buyer->spend(economy.now, made.setup.facts.id));
        auto const receive = [&] {
            or_throw(seller->receive(economy.now, made.setup.encoded, made.id, endorsements, {}));
        };
        bool const crashed = crash.interrupts(boundary, seller, [&] {
            receive();
            seller.settle();
        });
        receive();
        crash.require_whole({&seller, &buyer});
        REQUIRE(total(seller) == 3);
        REQUIRE(seller->history().size() == 1);
        return crashed;
    });
}

TEST_CASE("a crash at any boundary of making change and paying leaves the coins spent or free") {
    at_each_boundary(Crypto::modelled, [](Crash& crash, int boundary) {
        auto& economy = crash.economy;
        auto& buyer = economy.add_member(4);
        auto& seller = economy.add_member(0);
        buyer->close_setup(economy.now, economy.offer(buyer, seller, 4).setup.facts.id);
        std::optional<OfferedSetup> made;
        bool const crashed = crash.interrupts(boundary, buyer, [&] {
            made = economy.offer(buyer, seller, 1);
            economy.sign_contract(buyer, *made);
            or_throw(buyer->spend(economy.now, made->setup.facts.id));
        });
        economy.pass_windows();
        buyer.settle();
        if (auto const paid = made ? buyer->spend(economy.now, made->setup.facts.id) : fail("no setup")) {
            must(seller->receive(economy.now, made->setup.encoded, made->id, *paid, {}));
        }
        crash.require_whole({&buyer, &seller});
        REQUIRE(buyer->balance().promised == Credits{});
        REQUIRE(buyer->status().held == Credits{});
        REQUIRE(lines_of(buyer, LineKind::restored) == 0);
        return crashed;
    });
}

TEST_CASE("a crash at any boundary of a restore loses nothing") {
    at_each_boundary(Crypto::modelled, [](Crash& crash, int boundary) {
        auto& economy = crash.economy;
        auto& lost = economy.add_member(12);
        auto& seller = economy.add_member(0);
        economy.pay(lost, seller, 1);
        seller.settle();
        auto& fresh = economy.add_wallet();
        auto const restore = [&] {
            or_throw(fresh->restore(economy.now, must(lost->community_link()), must(lost->recovery_phrase())));
        };
        bool const crashed = crash.interrupts(boundary, fresh, [&] {
            restore();
            fresh.settle();
        });
        if (!fresh->parameters()) {
            restore();
        }
        crash.require_whole({&fresh, &seller});
        REQUIRE(total(fresh) == 11);
        return crashed;
    });
}

TEST_CASE_METHOD(ModelMarket, "requests that arrive again, late and in any order change nothing") {
    std::vector<Bytes> sent;
    auto& member = add_wallet();
    member.intercept = [&](ByteView request) {
        sent.push_back(to_bytes(request));
        return bank->answer(now, request);
    };
    must(member->join(now, invite(2)));
    member->close_setup(now, offer(member, seller, 2).setup.facts.id);
    pay(member, seller, 1);
    pay(buyer, member, 100);
    require_conserved(*this, {&buyer, &seller, &member});

    auto const before = encode(Cheat(*this, member).statement());
    for (auto request = sent.rbegin(); request != sent.rend(); ++request) {
        std::ignore = bank->answer(now, *request);
    }
    REQUIRE(encode(Cheat(*this, member).statement()) == before);
    require_conserved(*this, {&buyer, &seller, &member});
}

TEST_CASE("a full disk stops a wallet or the bank, and loses nothing") {
    StoreFaults const faults;
    ModelMarket market;
    auto const fill = [] { StoreFaults::execute_on_newest("PRAGMA max_page_count = 1"); };
    auto const make_room = [] { StoreFaults::execute_on_newest("PRAGMA max_page_count = 1000000"); };
    for (int lot = 0; lot < 40; ++lot) {
        market.pay(market.buyer, market.seller, 16);
    }

    SECTION("the wallet's") {
        auto& member = market.add_member(0);
        std::vector<std::pair<OfferedSetup, Endorsements>> sales;
        for (int lot = 0; lot < 20; ++lot) {
            auto const made = market.offer(market.buyer, member, 7);
            sales.emplace_back(made, must(market.buyer->spend(market.now, made.setup.facts.id)));
        }
        auto const receive_all = [&] {
            for (auto const& [made, endorsements] : sales) {
                or_throw(member->receive(market.now, made.setup.encoded, made.id, endorsements, made.memo));
            }
        };
        fill();
        REQUIRE_THROWS_WITH(receive_all(), Catch::Matchers::EndsWith(".db: database or disk is full"));
        require_history_adds_up(member);
        make_room();
        receive_all();
        require_conserved(market, {&market.buyer, &market.seller, &member});
        REQUIRE(total(member) == 140);
    }
    SECTION("the bank's") {
        market.restart_bank();
        fill();
        market.seller.settle();
        REQUIRE(market.seller->balance().undeposited == Credits{640});
        REQUIRE(market.bank->audit().is_balanced());
        make_room();
        require_conserved(market, {&market.buyer, &market.seller});
    }
    REQUIRE(total(market.seller) == 640);
}

} // namespace quid::test
