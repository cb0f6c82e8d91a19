#include "checks.hpp"

#include "quid/base/text.hpp"

namespace quid::test {

TEST_CASE("A member buys a folder, and the seeder gains exactly what it spent") {
    LocalCommunity community;
    auto& seeder = community.add_member(100);
    auto& buyer = community.add_member(1000);
    std::string const name = "=SUM(1;+2), \"Film\"";
    auto const folder = seeder.files / name;
    random_file(folder / "a.bin", 9 * mib + 123);
    random_file(folder / "deeper" / "b.bin", 3 * mib);
    random_file(folder / "empty", 0);

    buyer.add(seeder.seed(folder), seeder, {"--wait"});
    REQUIRE(same_content(buyer.downloads / name, folder));
    REQUIRE(payments_settle({&buyer, &seeder}));
    REQUIRE(buyer.credits("spent") == 13);
    require_total(buyer, 1000 - 13);
    require_total(seeder, 100 + 13);
    REQUIRE(buyer.torrent(name).at("spent") == 13);
    REQUIRE(seeder.torrent(name).at("earned") == 13);
    REQUIRE(buyer.json({"disputes"}).empty());

    auto const audit = community.audit();
    REQUIRE(audit.at("granted") == 1100);
    REQUIRE(audit.at("balances").get<int>() + audit.at("outstanding").get<int>() == 1100);
    REQUIRE(audit.at("deposits") > 0);
    REQUIRE(audit.at("disputes") == 0);
    REQUIRE(audit.at("double_spends") == 0);

    community.quid({"bank", "grant", "2", "--credit", "5"});
    REQUIRE(eventually([&] { return buyer.json({"wallet"}).at("total") == 992; }));

    auto const lines = buyer.json({"history"});
    REQUIRE(lines.front().at("kind") == "grant");
    REQUIRE(lines[1].at("kind") == "purchase");
    REQUIRE(lines[1].at("name") == name);
    REQUIRE(lines[1].at("hash") == buyer.torrent(name).at("hash"));
    REQUIRE(buyer.json({"history", "--search", " fILM "}).size() == lines.size() - 2);
    REQUIRE(buyer.json({"history", "--search", "grant", "--last", "1"}) == rpc::Json::array({lines.back()}));
    auto const page = buyer.call("wallet-history", {{"offset", lines.size() - 2}, {"limit", 1}});
    REQUIRE(page.at("count") == lines.size());
    REQUIRE(page.at("lines") == rpc::Json::array({lines[1]}));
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
            rpc::Json::array({{{"start", since + 3600}, {"spent", 13}, {"earned", 0}}}));

    for (QuidServer* const server : std::array<QuidServer*, 3>{&buyer, &seeder, &community}) {
        REQUIRE(server->stop().status == 0);
    }
    buyer.start();
    REQUIRE(buyer.credits("total") == 992);
}

TEST_CASE("A crash in the middle of a download costs nobody anything") {
    std::string const victim = GENERATE("buyer", "seller", "bank");
    CAPTURE(victim);
    LocalCommunity community({.windows = {std::chrono::seconds(12), std::chrono::seconds(2)}});
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(500);
    auto const file = random_file(seller.files / "film.bin", 24 * mib);
    buyer.limit_download(4000);
    buyer.add(seller.seed(file), seller);
    REQUIRE(progresses_to(buyer, "film.bin", 0.2));

    QuidServer& crashed = victim == "bank" ? static_cast<QuidServer&>(community) : victim == "buyer" ? buyer : seller;
    crashed.stop(SIGKILL);
    if (victim == "bank") {
        auto const earned = seller.credits("earned");
        REQUIRE(eventually([&] { return seller.credits("earned") > earned && seller.credits("undeposited") > 0; }));
        REQUIRE(eventually([&] { return !seller.json({"wallet"}).at("bank_problem").is_null(); }));
    }
    crashed.start();
    if (victim != "bank") {
        REQUIRE(buyer.torrent("film.bin").at("progress") < 1);
    }
    buyer.limit_download(0);

    REQUIRE(progresses_to(buyer, "film.bin", 1));
    REQUIRE(payments_settle({&buyer, &seller}));
    REQUIRE(same_content(buyer.downloads / "film.bin", file));
    // A new connection rounds up once more.
    auto const spent = buyer.credits("spent");
    REQUIRE(spent >= 24);
    REQUIRE(spent <= 25);
    REQUIRE(buyer.torrent("film.bin").at("bought_bytes") == 24 * mib);
    require_total(buyer, 500 - spent);
    require_total(seller, spent);
    REQUIRE(community.audit().at("double_spends") == 0);
    REQUIRE(eventually([&] { return buyer.json({"disputes"}).empty() && seller.json({"disputes"}).empty(); }));
}

} // namespace quid::test
