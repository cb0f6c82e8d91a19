// Rounds of wages in virtual time, with seeders and patrons that cheat.
#include "quid/tests/support/catch.hpp"

#include "quid/p2p/policy/wage.hpp"
#include "quid/tests/bazaar/bazaar.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using Fate = p2p::Wage::Fate;

/// A patron that wants no piece, and a seeder that has them all.
struct Guild {
    Guild() {
        wants_only(patron.start(), std::nullopt);
        bazaar.connect(patron, keeper);
    }

    static void wants_only(Trader& trader, std::optional<PieceIndex> piece) {
        std::vector<std::uint8_t> priorities(trader.pieces.size());
        if (piece) {
            priorities[position(*piece)] = 1;
        }
        trader.swarm().edit_picker().set_priorities(priorities);
    }

    /// Returns the direction from the seeder to the patron.
    Pipe& admit(Trader& seeder) { return bazaar.connect(seeder, patron); }

    void gather() {
        patron.swarm().gather_seeders();
        bazaar.run_for(2s);
    }
    void order() {
        patron.filter_messages = [this](Message& message) {
            if (auto const* const placed = std::get_if<Order>(&message)) {
                ordered.push_back(placed->pieces.at(0));
            }
            return true;
        };
        ++payroll.seed;
        patron.swarm().pay_wages(bazaar.now(), payroll);
    }
    p2p::WageReport finish() {
        REQUIRE(bazaar.run_until([&] { return !patron.swarm().pays_wages(); }, 2min));
        return patron.swarm().end_wages(bazaar.now()).value();
    }
    p2p::WageReport round() {
        gather();
        order();
        return finish();
    }

    Bazaar bazaar{{.pieces = 16}};
    Trader& patron = bazaar.add(400);
    Trader& keeper = bazaar.add(0).seeding();
    p2p::Payroll payroll{.purse = Credits{12}, .least_wage = Credits{2}};
    PieceList ordered;
};

Fate fate_of(p2p::WageReport const& report, Trader& seeder) {
    auto const wage = std::ranges::find(report.wages, seeder.pseudonym(), &p2p::Wage::member);
    REQUIRE(wage != report.wages.end());
    return wage->fate;
}

} // namespace

TEST_CASE_METHOD(Guild, "A round pays each seeder for the same piece, and the patron keeps nothing") {
    auto& giver = bazaar.add(0);
    giver.terms.price = Price::free;
    admit(giver.seeding());
    auto& leecher = bazaar.add(0).holding(0, 15).start();
    admit(leecher);
    auto const report = round();
    CHECK(report.seeders == 2);
    CHECK(count(report.sum_of(Fate::paid)) == 12);
    CHECK(report.bulk.value().bytes == 16 * 1024);
    REQUIRE(ordered.size() == 2);
    CHECK(ordered[0] == ordered[1]);
    CHECK(count(keeper.tally().earned) == 6);
    CHECK(count(giver.tally().earned) == 6);

    CHECK(patron.pieces.none());
    CHECK(patron.store().acquisitions({}).empty());
    CHECK(count(patron.tally().spent) == 0);
    CHECK(count(patron.store().spent_on(bazaar.now())) == 12);
    bazaar.close();
    CHECK(patron.total() == 388);
    CHECK(patron.spools.empty());
    CHECK(patron.store().records().empty());
    require_at_rest(bazaar, keeper);
    CHECK(keeper.total() == 6);
}

TEST_CASE_METHOD(Guild, "A seeder without the data earns no wage") {
    auto& cheat = bazaar.add(0).seeding();
    auto& pipe = admit(cheat);
    auto const way = GENERATE(as<std::string>(), "garbage", "silence", "refusal");
    if (way == "garbage") {
        cheat.spoils = [](PieceIndex) { return true; };
    } else if (way == "refusal") {
        cheat.has_rotted = [](PieceIndex) { return true; };
    } else {
        pipe.swallows_lots = true;
    }
    auto const report = round();
    CHECK(fate_of(report, cheat) == Fate::undelivered);
    CHECK(fate_of(report, keeper) == Fate::paid);
    CHECK(patron.bans.contains(cheat.pseudonym()) == (way == "garbage"));
    bazaar.close();
    CHECK(cheat.total() == 0);
    CHECK(patron.total() == 394);
}

