// The catalogue's commands, with real daemons and a real bank.
#include "members.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/catalogue/copy/copy.hpp"
#include "quid/daemon/services/server_catalogue.hpp"

namespace quid::test {

TEST_CASE("a member finds what another has published, and fetches it by its hash") {
    LocalCommunity community;
    auto& alice = community.add_member(100);
    auto const hash = share(alice, "Amélie.2001.mkv", {"--price", "2048"});
    auto& bob = community.add_member(100);
    CHECK(names_found(bob).empty());
    alice.quid({"publish", "1", "--description", "One line\r\nand\ta second", "--tag", "Film", "--tag", " Film "});

    // Bob's copy does not have it yet.
    auto const inspected = bob.call("torrent-inspect", {{"filename", hash}});
    CHECK(inspected.at("size") == 2 << 20);
    CHECK_THAT(inspected.at("magnet"), Catch::Contains("&x.price=2048"));
    CHECK(bob.call("torrent-cost", {{"filename", "magnet:?xt=urn:btih:" + hash}}).at("cost") == 4);
    auto const entry = bob.quid_json({"search", "AMELIE", "second"}).at(0);
    CHECK(entry.at("hash") == hash);
    CHECK(entry.at("cost") == 4);
    CHECK(entry.at("description") == "One line\nand a second");
    CHECK(entry.at("tags") == Json::array({"Film"}));
    CHECK(entry.at("ours") == false);
    CHECK(eventually([&] { return bob.quid_json({"search"}).at(0).at("seeders") == 1; }));
    CHECK(names_found(alice, {"--mine"}).size() == 1);

    auto const digits = split(split(bob.quid({"search"}), '\n').at(1), ' ').front();
    CHECK(digits.size() < hash.size());
    check_refusal(bob.try_quid({"add", "0123456789ab"}), "no entry");
    CHECK_THAT(bob.quid({"add", digits, "--max-price", "2048", "--wait"}), Catch::Contains("costs 4 credits"));
    CHECK(contents_of(bob.downloads() / "Amélie.2001.mkv") == contents_of(alice / "Amélie.2001.mkv"));

    check_refusal(bob.try_quid({"unpublish", digits}), "");
    bob.quid({"report", digits, "it is", "mislabelled"});
    CHECK_THAT(community.quid({"bank", "catalogue", "reports"}), Catch::Contains("it is mislabelled"));

    alice.quid({"set", "1", "--price", "512"});
    CHECK(eventually([&] { return bob.quid_json({"search"}).at(0).at("cost") == 1; }));
    CHECK(bob.quid_json({"search"}).at(0).at("description") == entry.at("description"));

    CHECK_THAT(alice.quid({"remove", "1"}), Catch::Contains("quid unpublish " + hash));
    CHECK(names_found(bob).size() == 1);
    alice.quid({"unpublish", digits});
    CHECK(comes_to_list(bob, {}));
}

TEST_CASE("a lying entry spends no more than it showed, and captures no public link") {
    LocalCommunity community;
    auto& mallory = community.add_member(0);
    mallory.create(write_noise(mallory / "large", 40 << 20), {"--v1", "--piece-size", "1M"});
    std::string const hash = mallory.torrent("large").at("hash");
    catalogue::Listing lie{.name = "small", .size = 1 << 20};
    std::ranges::copy(must(from_hex(hash)), lie.torrent.bytes.begin());
    catalogue::Listing const cheap{.torrent = {{7}}, .name = "cheap", .size = gibibyte, .price = Price{100}};
    services::ServerCatalogue(must(services::ServerFolder::open(community.dir(), services::ServerRole::bank)))
        .use([&](catalogue::server::Keeper& keeper) {
            must(keeper.publish(wall_clock(), Pseudonym(), cheap));
            return must(keeper.publish(wall_clock(), Pseudonym(), lie));
        });

    auto& bob = community.add_member(100);
    REQUIRE(comes_to_list(bob, {"cheap", "small"}));
    for (auto const* const more : {"&dn=public", "&tr=http://127.0.0.1:1/announce"}) {
        auto const link = bob.call("torrent-inspect", {{"filename", "magnet:?xt=urn:btih:" + hash + more}});
        CHECK_THAT(link.at("magnet"), !Catch::Contains("x.quid"));
    }

    // As Sonarr adds it. One credit is listed, and 2 are for rounding.
    bob.call("torrent-add", {{"filename", bob.quid_json({"search", "small"}).at(0).at("magnet")}});
    CHECK(bob.field(1, "budget") == 3);
    REQUIRE(eventually([&] { return bob.field(1, "spent") > 0 && bob.field(1, "waitReason") == "budget-used"; }));
    CHECK(bob.field(1, "spent") <= 3);

    bob.quid({"add", to_hex(cheap.torrent)});
    CHECK(bob.field(2, "maxPrice") == 100);
    CHECK(bob.field(2, "budget") == 104);
}

TEST_CASE("what nobody could fetch is not published") {
    MemberDaemon outsider;
    share(outsider, "alone");
    check_refusal(outsider.try_quid({"publish", "1"}), "quid join");
    check_refusal(outsider.try_quid({"search"}), "quid join");

    LocalCommunity community;
    auto& alice = community.add_member(100);
    share(alice, "ordinary", {"--free"});
    check_refusal(alice.try_quid({"publish", "1"}), "quid set 1 --price");
    alice.quid({"set", "1", "--price", "10"});
    alice.quid({"pause", "1"});
    check_refusal(alice.try_quid({"publish", "1"}), "quid resume 1");
    alice.quid({"resume", "1"});
    alice.call("session-set", {{"member-tracker-enabled", false}});
    check_refusal(alice.try_quid({"publish", "1"}), "member-tracker-enabled");
    alice.call("session-set", {{"member-tracker-enabled", true}});
    check_refusal(alice.try_quid({"publish", "1", "--description", "\x1b[2J"}), "control character");

    alice.quid({"add", "magnet:?xt=urn:btih:" + std::string(40, 'a'), "--price", "1"});
    check_refusal(alice.try_quid({"publish", "2"}), "not complete");
    alice.quid({"add", fmt::format("magnet:?xt=urn:btih:{}&x.quid={}", std::string(40, 'b'), std::string(64, 'c'))});
    check_refusal(alice.try_quid({"publish", "3"}), "another community");
    share(alice, "private", {"--free", "--private", "--tracker", "http://127.0.0.1:1/announce"});
    check_refusal(alice.try_quid({"publish", "private"}), "private tracker");
    CHECK(names_found(alice).empty());

    alice.quid({"publish", "ordinary"});
    CHECK(comes_to_list(alice, {"ordinary"}));

    auto const name_tracker = [&](std::string const& url) {
        must(services::ServerCatalogue(must(services::ServerFolder::open(community.dir(), services::ServerRole::bank)))
                 .use([&](catalogue::server::Keeper& keeper) {
                     return keeper.change_profile([&](catalogue::Profile& profile) {
                         profile.tracker = quid::community::Server{url};
                         return Result<>();
                     });
                 }));
    };
    auto const comes_to_say = [&](std::string const& words, int status) {
        return eventually([&] {
            alice.quid({"search"});
            auto const outcome = alice.try_quid({"publish", "ordinary"});
            return outcome.status == status && outcome.err.find(words) != std::string::npos;
        });
    };
    name_tracker(fmt::format("https://127.0.0.1:{}", free_port()));
    CHECK(comes_to_say("Members may not find this daemon", 0));
    name_tracker("https://tracker.onion:1");
    CHECK(comes_to_say("run one apart", 1));
}

TEST_CASE("whoever has a dead torrent hears of a request, and everyone of a notice once") {
    LocalCommunity community;
    auto& alice = community.add_member(100);
    auto& bob = community.add_member(100);
    auto const hash = share(alice, "rare");
    alice.quid({"publish", "1"});
    alice.quid({"pause", "1"});
    community.quid({"bank", "describe", "--name", "Film club", "--contact", "op@club.example"});
    community.quid({"bank", "notice", "Closed\non Monday"});
    bob.quid({"request", hash.substr(0, 12)});
    check_refusal(alice.try_quid({"request", hash}), "has all of it");

    REQUIRE(eventually([&] { return !alice.quid_json({"community"}).at("wanted").empty(); }));
    auto const facts = alice.quid_json({"community"});
    CHECK(facts.at("name") == "Film club");
    CHECK(facts.at("wanted").at(0).at("earnings") == 2);
    CHECK(eventually([&] { return alice.process().err().find("would earn 2 credits") != std::string::npos; }));
    CHECK_THAT(alice.quid({"list"}), Catch::Contains("earn you up to 2 credits") && Catch::Contains("on Monday"));
    alice.restart();
    alice.quid({"resume", "1"});
    alice.await(1, "state", "seeding");
    CHECK_THAT(alice.quid({"list"}), !Catch::Contains("earn you") && !Catch::Contains("on Monday"));
    CHECK_THAT(alice.quid({"community"}), Catch::Contains("op@club.example") && Catch::Contains("on Monday"));
}

TEST_CASE("the copy outlives the bank's absence and its own damage, and mends a restored catalogue") {
    LocalCommunity community;
    auto& alice = community.add_member(100);
    for (auto const* const name : {"kept", "withdrawn", "lost", "removed", "pending"}) {
        share(alice, name);
    }
    alice.quid({"publish", "kept"});
    alice.quid({"publish", "withdrawn"});
    community.stop();
    auto const copy_catalogue = [](std::filesystem::path const& from, std::filesystem::path const& to) {
        for (auto const* const file : {"catalogue.db", "catalogue.db-wal"}) {
            remove(to / file);
            if (exists(from / file)) {
                std::filesystem::copy_file(from / file, to / file);
            }
        }
    };
    TempFolder const backup;
    copy_catalogue(community.dir(), backup / "");

    alice.restart();
    REQUIRE(eventually([&] { return alice.try_quid({"search"}).err.find("out of date") != std::string::npos; }));
    CHECK(names_found(alice) == std::vector<std::string>{"kept", "withdrawn"});

    alice.stop();
    auto const saved = read_text(alice.dir() / catalogue::copy_file);
    write_text(alice.dir() / catalogue::copy_file,
               saved.substr(0, 4 * 4096) + std::string(saved.size() - 4 * 4096, 'x'));
    alice.start();
    // It might be a community's torrent, which must stay out of the DHT.
    check_refusal(alice.try_quid({"add", std::string(40, 'a')}), "has not been read yet");
    community.start();
    CHECK(names_found(alice, {"--mine"}) == std::vector<std::string>{"kept", "withdrawn"});

    alice.quid({"unpublish", "withdrawn"});
    alice.quid({"publish", "lost", "--description", "its words"});
    alice.quid({"publish", "removed"});
    community.quid({"bank", "catalogue", "remove", alice.torrent("removed").at("hash")});
    REQUIRE(comes_to_list(alice, {"kept", "lost"}));
    REQUIRE(eventually([&] { return alice.process().err().find("removed has been taken out") != std::string::npos; }));

    community.quid({"bank", "catalogue", "approve-first", "on"});
    CHECK_THAT(alice.quid({"publish", "pending"}), Catch::Contains("once it is approved"));

    community.stop();
    copy_catalogue(backup / "", community.dir());
    community.start();
    auto& bob = community.add_member(100);
    alice.quid({"search"});
    CHECK(comes_to_list(bob, {"kept", "lost", "pending"}));
    CHECK(names_found(bob, {"its words"}) == std::vector<std::string>{"lost"});
}

} // namespace quid::test
