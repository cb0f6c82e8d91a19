// Who is served next. Nothing here depends on how long anything takes.
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/community/revocation.hpp"
#include "quid/cashlib/ecash/setup.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/daemon/http/turns.hpp"
#include "quid/daemon/services/server_turns.hpp"
#include "quid/daemon/services/wire.hpp"
#include "quid/tests/local_community/raw_client.hpp"
#include "quid/tests/local_community/remote_economy.hpp"
#include "quid/tests/market/market.hpp"
#include "quid/tests/support/disputed_trade.hpp"

#include <future>

namespace quid::test {
namespace {

using Names = std::vector<std::string>;

/// Records each job as "address/line" when it starts.
struct RecordedTurns : http::Turns {
    using Turns::Turns;

    void add_jobs(int count, std::string const& address, std::string const& line, void const* owner = nullptr) {
        auto const name = address + '/' + line;
        for (; count > 0; --count) {
            add(address, {owner, line, [this, name] { started.push_back(name); }});
        }
    }
    /// In the order in which they started.
    void finish_jobs(int count) {
        for (; count > 0; --count) {
            auto const name = started.at(finished++);
            finish(name.substr(name.find('/') + 1));
        }
    }

    Names started;
    std::size_t finished = 0;
};

/// A request's body is its party. Those of "hostile" do not end before `open` is called.
struct GatedServer {
    explicit GatedServer(http::ServerOptions options = {}) {
        options.tls = http::make_tls_identity("127.0.0.1");
        options.party_workers = 2;
        options.party_of = [this](http::Request const& request) {
            ++received;
            return request.body;
        };
        server = must(http::Server::start(std::move(options), [this](http::Request const& request) {
            if (request.body == "hostile") {
                ++hostile_started;
                opened.wait_for(patience);
            }
            return http::plain_text(200, "ok");
        }));
    }

    /// Returns once all have been looked at.
    void flood(int connections, std::uint32_t host) {
        for (; connections > 0; --connections) {
            auto const before = received.load();
            REQUIRE(flooders.emplace_back(server->port(), host).post("/", as_bytes("hostile")));
            REQUIRE(eventually([&] { return received > before; }));
        }
    }
    int ask_honestly(std::uint32_t host) const {
        RawClient client(server->port(), host);
        client.post("/", as_bytes("honest"));
        return client.status();
    }
    /// Lets the flood through, and counts its answers.
    int open() {
        gate.set_value();
        int answered = 0;
        for (auto& flooder : flooders) {
            answered += flooder.status() == 200 ? 1 : 0;
        }
        return answered;
    }

