// Makes a release's data folders. README.md says how to run it.
#include "village.hpp"

#include "quid/base/text.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/postgres/postgres.hpp"
#include "quid/tests/support/catch.hpp"

#include <thread>

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using Path = std::filesystem::path;

constexpr std::int64_t alices_grant = 300;
constexpr std::int64_t bobs_grant = 2000;
constexpr auto whole_folder = std::filesystem::copy_options::recursive;

std::string run_sql(Path const& store, std::string const& sql) {
    return std::string(trim(output_of({"sqlite3", "-cmd", ".timeout 10000", store, sql})));
}

/// A record or a memo holds its torrent's name.
std::string naming(std::string_view column, std::string const& torrent) {
    return fmt::format("instr({}, CAST('{}' AS BLOB))", column, torrent);
}

/// Alice sells and Bob buys. A trigger that fails one write holds a trade just where a crash at that write would.
class Founding {
public:
    void found_community() {
        village_.bank({"init", "--listen", fmt::format("127.0.0.1:{}", village_.bank_port())});
        village_.start_bank();
        join("alice", alices_grant);
        join("bob", bobs_grant);
        join("mallory", 8);
        facts_["unused invite"] = village_.bank({"invite", "--credit", "77", "--note", "for Carol"});
        village_.bank({"invite", "--credit", "5", "--note", "sent by mistake"});
        village_.bank({"uninvite", "5"});
    }

