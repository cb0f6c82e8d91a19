#include "checks.hpp"

#include "quid/base/text.hpp"

namespace quid::test {

TEST_CASE("A member buys a folder, and the seeder gains exactly what it spent") {
    LocalCommunity community;
    auto& seeder = community.add_member(100);
    auto& buyer = community.add_member(1000);
    std::string const name = "=SUM(1;+2), \"Film\"";
    auto const folder = seeder / name;
    write_noise(folder / "a.bin", 9 * mib + 123);
    write_noise(folder / "deeper" / "b.bin", 3 * mib);
    write_noise(folder / "empty", 0);

    buyer.add(seeder.seed(folder), seeder, {"--wait"});
    REQUIRE(contents_of(buyer.downloads() / name) == contents_of(folder));
    REQUIRE(payments_settle({&buyer, &seeder}));
    REQUIRE(buyer.credits("spent") == 13);
    require_total(buyer, 1000 - 13);
    require_total(seeder, 100 + 13);
    REQUIRE(buyer.torrent(name).at("spent") == 13);
    REQUIRE(seeder.torrent(name).at("earned") == 13);
    REQUIRE(buyer.quid_json({"disputes"}).empty());

    auto const audit = community.audit();
    REQUIRE(audit.at("granted") == 1100);
    REQUIRE(audit.at("balances").get<int>() + audit.at("outstanding").get<int>() == 1100);
    REQUIRE(audit.at("deposits") > 0);
    REQUIRE(audit.at("disputes") == 0);
    REQUIRE(audit.at("double_spends") == 0);

    community.quid({"bank", "grant", "2", "--credit", "5"});
    REQUIRE(eventually([&] { return buyer.quid_json({"wallet"}).at("total") == 992; }));

    auto const lines = buyer.quid_json({"history"});
    REQUIRE(lines.front().at("kind") == "grant");
    REQUIRE(lines[1].at("kind") == "purchase");
    REQUIRE(lines[1].at("name") == name);
    REQUIRE(lines[1].at("hash") == buyer.torrent(name).at("hash"));
    REQUIRE(buyer.quid_json({"history", "--search", " fILM "}).size() == lines.size() - 2);
    REQUIRE(buyer.quid_json({"history", "--search", "grant", "--last", "1"}) == Json::array({lines.back()}));
    auto const page = buyer.call("wallet-history", {{"offset", lines.size() - 2}, {"limit", 1}});
    REQUIRE(page.at("count") == lines.size());
    REQUIRE(page.at("lines") == Json::array({lines[1]}));
    REQUIRE(buyer.call("wallet-history", {{"offset", 1'000'000}}).at("lines").empty());

    auto const csv = split(buyer.quid({"history", "--csv"}), '\n');
    REQUIRE(csv.size() == lines.size() + 2);
    REQUIRE(csv[2].ends_with(",\"'=SUM(1;'+2), \"\"Film\"\"\"\r"));

    std::int64_t earned = 0;
    auto const turnover = seeder.call("wallet-turnover");
    for (auto const& day : turnover.at("days")) {
        earned += day.at("earned").get<std::int64_t>();
    }
    REQUIRE(earned == 13);
    auto const since = lines.front().at("time").get<std::int64_t>() - 5000;
    REQUIRE(buyer.call("wallet-turnover", {{"since", since}, {"step", 3600}}).at("periods") ==
            Json::array({{{"start", since + 3600}, {"spent", 13}, {"earned", 0}}}));

    REQUIRE(community.stop().status == 0);
    REQUIRE(buyer.stop().status == 0);
    buyer.start();
    REQUIRE(buyer.credits("total") == 992);
}

TEST_CASE("A crash in the middle of a download costs nobody anything") {
    std::string const victim = GENERATE("buyer", "seller", "bank");
    CAPTURE(victim);
    LocalCommunity community({.windows = {std::chrono::seconds(12), std::chrono::seconds(2)}});
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(500);
    auto const file = write_noise(seller / "film.bin", 24 * mib);
    buyer.limit_download(4000);
    buyer.add(seller.seed(file), seller);
    REQUIRE(progresses_to(buyer, "film.bin", 0.2));

    if (victim == "bank") {
        community.stop(SIGKILL);
        auto const earned = seller.credits("earned");
        REQUIRE(eventually([&] { return seller.credits("earned") > earned && seller.credits("undeposited") > 0; }));
        REQUIRE(eventually([&] { return !seller.quid_json({"wallet"}).at("bank_problem").is_null(); }));
        community.start();
    } else {
        (victim == "buyer" ? buyer : seller).restart(SIGKILL);
        REQUIRE(buyer.torrent("film.bin").at("progress") < 1);
    }
    buyer.limit_download(0);

    REQUIRE(progresses_to(buyer, "film.bin", 1));
    REQUIRE(payments_settle({&buyer, &seller}));
    REQUIRE(contents_of(buyer.downloads() / "film.bin") == contents_of(file));
    // A new connection rounds up once more.
    auto const spent = buyer.credits("spent");
    REQUIRE(spent >= 24);
    REQUIRE(spent <= 25);
    REQUIRE(buyer.torrent("film.bin").at("bought_bytes") == 24 * mib);
    require_total(buyer, 500 - spent);
    require_total(seller, spent);
    REQUIRE(community.audit().at("double_spends") == 0);
    REQUIRE(
        eventually([&] { return buyer.quid_json({"disputes"}).empty() && seller.quid_json({"disputes"}).empty(); }));
}

} // namespace quid::test
