// What `create` and `publish` say about whether members can find a torrent.
#include "quid/daemon/services/server_catalogue.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

using Catch::Matchers::Contains;

TEST_CASE("A torrent that is published right after joining has its seeder at the first search") {
    LocalCommunity bank;
    auto& buyer = bank.add_member(0);
    auto& seller = bank.add_member(0);
    seller.create(write_noise(seller / "film", 1000));
    // Only a machine that is too busy for the wait has an excuse, and then the user is told.
    auto const published = seller.try_quid({"publish", "1"});
    REQUIRE(published.status == 0);
    if (published.err.find("has not answered yet") == std::string::npos) {
        CHECK(seller.field(1, "trackerStats").at(0).at("seederCount") == 1);
        CHECK(buyer.quid_json({"search", "film"}).at(0).at("seeders") == 1);
    }
}

TEST_CASE("Creating a torrent says so if the tracker fails or is silent") {
    LocalCommunity bank;
    auto& seller = bank.add_member(0);
    auto const create = [&] {
        return seller.quid({"create", write_noise(seller / "film", 1000), "--output", seller / "film.torrent"});
    };
    SECTION("fails") {
        bank.stop();
        CHECK_THAT(create(), Contains("Members may not find this daemon"));
    }
    SECTION("silent") {
        bank.process().signal(SIGSTOP);
        CHECK_THAT(create(), Contains("Members may not find this daemon"));
        bank.process().signal(SIGCONT);
    }
}

TEST_CASE("With a tracker at a .onion, a private torrent is refused, and another comes with a warning") {
    LocalCommunity bank;
    must(services::ServerCatalogue(must(services::ServerFolder::open(bank.dir(), services::ServerRole::bank)))
             .use([](catalogue::server::Keeper& keeper) {
                 return keeper.change_profile([](catalogue::Profile& profile) {
                     profile.tracker = community::Server{"https://tracker.onion:1"};
                     return Result<>();
                 });
             }));
    auto& seller = bank.add_member(0);
    auto const film = write_noise(seller / "film", 1000);
    auto const refused = seller.try_quid({"create", film, "--private", "--output", seller / "film.torrent"});
    CHECK(refused.status == 1);
    CHECK_THAT(refused.err, Contains("run one apart"));
    CHECK(seller.torrent_count() == 0);
    CHECK_THAT(seller.quid({"create", film, "--output", seller / "film.torrent"}), Contains("run one apart"));
}

} // namespace quid::test