    void make_choices() {
        bob_.call("session-set", Json::parse(R"({
            "speed-limit-up": 4321, "speed-limit-up-enabled": true, "speed-limit-down": 1234, "alt-speed-down": 77,
            "alt-speed-time-begin": 60, "alt-speed-time-day": 62, "dht-enabled": false, "encryption": "preferred",
            "peer-limit-global": 123, "seed-ratio-limit": 3.5, "download-queue-size": 30, "daily-cap": 1500,
            "label-caps": {"films": 700, "télé": 40}, "log-level": "debug"})"));
        for (auto const* const file : {"one.txt", "two.txt", "notes/three.txt"}) {
            write_text(bob_.downloads() / "album" / file, std::string(20'000, file[1]));
        }
        share(bob_, "album", {"--free", "--tracker", "http://tracker.invalid/announce"});
        bob_.quid(split("set album --skip 2 --high 1 --low 3 --label music --label télé --sequential --down 11 --up 22 "
                        "--ratio 1.25 --seed-time 48h --idle-time 90m --free-rate 33 --max-price 2000 --budget 44 "
                        "--tracker udp://second.invalid:6969",
                        ' '));
        bob_.quid({"rename", "album", "Älbum"});
        bob_.quid({"pause", "Älbum"});
        bob_.quid({"add", "magnet:?xt=urn:btih:0123456789abcdef0123456789abcdef01234567&dn=only-a-link", "--paused"});
        bob_.quid({"queue", "top", "only-a-link"});
    }

    /// With the bank away, two copies of Mallory's wallet spend the same coins.
    void spend_twice() {
        auto& mallory = village_.member("mallory");
        auto& twin = village_.member("twin");
        wait_until("Mallory has coins", [&] { return mallory.call("wallet-get").at("coins") == 4; });
        mallory.stop();
        copy(mallory.dir(), twin.dir(), whole_folder);
        for (auto const* const name : {"mallory", "twin"}) {
            village_.start(name);
            village_.member(name).quid({"wallet"});
            village_.member(name).quid({"wallet"});
        }
        village_.stop_bank();
        order(mallory, "spent-once", 3);
        order(twin, "spent-twice", 3);
        wait_until("both have paid", [&] { return alice_.call("wallet-get").at("undeposited") == 6; });
        std::this_thread::sleep_for(1s);
        mallory.stop();
        twin.stop();
        village_.start_bank();
        wait_until("Alice has deposited", [&] { return alice_.quid_json({"wallet"}).at("undeposited") == 0; });
        village_.start("mallory");
        wait_until("Mallory knows", [&] {
            auto const wallet = mallory.quid_json({"wallet"});
            return wallet.at("frozen") == true && wallet.at("recovering") == false && wallet.at("total") == 2;
        });
    }

    void trade_under_two_keys() {
        sell("settled", 37);
        wait_for_row(alice_, "wallet.db", "history", naming("memo", "settled"));
        village_.bank({"ledger"});

        hold_key(bob_, "claimed", purchase_record);
        sell("claimed", 21);
        wait_for_row(alice_, "trades.db", "contracts", naming("record", "claimed"));
        barter("swap-in-court", purchase_record);

        // With a third of the window left, a seller waits no longer.
        village_.restart_at(village_.clock() + 45min, {"alice", "bob", "mallory"});
        wait_until("both claims stand", [&] { return village_.describe_bank().at("audit").at("disputes") == 2; });
        village_.bank({"rotate"});
        village_.bank({"grant", "2", "--credit", "100"});
        village_.bank({"ledger"});
        for (auto const* const member : {&alice_, &bob_}) {
            member->quid({"wallet"});
            member->quid({"audit"});
        }
    }

    void stop_in_mid_trade() {
        hold(alice_, "trades.db", "INSERT ON contracts", naming("NEW.record", "unanswered"));
        sell("unanswered", 5);
        wait_for_row(bob_, "trades.db", "contracts", naming("record", "unanswered"));

        hold_key(bob_, "keyless", purchase_record);
        sell("keyless", 6);
        wait_for_row(alice_, "trades.db", "contracts", naming("record", "keyless"));

        hold(bob_, "wallet.db", "INSERT ON setups", "NEW.spent AND " + naming("NEW.memo", "unspent"));
        sell("unspent", 9);
        wait_until("Bob has the key", [&] { return torrents_of(bob_, {"spent"}).at("unspent").at("spent") == 9; });

        hold(alice_, "wallet.db", "INSERT ON payments", naming("NEW.memo", "unreceived"));
        sell("unreceived", 12);
        wait_for_row(bob_, "wallet.db", "history", "change < 0 AND " + naming("memo", "unreceived"));

        barter("swap-half-done", sale_record);

        hold(alice_, "trades.db", "DELETE ON contracts", naming("OLD.record", "unclosed"));
        hold(alice_, "wallet.db", "DELETE ON payments", naming("OLD.memo", "unclosed"));
        auto const deposits = village_.describe_bank().at("audit").at("deposits");
        sell("unclosed", 3);
        wait_until("the bank has the coins",
                   [&] { return village_.describe_bank().at("audit").at("deposits") > deposits; });

        village_.stop_bank(SIGKILL);
        sell("undeposited", 1);
        wait_for_row(alice_, "wallet.db", "payments", naming("memo", "undeposited"));
        std::this_thread::sleep_for(2s);

        alice_.process().signal(SIGSTOP);
        bob_.process().signal(SIGSTOP);
        for (auto const& [store, trigger] : triggers_) {
            run_sql(store, "DROP TRIGGER " + trigger);
        }
        alice_.stop(SIGKILL);
        bob_.stop(SIGKILL);
        village_.member("mallory").stop();
    }

    void pack(Path const& target) {
        TempFolder const packed;
        copy(village_.bank_dir(), packed / "bank", whole_folder);
        facts_["stopped"] = village_.clock().time_since_epoch().count();
        facts_["ports"]["bank"] = village_.bank_port();
        facts_["bank"] = village_.describe_bank();
        for (auto const* const name : {"alice", "bob", "mallory"}) {
            auto const& member = village_.member(name);
            create_directories(packed / name);
            copy(member.dir(), packed / name / "state", whole_folder);
            copy(member.downloads(), packed / name / "Downloads", whole_folder);
            facts_["ports"][name] = member.peer_port();
            village_.start(name);
            facts_["members"][name] = village_.describe(name);
            village_.member(name).stop();
        }
        facts_["settled totals"] = {
            {"alice", alices_grant + 6 + bobs_bill_}, {"bob", bobs_grant + 100 - bobs_bill_}, {"mallory", 2}};

        Postgres postgres;
        auto const database = postgres.new_database().text;
        village_.bank({"migrate", "--database", database});
        output_of({"pg_dump", "--no-owner", "--no-privileges", "--file", packed / "bank.sql", database});
        // Older versions of psql do not know these two lines.
        output_of({"sed", "-i", "-E", R"(/^\\(un)?restrict /d)", packed / "bank.sql"});

        output_of({"tar", "-cJf", target / "folders.tar.xz", "--owner=0", "--group=0", "--numeric-owner", "-C",
                   packed.path(), "alice", "bob", "mallory", "bank", "bank.sql"});
        write_text(target / "folders.json", facts_.dump(1) + '\n');
    }

private:
    /// The second byte of a stored contract.
    static constexpr char const* purchase_record = "x'00'";
    static constexpr char const* sale_record = "x'01'";

    void join(std::string const& name, std::int64_t credit) {
        village_.start(name);
        auto const& member = village_.member(name);
        member.call("session-set", {{"download-dir", portable_downloads}, {"max-price", 100'000'000}});
        member.quid({"join", village_.bank({"invite", "--credit", std::to_string(credit), "--note", name})});
    }

    static Path share(Daemon& owner, std::string const& name, CommandLine const& options) {
        auto torrent = owner.create(owner.downloads() / name, options);
        auto const id = torrents_of(owner, {"id"}).at(name).at("id");
        owner.call("torrent-set-location", {{"ids", id}, {"location", portable_downloads}, {"move", false}});
        owner.await(id, "state", "seeding");
        return torrent;
    }

    /// Of one KiB, so that the price comes out even.
    void order(Daemon const& buyer, std::string const& name, std::int64_t price) {
        write_noise(alice_.downloads() / name, 1024);
        auto const* const version = std::array{"--v1", "--v2", "--hybrid"}.at(orders_++ % 3);
        buyer.quid(
            {"add", share(alice_, name, {"--price", std::to_string(price << 20), version}), "--peer", alice_.peer()});
    }

    void sell(std::string const& name, std::int64_t price) {
        order(bob_, name, price);
        facts_["prices"][name] = price;
        bobs_bill_ += price;
    }

    /// Each has one of two pieces. Which of them orders is left to chance, so both are held.
    void barter(std::string const& name, char const* held_record) {
        constexpr std::size_t piece = 16384;
        auto const whole = std::string(piece, name[5]) + std::string(piece, name[6]);
        write_text(alice_.downloads() / name, whole);
        auto const torrent = share(alice_, name, {"--piece-size", "16K"});
        alice_.quid({"remove", name});
        for (auto* const member : {&alice_, &bob_}) {
            hold_key(*member, name, held_record);
            write_text(member->downloads() / name,
                       std::string(whole).replace(member == &bob_ ? 0 : piece, piece, piece, 0));
            member->quid({"add", torrent});
            member->await(torrents_of(*member, {"id"}).at(name).at("id"), "percentDone", 0.5);
        }
        bob_.quid({"set", name, "--peer", alice_.peer()});
        for (auto const* const member : {&alice_, &bob_}) {
            wait_for_row(*member, "trades.db", "contracts", naming("record", name));
        }
        facts_["prices"][name] = 0;
    }

    void hold(Daemon const& member, char const* store, std::string_view write, std::string const& condition) {
        auto const name = fmt::format("hold{}", triggers_.size());
        run_sql(member.dir() / store,
                fmt::format("CREATE TRIGGER {} BEFORE {} WHEN {} BEGIN SELECT RAISE(ABORT, 'held'); END", name, write,
                            condition));
        triggers_.emplace_back(member.dir() / store, name);
    }

    /// Lets the contract be stored, but not the other side's key.
    void hold_key(Daemon const& member, std::string const& torrent, char const* record) {
        hold(member, "trades.db", "INSERT ON contracts",
             fmt::format("{} AND substr(NEW.record, 2, 1) = {} AND NEW.id IN (SELECT id FROM contracts)",
                         naming("NEW.record", torrent), record));
    }

    static void wait_for_row(Daemon const& member, char const* store, char const* table, std::string const& condition) {
        auto const query = fmt::format("SELECT 1 FROM {} WHERE {}", table, condition);
        wait_until(query, [&] { return !run_sql(member.dir() / store, query).empty(); });
    }

    Village village_;
    Daemon& alice_ = village_.member("alice");
    Daemon& bob_ = village_.member("bob");
    std::vector<std::pair<Path, std::string>> triggers_;
    std::size_t orders_ = 0;
    std::int64_t bobs_bill_ = 0;
    Json facts_;
};

} // namespace

TEST_CASE("Make the data folders of this release", "[.make]") {
    Founding story;
    story.found_community();
    story.make_choices();
    story.spend_twice();
    story.trade_under_two_keys();
    story.stop_in_mid_trade();
    story.pack(std::filesystem::current_path());
    REQUIRE(std::filesystem::exists("folders.tar.xz"));
}

} // namespace quid::test
