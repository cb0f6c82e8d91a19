#include "fake_trackers.hpp"

#include "quid/base/text.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

TEST_CASE("Default trackers hear of public torrents and of no others") {
    FakeHttpTracker usual;
    FakeHttpTracker refusing(FakeHttpTracker::Habit::refuses);
    FakeHttpTracker own;
    LocalCommunity community;
    auto& member = community.add_member(10);
    Daemon outsider;
    auto const hash_at = [](Daemon const& daemon, int id) { return daemon.field(id, "hashString").get<std::string>(); };
    auto const defaults_of = [](Daemon const& daemon, Json const& id) {
        return std::ranges::count_if(daemon.field(id, "trackerStats"),
                                     [](Json const& each) { return each.at("isDefault") == true; });
    };

    member.create(write_noise(member / "public", 1000), {"--free"});
    member.create(write_noise(member / "private", 1000), {"--free", "--private", "--tracker", own.url()});
    member.create(write_noise(member / "community", 1000));
    member.quid({"settings", "default-trackers", usual.url() + ", " + refusing.url()});
    outsider.call("session-set",
                  {{"default-trackers", "\r\n " + usual.url() + "\r\n\r\n\r\n" + refusing.url() + "\r\n"}});
    CHECK(member.call("session-get").at("default-trackers") == usual.url() + "\n\n" + refusing.url());
    CHECK(outsider.call("session-get").at("default-trackers") == usual.url() + "\n\n" + refusing.url());
    require_refused(member.try_call("session-set", {{"default-trackers", "wss://localhost"}}), "'wss://localhost'");

    REQUIRE(eventually([&] { return usual.has_heard_of(hash_at(member, 1)); }));
    REQUIRE(eventually([&] { return member.quid({"show", "1"}).find("go away") != std::string::npos; }));
    CHECK(member.field(1, "error") == 0);
    CHECK(member.field(1, "trackers").empty());
    CHECK(member.field(1, "magnetLink").get<std::string>().find("tr=") == std::string::npos);
    member.quid({"export", "1", "-o", member / "exported.torrent"});
    CHECK(read_text(member / "exported.torrent").find("announce") == std::string::npos);

    // A link does not show what it will turn out to be.
    auto const link_to = [](std::string const& hash) { return "magnet:?xt=urn:btih:" + hash; };
    auto const private_hash = hash_at(member, 2);
    outsider.call("torrent-add", {{"filename", link_to(private_hash)}, {"trackerAdd", {own.url()}}});
    REQUIRE(eventually([&] { return outsider.field(1, "trackerStats").at(0).at("hasAnnounced") == true; }));
    CHECK(defaults_of(outsider, 1) == 0);
    outsider.call("torrent-set", {{"ids", 1}, {"trackerList", ""}});
    CHECK(defaults_of(outsider, 1) == 0);
    outsider.quid({"add", member / "created-2.torrent"});
    CHECK(outsider.field(1, "isPrivate") == true);
    CHECK(defaults_of(outsider, 1) == 0);

    outsider.quid({"add", link_to(hash_at(member, 1)), "--peer", member.peer(), "--wait"});
    CHECK(defaults_of(outsider, 2) == 2);

    std::string const members_bare(40, 'a');
    std::string const outsiders_bare(40, 'b');
    member.call("torrent-add", {{"filename", link_to(members_bare)}});
    outsider.call("torrent-add", {{"filename", link_to(outsiders_bare)}});
    REQUIRE(eventually([&] { return usual.has_heard_of(outsiders_bare); }));
    for (auto const& hash : {private_hash, hash_at(member, 3), members_bare}) {
        CHECK(defaults_of(member, hash) == 0);
        CHECK_FALSE(usual.has_heard_of(hash));
    }
    member.await(3, "swarmSeeders", 1);

    member.quid({"set", "1", "--price", "5"});
    CHECK(defaults_of(member, 1) == 0);
    outsider.quid({"settings", "default-trackers", ""});
    CHECK(defaults_of(outsider, 2) == 0);
}

} // namespace quid::test
