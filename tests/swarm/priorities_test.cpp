#include "quid/daemon/node/priorities.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

constexpr std::size_t contested_size = 80 << 20;

/// Has `limited` favour each of its two torrents in turn. That one must get most of the next `window` bytes, once the
/// change has taken hold. Equal shares would give it half, and the priorities promise nine tenths.
void require_unequal_shares(Daemon const& limited, Daemon const& receiver, std::int64_t window) {
    auto const received = [&] {
        auto const torrents = receiver.call("torrent-get", {{"fields", {"downloadedEver"}}}).at("torrents");
        return std::array<std::int64_t, 2>{torrents.at(0).at("downloadedEver"), torrents.at(1).at("downloadedEver")};
    };
    REQUIRE(eventually([&] { return std::ranges::min(received()) > 0; }));
    for (int const high : {0, 1}) {
        limited.quid({"set", std::to_string(1 + high), "--priority", "high"});
        limited.quid({"set", std::to_string(2 - high), "--priority", "low"});
        auto before = received();
        REQUIRE(eventually([&] {
            auto const now = received();
            auto const favoured = now.at(high) - before.at(high);
            auto const other = now.at(1 - high) - before.at(1 - high);
            if (favoured + other < window) {
                return false;
            }
            before = now;
            return favoured > 4 * other && std::cmp_less(std::ranges::max(now), contested_size);
        }));
    }
}

} // namespace

TEST_CASE("A torrent's share of a limit follows its priority and not its number of peers") {
    std::vector<node::BandwidthClaim> const claims{{1, 2}, {0, 40}, {-1, 5}};
    auto const weights = node::connection_weights(claims);
    auto const share = [&](std::size_t i) { return static_cast<double>(weights.at(i) * claims.at(i).connections); };
    CHECK(std::abs(share(0) / share(1) - 3) < 0.4);
    CHECK(std::abs(share(1) / share(2) - 3) < 0.4);
    CHECK(node::connection_weights({{1, 0}, {-1, 5000}}) == std::vector{255, 1});
}

TEST_CASE("Torrents below a trading one leave it room to grow, and keep their share") {
    auto const caps_beside = [](node::BandwidthClaim const& high, int limit = 1000) {
        return node::rate_caps(limit, {high, {.priority = -1, .connections = 1, .rate = 500}});
    };
    CHECK(caps_beside({1, 1, 200, true}) == std::vector{0, 600});
    CHECK(caps_beside({1, 1, 500, true}) == std::vector{0, 100});
    CHECK(caps_beside({1, 0, 200, true}) == std::vector{0, 750});
    CHECK(caps_beside({1, 1, 5, true}) == std::vector{0, 0});
    CHECK(caps_beside({1, 1, 200, false}) == std::vector{0, 0});
    CHECK(caps_beside({1, 1, 200, true}, 0) == std::vector{0, 0});
}

TEST_CASE("Bandwidth priorities share a limit on free uploads") {
    Daemon seeder;
    Daemon const receiver;
    seeder.quid({"settings", "speed-limit-up", "1000"});
    for (auto const* const name : {"one", "two"}) {
        auto const torrent = seeder.create(write_noise(seeder / name, contested_size));
        receiver.quid({"add", torrent, "--peer", seeder.peer()});
    }
    require_unequal_shares(seeder, receiver, 1'500'000);

    CHECK(seeder.try_quid({"set", "1", "--priority", "urgent"}).status == 2);
    seeder.restart();
    CHECK(seeder.field(1, "bandwidthPriority") == -1);
    CHECK(seeder.field(2, "bandwidthPriority") == 1);
}

TEST_CASE("Bandwidth priorities share a limit on paid downloads") {
    LocalCommunity community;
    auto& seller = community.add_member(10);
    auto& buyer = community.add_member(1000);
    buyer.limit_download(2000);
    for (auto const* const name : {"one", "two"}) {
        buyer.add(seller.seed(write_noise(seller / name, contested_size)), seller);
    }
    require_unequal_shares(buyer, buyer, 6'000'000);
    CHECK(buyer.field(1, "freeBytes") == 0);
    CHECK(buyer.field(1, "spent") > 0);
}

} // namespace quid::test
