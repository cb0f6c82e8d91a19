#include "released_village.hpp"

#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/postgres/postgres.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> const releases{"0.1.0"};
std::vector<std::string> const traders{"alice", "bob"};

std::ptrdiff_t disputes_at(Daemon const& member, std::string const& stage) {
    return std::ranges::count_if(member.quid_json({"disputes"}),
                                 [&](Json const& dispute) { return dispute.at("stage") == stage; });
}

bool has_downloaded(Daemon const& member, std::string const& torrent) {
    return torrents_of(member, {"percentDone"}).at(torrent).at("percentDone") == 1;
}

bool is_traded(ReleasedVillage& village, std::string const& torrent) {
    auto const& alice = village.member("alice");
    return has_downloaded(alice, torrent) && has_downloaded(village.member("bob"), torrent) &&
           torrents_of(alice, {"earned"}).at(torrent).at("earned") == village.facts.at("prices").at(torrent);
}

/// Bob has every file and has paid for each once, and nothing is held or owed.
void require_settled(ReleasedVillage& village) {
    auto const& alice = village.member("alice");
    auto const& bob = village.member("bob");
    for (auto const& price : village.facts.at("prices").items()) {
        auto const& name = price.key();
        INFO(name);
        wait_until(name + " is complete and paid for", [&] { return is_traded(village, name); });
        REQUIRE(torrents_of(bob, {"spent"}).at(name).at("spent") == price.value());
        REQUIRE(contents_of(bob.downloads() / name) == contents_of(alice.downloads() / name));
    }
    village.start("mallory");
    for (auto const& total : village.facts.at("settled totals").items()) {
        auto const& name = total.key();
        INFO(name);
        auto const& member = village.member(name);
        wait_until(name + " has settled", [&] {
            auto const wallet = member.quid_json({"wallet"});
            return wallet.at("promised") == 0 && wallet.at("undeposited") == 0 &&
                   member.quid_json({"disputes"}).empty();
        });
        REQUIRE(member.call("wallet-get").at("total") == total.value());
        auto const history = village.describe(name).at("history");
        require_kept(village.facts.at("members").at(name).at("history"), history);
        REQUIRE(history.back().at("total") == total.value());
    }
    // The new row builds on the released ones. Each of these commands fails if the books are wrong.
    village.bank({"ledger"});
    village.bank({"audit"});
    alice.quid({"audit"});
    bob.quid({"audit"});
    REQUIRE(village.member("mallory").call("wallet-get").at("frozen") == true);
}

} // namespace

TEST_CASE("Released folders show every credit, torrent, setting and history line") {
    ReleasedVillage village(GENERATE(from_range(releases)));
    require_kept(village.facts.at("bank"), village.describe_bank());
    auto members = village.facts.at("members");
    // Alice had not yet counted a sale whose payment is in her wallet.
    auto const price = village.facts.at("prices").at("unclosed");
    members["alice"]["torrents"]["unclosed"].update({{"earned", price}, {"soldBytes", 1024}});
    for (auto const& [name, released] : members.items()) {
        INFO(name);
        // The second start reads what the first has upgraded and written.
        for (int start = 0; start < 2; ++start) {
            village.start(name);
            if (name == "alice") {
                wait_until("the sale is counted", [&] {
                    return torrents_of(village.member("alice"), {"earned"}).at("unclosed").at("earned") == price;
                });
            }
            require_kept(released, village.describe(name));
            REQUIRE(village.member(name).stop().status == 0);
        }
    }
}

TEST_CASE("The arbiter settles a release's open trades, also after a long outage and from its PostgreSQL dump") {
    std::optional<Postgres> postgres;
    ReleasedVillage village(GENERATE(from_range(releases)));
    if (GENERATE(false, true)) {
        auto const url = postgres.emplace().new_database().text;
        village.use_database(url);
        require_kept(village.facts.at("bank"), village.describe_bank());
        // This spares the test the arbiter's wait for the wallets.
        output_of(
            {"psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--command", "DELETE FROM quid_dispute.last_served", url});
        // By the calendar, every deadline has passed.
        village.set_clock(village.stopped + 30h);
    }
    village.let_members_meet();
    village.start_bank();
    village.start("alice");
    village.start("bob");
    // The two old claims, and "keyless", "unspent", "unreceived" and "swap-half-done".
    wait_until("every unpaid sale is claimed", [&] {
        return disputes_at(village.member("alice"), "awaiting-award") +
                   disputes_at(village.member("bob"), "awaiting-award") ==
               6;
    });
    // Alice never stored "unanswered". Bob cannot know that, so he does not buy it again before it has lapsed.
    village.let_time_pass(10min, traders);
    wait_until("the claimed keys are fetched", [&] { return has_downloaded(village.member("bob"), "keyless"); });
    REQUIRE_FALSE(has_downloaded(village.member("bob"), "unanswered"));

    village.let_time_pass(5h, traders);
    require_settled(village);
    REQUIRE(village.describe_bank().at("audit").at("disputes") == 6);
}

TEST_CASE("A release's unused invite and recovery phrase still work") {
    ReleasedVillage village(GENERATE(from_range(releases)));
    village.start_bank();
    village.start("carol");
    village.member("carol").quid({"join", village.facts.at("unused invite")});
    REQUIRE(village.member("carol").call("wallet-get").at("total") == 77);

    auto const& bob = village.facts.at("members").at("bob");
    village.start("heir");
    auto const& heir = village.member("heir");
    heir.call("wallet-restore", bob.at("phrase"));
    wait_until("the coins are back", [&] { return heir.quid_json({"wallet"}).at("recovering") == false; });
    // The bank has not yet seen the coins of "unreceived" and "undeposited".
    auto const& prices = village.facts.at("prices");
    REQUIRE(heir.call("wallet-get").at("total") == bob.at("wallet").at("total").get<int>() +
                                                       prices.at("unreceived").get<int>() +
                                                       prices.at("undeposited").get<int>());
}

} // namespace quid::test
