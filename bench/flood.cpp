// How long an honest member waits while a hostile one floods a real server with each kind of request in turn.
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/community/revocation.hpp"
#include "quid/cashlib/ecash/setup.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"
#include "quid/daemon/services/server_turns.hpp"
#include "quid/daemon/services/wire.hpp"
#include "quid/tests/local_community/raw_client.hpp"
#include "quid/tests/local_community/remote_economy.hpp"
#include "quid/tests/support/disputed_trade.hpp"

#include <benchmark/benchmark.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cmath>
#include <thread>

namespace quid::bench {
namespace {

using FloodClock = std::chrono::steady_clock;

constexpr Duration flood_time = std::chrono::seconds(3);

/// The flooder sends the bodies round and round.
struct Flood {
    std::string_view path;
    std::vector<Bytes> bodies;
};

/// Where a flood comes from. The honest member is at the first of its addresses.
struct FloodSource {
    std::uint32_t first_host;
    std::uint32_t hosts;
    std::uint32_t connections;
    std::uint32_t honest_host = first_host;
    /// Each request comes on a new connection.
    bool reconnects = false;
};

/// A flood comes from other machines, so it gets a core of its own, and the server and the honest member share one.
class OnOneCore {
public:
    enum class Core { first, last };

    /// For this thread, and the threads and processes that it starts.
    OnOneCore(cpu_set_t const& allowed, Core core) : allowed_(allowed) {
        int chosen = -1;
        for (int each = 0; each < CPU_SETSIZE && (chosen < 0 || core == Core::last); ++each) {
            chosen = CPU_ISSET(each, &allowed) ? each : chosen;
        }
        cpu_set_t one{};
        CPU_SET(chosen, &one);
        sched_setaffinity(0, sizeof one, &one);
    }
    OnOneCore(OnOneCore const&) = delete;
    OnOneCore& operator=(OnOneCore const&) = delete;
    ~OnOneCore() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

private:
    cpu_set_t allowed_;
};

class FloodedCommunity : test::RemoteEconomy {
public:
    FloodedCommunity() : RemoteEconomy({.windows = bank::Settings().windows}) {
        honest_deposit_ = signed_by(honest_, deposit_for(honest_));
        honest_setup_ = offer(payer_, honest_, 1).setup;
        prepare_orders();
        prepare_disputes();
        prepare_reads();
        require_paid(ask_until_answered(1, services::bank_path, honest_deposit_));
    }

    /// In seconds, for each kind of flood.
    std::map<std::string, double> worst_delays(FloodSource const& source) {
        sched_getaffinity(0, sizeof cores_, &cores_);
        OnOneCore const server(cores_, OnOneCore::Core::first);
        restart_server();
        std::map<std::string, double> delays;
        for (auto const& [name, flood] : floods_) {
            delays[name] = std::chrono::duration<double>(worst_delay(flood, source)).count();
        }
        return delays;
    }

private:
    wallet::Credentials keys_of(test::Purser const& member) {
        community::Charter charter(member->parameters()->id());
        or_throw(charter.add(bank_store_->parameters_after(0, 1).at(0)));
        return {or_throw(wallet::WalletStore::open(member.file))->seed().value(), charter, scheme};
    }

    Bytes signed_by(test::Purser const& member, bank::MemberRequest::Order const& order) {
        return encode(wallet::BankClient::signed_by(keys_of(member), order));
    }

    /// The largest that there is, which the bank has not seen.
    bank::Deposit deposit_for(test::Purser& seller) {
        bank::Deposit deposit;
        auto const keys = keys_of(seller);
        while (deposit.payments.size() < bank::max_batch) {
            auto const made = offer(payer_, seller, 1);
            auto const endorsements = or_throw(payer_->spend(now, made.setup.facts.id));
            deposit.payments.push_back({{or_throw(decode<ecash::Setup>(made.setup.encoded)).coins.at(0).coin,
                                         or_throw(decode<ecash::EndorsementList>(endorsements)).at(0)},
                                        keys.ticket_nonce(made.id, 0)});
        }
        return deposit;
    }

