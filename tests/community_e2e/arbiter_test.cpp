// What the arbiter's server adds to its rules: the clock, the contact with the bank, and evidence as a stream.
#include "checks.hpp"

#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/ecash/setup.hpp"
#include "quid/daemon/services/community_server.hpp"
#include "quid/daemon/services/wire.hpp"
#include "quid/tests/harness/memory.hpp"
#include "quid/tests/local_community/raw_client.hpp"
#include "quid/tests/local_community/remote_economy.hpp"
#include "quid/tests/support/disputed_trade.hpp"

#include <future>
#include <thread>

namespace quid::test {
namespace {

using namespace std::chrono_literals;

/// A member who makes up contracts without coins, and takes them to a real server.
struct Litigant : RemoteEconomy {
    explicit Litigant(SeparateArbiter const* separate = nullptr, bool tells_arbiter = true)
        : RemoteEconomy({.windows = bank::Settings().windows, .arbiter = separate, .tells_arbiter = tells_arbiter}) {}

    Instant date() { return arbiter_date(links, settings.arbiter.server); }
    Result<DisputeAnswer> ask_arbiter(DisputeRequest const& request) {
        return links.ask_arbiter(settings.arbiter.server, request);
    }

    DisputedTrade trade(EncryptedLot goods = EncryptedLot(1), std::uint32_t version = 1) {
        auto const key = random_value<SigningKey>();
        ecash::Setup const setup{verifying_key(key), version, settings.windows, settings.arbiter.barter_key};
        EncodedSetup const encoded{encode(setup)};
        return {{encoded, setup.facts(id_of(encoded)), key, {encode(ecash::EscrowList())}},
                date() + settings.windows.claim,
                std::move(goods)};
    }

    Result<DisputeAnswer> resolve(DisputedTrade const& made) {
        return ask_arbiter(made.resolve(made.pass(*member, wall_clock(), PassScope::buyer_at_arbiter)));
    }

    /// Serves the bank's folder from this process instead, so that its limits can be small.
    std::unique_ptr<services::CommunityServer> serve_with(services::ServerLimits const& limits) {
        community.stop();
        auto const server = must(services::ServerFolder::open(community.dir(), services::ServerRole::bank));
        return must(services::CommunityServer::start(server, {"127.0.0.1", community.port()}, limits));
    }

    void require_standing_clock(OperatorServer const& server);

