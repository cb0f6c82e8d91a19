// A real `quid bank serve` that tracks many members with 200 torrents each.
//
// Each member has a real pass and an address of its own on loopback, and holds its Listen over a real TLS connection.
// The members are played by this process, on the same cores. They differ from daemons in that one connection carries
// all their requests, nothing answers the probes, and all their beacons leave by one socket.
#include "quid/base/random.hpp"
#include "quid/base/text.hpp"
#include "quid/cashlib/community/invite.hpp"
#include "quid/cashlib/community/pass.hpp"
#include "quid/daemon/guests/envelope.hpp"
#include "quid/daemon/http/client.hpp"
#include "quid/daemon/services/server_folder.hpp"
#include "quid/daemon/tracker/messages.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/tests/harness/memory.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/local_community/raw_client.hpp"

#include "usage.hpp"

#include <benchmark/benchmark.h>
#include <sys/epoll.h>

#include <atomic>
#include <future>
#include <random>
#include <thread>

namespace quid::bench {
namespace {

using TrackerClock = std::chrono::steady_clock;

constexpr std::size_t torrents_each = 200;
constexpr std::size_t wanted_each = 5;
/// Ten for each member. A few are popular, and most are rare.
constexpr std::size_t torrents_per_member = 10;
constexpr Duration usual_hold = std::chrono::seconds(210);
constexpr Duration beacon_period = std::chrono::seconds(25);
constexpr Duration steady_time = std::chrono::seconds(30);

double seconds_from(TrackerClock::time_point start) {
    return std::chrono::duration<double>(TrackerClock::now() - start).count();
}

struct TrackedMember {
    void send(tracker::Request const& request, bool with_pass = false) {
        guests::Envelope const envelope{PassScope::tracker, token, with_pass ? std::optional(pass) : std::nullopt,
                                        encode(request)};
        connection->post(tracker::request_path, encode_secret(envelope));
    }
    tracker::Reply receive() {
        if (auto const status = connection->status(); status != 200) {
            throw std::runtime_error(fmt::format("the tracker answers with status {}: {}", status, connection->answer));
        }
        auto const reply = or_throw(decode<guests::Reply>(as_bytes(connection->answer)));
        return or_throw(decode<tracker::Reply>(std::get<guests::Answer>(reply).reply));
    }

    guests::Token token = random_value<guests::Token>();
    tracker::BeaconId beacon = random_value<tracker::BeaconId>();
    ShownPass pass;
    std::vector<tracker::Item> items;
    std::unique_ptr<test::RawClient> connection;
    /// When its next idle Listen ends. They are spread as if the members had come over a long time.
    TrackerClock::time_point renewal;
};

class TrackedCrowd {
public:
    /// One more member is kept for `delays`.
    explicit TrackedCrowd(std::size_t size) : members_(size + 1) {
        allow_all_descriptors();
        community_.stop();
        community_.start({"--metrics", fmt::format("127.0.0.1:{}", metrics_port_)});

        auto const id = or_throw(community::parse_link(community_.link())).community;
        auto const folder = or_throw(services::ServerFolder::open(community_.dir(), services::ServerRole::bank));
        community::TlsPin const pin{or_throw(http::key_pin(folder.tls().certificate)).bytes};
        tags_.resize(size * torrents_per_member);
        std::ranges::generate(tags_, random_value<tracker::SwarmTag>);
        for_each_number(members_.size(), static_cast<int>(std::thread::hardware_concurrency()),
                        [&](std::size_t number) {
                            auto& member = members_[number];
                            member.pass = new_pass({id, community::day_at(wall_clock()), PassScope::tracker,
                                                    guests::pass_context(pin, member.token)});
                            member.items = draw_torrents(number);
                        });
    }

    [[nodiscard]] test::Process& server() { return community_.process(); }

    void take_in() {
        renewer_ = std::async(std::launch::async, [this] { renew_listens(); });
        for_each_number(members_.size() - 1, 8, [&](std::size_t number) {
            auto& member = arrive(number);
            member.renewal = TrackerClock::now() + usual_hold * (number + 1) / members_.size();
            listen(member);
            epoll_event event{EPOLLIN, {.ptr = &member}};
            epoll_ctl(listening_.get(), EPOLL_CTL_ADD, member.connection->descriptor(), &event);
        });
        beacons_ = std::async(std::launch::async, [this] { send_beacons(); });
    }

