#include "checks.hpp"

namespace quid::test {

TEST_CASE("A bank that is served from yesterday's backup recovers by itself, and its ledger shows the gap") {
    LocalCommunity community;
    auto& seeder = community.add_member(0);
    TempFolder const scratch;
    community.quid({"bank", "backup", "-o", scratch / "backup"});

    auto& buyer = community.add_member(1000);
    auto const buy = [&](std::string const& name) {
        write_noise(seeder / name, 5 * mib);
        buyer.add(seeder.seed(seeder / name), seeder, {"--wait"});
        REQUIRE(payments_settle({&buyer, &seeder}));
    };
    buy("before");
    community.quid({"bank", "ledger"});
    for (auto const* const member : {&buyer, &seeder}) {
        REQUIRE(member->quid_json({"audit"}).at("verdict") == "sound");
    }

    community.stop(SIGKILL);
    remove_all(community.dir());
    copy(scratch / "backup", community.dir(), std::filesystem::copy_options::recursive);
    community.start();
    REQUIRE(eventually([&] {
        auto const supply = community.quid_json({"bank", "supply"});
        return supply.at("granted") == 1000 && supply.at("paid_in") == 5 && supply.at("ledger_rows") == 1;
    }));
    buy("after");
    require_total(buyer, 990);
    require_total(seeder, 10);
    REQUIRE(community.audit().at("granted") == 1000);
    REQUIRE(community.quid_json({"bank", "supply"}).at("gaps") == 1);

    community.quid({"bank", "ledger"});
    for (auto const* const member : {&buyer, &seeder}) {
        auto const report = member->quid_json({"audit"});
        REQUIRE(report.at("verdict") == "sound");
        REQUIRE(report.at("row").at("gaps").at(0).at("cost") == 0);
    }
    CHECK_THAT(output_of({quid_program(), "audit", community.link()}),
               Catch::Matchers::Contains("had lost a part of its history before row 1"));
}

} // namespace quid::test