    std::atomic<int> received = 0;
    std::atomic<int> hostile_started = 0;
    std::promise<void> gate;
    std::shared_future<void> opened = gate.get_future();
    std::unique_ptr<http::Server> server;
    std::list<RawClient> flooders;
};

services::OpenStores stores_of(OperatorServer const& server) {
    return must(must(services::ServerFolder::open(server.dir(), services::ServerRole::bank)).open_stores());
}

} // namespace

TEST_CASE("Addresses take turns, and so do the lines of one address") {
    RecordedTurns turns(1, http::Turns::PerLine::any_number);
    turns.add_jobs(50, "a", "flood");
    turns.add_jobs(50, "b", "flood");
    turns.add_jobs(1, "a", "honest");
    turns.add_jobs(1, "c", "flood");
    turns.finish_jobs(5);
    REQUIRE(turns.started == Names{"a/flood", "a/flood", "b/flood", "c/flood", "a/honest", "b/flood"});
    turns.finish_jobs(97);
    REQUIRE(turns.started.size() == 102);
}

TEST_CASE("Many lines win an address no more turns") {
    RecordedTurns turns(1, http::Turns::PerLine::one_at_a_time);
    for (int claim = 0; claim < 50; ++claim) {
        turns.add_jobs(1, "a", std::to_string(claim));
    }
    turns.add_jobs(1, "b", "honest");
    turns.finish_jobs(2);
    REQUIRE(turns.started == Names{"a/0", "a/1", "b/honest"});
}

TEST_CASE("A party has one worker, from however many addresses it asks") {
    RecordedTurns turns(2, http::Turns::PerLine::one_at_a_time);
    turns.add_jobs(3, "a", "hostile");
    turns.add_jobs(3, "b", "hostile");
    turns.add_jobs(1, "a", "honest");
    REQUIRE(turns.started == Names{"a/hostile", "a/honest"});
    turns.finish_jobs(2);
    REQUIRE(turns.started == Names{"a/hostile", "a/honest", "b/hostile"});
}

TEST_CASE("A job that is withdrawn never starts") {
    RecordedTurns turns(1, http::Turns::PerLine::any_number);
    turns.add_jobs(1, "a", "first");
    turns.add_jobs(1, "b", "gone", &turns);
    turns.add_jobs(1, "c", "last");
    turns.withdraw(&turns);
    turns.finish_jobs(2);
    REQUIRE(turns.started == Names{"a/first", "c/last"});
}

TEST_CASE("A flood that fills a member's own address keeps out no request of that member") {
    GatedServer gated({.max_connections_per_address = 20, .expects_local_proxy = true});
    gated.flood(20, 2);
    gated.flood(5, 3);
    CHECK(gated.ask_honestly(2) == 200);
    CHECK(gated.hostile_started == 1);
    // One of them gave up its connection, and cost no work.
    REQUIRE(gated.open() == 24);
    REQUIRE(gated.hostile_started == 24);
}

TEST_CASE("The members behind an onion service can use all connections, and still give way") {
    GatedServer gated({.max_connections = 30, .max_connections_per_address = 20, .expects_local_proxy = true});
    gated.flood(30, 1);
    CHECK(gated.ask_honestly(GENERATE(1U, 2U)) == 200);
    REQUIRE(gated.open() == 29);
}

TEST_CASE("A party with many requests waiting gives up the seats of further ones") {
    GatedServer gated;
    gated.flood(100, 2);
    CHECK(gated.ask_honestly(2) == 200);
    // They were told to come back, and none was thrown out.
    CHECK(gated.flooders.back().status() == 429);
    gated.flooders.pop_back();
    REQUIRE(gated.open() == 49);
}

TEST_CASE("An upload that has only begun waits in the line for its whole size") {
    auto const line_of = [](std::size_t stated, std::size_t arrived) {
        return services::line_by_size({.target = std::string(services::dispute_path),
                                       .headers = {{"Content-Length", std::to_string(stated)}},
                                       .body = std::string(arrived, 'x')});
    };
    REQUIRE(line_of(1 << 20, 5000) == line_of(1 << 20, 0));
    REQUIRE(std::set{line_of(10, 10), line_of(5000, 5000), line_of(100'000, 5000), line_of(1 << 20, 5000)}.size() == 4);
}

TEST_CASE("Only an account's own signature takes its turn at the bank") {
    RemoteEconomy economy({});
    Cheat const first(economy, economy.add_remote_member(0));
    Cheat const second(economy, economy.add_remote_member(0));
    auto const stores = stores_of(economy.community);
    auto const party_of = [&](bank::Request const& request) {
        return services::party_at_bank(*stores.bank_front, encode(request));
    };
    auto const order = wallet::BankClient::signed_by(first.keys, bank::Deposit{});
    REQUIRE(party_of(order) == party_of(wallet::BankClient::signed_by(first.keys, bank::PursesRequest{})));
    REQUIRE(party_of(order) != party_of(wallet::BankClient::signed_by(second.keys, bank::Deposit{})));

    auto const forged = sign(second.keys.request_key, std::get<Signed<bank::MemberRequest>>(order).value);
    REQUIRE(party_of(forged) == "strangers");
    REQUIRE(party_of(order) != "strangers");
    for (auto const& read :
         std::vector<bank::Request>{bank::ParametersRequest{}, bank::KeyProofRequest{}, community::FeedRequest{},
                                    bank::RowRequest{}, bank::SheetsRequest{}}) {
        REQUIRE(party_of(read).empty());
    }
}

TEST_CASE("At the arbiter, a pseudonym has one turn for opening claims, and each side of a claim has its own") {
    RemoteEconomy economy({});
    auto& member = economy.add_remote_member(0);
    auto& other = economy.add_remote_member(0);
    auto const stores = stores_of(economy.community);
    auto const party_of = [&](DisputeRequest const& request) {
        return services::party_at_arbiter(*stores.arbiter, encode(request));
    };
    auto const new_trade = [&] {
        auto const& settings = economy.settings;
        auto const key = random_value<SigningKey>();
        ecash::Setup const setup{verifying_key(key), 1, settings.windows, settings.arbiter.barter_key};
        EncodedSetup const encoded{encode(setup)};
        return DisputedTrade({encoded, setup.facts(id_of(encoded)), key, {encode(ecash::EscrowList())}},
                             wall_clock() + settings.windows.claim, EncryptedLot(1));
    };
    auto const resolve = [](DisputedTrade const& trade, Purser& buyer) {
        return trade.resolve(trade.pass(*buyer, wall_clock(), PassScope::buyer_at_arbiter));
    };
    auto const trade = new_trade();
    REQUIRE(party_of(resolve(trade, member)) == party_of(resolve(new_trade(), member)));
    REQUIRE(party_of(resolve(trade, member)) != party_of(resolve(trade, other)));

    REQUIRE(party_of(trade.fetch()).empty());
    must(services::ServerLinks().ask_arbiter(economy.settings.arbiter.server, resolve(trade, member)));
    REQUIRE_FALSE(party_of(trade.fetch()).empty());
    REQUIRE(party_of(trade.fetch()) == party_of(trade.confirm()));
    REQUIRE(party_of(trade.fetch()) != party_of(trade.collect()));
    REQUIRE(party_of(sign(trade.seller, FetchKey{trade.id()})).empty());
}

TEST_CASE("Readers of whole pages wait apart from those who want the news") {
    using community::FeedName;
    LocalCommunity const server;
    auto const stores = stores_of(server);
    auto const bank_store = must(bank::BankStore::open(server.dir() / "bank.db"));
    auto const claims = must(arbiter::open_store(server.dir() / "arbiter.db"));
    for (int added = 0; added < 300; ++added) {
        bank_store->feed(FeedName::serials).append(encode(community::SerialEntry{}));
        claims->feed().append(encode(community::ClaimEntry{}));
    }
    auto const from = GENERATE(as<std::uint64_t>(), 0, 43, 44, 300, UINT64_MAX);
    bank::Request const serials = community::FeedRequest{FeedName::serials, from};
    CHECK(services::party_at_bank(*stores.bank_front, encode(serials)).empty() == (from >= 44));
    CHECK(services::party_at_claims_feed(*stores.arbiter, encode(community::FeedRequest{FeedName::claims, from}))
              .empty() == (from >= 44));
}

TEST_CASE("Anyone can read from the bank while one account's orders wait for the store") {
    RemoteEconomy economy({});
    Cheat const hostile(economy, economy.add_remote_member(0));
    auto const port = economy.community.port();
    auto const order = encode(wallet::BankClient::signed_by(hostile.keys, bank::Deposit{}));
    std::list<RawClient> flooders;
    must(store::Database::open(economy.community.dir() / "bank.db", bank::schema))->transact([&] {
        while (flooders.size() < 40) {
            REQUIRE(flooders.emplace_back(port).post(services::bank_path, order));
        }
        auto const reply = must(economy.ask(port, encode(bank::Request(community::FeedRequest{}))));
        REQUIRE(std::holds_alternative<community::FeedPage>(must(decode<bank::Reply>(reply))));
    });
    // Had the read waited, the first of these would have given up on the store.
    for (auto& flooder : flooders) {
        REQUIRE(flooder.status() == 200);
    }
}

} // namespace quid::test
