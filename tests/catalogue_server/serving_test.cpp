// The catalogue in a real server, and the operator's commands beside it.
#include "kept.hpp"

#include "quid/daemon/catalogue/server/schema.hpp"
#include "quid/daemon/guests/guest.hpp"
#include "quid/daemon/services/backups.hpp"
#include "quid/daemon/services/server_catalogue.hpp"
#include "quid/daemon/services/wire.hpp"
#include "quid/daemon/tracker/description.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/raw_client.hpp"
#include "quid/tests/local_community/remote_economy.hpp"

namespace quid::test {
namespace {

using Catch::Matchers::Contains;

/// A member's wallet as a guest of the catalogue.
class Patron {
public:
    explicit Patron(RemoteEconomy& economy) : economy_(economy), wallet_(economy.add_remote_member(0)) {}

    Result<catalogue::Reply> ask(catalogue::Request const& request, bool as_publisher) {
        auto const courier = [this](community::Server const&, ByteView envelope) -> Result<Bytes> {
            RawClient client(economy_.community.port());
            client.post(services::catalogue_path, last_envelope = to_bytes(envelope));
            REQUIRE(client.status() == 200);
            return to_bytes(as_bytes(client.answer));
        };
        QUID_TRY(reply, (as_publisher ? publisher_ : reader_).ask(courier, economy_.settings.server, encode(request)));
        return decode<catalogue::Reply>(reply);
    }
    Result<catalogue::Reply> publish(Listing const& listing) { return ask(catalogue::Publish{listing}, true); }
    FeedCopy read() {
        return {wallet_->parameters().value().bank_feed_key,
                [this](catalogue::Read const& asked) { return std::get<catalogue::Page>(must(ask(asked, false))); }};
    }

    Bytes last_envelope;

private:
    RemoteEconomy& economy_;
    Purser& wallet_;
    guests::Credentials credentials_{[this] { return wallet_->parameters(); },
                                     [this](PassScope scope, Digest const& context) {
                                         return wallet_->show_pass(economy_.now, scope, context, std::nullopt);
                                     }};
    guests::Guest reader_{PassScope::catalogue_reader, credentials_};
    guests::Guest publisher_{PassScope::publisher, credentials_};
};

struct Served {
    explicit Served(CommunityOptions const& options = {}) : economy(options) {}

    std::string moderate(CommandLine words) const {
        words.insert(words.begin(), {"bank", "catalogue"});
        return server.quid(words);
    }
    [[nodiscard]] Json listed(std::string const& what) const { return server.quid_json({"bank", "catalogue", what}); }
    [[nodiscard]] std::string health() const {
        RawClient client(server.port());
        client.send("GET /health HTTP/1.1\r\n\r\n");
        REQUIRE(client.status() == 200);
        return client.answer;
    }
    void delete_store() const {
        for (std::string const suffix : {"", "-wal", "-shm"}) {
            remove(server.dir() / ("catalogue.db" + suffix));
        }
    }

