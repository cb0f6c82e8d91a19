// The rules of a daemon's side, on a clock that the test moves.
#include "quid/daemon/tracker/member/agenda.hpp"
#include "quid/daemon/tracker/member/contacts.hpp"
#include "quid/daemon/tracker/member/reachability.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using namespace tracker;

struct Planner {
    void start(int first, int count, Role role) {
        for (int number = first; number < first + count; ++number) {
            presence.torrents[{{static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(number >> 8)}}] = role;
        }
        agenda.update(now, presence);
    }
    /// The requests that leave meanwhile.
    std::vector<Announce> run_for(Duration time) {
        std::vector<Announce> sent;
        for (auto const end = now + time; now < end; now += 100ms) {
            if (agenda.is_due(now)) {
                sent.push_back(agenda.take(now, false));
            }
        }
        return sent;
    }

    Moment now{1h};
    Presence presence;
    Agenda agenda{{}};
    TagStart const first_swarm = start_of(swarm_tag({}, {}));
};

} // namespace

TEST_CASE_METHOD(Planner, "Torrents that start over some seconds make one request, and later ones only their change") {
    for (int batch = 0; batch < 10; ++batch) {
        start(batch * 300, 300, Role::seeding);
        REQUIRE(run_for(500ms).empty());
    }
    auto const all = run_for(1h);
    REQUIRE(all.size() == 1);
    CHECK(all[0].items.size() == 3000);

    presence.torrents.erase(TorrentId());
    start(5000, 1, Role::wanting);
    auto const changes = run_for(200ms).at(0).items;
    REQUIRE(changes.size() == 2);
    CHECK((!changes[0].role && changes[1].role == Role::wanting && changes[1].need == Need::peers));
}

TEST_CASE_METHOD(Planner, "A download without peers asks ever more rarely, until a seeder comes or the user asks") {
    presence.lonely = {TorrentId()};
    start(0, 1, Role::wanting);
    agenda.hear(now, {first_swarm, {0, 1}}, 1);
    CHECK(run_for(1min).size() == 4); // at 0, 5, 15 and 35 seconds
    CHECK(run_for(1h).size() == 9);   // at 75, 155, 315 and 635, and then every 600
    SECTION("a seeder") {
        agenda.hear(now, {first_swarm, {1, 1}}, 2);
    }
    SECTION("a member who comes and goes, to put the next try off") {
        std::size_t asks = 0;
        for (std::uint32_t second = 0; second < 20; ++second) {
            agenda.hear(now, {first_swarm, {1 - second % 2, 1}}, 2 + second);
            asks += run_for(1s).size();
        }
        CHECK(asks == 3);
    }
    SECTION("the user") {
        ++presence.reannounces;
        agenda.update(now, presence);
    }
    CHECK(run_for(6s).at(0).items.at(0).need == Need::peers_by_any_way);
}

TEST_CASE_METHOD(Planner, "A seed without peers asks only while somebody wants it, and a late count is ignored") {
    presence.lonely = {TorrentId()};
    start(0, 1, Role::seeding);
    CHECK(run_for(1h).size() == 1);
    agenda.hear(now, {first_swarm, {1, 1}}, 9);
    agenda.hear(now, {first_swarm, {1, 0}}, 8);
    CHECK(run_for(1s).size() == 1);
}

TEST_CASE_METHOD(Planner, "Past the limit of torrents, downloads come first") {
    start(0, max_torrents, Role::seeding);
    run_for(1s);
    start(max_torrents, 5, Role::wanting);
    auto const items = must(decode<Announce>(encode(run_for(1s).at(0)))).items;
    CHECK(std::ranges::count(items, Role::wanting, &Item::role) == 5);
}

TEST_CASE("A daemon is reachable from a probe until it misses two, or moves") {
    Moment now{1h};
    Greeting greeting{parse_address("198.51.100.1").value(), true};
    Reachability state;
    auto const probe = [&](std::uint64_t heard) {
        state.greeted(now, greeting, 6881, 0);
        now += 10s;
        state.observe(now, heard);
        return state.reach(now, true);
    };
    CHECK(state.reach(now, false) == Reach::unknown);
    CHECK(probe(0) == Reach::through_nat);
    CHECK(state.reach(now, false) == Reach::outgoing_only);
    CHECK(state.wants_probe(now + 1s));
    CHECK(probe(1) == Reach::direct);
    CHECK_FALSE(state.wants_probe(now + 10min));
    CHECK(probe(0) == Reach::direct);
    CHECK(probe(0) == Reach::through_nat);
    CHECK(probe(1) == Reach::direct);
    greeting.seen_at.bytes.back() = 2;
    CHECK(probe(0) == Reach::through_nat);
}

TEST_CASE("A tracker cannot send a daemon to its own machine, or to an address that no member has") {
    Surroundings around{{parse_address("198.51.100.1").value()}, parse_address("203.0.113.1").value()};
    auto const takes = [&](std::string const& address, Way way = Way::tcp, std::uint16_t port = 6881) {
        return contact_for({parse_address(address), port, way}, around).has_value();
    };
    for (auto const* const address : {"127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "::", "224.0.0.1", "ff02::1",
                                      "255.255.255.255", "169.254.1.1", "fe80::1", "192.168.0.1", "fd00::1"}) {
        INFO(address);
        CHECK_FALSE(takes(address));
    }
    CHECK((takes("203.0.113.2") && takes("2001:db8::1") && !takes("203.0.113.2", Way::tcp, 0)));
    CHECK(contact_for({std::nullopt, 7}, around).value().endpoint.text() == "198.51.100.1:7");

    around.local_address = parse_address("192.168.0.9");
    CHECK((takes("192.168.0.1") && !takes("192.168.0.1", Way::utp) && !takes("127.0.0.1")));
    CHECK((!takes("192.168.0.1", Way::tcp, 80) && !takes("10.0.0.1")));

    CHECK_FALSE(is_seen_from_inside(around));
    around.seen_at = parse_address("127.0.0.1").value();
    CHECK(is_seen_from_inside(around));
    around.tracker = {around.seen_at};
    CHECK_FALSE(is_seen_from_inside(around));
    CHECK(takes("127.0.0.1"));
    around.tracker.clear();
    CHECK_FALSE(contact_for({std::nullopt, 7}, around));
}

} // namespace quid::test
