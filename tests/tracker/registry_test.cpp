// The tracker's rules, on a clock that the test moves.
#include "quid/base/hash.hpp"
#include "quid/daemon/tracker/server/beacon_desk.hpp"
#include "quid/daemon/tracker/server/registry.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using namespace tracker;

SwarmTag tag_number(int number) {
    return swarm_tag({}, {{static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(number >> 8),
                           static_cast<std::uint8_t>(number >> 16)}});
}

Address ip(std::string const& text) {
    return parse_address(text).value();
}

std::vector<Item> items_from(int first, int count, Role role, Need need = Need::nothing) {
    std::vector<Item> items;
    items.reserve(count);
    for (int number = first; number < first + count; ++number) {
        items.push_back({tag_number(number), role, need});
    }
    return items;
}

struct Visitor {
    Caller caller;
    Hello hello;
    bool is_reachable = true;
    std::uint64_t announces = 0;
};

struct Lobby {
    /// Each has an address of its own, and has said hello.
    Visitor arrive(int member, bool is_reachable = true) {
        auto const number = ++arrivals;
        Visitor made{
            {{{static_cast<std::uint8_t>(member), static_cast<std::uint8_t>(member >> 8)}},
             hash_of<guests::GuestId>("guest", number),
             ip(fmt::format("198.18.{}.{}", number / 256, number % 256))},
            {6881, std::nullopt, true, {{static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(number >> 8)}}},
            is_reachable};
        ask<Greeting>(made, made.hello);
        return made;
    }
    template <class Wanted>
    Wanted ask(Visitor const& visitor, Request const& request) {
        return std::get<Wanted>(must(registry.answer(now, visitor.caller, request)));
    }
    Result<Reply> try_announce(Visitor& visitor, std::vector<Item> const& items, bool whole = false) {
        ++visitor.announces;
        return registry.answer(
            now, visitor.caller,
            Announce{visitor.announces, whole || visitor.announces == 1, visitor.is_reachable, items});
    }
    News announce(Visitor& visitor, std::vector<Item> const& items, bool whole = false) {
        return std::get<News>(must(try_announce(visitor, items, whole)));
    }
    /// Takes all news, and leaves a Listen waiting.
    std::vector<Introduction> listen(Visitor const& visitor) {
        auto const reply = must(registry.answer(now, visitor.caller, Listen{longest_hold}));
        if (!std::holds_alternative<News>(reply)) {
            REQUIRE(std::holds_alternative<AskAgain>(reply));
            return {};
        }
        ask<AskAgain>(visitor, Listen{longest_hold});
        return std::get<News>(reply).introductions;
    }
    /// Reads one page, and says whether it was the last.
    bool read_page() {
        auto const page = ask<CensusPage>({{{{0xff, 0xff}}}}, ReadCensus{bookmark});
        census = (page.starts_anew ? Census() : census).with(page.rows);
        bookmark = page.next;
        rows_read += page.rows.size();
        return !page.has_more;
    }
    Headcount count(int torrent) {
        while (!read_page()) {
        }
        return census.count(tag_number(torrent));
    }
    void pass(Duration time) {
        now += time;
        registry.expire(now);
    }

    Moment now{1h};
    Registry registry{7, 100'000};
    int arrivals = 0;
    Census census;
    Bookmark bookmark;
    std::size_t rows_read = 0;
};

} // namespace

