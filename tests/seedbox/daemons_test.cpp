// The seedbox among real daemons. A file of 4 MiB costs 4 credits, and is allowed 16 more for rounding.
#include "quid/base/text.hpp"
#include "quid/daemon/node/seedbox/store.hpp"
#include "quid/daemon/services/server_catalogue.hpp"
#include "quid/daemon/services/server_folder.hpp"
#include "quid/store/database.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/harness/wrong_clock.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

using Catch::Contains;

struct Fairground {
    LocalCommunity community;
    MemberDaemon& publisher = community.add_member(0);
    MemberDaemon& box = community.add_member(200);

    /// Returns its hash.
    std::string publish(std::string const& name, CommandLine const& options = {}, std::size_t size = 4 << 20) {
        publisher.create(write_noise(publisher / name, size), options);
        publisher.quid({"publish", name});
        return publisher.torrent(name).at("hash");
    }

    /// With this trial a round takes two seconds, or one after a purchase, and a price holds for twenty.
    void turn_on(CommandLine options) const {
        options.insert(options.begin(), {"seedbox", "on", "--trial", "1h"});
        box.quid(options);
    }

    [[nodiscard]] Json report() const { return box.quid_json({"seedbox"}); }
    [[nodiscard]] Json choice(std::string const& name) const {
        auto const choices = report().at("choices");
        auto const found = std::ranges::find_if(choices, [&](Json const& each) { return each.at("name") == name; });
        return found == choices.end() ? Json::object() : *found;
    }
    [[nodiscard]] bool comes_to(std::string const& name, std::string const& state) const {
        return eventually([&] { return choice(name).value("state", "") == state; });
    }
    [[nodiscard]] bool comes_to_say(std::string const& words) const {
        return eventually([&] { return report().at("status").get<std::string>().find(words) != std::string::npos; });
    }
    [[nodiscard]] std::filesystem::path file_of(std::string const& name) const {
        return std::filesystem::path(box.torrent(name).at("folder").get<std::string>()) / name;
    }

    /// As if the daemon had run for so much longer.
    void let_pass(Duration time) {
        box.stop();
        {
            node::SeedboxStore store(box.dir());
            store.save({}, store.run_time() + time);
        }
        box.start();
    }
};

} // namespace

TEST_CASE_METHOD(Fairground, "A seedbox buys what is wanted, undercuts, earns, survives a kill and drops") {
    auto const hash = publish("wanted");
    publish("ignored");
    auto& buyer = community.add_member(100);
    buyer.quid({"add", hash, "--budget", "0"});
    box.create(write_noise(box / "own", 1 << 20));
    // The user's own copy lies just where the torrent would go.
    auto const users_copy = write_noise(box.downloads() / "Quid seedbox" / hash.substr(0, 12) / "wanted", 4 << 20);
    CHECK(report().at("on") == false);

    turn_on({"--space", "100M", "--budget", "100", "--lowest", "900"});
    REQUIRE(comes_to("wanted", "seeding"));
    CHECK(choice("wanted").at("reason") == "It had 1 downloader for 1 seeder.");
    CHECK(eventually([&] { return choice("wanted").at("cost") == 4 && report().at("budget_used") == 4; }));
    CHECK(report().at("space_used") == (4 << 20) + 4096);
    CHECK(box.torrent("wanted").at("seedbox") == true);
    CHECK(eventually([&] { return box.torrent("wanted").at("seeders") == 2; }));
    auto const bought = file_of("wanted");
    CHECK(contents_of(bought) == contents_of(publisher / "wanted"));

    let_pass(std::chrono::minutes(1));
    CHECK(eventually([&] { return box.torrent("wanted").at("price") == 900; }));
    publisher.quid({"pause", "wanted"});
    buyer.quid({"set", "1", "--budget", "50"});
    buyer.await(1, "percentDone", 1);
    REQUIRE(payments_settle({&publisher, &box, &buyer}));
    std::int64_t const paid = buyer.field(1, "spent");
    CHECK(paid > 0);
    CHECK(eventually([&] { return choice("wanted").at("earned") == paid; }));

    box.restart(SIGKILL);
    publisher.quid({"resume", "wanted"});
    REQUIRE(comes_to("wanted", "seeding"));
    CHECK(report().at("cost") == 4);
    CHECK(report().at("earned") == paid);
    CHECK(box.torrent("wanted").at("earned_lately") == paid);
    CHECK_THAT(box.quid({"show", "wanted"}), Contains(fmt::format("{} in the last 7 days", paid)));

    let_pass(std::chrono::minutes(1));
    CHECK(eventually([&] { return box.torrent("wanted").at("price") > 900; }));

    let_pass(std::chrono::hours(2));
    REQUIRE(comes_to("wanted", "dropped"));
    CHECK_THAT(choice("wanted").at("ending"), Contains("earned nothing"));
    CHECK(choice("wanted").at("earned") == paid);
    CHECK(eventually([&] { return !exists(bought.parent_path()); }));
    CHECK(report().at("choices").size() == 1);
    CHECK(box.torrent_count() == 1);
    CHECK(box.torrent("own").at("state") == "seeding");
    CHECK(contents_of(users_copy) == contents_of(publisher / "wanted"));
    CHECK_NOTHROW(community.audit());
}

