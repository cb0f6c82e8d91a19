#include "home.hpp"

namespace quid::test {

TEST_CASE_METHOD(Home, "A closed account leaves its swarms, and its balance opens a new one") {
    auto& closed = community.add_member(10);
    auto& buyer = community.add_member(100);
    closed.create(write_noise(closed / "film", mib));
    closed.quid({"publish", "1"});
    auto const seeders = [&] { return buyer.quid_json({"search", "film"}).at(0).at("seeders"); };
    REQUIRE(eventually([&] { return !buyer.quid_json({"search"}).empty() && seeders() == 1; }));

    require_one_line(community.try_quid({"bank", "close", "9"}), "no account 9");
    community.quid({"bank", "close", "1"});
    CHECK(community.quid_json({"bank", "accounts"}).at(0).at("state") == "closed");
    REQUIRE(eventually([&] { return closed.quid_json({"wallet"}).at("closed") == true; }));
    CHECK(eventually([&] { return seeders() == 0; }));

    community.quid({"bank", "pardon", "1"});
    REQUIRE(eventually([&] { return closed.quid_json({"wallet"}).at("closed") == false; }));
    CHECK(eventually([&] { return seeders() == 1; }));

    closed.stop();
    auto& successor = machines.emplace_back();
    CHECK_THAT(successor.quid({"join", link_in(community.quid({"bank", "reissue", "1"}))}), Contains("10 credits"));
    require_no_blame({&successor, &buyer});
}

} // namespace quid::test