TEST_CASE_METHOD(Guild, "A seeder that keeps a part of the data is paid only in the rounds that ask for that part") {
    keeper.has_rotted = [](PieceIndex piece) { return position(piece) >= 8; };
    int paid = 0;
    for (int turn = 0; turn < 16; ++turn) {
        bazaar.run_for(3s);
        bool const was_paid = fate_of(round(), keeper) == Fate::paid;
        CHECK(was_paid == (position(ordered.back()) < 8));
        paid += was_paid ? 1 : 0;
    }
    CHECK(paid > 0);
    CHECK(paid < 16);
}

TEST_CASE_METHOD(Guild, "One pseudonym earns one wage, on however many connections and machines") {
    auto& greedy = bazaar.add(0).seeding();
    admit(greedy);
    admit(GENERATE(true, false) ? greedy : bazaar.add(greedy.wallet).seeding());
    auto const report = round();
    CHECK(report.wages.size() == 2);
    bazaar.close();
    CHECK(greedy.total() == 6);
    CHECK(keeper.total() == 6);
}

TEST_CASE_METHOD(Guild, "More pseudonyms than a purse can pay get no more in sum") {
    for (int more = 0; more < 8; ++more) {
        admit(bazaar.add(0).seeding());
    }
    auto const report = round();
    CHECK(report.seeders == 9);
    CHECK(report.wages.size() == 6);
    bazaar.close();
    CHECK(patron.total() == 388);
}

TEST_CASE_METHOD(Guild, "A relay that buys the piece on demand is too late, unless its source is not in the round") {
    bool const source_is_in_round = GENERATE(true, false);
    // The front says that it has everything, and can answer once its other half has bought the piece.
    auto& front = bazaar.add(0).seeding();
    auto& answer = admit(front);
    auto& fetcher = bazaar.add(100).start();
    wants_only(fetcher, std::nullopt);
    bazaar.connect(fetcher, source_is_in_round ? keeper : bazaar.add(0).seeding());
    gather();
    answer.is_clogged = true;
    order();
    REQUIRE(bazaar.run_until([&] { return front.told("A patron") > 0 && keeper.told("A patron") > 0; }));
    auto const asked = bazaar.now();
    wants_only(fetcher, ordered.front());
    REQUIRE(bazaar.run_until([&] { return fetcher.pieces.any(); }));
    CHECK((bazaar.now() - asked >= p2p::wage_deadline(1024)) == source_is_in_round);
    answer.is_clogged = false;

    auto const report = finish();
    CHECK(fate_of(report, front) == (source_is_in_round ? Fate::undelivered : Fate::paid));
    CHECK(fate_of(report, keeper) == Fate::paid);
    bazaar.close();
    CHECK(front.total() == (source_is_in_round ? 0 : 6));
    CHECK(patron.total() >= 388);
}

TEST_CASE_METHOD(Guild, "A patron that seeds the torrent does not sell the piece that it asks for") {
    auto& host = bazaar.add(400).seeding();
    bazaar.connect(keeper, host);
    auto& fetcher = bazaar.add(100).start();
    wants_only(fetcher, std::nullopt);
    bazaar.connect(fetcher, host);
    host.filter_messages = [this](Message& message) {
        if (auto const* const placed = std::get_if<Order>(&message)) {
            ordered.push_back(placed->pieces.at(0));
        }
        return true;
    };
    host.swarm().gather_seeders();
    bazaar.run_for(2s);
    host.swarm().pay_wages(bazaar.now(), payroll);
    REQUIRE(bazaar.run_until([&] { return !ordered.empty(); }));
    auto const asked = bazaar.now();
    wants_only(fetcher, ordered.front());
    REQUIRE(bazaar.run_until([&] { return fetcher.pieces.any(); }));
    CHECK(bazaar.now() - asked >= p2p::wage_deadline(1024) - 1s);
}

