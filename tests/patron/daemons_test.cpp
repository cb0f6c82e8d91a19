// Patrons and seeders as real processes.
#include "quid/tests/support/catch.hpp"

#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {
namespace {

using Catch::Contains;

/// With so long a period, the only rounds are those that a test asks for.
CommandLine rarely(std::int64_t budget) {
    return {"patron", "on", "--budget", std::to_string(budget), "--every", "365d"};
}

/// Returns its hash.
std::string publish_file(MemberDaemon& member, std::filesystem::path const& file, CommandLine const& options = {}) {
    member.create(file, options);
    auto const name = file.filename().string();
    member.quid({"publish", name});
    return member.field(member.torrent(name).at("id"), "hashString");
}

Json ward_of(MemberDaemon const& patron, std::string const& hash) {
    auto const status = patron.call("patron-get");
    for (auto const& torrent : status.at("torrents")) {
        if (torrent.at("hash") == hash) {
            return torrent;
        }
    }
    return Json::object();
}

void await_stipend(MemberDaemon const& patron, std::string const& hash) {
    REQUIRE(eventually([&] { return ward_of(patron, hash).value("purse", 0) > 0; }));
}

/// A busy machine may miss the deadline of a round, which then costs nothing.
Outcome round_in_time(MemberDaemon const& patron, std::string const& torrent) {
    Outcome outcome;
    REQUIRE(eventually(
        [&] {
            outcome = patron.try_quid({"patron", "round", torrent});
            return outcome.err.find("in time") == std::string::npos;
        },
        3 * patience));
    return outcome;
}

bool has_no_files(MemberDaemon const& member) {
    return !exists(member.downloads()) || is_empty(member.downloads());
}

} // namespace

TEST_CASE("A member with no credit and nothing to publish earns its way in") {
    LocalCommunity community;
    auto& publisher = community.add_member(0);
    auto& patron = community.add_member(300);
    auto& newcomer = community.add_member(0);
    auto const rarity = publish_file(publisher, write_noise(publisher / "rarity", 1 << 20), {"--price", "0"});
    auto const film_file = write_noise(publisher / "film", 4 << 20);
    auto const film = publish_file(publisher, film_file);

    newcomer.quid({"add", rarity, "--wait"});
    publisher.quid({"remove", "rarity"});
    newcomer.quid({"add", film});
    newcomer.await(2, "waitReason", "no-credit");

    // The rounds come by themselves, a few seconds apart.
    patron.quid({"patron", "add", rarity});
    patron.quid({"patron", "on", "--budget", "2000", "--every", "1m"});
    newcomer.await(2, "state", "seeding");
    patron.quid({"patron", "off"});
    CHECK(contents_of(newcomer.downloads() / "film") == contents_of(film_file));

    REQUIRE(payments_settle({&publisher, &patron, &newcomer}));
    auto const wages = newcomer.credits("earned");
    CHECK(wages >= 4);
    CHECK(eventually([&] { return newcomer.field(1, "earned") == wages; }));
    CHECK(newcomer.credits("total") == wages - 4);
    CHECK(publisher.credits("total") == 4);
    CHECK(patron.credits("total") == 300 - wages);
    CHECK(patron.torrent_count() == 0);
    CHECK(has_no_files(patron));
    CHECK_NOTHROW(community.audit());
}