TEST_CASE_METHOD(Lobby, "A buyer who came first is woken when a seeder behind a NAT arrives") {
    auto buyer = arrive(1, false);
    auto seeder = arrive(2, false);
    REQUIRE(announce(buyer, items_from(0, 1, Role::wanting, Need::peers)).introductions.empty());
    REQUIRE(registry.hear_beacon(seeder.hello.beacon, {seeder.caller.address, 40'001}, false));
    listen(buyer);

    auto const news = announce(seeder, items_from(0, 1, Role::seeding, Need::peers));
    CHECK(news.counts.at(0).count == Headcount{1, 1});
    CHECK(news.hears_beacon);
    CHECK(news.introductions.at(0).dial == Dial{buyer.caller.address, 6881, Way::utp});
    CHECK(registry.take_rings(now) == std::vector{buyer.caller.guest});
    CHECK(listen(buyer).at(0).dial == Dial{seeder.caller.address, 40'001, Way::utp});
}

TEST_CASE_METHOD(Lobby,
                 "Daemons that want nothing are not introduced, and neither is one that knows only a tag's start") {
    auto seeder = arrive(1);
    auto second = arrive(2);
    auto snoop = arrive(3);
    announce(seeder, items_from(0, 1, Role::seeding, Need::peers));
    CHECK(announce(second, items_from(0, 1, Role::partial, Need::peers)).introductions.empty());

    std::vector<Item> guesses(50, {tag_number(0), Role::wanting, Need::peers});
    for (std::uint8_t change = 0; auto& guess : guesses) {
        guess.swarm.bytes.back() ^= ++change;
    }
    CHECK(announce(snoop, guesses).introductions.empty());
    CHECK(count(0) == Headcount{1, 1});
    CHECK(announce(snoop, items_from(0, 1, Role::wanting, Need::peers)).introductions.size() == 2);
}

TEST_CASE_METHOD(Lobby, "A member counts once, however many daemons it runs") {
    for (int daemon = 0; daemon < 20; ++daemon) {
        auto visitor = arrive(1);
        announce(visitor, items_from(0, 1, Role::seeding));
    }
    CHECK(count(0) == Headcount{1, 0});
    CHECK(registry.totals().daemons == max_visits_per_member);
}

TEST_CASE_METHOD(Lobby, "A restarted daemon replaces itself, and a neighbour cannot replace it") {
    auto killed = arrive(1);
    announce(killed, items_from(0, 1, Role::wanting));
    auto neighbour = killed;
    neighbour.caller.member.bytes[0] = 2;
    neighbour.caller.guest.bytes[0] ^= 1U;
    ask<Greeting>(neighbour, neighbour.hello);
    CHECK(count(0) == Headcount{0, 1});
    // It has also named the other's beacon as its own.
    registry.hear_beacon(killed.hello.beacon, {killed.caller.address, 5}, true);
    CHECK_FALSE(announce(neighbour, {}, true).hears_beacon);

    auto restarted = killed;
    restarted.caller.guest.bytes[1] ^= 1U;
    ask<Greeting>(restarted, restarted.hello);
    announce(restarted, items_from(0, 1, Role::seeding), true);
    CHECK(count(0) == Headcount{1, 0});
}

TEST_CASE_METHOD(Lobby, "A visit lasts while it listens, and ends soon after it stops") {
    auto visitor = arrive(1);
    announce(visitor, items_from(0, 1, Role::seeding));
    for (int round = 0; round < 10; ++round) {
        listen(visitor);
        pass(longest_hold);
        registry.end_hold(now, visitor.caller.guest);
        pass(20s);
    }
    listen(visitor);
    REQUIRE(count(0) == Headcount{1, 0});
    SECTION("by saying goodbye") {
        ask<News>(visitor, Goodbye{});
    }
    SECTION("by hanging up") {
        registry.end_hold(now, visitor.caller.guest);
        pass(2s);
    }
    SECTION("by silence, however long it asked to be held") {
        ask<AskAgain>(visitor, Listen{1000h});
        pass(longest_hold + 30s);
    }
    SECTION("by getting next week's pseudonym") {
        visitor.caller.member.bytes[5] = 1;
    }
    ask<Forgotten>(visitor, Listen{});
    CHECK(count(0) == Headcount{});
    CHECK(registry.totals().swarms == 0);
}

TEST_CASE_METHOD(Lobby, "An announce that was overtaken, follows a lost one or comes from elsewhere changes nothing") {
    auto visitor = arrive(1);
    auto const items = items_from(0, 1, Role::seeding);
    ask<Forgotten>(visitor, Announce{1, false, true, items});
    ask<News>(visitor, Announce{5, true, true, {}});
    ask<Forgotten>(visitor, Announce{4, true, true, items});
    ask<Forgotten>(visitor, Announce{7, false, true, items});
    auto moved = visitor;
    moved.caller.address = ip("203.0.113.1");
    ask<Forgotten>(moved, Announce{6, false, true, items});
    CHECK(count(0) == Headcount{});
    ask<News>(visitor, Announce{6, false, true, items});
    CHECK(count(0) == Headcount{1, 0});
}

TEST_CASE_METHOD(Lobby, "A member's torrents, announces and probes are bounded") {
    auto const many = items_from(0, max_torrents, Role::seeding);
    auto hostile = arrive(1);
    announce(hostile, many);
    announce(hostile, items_from(max_torrents, 10, Role::seeding));
    CHECK(registry.totals().places == max_torrents);
    for (int daemon = 0; daemon < 2; ++daemon) {
        hostile = arrive(1);
        announce(hostile, many);
    }
    CHECK(registry.totals().places == max_torrents_per_member);
    for (int repeat = 0; repeat < 6; ++repeat) {
        announce(hostile, many, true);
    }
    require_refused(try_announce(hostile, many, true), "too many torrents");

    int probes = 0;
    for (int hello = 0; hello < 100; ++hello) {
        ask<News>(hostile, Goodbye{});
        registry.expire(now);
        probes += ask<Greeting>(hostile, hostile.hello).will_probe ? 1 : 0;
    }
    CHECK(probes == 16 - 3);
    auto honest = arrive(2);
    CHECK(ask<Greeting>(honest, honest.hello).will_probe);
    CHECK(announce(honest, items_from(0, 1, Role::wanting)).counts.size() == 1);
}

TEST_CASE_METHOD(Lobby, "A full tracker takes no more, and still lets members leave") {
    registry = Registry(7, 10);
    auto visitor = arrive(1);
    announce(visitor, items_from(0, 10, Role::seeding));
    require_refused(try_announce(visitor, items_from(10, 1, Role::seeding)), "is full");
    announce(visitor, items_from(0, 5, Role::seeding), true);
    CHECK(registry.totals().places == 5);
}

TEST_CASE_METHOD(Lobby, "One member can make others dial only so often, and only its own address") {
    std::vector<Visitor> crowd;
    for (int member = 2; member < 102; ++member) {
        announce(crowd.emplace_back(arrive(member, false)), items_from(0, 1, Role::wanting));
    }
    auto hostile = arrive(1);
    hostile.hello.local_address = ip("203.0.113.9");
    ask<Greeting>(hostile, hostile.hello);
    CHECK_FALSE(registry.hear_beacon(hostile.hello.beacon, {ip("203.0.113.9"), 80}, false));
    for (int request = 0; request < 1000; ++request) {
        announce(hostile, items_from(0, 1, Role::seeding, Need::peers_by_any_way));
    }
    std::size_t dials = 0;
    for (auto const& visitor : crowd) {
        auto const told = listen(visitor);
        dials += told.size();
        CHECK(std::ranges::all_of(told, [&](auto const& one) { return one.dial.address == hostile.caller.address; }));
    }
    CHECK(dials == 2000);
}

TEST_CASE_METHOD(Lobby, "Only so many daemons are awake at once, and the rest follow as those return or time out") {
    std::map<guests::GuestId, Visitor> crowd;
    for (int torrent = 0; torrent < 300; ++torrent) {
        auto buyer = arrive(2 + torrent, false);
        announce(buyer, items_from(torrent, 1, Role::wanting));
        listen(buyer);
        crowd.emplace(buyer.caller.guest, buyer);
    }
    auto seeder = arrive(1);
    announce(seeder, items_from(0, 300, Role::seeding, Need::peers));
    auto const first = registry.take_rings(now);
    REQUIRE(first.size() == max_awake);
    CHECK(registry.take_rings(now).empty());
    CHECK(listen(crowd.at(first.front())).size() == 1);
    CHECK(registry.take_rings(now).size() == 1);
    CHECK(registry.take_rings(now + 2s).size() == max_awake);
    CHECK(registry.take_rings(now + 4s).size() == 300 - 2 * max_awake - 1);
}

TEST_CASE_METHOD(Lobby, "A reply is bounded, and spread over all the torrents that ask") {
    for (int member = 2; member < 32; ++member) {
        auto seeder = arrive(member);
        announce(seeder, items_from(0, 500, Role::seeding));
    }
    auto buyer = arrive(1);
    CHECK(announce(buyer, items_from(0, 1, Role::wanting, Need::peers)).introductions.size() == 20);
    auto const news = announce(buyer, items_from(0, 500, Role::wanting, Need::peers));
    std::set<TagStart> served;
    std::ranges::for_each(news.introductions, [&](Introduction const& one) { served.insert(one.swarm); });
    CHECK(served.size() == 500);
    CHECK(news.introductions.size() <= max_introductions);
}

TEST_CASE_METHOD(Lobby, "A daemon hears of a count at once in a small swarm, and otherwise when it next listens") {
    auto seeder = arrive(1);
    auto buyer = arrive(2);
    announce(seeder, items_from(0, 100, Role::seeding));
    listen(seeder);
    announce(buyer, items_from(0, 1, Role::wanting));
    CHECK(registry.take_rings(now) == std::vector{seeder.caller.guest});
    CHECK(ask<News>(seeder, Listen{}).counts.at(0).count == Headcount{1, 1});

    listen(seeder);
    announce(buyer, items_from(1, 99, Role::wanting));
    CHECK(registry.take_rings(now).empty());
    now += longest_hold;
    CHECK(ask<News>(seeder, Listen{}).counts.size() == 100);
}

TEST_CASE_METHOD(Lobby, "The census is read whole and then by its changes, also while it changes between pages") {
    auto first = arrive(1);
    auto second = arrive(2);
    announce(first, items_from(0, 20'000, Role::seeding));
    announce(second, items_from(20'000, 20'000, Role::seeding));
    REQUIRE_FALSE(read_page());
    announce(first, {{tag_number(0)}, {tag_number(1), Role::wanting}});
    CHECK(count(0) == Headcount{});
    CHECK(count(1) == Headcount{0, 1});
    CHECK(census.size() == 39'999);

    rows_read = 0;
    announce(first, items_from(5, 1, Role::wanting));
    CHECK(count(5) == Headcount{0, 1});
    CHECK(rows_read == 1);

    SECTION("after more swarms have emptied than the tracker remembers") {
        ask<News>(first, Goodbye{});
        announce(second, items_from(7, 1, Role::seeding), true);
    }
    SECTION("after the tracker has restarted") {
        registry = Registry(8);
        auto back = arrive(1);
        announce(back, items_from(7, 1, Role::seeding));
    }
    CHECK(count(7) == Headcount{1, 0});
    CHECK(census.size() == 1);
}

TEST_CASE_METHOD(Lobby, "A member cannot read the census without end") {
    auto hostile = arrive(1);
    announce(hostile, items_from(0, 10, Role::seeding));
    auto other = arrive(2);
    announce(other, items_from(10, 19'990, Role::seeding));
    std::size_t reads = 0;
    while (reads < 1000 && registry.answer(now, hostile.caller, ReadCensus{})) {
        ++reads;
    }
    CHECK(reads == 2 * max_places / 20'000);
    CHECK(count(0) == Headcount{1, 0});
}

TEST_CASE_METHOD(Lobby, "Counts and introductions agree with a plain model, whatever members do") {
    constexpr int torrents = 6;
    std::mt19937 dice(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::vector<Visitor> visitors;
    std::vector<std::map<int, Role>> roles(12);
    visitors.reserve(roles.size());
    for (std::size_t at = 0; at < roles.size(); ++at) {
        visitors.push_back(arrive(static_cast<int>(at / 3)));
    }
    for (int step = 0; step < 1000; ++step) {
        auto const at = dice() % visitors.size();
        auto const torrent = static_cast<int>(dice() % torrents);
        auto const choice = dice() % 4;
        bool const whole = dice() % 8 == 0;
        if (dice() % 20 == 0) {
            ask<News>(visitors[at], Goodbye{});
            visitors[at] = arrive(static_cast<int>(at / 3));
            roles[at].clear();
        }
        auto const role = choice == 3 ? std::nullopt : std::optional(static_cast<Role>(choice));
        std::erase_if(roles[at], [&](auto const& own) { return whole || own.first == torrent; });
        if (role) {
            roles[at][torrent] = *role;
        }
        auto const news = announce(visitors[at], {{tag_number(torrent), role, Need::peers}}, whole);

        std::set<std::optional<Address>> expected;
        std::map<Role, std::set<std::size_t>> members;
        for (std::size_t other = 0; other < visitors.size(); ++other) {
            if (auto const found = roles[other].find(torrent); found != roles[other].end()) {
                members[found->second].insert(other / 3);
                if (role && other != at && (role == Role::wanting || found->second == Role::wanting)) {
                    expected.insert(visitors[other].caller.address);
                }
            }
        }
        decltype(expected) told;
        std::ranges::for_each(news.introductions, [&](Introduction const& one) { told.insert(one.dial.address); });
        REQUIRE(told == expected);
        if (step % 10 == 0) {
            auto const counted = count(torrent);
            REQUIRE(counted.seeding == members[Role::seeding].size());
            REQUIRE(counted.wanting == members[Role::wanting].size());
        }
    }
}

TEST_CASE("Two daemons are told the best way that they have") {
    Whereabouts asker{ip("198.51.100.1"), 1, ip("192.168.0.1"), true};
    Whereabouts other{ip("198.51.100.2"), 2, ip("192.168.0.2"), true};
    Need need = Need::peers;
    Meeting expected;
    SECTION("TCP to the reachable one") {
        asker.is_reachable = other.is_reachable = true;
        need = Need::peers_by_any_way;
        expected = {{{other.address, 2}}, {}};
    }
    SECTION("TCP from the one behind a NAT or a proxy") {
        asker.is_reachable = true;
        other.port = GENERATE(as<std::uint16_t>(), 0, 2);
        expected = {{}, {{asker.address, 1}}};
    }
    SECTION("nothing to one behind a proxy") {
        asker.port = other.port = 0;
        other.is_reachable = true;
    }
    SECTION("TCP both ways, if one has no uTP") {
        other.speaks_utp = false;
        expected = {{{other.address, 2}}, {{asker.address, 1}}};
    }
    SECTION("the local address behind one router") {
        other.address = asker.address;
        expected = {{{other.local_address, 2}}, {}};
    }
    SECTION("uTP too, if that led nowhere") {
        other.address = asker.address;
        need = Need::peers_by_any_way;
        expected = {{{other.local_address, 2}, {other.address, 2, Way::utp}},
                    {{asker.local_address, 1}, {asker.address, 1, Way::utp}}};
    }
    SECTION("the tracker's address for the operator's own seedbox") {
        other.address = ip(GENERATE("127.0.0.1", "10.0.0.2"));
        other.is_reachable = true;
        expected = {{{std::nullopt, 2}}, {}};
    }
    SECTION("uTP over IPv4, if only one has IPv6") {
        other.beacon_v4 = {other.address, 9};
        other.address = ip("2001:db8::2");
        other.is_reachable = true;
        expected = {{{other.beacon_v4->address, 9, Way::utp}}, {{asker.address, 1, Way::utp}}};
    }
    auto const meeting = arrange_meeting(asker, other, need);
    CHECK(meeting.by_asker == expected.by_asker);
    CHECK(meeting.by_other == expected.by_other);
}

TEST_CASE("The UDP port proves a source by its connection id, and never sends more than it got") {
    std::vector<bool> proofs;
    BeaconDesk const desk([&](BeaconId const&, Socket const&, bool is_proven) {
        proofs.push_back(is_proven);
        return false;
    });
    Moment const now{1h};
    Socket const source{ip("198.51.100.1"), 1};
    auto const connect = must(from_hex("0000041727101980"
                                       "00000000"
                                       "0a0b0c0d"));
    auto const connected = desk.answer(now, source, connect);
    REQUIRE(connected.size() == connect.size());
    REQUIRE(to_hex(connected).starts_with("000000000a0b0c0d"));
    auto announce = must(from_hex(to_hex(ByteView(connected).last(8)) + "00000001"
                                                                        "01020304"));
    announce.resize(98);

    CHECK(to_hex(desk.answer(now + 2min, source, announce)) == "00000001"
                                                               "01020304"
                                                               "00000019"
                                                               "0000000000000000");
    CHECK(desk.answer(now + 4min, source, announce).empty());
    CHECK(desk.answer(now, {ip("198.51.100.2"), 1}, announce).empty());
    CHECK(proofs == std::vector{true, false, false});
    for (std::size_t size = 0; size < announce.size(); ++size) {
        REQUIRE(desk.answer(now, source, ByteView(announce).first(size)).empty());
    }
}

} // namespace quid::test