    /// Its proofs are for another date.
    bank::Return spoiled_return() {
        auto const keys = keys_of(payer_);
        auto const store = or_throw(wallet::WalletStore::open(payer_.file));
        auto const coin = store->coin(store->free_coins().at(0).id).value();
        ecash::ReturnTerms const terms{keys.charter.id(), coin.shape, keys.account,
                                       scheme.serial(coin.purse, coin.index), now};
        ecash::ReturnedCoin spoiled{
            terms, scheme.prove_return(*keys.charter.key(coin.shape.key), coin.purse, coin.index, terms)};
        spoiled.terms.date -= Duration(1);
        bank::Return returned;
        returned.coins.resize(bank::max_batch, spoiled);
        return returned;
    }

    /// The bank has lost nothing, and must look at each coin to know that.
    void prepare_recoveries(bank::Deposit const& deposit) {
        auto const reply = ask_until_answered(1, services::bank_path, signed_by(hostile_, deposit));
        bank::KeptOrder const kept{deposit,
                                   std::get<Signed<bank::Slip>>(or_throw(decode<bank::Reply>(as_bytes(reply))))};
        floods_["reminder"] = {services::bank_path, {encode(bank::Request(bank::Reminder{.order = kept}))}};
        auto const key = keys_of(hostile_).request_key;
        bank::Replay const replay{.latest = kept.slip, .request_key = verifying_key(key), .orders = {kept}};
        floods_["replay"] = {services::bank_path, {encode(bank::Request(sign(key, replay)))}};
        floods_["move"] = {services::bank_path, {signed_by(hostile_, bank::Move{})}};
    }

    void prepare_orders() {
        auto deposit = deposit_for(hostile_);
        floods_["deposit"] = {services::bank_path, {signed_by(hostile_, deposit)}};
        prepare_recoveries(deposit);
        // The bank remembers none of these coins, so they cost it the same each time.
        deposit = deposit_for(hostile_);
        for (auto& payment : deposit.payments) {
            payment.coin.coin.terms.index ^= 1U;
        }
        floods_["bad-deposit"] = {services::bank_path, {signed_by(hostile_, deposit)}};
        floods_["bad-return"] = {services::bank_path, {signed_by(payer_, spoiled_return())}};
        floods_["purses"] = {services::bank_path, {signed_by(payer_, bank::PursesRequest{})}};

        auto& joins = floods_["join"] = {services::bank_path};
        auto& orders = floods_["other-orders"] = {services::bank_path};
        auto& recorded = add_wallet();
        recorded.intercept = [&](ByteView request) {
            auto const decoded = or_throw(decode<bank::Request>(request));
            if (std::holds_alternative<Signed<bank::MemberRequest>>(decoded)) {
                orders.bodies.push_back(to_bytes(request));
            } else if (request.size() > services::longest_public_read) {
                joins.bodies.push_back(to_bytes(request));
            }
            return ask(community.port(), request);
        };
        or_throw(recorded->join(now, or_throw(community::parse_link(community.invite(100)))));
        recorded.settle();
    }

    [[nodiscard]] test::DisputedTrade trade_with(OwnSetup const& setup, std::uint32_t piece_bytes = 100) const {
        return {setup, wall_clock() + settings.windows.claim - std::chrono::minutes(1),
                test::EncryptedLot(1, {}, piece_bytes)};
    }

    static Bytes opening(test::DisputedTrade const& trade, test::Purser& member, bool as_buyer) {
        auto const scope = as_buyer ? PassScope::buyer_at_arbiter : PassScope::seller_at_arbiter;
        auto const pass = trade.pass(*member, wall_clock(), scope);
        return encode(as_buyer ? DisputeRequest(trade.resolve(pass)) : trade.claim(pass));
    }

    /// With the most coins. If its last escrow is wrong, no claim comes of it, and it costs the same each time.
    OwnSetup largest_setup(bool is_spoiled) {
        auto own = offer(payer_, hostile_, 1).setup;
        auto setup = or_throw(decode<ecash::Setup>(own.encoded));
        auto escrows = or_throw(decode<ecash::EscrowList>(own.escrows));
        setup.coins.resize(ecash::max_setup_coins, setup.coins.at(0));
        escrows.resize(ecash::max_setup_coins, escrows.at(0));
        if (is_spoiled) {
            escrows.back() = or_throw(decode<ecash::EscrowList>(honest_setup_.escrows)).at(0);
        }
        own.encoded = {encode(setup)};
        return {own.encoded, setup.facts(id_of(own.encoded)), own.signing_key, {encode(escrows)}};
    }