    RemoteEconomy economy;
    LocalCommunity& server = economy.community;
    Patron ann{economy};
    TempFolder const shelf;
};

void require_complaint(Outcome const& outcome, std::string const& words, int status = 1) {
    CHECK_THAT(outcome.err, Contains(words));
    REQUIRE(outcome.status == status);
}

} // namespace

TEST_CASE("Members publish and report at a running server, and the operator moderates beside it") {
    Served served({.database = each_backend()});
    auto& [economy, server, ann, shelf] = served;
    Patron bob(economy);
    auto film = listing_of(1, "Ann's \"film\"");
    film.description = "First\n  Publisher:  somebody else";
    auto const hash = to_hex(film.torrent);
    must(ann.publish(film));
    must(ann.publish(listing_of(2)));
    require_refused(bob.publish(film), "another member");
    require_refused(bob.ask(catalogue::Publish{listing_of(3)}, false), "another kind of pass");
    must(bob.ask(catalogue::Report{film.torrent, "Not a film"}, false));
    REQUIRE(bob.read().entries.at(film.torrent).listing == film);

    CHECK(served.listed("list").at(0).at("description") == film.description);
    CHECK(served.moderate({}) == output_of({quid_program(), "bank", "catalogue", "--dir", server.dir(), "list"}));
    CHECK_THAT(served.moderate({"show", hash.substr(0, 6)}), Contains("\n  |   Publisher:  somebody else\n"));
    CHECK_THAT(served.moderate({"reports"}), Contains("Not a film") && Contains(film.name));
    std::string const publisher = served.listed("reports").at(0).at("publisher");
    CHECK(Json::parse(served.moderate({"list", "--publisher", publisher, "--json"})).size() == 2);
    require_complaint(server.try_quid({"bank", "catalogue", "remove", hash, "--all-entries"}), "--stop-publisher", 2);
    served.moderate({"remove", hash, "--stop-publisher", "--all-entries", "--allow-others"});
    REQUIRE(bob.read().entries.empty());
    CHECK(served.listed("barred").size() == 2);
    CHECK(served.listed("publishers").at(0).at("state") == "stopped");
    require_refused(ann.publish(listing_of(3)), "has stopped you");
    served.moderate({"reinstate", publisher.substr(0, 16)});
    must(ann.publish(listing_of(3)));

    served.moderate({"approve-first", "ON"});
    REQUIRE(std::get<Publication>(must(bob.publish(film))) == Publication::awaits_approval);
    require_complaint(server.try_quid({"bank", "catalogue", "approve", "all"}), "catalogue pending");
    CHECK_THAT(served.moderate({"pending"}), Contains(hash));
    served.moderate({"approve", "all"});
    REQUIRE(ann.read().entries.size() == 2);
    served.moderate({"quota", "1"});
    require_put_off(bob.publish(listing_of(4)), "a day");

    community::Server const apart{"https://tracker.invalid:7452", {}};
    server.quid({"bank", "describe", "--name", " Film club\r\n", "--contact", "club@example.org"});
    server.quid({"bank", "notice", "Closed", "on Monday"});
    server.quid({"bank", "tracker", write_text(shelf / "tracker.txt", tracker::describe(apart))});
    require_complaint(server.try_quid({"bank", "describe", "--name", "Two\nlines"}), "one line");
    auto const profile = bob.read().profile;
    CHECK(profile.name == "Film club");
    CHECK(profile.notices.at(0).text == "Closed on Monday");
    CHECK(profile.tracker == apart);
    server.quid({"bank", "notice", "--remove", "1"});
    server.quid({"bank", "tracker", "here"});
    CHECK(server.quid_json({"bank", "notice"}).empty());
    CHECK_FALSE(bob.read().profile.tracker);

    CHECK_THAT(server.stop().err, !Contains(hash.substr(0, 8)) && !Contains(film.name) && !Contains(publisher));
}

TEST_CASE_METHOD(Served, "A stranger reads nothing") {
    RawClient client(server.port());
    guests::Envelope const envelope{PassScope::catalogue_reader, {}, {}, encode(catalogue::Request(catalogue::Read{}))};
    client.post(services::catalogue_path, encode(envelope));
    REQUIRE(client.status() == 200);
    REQUIRE(std::holds_alternative<guests::PassWanted>(must(decode<guests::Reply>(as_bytes(client.answer)))));
    REQUIRE(client.announce(services::catalogue_path, 33 << 10) == 413);
}

TEST_CASE_METHOD(Served, "The longest entry fits in a request that also shows a pass") {
    auto listing = listing_of(1, std::string(catalogue::longest_name, 'n'));
    listing.description.assign(catalogue::longest_description, 'd');
    listing.tags.assign(catalogue::max_tags, std::string(catalogue::longest_tag, 't'));
    must(ann.publish(listing));
    REQUIRE(ann.last_envelope.size() < 16 << 10);
}

TEST_CASE_METHOD(Served, "A lost catalogue is named, stops nothing else, and comes back from a backup") {
    must(ann.publish(listing_of(1)));
    server.quid({"bank", "backup", "-o", shelf / "backup"});
    require_complaint(server.try_quid({"bank", "catalogue", "start-anew"}), "still there");
    auto const metrics = fmt::format("127.0.0.1:{}", free_port());
    auto const read_metrics = [&] {
        return must(http::Client().get(must(http::Url::parse("http://" + metrics + "/metrics")))).body;
    };
    server.stop();
    bool const is_damaged = GENERATE(false, true);
    if (is_damaged) {
        write_text(server.dir() / "catalogue.db", std::string(8192, 'x'));
    }
    server.start({"--metrics", metrics});
    if (!is_damaged) {
        CHECK_THAT(read_metrics(), Contains("quid_catalogue_up 1") && Contains("{state=\"listed\"} 1"));
        delete_store();
    }
    std::string const trouble = is_damaged ? "catalogue.db is damaged" : "catalogue.db is missing";
    require_put_off(ann.publish(listing_of(2)), "out of order");
    CHECK_THAT(server.process().err(), Contains(trouble));
    CHECK_THAT(health(), Contains("its catalogue does not"));
    CHECK_THAT(read_metrics(), Contains("quid_catalogue_up 0") && Contains("quid_bank_accounts"));
    require_complaint(server.try_quid({"bank", "catalogue"}), trouble);
    require_complaint(server.try_quid({"bank", "backup", "-o", shelf / "partial"}), "without its catalogue");
    output_of({quid_program(), "bank", "audit", "--dir", shelf / "partial"});
    require_complaint(run({quid_program(), "bank", "catalogue", "--dir", shelf / "partial"}), "is missing");
    Patron bob(economy);

    server.stop();
    delete_store();
    if (is_damaged) {
        copy_file(shelf / "backup/catalogue.db", server.dir() / "catalogue.db");
    }
    server.start();
    if (!is_damaged) {
        CHECK_THAT(server.process().err(), Contains(trouble));
        moderate({"start-anew"});
    }
    REQUIRE(eventually([&] { return health().starts_with("ok"); }));
    must(ann.publish(listing_of(1, "Still hers")));
    REQUIRE(bob.read().position.length == (is_damaged ? 2 : 1));
}

TEST_CASE_METHOD(Served, "The schedule keeps the last backup that has the catalogue") {
    server.stop();
    auto const folder = must(services::ServerFolder::open(server.dir(), services::ServerRole::bank));
    services::Stores stores(folder, must(folder.open_stores()));
    services::Backups backups(stores, {shelf.path(), 1h, 1});
    Instant const start = std::chrono::sys_days(std::chrono::year(2030) / 1 / 1);
    backups.tick(start);
    delete_store();
    backups.tick(start + 1h);
    backups.tick(start + 2h);
    CHECK(exists(shelf / "bank-2030-01-01-000000/catalogue.db"));
    CHECK_FALSE(exists(shelf / "bank-2030-01-01-010000"));
    CHECK(exists(shelf / "bank-2030-01-01-020000/bank.db"));
    CHECK_THAT(backups.metrics(), Contains("\nquid_backup_failures_total 2\n"));
}

TEST_CASE_METHOD(Served, "The catalogue moves to PostgreSQL with a running bank, and back in a backup") {
    must(ann.publish(listing_of(1)));
    must(ann.publish(listing_of(1, "An edit")));
    must(ann.publish(listing_of(2)));
    must(ann.ask(catalogue::Report{numbered<TorrentId>(1), "Fake"}, false));
    must(ann.ask(catalogue::AskFor{}, false));
    moderate({"remove", to_hex(numbered<TorrentId>(2))});
    auto const before = ann.read().position;
    server.quid({"bank", "migrate", "--database", shared_postgres().new_database().text});
    REQUIRE(ann.read().position == before);
    REQUIRE_FALSE(exists(server.dir() / "catalogue.db"));
    require_refused(ann.publish(listing_of(2)), "has removed");
    must(ann.publish(listing_of(3)));
    require_complaint(server.try_quid({"bank", "catalogue", "start-anew"}), "still there");

    auto const backed_up = ann.read().position;
    server.quid({"bank", "backup", "-o", shelf / "backup"});
    must(ann.publish(listing_of(4)));
    server.stop();
    remove_all(server.dir());
    copy(shelf / "backup", server.dir());
    server.start();
    REQUIRE(ann.read().position == backed_up);
    REQUIRE(listed("reports").size() == 1);
    must(ann.publish(listing_of(4)));
}

TEST_CASE("A catalogue whose store hangs leaves workers for the bank") {
    auto const url = shared_postgres().new_database();
    Served served({.database = url});
    std::vector<Bytes> envelopes;
    for (int member = 0; member < 9; ++member) {
        Patron patron(served.economy);
        must(patron.publish(listing_of(member)));
        must(patron.publish(listing_of(member)));
        envelopes.push_back(patron.last_envelope);
    }
    auto const database = must(store::Database::open(url, catalogue::server::schema));
    std::list<RawClient> waiting;
    database->transact([&] {
        // Each of these waits ten seconds for the lock, one after another.
        for (int round = 0; round < 4; ++round) {
            for (auto const& envelope : envelopes) {
                waiting.emplace_back(served.server.port()).post(services::catalogue_path, envelope);
            }
        }
        served.economy.add_remote_member(0);
        CHECK(served.health().starts_with("ok"));
    });
}

TEST_CASE("A bank of the first release gets a catalogue, once") {
    TempFolder const unpacked;
    output_of({"tar", "-xJf", std::string(QUID_SOURCE) + "/tests/released/0.1.0/folders.tar.xz", "--no-same-owner",
               "-C", unpacked.path(), "bank", "bank.sql"});
    auto const folder = unpacked / "bank";
    auto const database = each_backend();
    if (database) {
        output_of({"psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", unpacked / "bank.sql", database->text});
        write_text(folder / "database.url", database->text);
    }
    Process server(
        {quid_program(), "bank", "serve", "--dir", folder, "--listen", fmt::format("127.0.0.1:{}", free_port())});
    REQUIRE(eventually([&] { return server.err().find("listens on") != std::string::npos; }));
    CHECK_THAT(server.stop().err, !Contains("catalogue"));
    REQUIRE(exists(folder / services::catalogue_mark_file));
    output_of({quid_program(), "bank", "describe", "--name", "Old hands", "--dir", folder});
    CHECK_THAT(output_of({quid_program(), "bank", "describe", "--dir", folder}), Contains("Old hands"));

    if (database) {
        must(store::Database::open(*database, catalogue::server::schema))
            ->execute("DROP SCHEMA quid_catalogue CASCADE");
    } else {
        remove(folder / "catalogue.db");
    }
    require_complaint(run({quid_program(), "bank", "catalogue", "--dir", folder}), "is missing");
    output_of({quid_program(), "bank", "catalogue", "start-anew", "--dir", folder});
    CHECK_THAT(output_of({quid_program(), "bank", "describe", "--dir", folder}), !Contains("Old hands"));
}

TEST_CASE("A new bank has the name and contact that it was given, and a bad one leaves nothing behind") {
    TempFolder const scratch;
    auto const folder = scratch / "bank";
    require_complaint(
        run({quid_program(), "bank", "init", "--dir", folder, "--listen", "127.0.0.1:7450", "--contact", "\033[2J"}),
        "the contact holds a control character");
    REQUIRE_FALSE(exists(folder));
    services::BankPlan const plan{.server = {{"127.0.0.1", 7450}}, .name = "Film club\n", .contact = "Ask Ann"};
    must(services::ServerFolder::create_bank(folder, plan, test_bank_key));
    REQUIRE(Json::parse(output_of({quid_program(), "bank", "describe", "--json", "--dir", folder})) ==
            Json{{"name", "Film club"}, {"contact", "Ask Ann"}});
}

} // namespace quid::test