    /// In seconds and ascending, for announces that each add one download and ask for its peers.
    std::vector<double> delays(std::uint64_t announces) {
        auto& member = arrive(members_.size() - 1);
        std::vector<double> times;
        times.reserve(announces);
        for (std::uint64_t number = 0; number < announces; ++number) {
            auto const start = TrackerClock::now();
            member.send(tracker::Announce{
                number + 2, false, false, {{tags_.at(number), tracker::Role::wanting, tracker::Need::peers}}});
            if (std::get<tracker::News>(member.receive()).counts.empty()) {
                throw std::runtime_error("an announce has had no effect");
            }
            times.push_back(seconds_from(start));
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
        std::ranges::sort(times);
        return times;
    }

    /// Returns how many rows it has.
    std::size_t read_census() {
        std::size_t rows = 0;
        for (tracker::CensusPage page{.has_more = true}; page.has_more; rows += page.rows.size()) {
            members_.back().send(tracker::ReadCensus{page.next});
            page = std::get<tracker::CensusPage>(members_.back().receive());
        }
        return rows;
    }

    double metric(std::string const& name) const { return metric_at(metrics_port_, "quid_tracker_" + name); }

    /// Throws if a member has been lost.
    void finish() {
        is_over_ = true;
        renewer_.get();
        beacons_.get();
    }
    ~TrackedCrowd() { is_over_ = true; }

private:
    /// The bank's key signs it here. The tracker looks at no account, so none is opened.
    static ShownPass new_pass(ecash::Showing const& showing) {
        auto& scheme = ecash::cl_scheme();
        auto const& bank = test::test_bank_key();
        auto const account = scheme.random<ecash::AccountSecret>();
        auto const answer = or_throw(scheme.sign_pass(bank.key, bank.secret, showing.day, scheme.account_key(account),
                                                      scheme.request_pass(bank.key, showing.day, account)));
        return scheme.show_pass(bank.key, or_throw(scheme.accept_pass(bank.key, showing.day, account, answer)),
                                showing);
    }

    [[nodiscard]] std::vector<tracker::Item> draw_torrents(std::size_t seed) const {
        std::mt19937_64 dice(seed);
        std::set<std::size_t> taken;
        std::vector<tracker::Item> items;
        while (items.size() < torrents_each) {
            auto const draw = std::uniform_real_distribution<>()(dice);
            if (auto const torrent = static_cast<std::size_t>(draw * draw * static_cast<double>(tags_.size()));
                taken.insert(torrent).second) {
                items.push_back({tags_.at(torrent),
                                 items.size() < wanted_each ? tracker::Role::wanting : tracker::Role::seeding,
                                 tracker::Need::peers});
            }
        }
        return items;
    }

    /// One in three says that it is reachable.
    TrackedMember& arrive(std::size_t number) {
        auto& member = members_[number];
        member.connection =
            std::make_unique<test::RawClient>(community_.port(), static_cast<std::uint32_t>(number + 2));
        member.send(tracker::Hello{closed_port_, std::nullopt, true, member.beacon}, true);
        std::ignore = std::get<tracker::Greeting>(member.receive());
        member.send(tracker::Announce{1, true, number % 3 == 0, member.items});
        std::ignore = std::get<tracker::News>(member.receive());
        return member;
    }

    static void listen(TrackedMember& member) {
        auto const now = TrackerClock::now();
        member.renewal += member.renewal <= now ? usual_hold : Duration();
        member.send(tracker::Listen{std::chrono::ceil<Duration>(member.renewal - now)});
    }

    void renew_listens() {
        std::array<epoll_event, 64> events{};
        while (!is_over_) {
            auto const count = epoll_wait(listening_.get(), events.data(), events.size(), 100);
            for (auto const& event : std::span(events).first(std::max(count, 0))) {
                auto& member = *static_cast<TrackedMember*>(event.data.ptr);
                if (std::holds_alternative<tracker::Forgotten>(member.receive())) {
                    throw std::runtime_error("the tracker has forgotten a member");
                }
                listen(member);
            }
        }
    }

    /// libtorrent fetches a connection id for about every second announce.
    void send_beacons() {
        Descriptor const udp(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
        sockaddr_in const to{
            .sin_family = AF_INET, .sin_port = htons(community_.port()), .sin_addr = {htonl(INADDR_LOOPBACK)}};
        timeval const limit{.tv_sec = 1};
        setsockopt(udp.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
        if (connect(udp.get(), reinterpret_cast<sockaddr const*>(&to), sizeof to) != 0) {
            throw std::system_error(errno, std::system_category(), "cannot send beacons");
        }
        auto const request = or_throw(from_hex("00000417271019800000000000000000"));
        std::array<std::uint8_t, 98> announce{};
        announce[11] = 1;
        auto const start = TrackerClock::now();
        for (std::size_t sent = 0; !is_over_; ++sent) {
            std::array<std::uint8_t, 32> reply{};
            if (sent % 2 == 0) {
                ::send(udp.get(), request.data(), request.size(), 0);
                if (recv(udp.get(), reply.data(), reply.size(), 0) == std::ssize(request)) {
                    std::copy_n(reply.begin() + 8, 8, announce.begin());
                }
            }
            std::ranges::copy(members_[sent % members_.size()].beacon.bytes, announce.begin() + 16);
            ::send(udp.get(), announce.data(), announce.size(), 0);
            recv(udp.get(), reply.data(), reply.size(), 0);
            std::this_thread::sleep_until(start + beacon_period * (sent + 1) / members_.size());
        }
    }

    test::LocalCommunity community_;
    std::uint16_t const metrics_port_ = test::free_port();
    std::uint16_t const closed_port_ = test::free_port();
    std::vector<tracker::SwarmTag> tags_;
    std::vector<TrackedMember> members_;
    Descriptor listening_{epoll_create1(EPOLL_CLOEXEC)};
    std::atomic<bool> is_over_ = false;
    std::future<void> renewer_;
    std::future<void> beacons_;
};

/// Its time is that of taking all members in.
void track_members(benchmark::State& state) {
    auto const size = static_cast<std::size_t>(state.range(0));
    auto& counters = state.counters;
    for ([[maybe_unused]] auto const iteration : state) {
        auto start = TrackerClock::now();
        TrackedCrowd crowd(size);
        counters["making_passes_s"] = seconds_from(start);

        auto used = seconds_used_by(crowd.server());
        start = TrackerClock::now();
        crowd.take_in();
        state.SetIterationTime(seconds_from(start));
        counters["intake_server_cpu_s"] = seconds_used_by(crowd.server()) - used;

        // Each member is woken once, to hear that its beacon has arrived.
        std::this_thread::sleep_for(beacon_period + std::chrono::seconds(2));
        auto const requests = crowd.metric("requests_total");
        used = seconds_used_by(crowd.server());
        start = TrackerClock::now();
        std::this_thread::sleep_for(steady_time);
        counters["steady_percent_of_a_core"] = 100 * (seconds_used_by(crowd.server()) - used) / seconds_from(start);
        counters["steady_requests_per_s"] = (crowd.metric("requests_total") - requests) / seconds_from(start);
        counters["listening"] = crowd.metric("listening");
        if (crowd.metric("peers") != static_cast<double>(size * torrents_each)) {
            throw std::runtime_error("the tracker has lost members");
        }

        auto const delays = crowd.delays(200);
        counters["announce_median_ms"] = 1000 * delays[delays.size() / 2];
        counters["announce_worst_ms"] = 1000 * delays.back();
        start = TrackerClock::now();
        counters["swarms"] = static_cast<double>(crowd.read_census());
        counters["census_ms"] = 1000 * seconds_from(start);
        counters["server_peak_MiB"] = static_cast<double>(test::memory_of(crowd.server(), "VmHWM") >> 20U);
        crowd.finish();
    }
}

BENCHMARK(track_members)
    ->Name("tracker")
    ->Arg(200)
    ->Arg(10'000)
    ->UseManualTime()
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

} // namespace
} // namespace quid::bench