    services::ServerLinks links;
    Purser& member = add_remote_member(0);
};

int health_of(OperatorServer const& server) {
    RawClient client(server.port());
    client.send("GET /health HTTP/1.1\r\n\r\n");
    return client.status();
}

void Litigant::require_standing_clock(OperatorServer const& server) {
    REQUIRE(eventually([&] { return health_of(server) == 503; }));
    auto const before = date();
    std::this_thread::sleep_for(1500ms);
    REQUIRE(date() == before);
}

/// The request's head, and as much of its body as the server needs to see.
std::string start_of_request(Evidence const& evidence) {
    auto const body = encode(DisputeRequest(evidence));
    return fmt::format("POST {} HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", services::dispute_path, body.size(),
                       as_text(body).substr(0, http::preview_bytes));
}

std::string rest_of_request(Evidence const& evidence) {
    auto const body = encode(DisputeRequest(evidence));
    return std::string(as_text(body).substr(http::preview_bytes));
}

} // namespace

TEST_CASE("The arbiter's clock stops while it is down or suspended") {
    Litigant litigant;
    auto const began = std::chrono::steady_clock::now();
    auto const first = litigant.date();
    REQUIRE(abs(first - wall_clock()) < 1min);
    REQUIRE(eventually([&] { return litigant.date() > first; }));
    auto const before = litigant.date();

    if (GENERATE(false, true)) {
        litigant.community.stop(SIGKILL);
        std::this_thread::sleep_for(3s);
        litigant.community.start();
    } else {
        litigant.community.process().signal(SIGSTOP);
        std::this_thread::sleep_for(3s + arbiter::Clock::usual_longest_step);
        litigant.community.process().signal(SIGCONT);
    }
    auto const after = litigant.date();
    REQUIRE(after >= before);
    REQUIRE(after - first < std::chrono::steady_clock::now() - began - 2s);
    REQUIRE(eventually([&] { return litigant.date() > after; }));
}

TEST_CASE("The arbiter's clock runs on while one of its processes is up") {
    Litigant litigant;
    auto const port = free_port();
    litigant.add_server(port);
    community::Server const second{fmt::format("https://127.0.0.1:{}", port), litigant.settings.server.pin};
    auto const began = std::chrono::steady_clock::now();
    auto const first = litigant.date();
    REQUIRE(arbiter_date(litigant.links, second) >= first);

    litigant.community.stop(SIGKILL);
    REQUIRE(eventually([&] { return arbiter_date(litigant.links, second) >= first + 2s; }));
    litigant.community.start();
    auto const last = litigant.date();
    REQUIRE(last >= first + 2s);
    REQUIRE(last - first < std::chrono::steady_clock::now() - began + 1s);
}

TEST_CASE("The arbiter's clock stops while its store cannot be written") {
    Litigant litigant;
    auto const trade = litigant.trade();
    auto const store = must(store::Database::open(litigant.community.dir() / "arbiter.db", arbiter::schema));
    store->execute("CREATE TRIGGER full BEFORE UPDATE ON arbiter_clock BEGIN SELECT RAISE(ABORT, 'disk full'); END");
    REQUIRE(eventually([&] { return !litigant.resolve(trade); }));
    litigant.require_standing_clock(litigant.community);

    store->execute("DROP TRIGGER full");
    REQUIRE(eventually([&] { return health_of(litigant.community) == 200; }));
    must(litigant.resolve(trade));
}

TEST_CASE("A server that starts from a backup waits for the wallets, and takes their proof of the loss") {
    Litigant litigant;
    auto& server = litigant.community;
    server.quid({"bank", "amend", "--complaint-window", "16s"});
    auto const open = litigant.trade(EncryptedLot(1, {0}));
    must(litigant.resolve(open));
    auto const backup = litigant.folder / "backup";
    server.quid({"bank", "backup", "-o", backup.string()});
    must(litigant.ask_arbiter(open.complain(0)));
    litigant.member.settle();
    auto const lost = litigant.member->standing().arbiter_date.value();

    server.stop(SIGKILL);
    for (auto const* const name : {"arbiter.db", "arbiter.db-wal", "arbiter.db-shm"}) {
        remove(server.dir() / name);
    }
    copy_file(backup / "arbiter.db", server.dir() / "arbiter.db");
    server.start();
    require_refused(litigant.ask_arbiter(open.confirm()), "only just started");
    REQUIRE(health_of(server) == 200);
    litigant.member.settle();
    REQUIRE(litigant.member->status().arbiter_problem.empty());
    auto const resumed = litigant.date();
    REQUIRE(resumed > lost);

    REQUIRE(eventually([&] { return litigant.date() > resumed + 1s; }));
    REQUIRE(std::holds_alternative<ClaimVoided>(must(litigant.ask_arbiter(open.confirm()))));
    must(litigant.resolve(litigant.trade()));
    REQUIRE_THAT(server.process().err(), Catch::Contains("store is an older copy"));
}

TEST_CASE("An arbiter that runs apart waits to be told its community, and then follows it") {
    SeparateArbiter arbiter;
    Litigant litigant(&arbiter, false);
    auto& bank = litigant.community;
    auto const early = litigant.trade();
    auto const put_off = litigant.resolve(early);
    require_refused(put_off, "quid arbiter join");
    REQUIRE(put_off.error().is_transient());
    litigant.require_standing_clock(arbiter);
    REQUIRE(arbiter.process().err().find("quid arbiter join") != std::string::npos);

    LocalCommunity const stranger;
    require_one_line(arbiter.try_quid({"arbiter", "join", stranger.link()}), "another arbiter");
    arbiter.quid({"arbiter", "join", bank.invite(1)});
    require_one_line(arbiter.try_quid({"arbiter", "join", stranger.link()}), "serves another community");
    REQUIRE(eventually([&] { return health_of(arbiter) == 200; }));
    must(litigant.resolve(early));

    // It misses an amendment, and then the bank goes down.
    arbiter.stop();
    bank.quid({"bank", "amend", "--complaint-window", "2h"});
    bank.stop();
    arbiter.start();
    must(litigant.resolve(litigant.trade()));
    REQUIRE(eventually([&] { return arbiter.process().err().find("Cannot ask the bank") != std::string::npos; }));
    REQUIRE(health_of(arbiter) == 200);

    litigant.settings.windows.complaint = 2h;
    auto const amended = litigant.trade(EncryptedLot(1), 2);
    require_refused(litigant.resolve(amended), "newest parameters");
    litigant.require_standing_clock(arbiter);
    bank.start();
    REQUIRE(eventually([&] { return health_of(arbiter) == 200; }));
    must(litigant.resolve(amended));
}

TEST_CASE("Evidence with a bad header is refused before its body is sent") {
    Litigant litigant;
    auto const trade = litigant.trade(EncryptedLot(2, {1}, 8 * mib));
    must(litigant.resolve(trade));

    auto forged = trade.complain(1);
    forged.header = sign(trade.seller, forged.header.value);
    auto foreign = trade.complain(1);
    foreign.header.value.position = 0;
    foreign.header = sign(trade.setup.signing_key, foreign.header.value);
    auto padded = trade.complain(1);
    padded.ciphertext.push_back(0);
    for (auto const& [evidence, reason] : {std::pair(&forged, "not signed"), std::pair(&foreign, "not in the contract"),
                                           std::pair(&padded, "not in the contract")}) {
        RawClient client(litigant.community.port());
        client.send(start_of_request(*evidence));
        REQUIRE(client.status() == 200);
        // A member that sends it all still hears the verdict.
        auto const answer = litigant.ask_arbiter(*evidence);
        require_refused(answer, reason);
        REQUIRE(answer.error().is_verdict());
    }

    auto spoiled = trade.complain(0);
    spoiled.ciphertext.back() ^= 1;
    require_refused(litigant.ask_arbiter(spoiled), "not in the contract");
    require_refused(litigant.ask_arbiter(trade.complain(0)), "decrypts rightly");
    for (int attempt = 0; attempt < 2; ++attempt) {
        REQUIRE(std::holds_alternative<ClaimVoided>(must(litigant.ask_arbiter(trade.complain(1)))));
    }
}

TEST_CASE("Bodies without a header keep out no evidence, and no address is rationed for claims with a pass") {
    Litigant litigant;
    auto const server = litigant.serve_with({.claim_burst = 1, .claim_interval = 1h, .evidence_bytes = 4 * mib});
    for (int opened = 0; opened < 3; ++opened) {
        must(litigant.resolve(litigant.trade()));
    }
    std::list<RawClient> hoarders;
    for (std::uint32_t host = 1; host < 12; ++host) {
        auto& hoarder = hoarders.emplace_back(litigant.community.port(), host);
        REQUIRE(hoarder.announce(services::dispute_path, arbiter::max_request_bytes) == 100);
        hoarder.send(std::string(mib, 'x'));
    }
    auto const trade = litigant.trade(EncryptedLot(1, {0}, 8 * mib));
    must(litigant.resolve(trade));
    REQUIRE(std::holds_alternative<ClaimVoided>(must(litigant.ask_arbiter(trade.complain(0)))));
}

TEST_CASE("The arbiter does not wait for the bank's workers or its store") {
    Litigant litigant;
    auto const server = litigant.serve_with({.workers = 1});
    auto const invite = must(community::parse_link(litigant.community.invite(1)));
    auto const newer = litigant.trade(EncryptedLot(1), 99);
    auto const request = newer.resolve(newer.pass(*litigant.member, wall_clock(), PassScope::buyer_at_arbiter));
    auto& newcomer = litigant.add_wallet();
    newcomer.intercept = [&](ByteView asked) { return litigant.ask(litigant.community.port(), asked); };

    std::future<bool> joining;
    must(store::Database::open(litigant.community.dir() / "bank.db", bank::schema))->transact([&] {
        joining = std::async(std::launch::async, [&] { return newcomer->join(litigant.now, invite).has_value(); });
        REQUIRE(joining.wait_for(3s) == std::future_status::timeout);
        must(litigant.ask_arbiter(request));
        std::ignore = litigant.date();
    });
    // Had the arbiter waited, the bank would have given up on its store first.
    REQUIRE(joining.get());
}

TEST_CASE("Evidence that comes to nothing is rationed for its sender alone") {
    Litigant litigant;
    auto const server = litigant.serve_with({.wasted_evidence_bytes = mib + mib / 2, .wasted_evidence_interval = 1h});
    auto const trade = litigant.trade(EncryptedLot(4, {}, mib));
    auto const other = litigant.trade(EncryptedLot(1, {0}, mib));
    must(litigant.resolve(trade));
    must(litigant.resolve(other));
    for (int attempt = 0; attempt < 2; ++attempt) {
        require_refused(litigant.ask_arbiter(trade.complain(0)), "decrypts rightly");
    }
    auto const refused = litigant.ask_arbiter(trade.complain(0));
    require_refused(refused, "come to nothing");
    REQUIRE(refused.error().is_transient());

    REQUIRE(std::holds_alternative<ClaimVoided>(must(litigant.ask_arbiter(other.complain(0)))));
    for (std::uint32_t position = 0; position < 4; ++position) {
        must(litigant.ask_arbiter(trade.show(position)));
    }
}

TEST_CASE("An accepted upload gives way to its sender's next, but to no idle connection") {
    Litigant litigant;
    auto const trade = litigant.trade(EncryptedLot(1, {}, 16 * mib));
    must(litigant.resolve(trade));
    auto const complaint = trade.complain(0);
    auto const rest = rest_of_request(complaint);
    RawClient upload(litigant.community.port(), 2);
    // This is more than the sockets hold, so the server has read past the header.
    REQUIRE(upload.send(start_of_request(complaint) + rest.substr(0, rest.size() - 1)));

    bool const is_replaced = GENERATE(false, true);
    std::list<RawClient> idlers;
    if (is_replaced) {
        require_refused(litigant.ask_arbiter(complaint), "decrypts rightly");
    } else {
        while (idlers.size() < 70) {
            REQUIRE(idlers.emplace_back(litigant.community.port(), 2).connected);
        }
    }
    REQUIRE(upload.send(rest.substr(rest.size() - 1)));
    REQUIRE(upload.status() == (is_replaced ? 429 : 200));
}

TEST_CASE("The arbiter judges the largest piece without holding it") {
    SeparateArbiter arbiter;
    Litigant litigant(&arbiter);
    auto const trade = litigant.trade(EncryptedLot(1, {}, max_piece_bytes, HashKind::v2));
    must(litigant.resolve(trade));
    [[maybe_unused]] auto const before = memory_of(arbiter.process(), "VmHWM");
    REQUIRE(std::get<ClaimProgress>(must(litigant.ask_arbiter(trade.show(0)))).missing.empty());
    REQUIRE(std::holds_alternative<Award>(must(litigant.ask_arbiter(trade.collect()))));
    // A sanitizer keeps freed memory.
#ifndef QUID_SANITIZED
    REQUIRE(memory_of(arbiter.process(), "VmHWM") < before + 4 * mib);
#endif
}

} // namespace quid::test