    void prepare_disputes() {
        for (bool const is_spoiled : {false, true}) {
            auto& flood = floods_[is_spoiled ? "bad-claim" : "claim"] = {services::dispute_path};
            auto const setup = largest_setup(is_spoiled);
            while (flood.bodies.size() < 32) {
                flood.bodies.push_back(opening(trade_with(setup), hostile_, flood.bodies.size() % 2 == 0));
            }
        }
        auto& fetches = floods_["fetch-key"] = {services::dispute_path};
        auto& evidence = floods_["evidence"] = {services::dispute_path};
        auto const setup = offer(payer_, hostile_, 1).setup;
        while (fetches.bodies.size() < 64) {
            auto const trade = trade_with(setup, 1 << 20);
            require_answer(ask_until_answered(1, services::dispute_path, opening(trade, hostile_, true)));
            fetches.bodies.push_back(encode(DisputeRequest(trade.fetch())));
            evidence.bodies.push_back(encode(DisputeRequest(trade.complain(0))));
        }
    }

    /// It spoils the feeds for wallets, so it comes last.
    void prepare_reads() {
        auto const stores = or_throw(bank::Bank::open(community.dir() / "bank.db"));
        for (std::size_t opened = 0; opened < bank::max_batch; ++opened) {
            auto& member = add_wallet();
            member.intercept = [this](ByteView request) { return ask(community.port(), request); };
            or_throw(member->join(now, or_throw(stores->invite(wall_clock(), Credits{}))));
        }
        auto const row = stores->close_period(wall_clock()).number;
        auto const claims = or_throw(arbiter::open_store(community.dir() / "arbiter.db"));
        bank_store_->transact([&] {
            claims->transact([&] {
                for (std::size_t added = 0; added < community::max_page_entries; ++added) {
                    bank_store_->feed(community::FeedName::serials).append(encode(community::SerialEntry{}));
                    claims->feed().append(encode(community::ClaimEntry{}));
                }
            });
        });
        auto const read = [](bank::Request const& request) { return Flood{services::bank_path, {encode(request)}}; };
        floods_["parameters"] = read(bank::ParametersRequest{});
        floods_["key-proof"] = read(bank::KeyProofRequest{ecash::id_of(stores->parameters().bank_keys.back())});
        floods_["serials"] = read(community::FeedRequest{community::FeedName::serials});
        floods_["row"] = read(bank::RowRequest{row});
        floods_["sheets"] = read(bank::SheetsRequest{row});
        floods_["claims-feed"] = {services::claims_path, {encode(community::FeedRequest{community::FeedName::claims})}};
    }

    /// On a new connection, and with a wallet's first pause between tries.
    std::string ask_until_answered(std::uint32_t host, std::string_view path, ByteView body) const {
        for (int tries = 0; tries < 100; ++tries) {
            test::RawClient client(community.port(), host);
            if (client.post(path, body) && client.status() == 200) {
                return client.answer;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(250));
        }
        throw std::runtime_error("the honest member gets no answer");
    }

    static void require_answer(std::string const& reply) {
        auto const decoded = or_throw(decode<services::DisputeReply>(as_bytes(reply)));
        if (auto const* const refusal = std::get_if<services::DisputeRefusal>(&decoded)) {
            throw std::runtime_error("the arbiter refuses: " + refusal->message);
        }
    }

    static void require_paid(std::string const& reply) {
        if (std::holds_alternative<bank::Refusal>(or_throw(decode<bank::Reply>(as_bytes(reply))))) {
            throw std::runtime_error("the bank refuses the honest deposit");
        }
    }

    /// Ends when the server is stopped.
    void pour(Flood const& flood, std::uint32_t host, bool reconnects, std::atomic<std::size_t>& sent) const {
        try {
            while (true) {
                test::RawClient client(community.port(), host);
                for (bool open = true; open;) {
                    open = client.post(flood.path, flood.bodies[sent++ % flood.bodies.size()]) &&
                           client.status() != 0 && !reconnects;
                }
            }
        } catch (std::system_error const&) {
            return;
        }
    }

