// Real clients and a real service, over TLS, TCP and UDP on loopback. The BitTorrent client is played, and the passes
// are modelled.
#include "quid/base/files.hpp"
#include "quid/cashlib/bank/parameters_source.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/daemon/tracker/client.hpp"
#include "quid/daemon/tracker/member/line.hpp"
#include "quid/daemon/tracker/server/service.hpp"
#include "quid/tests/cash_fixtures/economy.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <atomic>

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using namespace tracker;

constexpr TorrentId film{{1}};

sockaddr_in on_loopback(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

class PlayedPeer final : public LocalPeer {
public:
    /// Its UDP socket has another port than it says, as behind a NAT.
    PlayedPeer() {
        auto const mapped = on_loopback(mapped_port);
        REQUIRE(bind(udp_.get(), reinterpret_cast<sockaddr const*>(&mapped), sizeof mapped) == 0);
    }

    void open_port() {
        auto const own = on_loopback(port);
        REQUIRE(bind(tcp_.get(), reinterpret_cast<sockaddr const*>(&own), sizeof own) == 0);
        REQUIRE(listen(tcp_.get(), 16) == 0);
    }
    void change(std::function<void(Presence&)> const& edit) {
        std::scoped_lock const lock(mutex_);
        auto next = *presence_;
        edit(next);
        presence_ = std::make_shared<Presence const>(std::move(next));
    }
    void run(TorrentId const& torrent, Role role) {
        change([&](Presence& next) { next.torrents[torrent] = role; });
    }
    bool meets(std::uint16_t other, Way way) {
        return eventually([&] {
            std::scoped_lock const lock(mutex_);
            return met_.contains({fmt::format("127.0.0.1:{}", other), way});
        });
    }
    bool counts(Headcount const& expected) {
        return eventually([&] { return status().counts[film] == expected; });
    }
    bool reports(std::string const& problem) {
        return eventually([&] { return status().problem.find(problem) != std::string::npos; });
    }
    Status status() {
        std::scoped_lock const lock(mutex_);
        return status_;
    }

    std::shared_ptr<Presence const> presence() override {
        if (Descriptor(accept(tcp_.get(), nullptr, nullptr))) {
            change([](Presence& next) { ++next.probes_heard; });
        }
        std::scoped_lock const lock(mutex_);
        return is_enabled ? presence_ : nullptr;
    }
    void await_change(Duration /*longest*/, std::stop_token const& stop) override { pause_for(Duration(100), stop); }
    void meet(TorrentId const& /*torrent*/, std::vector<Contact> const& contacts) override {
        std::scoped_lock const lock(mutex_);
        dials += contacts.size();
        std::ranges::for_each(contacts, [&](Contact const& one) { met_.emplace(one.endpoint.text(), one.way); });
    }
    void aim_beacon(std::optional<Beacon> const& beacon) override {
        if (beacon) {
            std::array<std::uint8_t, 98> packet{};
            packet[11] = 1;
            std::ranges::copy(beacon->id.bytes, packet.begin() + 16);
            auto const to = on_loopback(beacon->tracker.port);
            sendto(udp_.get(), packet.data(), packet.size(), 0, reinterpret_cast<sockaddr const*>(&to), sizeof to);
        }
    }
    void expect_probe(std::vector<std::string> const& /*addresses*/) override {}
    void report(Status status) override {
        std::scoped_lock const lock(mutex_);
        status_ = std::move(status);
    }

    std::uint16_t const port = free_port();
    std::uint16_t const mapped_port = free_port();
    std::atomic<bool> is_enabled = true;
    std::atomic<std::size_t> dials = 0;

private:
    Descriptor tcp_{socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
    Descriptor udp_{socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    std::mutex mutex_;
    std::shared_ptr<Presence const> presence_ = std::make_shared<Presence const>(Presence{port});
    std::set<std::pair<std::string, Way>> met_;
    Status status_;
};

struct ModelEconomy : Economy {
    explicit ModelEconomy(std::uint64_t seed = 1) : Economy({.crypto = Crypto::modelled, .seed = seed}) {
        now = wall_clock();
    }
};

struct RunningTracker {
    explicit RunningTracker(Economy& community) : economy(community) { start(); }

    void start() {
        service.emplace(ServiceOptions{listen, address.pin, bank::parameters_source(*economy.bank),
                                       [this] { return address.url; }, &economy.scheme});
        server = must(http::Server::start({.listen = listen, .tls = tls}, [this](http::Request const& request) {
            ++requests;
            return service->answer(request);
        }));
    }
    void stop() {
        server.reset();
        service.reset();
    }
    bool shows(std::string const& metric) {
        return eventually(
            [&] { return service->metrics().find("\nquid_tracker_" + metric + "\n") != std::string::npos; });
    }

    Economy& economy;
    http::Endpoint const listen{"127.0.0.1", free_port()};
    http::TlsIdentity const tls = http::make_tls_identity(listen.host);
    community::Server const address{"https://" + listen.text(), {must(http::key_pin(tls.certificate)).bytes}};
    std::atomic<int> requests = 0;
    std::optional<Service> service;
    std::unique_ptr<http::Server> server;
};

struct PlayedDaemon {
    PlayedDaemon(Economy& economy, community::Server const& bank_server)
        : wallet(economy.add_member(0)),
          client(
              {[this, bank_server] {
                   auto parameters = wallet->parameters();
                   parameters->bank = bank_server;
                   return parameters;
               },
               [this](PassScope scope, Digest const& context) -> Result<ShownPass> {
                   return has_pass ? wallet->show_pass(wall_clock(), scope, context, std::nullopt)
                                   : fail_for_now("no pass yet");
               }},
              [] { return http::Route{.loopback_only = true}; },
              [this] {
                  ++reads_by_bank_route;
                  return http::Route{.loopback_only = true};
              },
              [] { return std::nullopt; }, peer) {}

    Purser& wallet;
    std::atomic<bool> has_pass = true;
    std::atomic<int> reads_by_bank_route = 0;
    PlayedPeer peer;
    Client client;
};

struct TwoMembers {
    ModelEconomy economy;
    RunningTracker tracker{economy};
    PlayedDaemon seeder{economy, tracker.address};
    PlayedDaemon buyer{economy, tracker.address};
    SwarmTag const film_tag = swarm_tag(buyer.wallet->parameters()->id(), film);
};

/// Gives the same reply to each kind of request, without asking for a pass.
struct LyingTracker : TwoMembers {
    void tell(std::function<tracker::Reply(Request const&)> const& lie) {
        tracker.stop();
        tracker.server =
            must(http::Server::start({.listen = tracker.listen, .tls = tracker.tls}, [this, lie](auto const& request) {
                ++tracker.requests;
                auto const asked =
                    or_throw(decode<Request>(or_throw(decode<guests::Envelope>(as_bytes(request.body))).request));
                return http::Response{200, {}, std::string(as_text(guests::reply_with(encode(lie(asked)))))};
            }));
    }
};

} // namespace

TEST_CASE_METHOD(TwoMembers, "A buyer behind a NAT dials a reachable seeder, whichever came first") {
    seeder.peer.open_port();
    bool const buyer_is_first = GENERATE(true, false);
    buyer_is_first ? buyer.peer.run(film, Role::wanting) : seeder.peer.run(film, Role::seeding);
    REQUIRE(tracker.shows("listening 1"));
    buyer_is_first ? seeder.peer.run(film, Role::seeding) : buyer.peer.run(film, Role::wanting);

    CHECK(buyer.peer.meets(seeder.peer.port, Way::tcp));
    CHECK((buyer.peer.counts({1, 1}) && seeder.peer.counts({1, 1})));
    CHECK(eventually([&] { return seeder.peer.status().reach == Reach::direct; }));

    seeder.client.stop();
    CHECK(buyer.peer.counts({0, 1}));
}

TEST_CASE_METHOD(TwoMembers, "Two members behind NATs both dial the port that the other's beacon came from") {
    seeder.peer.run(film, Role::seeding);
    buyer.peer.run(film, Role::wanting);
    buyer.peer.change([](Presence& next) { next.lonely = {film}; });
    CHECK(buyer.peer.meets(seeder.peer.mapped_port, Way::utp));
    CHECK(seeder.peer.meets(buyer.peer.mapped_port, Way::utp));
    CHECK(eventually([&] { return buyer.peer.status().reach == Reach::through_nat; }));
}

TEST_CASE_METHOD(TwoMembers, "A daemon says nothing without a torrent, and leaves when it is switched off") {
    seeder.peer.change([](Presence& next) {
        next.port = 0;
        for (int number = 0; number < 3000; ++number) {
            next.torrents[{{static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(number >> 8)}}] =
                Role::seeding;
        }
    });
    REQUIRE((tracker.shows("peers 3000") && tracker.shows("listening 1")));
    // Hello without a pass and with one, Announce, and Listen.
    CHECK(tracker.requests == 4);

    seeder.peer.is_enabled = false;
    CHECK(tracker.shows("daemons 0"));
    CHECK(seeder.client.census(0s, patience) == nullptr);
    CHECK(eventually([&] { return seeder.peer.status().url.empty(); }));
    seeder.peer.is_enabled = true;
    CHECK(tracker.shows("peers 3000"));
    seeder.peer.change([](Presence& next) { next.torrents.clear(); });
    CHECK(tracker.shows("daemons 0"));
}

TEST_CASE_METHOD(TwoMembers, "A daemon comes back after a missing pass, a tracker that was down, and a new port") {
    seeder.has_pass = false;
    seeder.peer.run(film, Role::seeding);
    REQUIRE(seeder.peer.reports("no pass yet"));
    seeder.has_pass = true;
    REQUIRE(seeder.peer.counts({1, 0}));
    REQUIRE(buyer.client.census(0s, patience)->count(film_tag) == Headcount{1, 0});

    tracker.stop();
    REQUIRE(seeder.peer.reports("cannot reach"));
    CHECK(seeder.peer.status().counts.empty());
    CHECK(buyer.client.census(0s, patience)->count(film_tag) == Headcount{1, 0});
    tracker.start();
    seeder.peer.change([&](Presence& next) {
        next.port = seeder.peer.mapped_port;
        next.speaks_utp = false;
    });
    buyer.peer.run(film, Role::wanting);
    CHECK(buyer.peer.meets(seeder.peer.mapped_port, Way::tcp));
    CHECK(eventually([&] { return seeder.peer.status().problem.empty(); }));
    CHECK(eventually([&] { return buyer.client.census(0s, patience)->count(film_tag) == Headcount{1, 1}; }));
}

TEST_CASE_METHOD(TwoMembers, "Members follow the bank to another tracker, and back") {
    RunningTracker apart(economy);
    seeder.peer.run(film, Role::seeding);
    REQUIRE(tracker.shows("listening 1"));
    tracker.service->defer_to(apart.address);
    REQUIRE(apart.shows("peers 1"));
    CHECK(buyer.client.census(0s, patience)->count(film_tag) == Headcount{1, 0});

    tracker.service->defer_to(std::nullopt);
    apart.stop();
    CHECK(tracker.shows("peers 1"));
}

TEST_CASE_METHOD(TwoMembers, "A tracker at an onion address is not used, and a stranger's pass admits to none") {
    PlayedDaemon hidden(economy, {"https://example.onion:7450", {}});
    hidden.peer.run(film, Role::seeding);
    CHECK(hidden.peer.reports("cannot see where members are"));

    ModelEconomy other(2);
    PlayedDaemon stranger(other, tracker.address);
    stranger.peer.run(film, Role::wanting);
    CHECK(stranger.peer.reports("pass"));
    CHECK(stranger.client.census(0s, patience) == nullptr);
    CHECK(tracker.shows("requests_total 0"));
}

TEST_CASE_METHOD(TwoMembers, "The census goes by the bank's route, and its pass lets nobody announce") {
    REQUIRE(buyer.client.census(0s, patience) != nullptr);
    CHECK(buyer.reads_by_bank_route == tracker.requests);

    auto const hello_as = [&](PassScope scope) {
        guests::Guest guest(scope, {{}, [&](PassScope shown, Digest const& context) {
                                        return buyer.wallet->show_pass(wall_clock(), shown, context, std::nullopt);
                                    }});
        auto const carry = [&](community::Server const&, ByteView envelope) -> Result<Bytes> {
            return to_bytes(as_bytes(
                tracker.service->answer({.body = std::string(as_text(envelope)), .address = "127.0.0.1"}).body));
        };
        return guest.ask(carry, tracker.address, encode(Request(Hello{})));
    };
    require_refused(hello_as(PassScope::catalogue_reader), "only for the counts");
    auto const greeting = std::get<Greeting>(must(decode<tracker::Reply>(must(hello_as(PassScope::tracker)))));
    CHECK(greeting.tracker_at == parse_address("127.0.0.1"));
}

TEST_CASE_METHOD(LyingTracker, "A daemon dials only so many of what a tracker names, and drops a census without end") {
    std::atomic<int> listens = 0;
    tell([&](Request const& request) -> tracker::Reply {
        if (std::holds_alternative<Hello>(request)) {
            return Greeting{parse_address("127.0.0.1").value()};
        }
        if (std::holds_alternative<ReadCensus>(request)) {
            return CensusPage{.has_more = true};
        }
        Dial const dial{std::nullopt, seeder.peer.port};
        News news{std::vector<Introduction>(1000, {start_of(film_tag), dial})};
        news.introductions.resize(2000, {TagStart{7}, dial});
        return std::holds_alternative<Listen>(request) && ++listens > 1 ? tracker::Reply(AskAgain{}) : news;
    });
    buyer.peer.run(film, Role::wanting);
    REQUIRE(eventually([&] { return listens > 1; }));
    CHECK(buyer.peer.dials == 200);
    CHECK(buyer.client.census(0s, patience) == nullptr);
    buyer.client.stop();
    tracker.stop();
}

} // namespace quid::test