TEST_CASE_METHOD(Fairground, "What the user adds, changes, keeps or pauses is never dropped") {
    std::map<std::string, std::string> hashes;
    for (auto const* const name :
         {"own", "added", "labelled", "kept", "published", "edited", "paused", "removed", "left"}) {
        hashes[name] = publish(name, {"--price", "0"}, 1 << 20);
    }
    box.quid({"add", hashes["own"]});
    box.await(1, "percentDone", 1);
    auto const script = write_text(box / "script", fmt::format("#!/bin/sh\ntouch '{}'\n", (box / "ran").string()));
    permissions(script, std::filesystem::perms::owner_all);
    box.quid({"settings", "script-torrent-added-filename", script});
    hashes.erase("own");

    turn_on({"--space", "100M", "--budget", "0"});
    std::map<std::string, std::filesystem::path> files;
    for (auto const& [name, hash] : hashes) {
        REQUIRE(comes_to(name, "seeding"));
        files[name] = file_of(name);
    }
    box.quid({"add", hashes["added"]});
    box.quid({"set", "labelled", "--label", "mine"});
    box.quid({"seedbox", "keep", "kept"});
    publisher.quid({"unpublish", hashes["published"]});
    box.quid({"publish", "published"});
    box.quid({"pause", "paused"});
    box.quid({"remove", "removed"});
    auto const note = write_text(files["left"].parent_path() / "note", "the user's");
    CHECK(box.try_quid({"seedbox", "keep", "own"}).status == 1);
    box.stop(SIGKILL);
    write_text(files["edited"], read_text(files["edited"]).replace(0, 4, "tags"));
    box.start();
    REQUIRE(comes_to("edited", "yours"));

    box.quid({"seedbox", "--space", "1M"});
    REQUIRE(comes_to("left", "dropped"));
    CHECK(comes_to_say("have left 10 B"));
    CHECK(exists(note));
    for (auto const& [name, file] : files) {
        CHECK(exists(file) == (name != "left"));
    }
    for (auto const* const name : {"added", "labelled", "kept", "published", "edited"}) {
        CHECK(choice(name).at("state") == "yours");
        CHECK(box.field(hashes[name], "ownBudget").is_null());
    }
    CHECK(choice("removed").at("state") == "removed");
    CHECK(choice("own").empty());
    CHECK(box.torrent_count() == 7);

    // A pause only suspends the seedbox's say.
    box.quid({"resume", "paused"});
    CHECK(comes_to("paused", "dropped"));
    box.quid({"seedbox", "--space", "100M"});
    CHECK(comes_to_say("No other torrent"));
    CHECK(box.torrent_count() == 6);
    CHECK_FALSE(exists(box / "ran"));
}

TEST_CASE_METHOD(Fairground, "The budget holds over a kill and a step of the clock, with the default times") {
    for (auto const* const name : {"first", "second"}) {
        box.quid({"request", publish(name)});
    }
    REQUIRE(eventually([&] {
        auto const entries = box.quid_json({"search"});
        return std::ranges::count_if(
                   entries, [](Json const& each) { return each.at("seeders") == 1 && each.at("requests") == 1; }) == 2;
    }));
    box.quid({"seedbox", "on", "--space", "1G", "--budget", "40"});
    REQUIRE(eventually([&] { return box.torrent_count() == 1; }));
    box.restart(SIGKILL);
    box.await(1, "percentDone", 1);
    REQUIRE(eventually([&] { return box.field(1, "spent") == 4 && box.field(1, "budget") == 4; }));

    box.stop(SIGKILL);
    box.start(with_clock_ahead("+2h"));
    box.quid({"seedbox", "--every", "1h"});
    box.quid({"pause", "1"});
    REQUIRE(box.field(1, "editDate") > box.field(1, "doneDate").get<std::int64_t>() + 3600);
    CHECK(report().at("budget_used") == 4);
    box.restart();
    box.quid({"resume", "1"});
    CHECK(comes_to_say("half of the budget"));
    CHECK(box.torrent_count() == 1);

    let_pass(std::chrono::hours(1));
    CHECK(comes_to("first", "seeding"));
    CHECK(comes_to("second", "seeding"));
}