    /// In a process of its own, or the honest member would wait for the locks that its threads hold in OpenSSL.
    pid_t start_flood(Flood const& flood, FloodSource const& source) const {
        if (auto const child = fork(); child != 0) {
            return child > 0 ? child : throw std::runtime_error("the flood cannot start");
        }
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        OnOneCore const elsewhere(cores_, OnOneCore::Core::last);
        std::atomic<std::size_t> sent = 0;
        std::vector<std::jthread> flooders;
        while (flooders.size() < source.connections) {
            auto const host = source.first_host + static_cast<std::uint32_t>(flooders.size()) % source.hosts;
            flooders.emplace_back([&, host] { pour(flood, host, source.reconnects, sent); });
        }
        flooders.clear();
        _exit(0);
    }

    /// The honest member reads both feeds, repeats a deposit of 64 coins and opens a claim, again and again.
    FloodClock::duration worst_delay(Flood const& flood, FloodSource const& source) {
        FloodClock::duration worst{};
        auto const timed = [&](std::string_view path, ByteView body) {
            auto const start = FloodClock::now();
            auto answer = ask_until_answered(source.honest_host, path, body);
            worst = std::max(worst, FloodClock::now() - start);
            return answer;
        };
        auto const news = [](community::FeedName name) {
            return community::FeedRequest{name, community::max_page_entries};
        };
        auto const flooder = start_flood(flood, source);
        for (auto const end = FloodClock::now() + flood_time; FloodClock::now() < end;) {
            timed(services::bank_path, encode(bank::Request(news(community::FeedName::serials))));
            require_paid(timed(services::bank_path, honest_deposit_));
            timed(services::claims_path, encode(news(community::FeedName::claims)));
            require_answer(timed(services::dispute_path, opening(trade_with(honest_setup_), honest_, true)));
        }
        kill(flooder, SIGKILL);
        waitpid(flooder, nullptr, 0);
        // The server still has a backlog, which must not count towards the next flood.
        restart_server();
        return worst;
    }

    /// The first requests build its tables.
    void restart_server() {
        community.stop(SIGKILL);
        community.start();
        ask_until_answered(1, services::bank_path, floods_.at("bad-deposit").bodies.at(0));
        ask_until_answered(1, services::dispute_path, opening(trade_with(honest_setup_), honest_, true));
    }

    test::Purser& payer_ = add_remote_member(10'000);
    test::Purser& hostile_ = add_remote_member(0);
    test::Purser& honest_ = add_remote_member(0);
    std::unique_ptr<bank::BankStore> bank_store_ = or_throw(bank::BankStore::open(community.dir() / "bank.db"));
    cpu_set_t cores_{};
    Bytes honest_deposit_;
    OwnSetup honest_setup_;
    std::map<std::string, Flood> floods_;
};

void wait_in_floods(benchmark::State& state, FloodSource const& source) {
    FloodedCommunity flooded;
    for ([[maybe_unused]] auto const iteration : state) {
        double worst = 0;
        for (auto const& [name, seconds] : flooded.worst_delays(source)) {
            state.counters[name + "_ms"] = std::round(1000 * seconds);
            worst = std::max(worst, seconds);
        }
        state.SetIterationTime(worst);
    }
}

void as_one_flood(benchmark::internal::Benchmark* benchmark) {
    benchmark->UseManualTime()->Iterations(1)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(wait_in_floods, own, {2, 1, 64})->Name("flood/own-address")->Apply(as_one_flood);
BENCHMARK_CAPTURE(wait_in_floods, others, {2, 8, 512, 10})->Name("flood/other-addresses")->Apply(as_one_flood);
BENCHMARK_CAPTURE(wait_in_floods, eight, {2, 8, 512})->Name("flood/eight-addresses")->Apply(as_one_flood);
BENCHMARK_CAPTURE(wait_in_floods, onion, {1, 1, 512})->Name("flood/onion-service")->Apply(as_one_flood);
BENCHMARK_CAPTURE(wait_in_floods, others_anew, {2, 8, 512, 10, true})
    ->Name("flood/other-addresses-reconnecting")
    ->Apply(as_one_flood);
BENCHMARK_CAPTURE(wait_in_floods, onion_anew, {1, 1, 512, 1, true})
    ->Name("flood/onion-service-reconnecting")
    ->Apply(as_one_flood);

} // namespace
} // namespace quid::bench