TEST_CASE("A patron looks after the catalogue's rare torrents of each format, and does not count as demand") {
    LocalCommunity community;
    auto& keeper = community.add_member(0);
    auto& patron = community.add_member(300);
    std::vector<std::string> hashes;
    for (std::string const format : {"v1", "v2", "hybrid"}) {
        hashes.push_back(
            publish_file(keeper, write_sample_folder(keeper / format), {"--" + format, "--piece-size", "32K"}));
    }
    auto const zeros =
        publish_file(keeper, write_text(keeper / "zeros", std::string(2 << 20, '\0')), {"--piece-size", "32K"});
    auto command = rarely(48);
    command.emplace_back("--catalogue");
    patron.quid(command);
    REQUIRE(eventually(
        [&] { return patron.quid_json({"search"}).size() == 4 && patron.call("patron-get").at("too-new") == 4; }));
    CHECK(patron.call("patron-get").at("torrents").empty());

    patron.quid({"patron", "on", "--least-age", "0"});
    for (auto const& hash : {hashes[0], hashes[1], hashes[2], zeros}) {
        await_stipend(patron, hash);
    }
    // Twice the size, and one distinct piece.
    CHECK(ward_of(patron, zeros).at("gap-seconds").get<double>() >
          4 * ward_of(patron, hashes[0]).at("gap-seconds").get<double>());

    // These rounds go by the stored metadata and piece hashes.
    patron.restart();
    for (auto const& hash : {hashes[1], hashes[2]}) {
        await_stipend(patron, hash);
        CHECK_THAT(round_in_time(patron, hash).out, Contains("Paid 6 credits"));
    }
    auto const capped = patron.try_quid({"patron", "round", hashes[0]});
    CHECK(capped.status == 1);
    CHECK_THAT(capped.err, Contains("all that one member can"));
    patron.quid({"patron", "add", hashes[0]});
    CHECK_THAT(round_in_time(patron, hashes[0]).out, Contains("to 1 seeder"));

    // A seeder that does not answer keeps the patron in the swarm.
    keeper.process().signal(SIGSTOP);
    patron.call("patron-round", {{"torrent", hashes[0]}});
    auto& onlooker = community.add_member(0);
    auto const entries = onlooker.quid_json({"search", hashes[0]});
    keeper.process().signal(SIGCONT);
    CHECK(entries.at(0).at("downloaders") == 0);

    patron.quid({"patron", "remove", zeros});
    patron.restart();
    await_stipend(patron, hashes[1]);
    CHECK(ward_of(patron, zeros).empty());
    CHECK(has_no_files(patron));
}

TEST_CASE("A patron's budget holds across kills") {
    LocalCommunity community;
    auto& keeper = community.add_member(0);
    auto& patron = community.add_member(300);
    auto const hash = publish_file(keeper, write_noise(keeper / "rarity", 1 << 20));
    CHECK(patron.try_quid({"patron", "on"}).status == 2);
    CHECK(patron.try_quid({"patron", "add", "no such thing"}).status == 1);
    patron.quid({"patron", "add", hash});
    CHECK_THAT(patron.try_quid({"patron", "round", hash}).err, Contains("is off"));
    patron.quid(rarely(16));

    patron.call("patron-round", {{"torrent", hash}});
    REQUIRE(eventually([&] { return patron.call("patron-get").at("spent") == 6; }));
    patron.restart(SIGKILL);
    CHECK(patron.call("patron-get").at("spent") == 6);
    REQUIRE(round_in_time(patron, hash).status == 0);
    patron.restart(SIGKILL);
    CHECK_THAT(patron.try_quid({"patron", "round", hash}).err, Contains("the budget has 4 left"));
    CHECK(keeper.credits("earned") <= 12);
}

TEST_CASE("A patron pays for a torrent that it has itself, and its user may add one in the middle of a round") {
    LocalCommunity community;
    auto& keeper = community.add_member(0);
    auto& patron = community.add_member(300);
    auto const file = write_noise(keeper / "rarity", 2 << 20);
    auto const hash = publish_file(keeper, file);
    patron.quid({"patron", "add", hash});
    patron.quid(rarely(100));
    await_stipend(patron, hash);

    keeper.process().signal(SIGSTOP);
    patron.call("patron-round", {{"torrent", hash}});
    patron.quid({"add", hash});
    keeper.process().signal(SIGCONT);
    patron.await(1, "state", "seeding");
    CHECK(contents_of(patron.downloads() / "rarity") == contents_of(file));
    REQUIRE(eventually([&] { return ward_of(patron, hash).at("in-round") == false; }));

    // Two seeds have no other reason to stay connected.
    patron.await(1, "peersConnected", 0);
    CHECK_THAT(round_in_time(patron, "1").out, Contains("Paid 22 credits"));
    CHECK(patron.field(1, "spent") == 2);
    patron.quid({"pause", "1"});
    CHECK_THAT(patron.try_quid({"patron", "round", "1"}).err, Contains("not running"));
}

} // namespace quid::test