TEST_CASE_METHOD(Fairground, "A torrent that is larger than listed is dropped before it costs anything") {
    publisher.create(write_noise(publisher / "large", 20 << 20), {"--v1"});
    std::string const hash = publisher.torrent("large").at("hash");
    catalogue::Listing lie{.name = "small", .size = 1 << 20};
    std::ranges::copy(must(from_hex(hash)), lie.torrent.bytes.begin());
    services::ServerCatalogue(must(services::ServerFolder::open(community.dir(), services::ServerRole::bank)))
        .use([&](catalogue::server::Keeper& keeper) { return must(keeper.publish(wall_clock(), Pseudonym(), lie)); });
    box.quid({"request", hash});

    turn_on({"--space", "10M", "--budget", "100"});
    REQUIRE(comes_to("small", "dropped"));
    CHECK_THAT(choice("small").at("ending"), Contains("larger than the catalogue says"));
    CHECK(box.credits("total") == 200);
    CHECK(eventually([&] { return report().at("budget_used") == 0 && report().at("space_used") == 0; }));
    CHECK(box.torrent_count() == 0);
}

TEST_CASE_METHOD(Fairground, "A torrent whose many files do not fit is dropped before it costs anything") {
    for (int file = 0; file < 300; ++file) {
        write_text(publisher / "crumbs" / std::to_string(file), "x");
    }
    publisher.create(publisher / "crumbs", {"--v1"});
    publisher.quid({"publish", "crumbs"});
    std::string const hash = publisher.torrent("crumbs").at("hash");
    box.quid({"request", hash});
    REQUIRE(box.quid_json({"search", hash}).at(0).at("size") < 1 << 20);

    turn_on({"--space", "1M", "--budget", "100"});
    REQUIRE(comes_to("crumbs", "dropped"));
    CHECK_THAT(choice("crumbs").at("ending"), Contains("more than its space"));
    CHECK(box.credits("total") == 200);
}

TEST_CASE_METHOD(Fairground, "A seedbox buys nothing without its drive or its store, or when it is turned off") {
    box.quid({"request", publish("film")});
    box.limit_download(1);
    auto const folder = box / "drive" / "seedbox";
    box.stop();
    node::SeedboxStore(box.dir()).save_mount_point(folder, folder.parent_path());
    box.start();
    turn_on({"--space", "100M", "--budget", "100", "--folder", folder});
    CHECK(comes_to_say("is not mounted"));
    CHECK(box.torrent_count() == 0);
    CHECK_FALSE(exists(folder));

    box.quid({"seedbox", "--folder", box / "another"});
    REQUIRE(comes_to("film", "buying"));
    box.await(1, "budget", 20);
    box.quid({"seedbox", "off"});
    box.await(1, "budget", 0);
    box.quid({"seedbox", "on"});
    box.await(1, "budget", 20);

    auto const change_store = [&](char const* sql) {
        box.stop();
        node::SeedboxStore(box.dir()).database().execute(sql);
        box.start();
    };
    change_store("CREATE TRIGGER failing BEFORE INSERT ON clock BEGIN SELECT RAISE(ABORT, 'no room'); END");
    box.await(1, "budget", 0);
    change_store("DROP TRIGGER failing");
    box.await(1, "budget", 20);

    box.stop();
    write_text(box.dir() / node::seedbox_file, std::string(5000, 'x'));
    box.start();
    CHECK(comes_to_say("quid repair"));
    CHECK(box.field(1, "budget") == 0);
    box.stop();
    CHECK_THAT(box.quid({"repair"}), Contains("seedbox.db is damaged"));
    box.start();
    box.limit_download(0);
    CHECK(comes_to("film", "seeding"));
}

TEST_CASE("The seedbox refuses bounds that make no sense, and says why it waits") {
    Daemon const alone;
    auto const check_refused = [&](CommandLine words, int status, std::string const& reason) {
        words.insert(words.begin(), "seedbox");
        auto const outcome = alone.try_quid(words);
        CHECK(outcome.status == status);
        CHECK_THAT(outcome.err, Contains(reason));
    };
    check_refused({"on"}, 1, "needs disk space");
    check_refused({"on", "--space", "500"}, 2, "Give its unit");
    check_refused({"on", "--space", "1G", "--lowest", "9", "--highest", "8"}, 1, "cannot be above");
    check_refused({"--every", "5s"}, 2, "from 1m");
    check_refused({"start"}, 2, "on, off or keep");
    CHECK_THAT(alone.quid({"seedbox"}), Contains("is off"));
    alone.quid({"seedbox", "on", "--space", "1G"});
    CHECK(eventually([&] { return alone.quid({"seedbox"}).find("joined no community") != std::string::npos; }));
}

} // namespace quid::test
