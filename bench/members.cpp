// What idle members cost, themselves and their server.
#include "quid/base/random.hpp"
#include "quid/cashlib/bank/bank.hpp"
#include "quid/cashlib/bank/messages.hpp"
#include "quid/daemon/services/news_messages.hpp"
#include "quid/daemon/services/server_folder.hpp"
#include "quid/daemon/services/wire.hpp"
#include "quid/tests/harness/memory.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/local_community/raw_client.hpp"

#include "quid/cashlib/wallet/link.hpp"
#include "usage.hpp"

#include <benchmark/benchmark.h>

#include <thread>

namespace quid::bench {
namespace {

using namespace std::chrono_literals;
using MembersClock = std::chrono::steady_clock;

constexpr auto answered_requests = R"(quid_server_requests_total{outcome="answered"})";

struct WatchedCommunity {
    WatchedCommunity() {
        community.stop();
        community.start({"--metrics", fmt::format("127.0.0.1:{}", metrics_port)});
    }

    test::LocalCommunity community{{.windows = {1h, 1h}}};
    std::uint16_t metrics_port = test::free_port();
};

/// A real daemon that seeds a torrent which nobody wants. It takes long, because its slowest request is rare.
void one_idle_member(benchmark::State& state) {
    constexpr auto time = 20min;
    WatchedCommunity watched;
    auto& member = watched.community.add_member(3072);
    std::ignore = member.seed(test::write_noise(member / "film", 1 << 20));
    std::this_thread::sleep_for(30s);
    for ([[maybe_unused]] auto const iteration : state) {
        auto const requests = metric_at(watched.metrics_port, answered_requests);
        auto const used = seconds_used_by(member.process());
        std::this_thread::sleep_for(time);
        state.counters["seconds_a_minute"] = (seconds_used_by(member.process()) - used) / time.count();
        state.counters["requests_a_minute"] =
            (metric_at(watched.metrics_port, answered_requests) - requests) / time.count();
    }
}

/// Has a real account, and makes an idle daemon's requests to bank and arbiter. It resumes no TLS session.
struct PlayedMember {
    [[nodiscard]] Bytes ask(std::uint16_t port, std::string_view path, ByteView request) const {
        test::RawClient client(port, host);
        if (!client.post(path, request) || client.status() != 200) {
            throw std::runtime_error("a request was not served: " + client.answer);
        }
        return to_bytes(as_bytes(client.answer));
    }

    void visit(std::uint16_t port, CommunityId const& community) {
        bank::Visit const order{{0, ++visits}, random_value<bank::VisitToken>()};
        bank::Request const request = sign(key, bank::MemberRequest{community, account, order});
        std::ignore = std::get<Signed<bank::Slip>>(
            or_throw(decode<bank::Reply>(ask(port, services::bank_path, encode(request)))));
    }

    std::uint32_t host = 0;
    ecash::AccountKey account;
    SigningKey key = random_value<SigningKey>();
    std::uint64_t visits = 0;
    std::unique_ptr<test::RawClient> waiting;
};

std::vector<PlayedMember> open_accounts(bank::Bank& bank, std::size_t count) {
    constexpr std::size_t at_one_address = 1000;
    auto& scheme = ecash::cl_scheme();
    auto const community = bank.parameters().id();
    std::vector<PlayedMember> members(count);
    for_each_number(count, 2, [&](std::size_t number) {
        auto& member = members[number];
        auto const secret = scheme.random<ecash::AccountSecret>();
        member.host = static_cast<std::uint32_t>(2 + (number < at_one_address ? 0 : number));
        member.account = scheme.account_key(secret);
        bank::JoinRequest join{or_throw(bank.invite(wall_clock(), {})).code.value(), member.account,
                               verifying_key(member.key)};
        join.proof = scheme.prove_account(secret, join.context(community));
        std::ignore = bank.answer(wall_clock(), encode(bank::Request(join)));
    });
    return members;
}

void many_idle_members(benchmark::State& state) {
    // In one period each member visits once, and one in seven reads the bank's feeds and the arbiter's.
    constexpr Duration period = 55s;
    constexpr std::size_t periods_between_readings = 7;
    allow_all_descriptors();
    WatchedCommunity watched;
    auto& server = watched.community;
    auto const stores =
        or_throw(or_throw(services::ServerFolder::open(server.dir(), services::ServerRole::bank)).open_stores());
    auto const parameters = stores.bank->parameters();
    auto members = open_accounts(*stores.bank, state.range(0));
    auto const editions = or_throw(decode<services::Editions>(
        members.front().ask(server.port(), services::news_path, encode(services::NewsWish{}))));
    for_each_number(members.size(), 4, [&](std::size_t number) {
        members[number].waiting = std::make_unique<test::RawClient>(server.port(), members[number].host);
        members[number].waiting->post(services::news_path, encode(services::NewsWish{editions}));
    });
    for ([[maybe_unused]] auto const iteration : state) {
        std::vector<double> delays(members.size());
        auto const used = seconds_used_by(server.process());
        auto start = MembersClock::now();
        auto const seconds_since = [](auto time) {
            return std::chrono::duration<double>(MembersClock::now() - time).count();
        };
        for_each_number(members.size(), 32, [&](std::size_t turn) {
            // Those at one address are spread over the period.
            auto& member = members[turn * 7919 % members.size()];
            auto const due = start + period * turn / members.size();
            std::this_thread::sleep_until(due);
            member.visit(server.port(), parameters.id());
            delays[turn] = seconds_since(due);
            if (turn % periods_between_readings == 0) {
                std::ignore =
                    member.ask(server.port(), services::reading_path, encode(wallet::Bookmarks{parameters.version}));
                std::ignore = member.ask(server.port(), services::claims_path,
                                         encode(community::FeedRequest{community::FeedName::claims}));
            }
        });
        state.counters["percent_of_a_core"] = 100 * (seconds_used_by(server.process()) - used) / seconds_since(start);
        std::ranges::sort(delays);
        state.counters["visit_median_ms"] = 1000 * delays[delays.size() / 2];
        state.counters["visit_worst_ms"] = 1000 * delays.back();
        state.counters["server_peak_MiB"] = static_cast<double>(test::memory_of(server.process(), "VmHWM") >> 20U);

        start = MembersClock::now();
        server.quid({"bank", "amend", "--standard-price", "2048"});
        for (auto const& member : members) {
            if (member.waiting->status() != 200 ||
                decode<services::Editions>(as_bytes(member.waiting->answer)) == editions) {
                throw std::runtime_error("a member has not heard the news");
            }
        }
        state.counters["news_reaches_all_s"] = seconds_since(start);
    }
}

BENCHMARK(one_idle_member)->Name("members/one-idle")->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK(many_idle_members)
    ->Name("members/online")
    ->Arg(10'000)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

} // namespace
} // namespace quid::bench