TEST_CASE_METHOD(Guild, "A seeder holds back only the piece of the round") {
    round();
    auto& buyer = bazaar.add(100).start();
    wants_only(buyer, static_cast<PieceIndex>((position(ordered.front()) + 1) % 16));
    bazaar.connect(buyer, keeper);
    CHECK(bazaar.run_until([&] { return buyer.pieces.any(); }, 2s));
}

TEST_CASE_METHOD(Guild, "A false patron that never pays cannot stall a seeder") {
    auto& buyer = bazaar.add(100).start();
    auto const ask_and_cancel = [&] {
        auto const before = ordered.size();
        patron.swarm().gather_seeders();
        REQUIRE(bazaar.run_until([&] { return patron.swarm().wage_report()->seeders == 1; }));
        order();
        REQUIRE(bazaar.run_until([&] { return ordered.size() > before; }));
        patron.swarm().end_wages(bazaar.now());
        bazaar.run_for(500ms);
    };
    ask_and_cancel();
    REQUIRE(keeper.told("A patron") == 1);
    auto const began = bazaar.now();
    bazaar.connect(buyer, keeper);
    while (!buyer.is_complete() && bazaar.now() < began + 1min) {
        ask_and_cancel();
    }
    CHECK(bazaar.now() - began <= p2p::wage_deadline(1024) + 2s);
    CHECK(ordered.size() > 10);
    CHECK(keeper.told("A patron") == 3);
    CHECK(count(keeper.tally().earned) == 16);
}

TEST_CASE_METHOD(Guild, "A member at its limit, and one that asks more than the wage, get no order") {
    auto& dear = bazaar.add(0);
    dear.terms.price = Price{20 * count(credit_per_kib)};
    admit(dear.seeding());
    auto& rich = bazaar.add(0).seeding();
    admit(rich);
    payroll.most_for_member = Credits{30};
    payroll.earned = {{rich.pseudonym(), Credits{29}}, {keeper.pseudonym(), Credits{25}}};
    auto const report = round();
    CHECK(fate_of(report, dear) == Fate::too_dear);
    CHECK(fate_of(report, rich) == Fate::capped);
    CHECK(ordered.size() == 1);
    CHECK(count(keeper.tally().earned) == 5);
}

TEST_CASE_METHOD(Guild, "A round keeps to the daily cap and to the wallet") {
    patron.market().set_caps({.daily = Credits{20}});
    CHECK(fate_of(round(), keeper) == Fate::paid);
    CHECK(round().obstacle == p2p::WaitReason::spending_cap);
    patron.market().set_caps({});
    payroll.purse = Credits{389};
    CHECK(round().obstacle == p2p::WaitReason::no_credit);
    CHECK(ordered.size() == 1);
}

TEST_CASE_METHOD(Guild, "A patron that is killed at any step pays at most once, and keeps no piece") {
    auto const step = GENERATE(range(1, 13));
    gather();
    patron.crash_at = patron.boundaries + step;
    order();
    bazaar.run_for(5s);
    patron.crash_at.reset();
    if (!patron.is_running()) {
        wants_only(patron.start(), std::nullopt);
    }
    bazaar.close();
    CHECK(patron.pieces.none());
    CHECK(patron.store().records().empty());
    CHECK(patron.bans.size() + keeper.bans.size() == 0);
    CHECK(patron.total() + keeper.total() == 400);
    CHECK((keeper.total() == 0 || keeper.total() == 12));
    CHECK(count(patron.store().spent_on(bazaar.now())) <= 12);
}

} // namespace quid::test
