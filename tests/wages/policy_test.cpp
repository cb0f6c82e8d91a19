// What a patron plans to pay.
#include "quid/tests/support/catch.hpp"

#include "quid/p2p/policy/wage.hpp"
#include "quid/p2p/policy/wage_guard.hpp"

#include <numeric>
#include <random>

namespace quid::test {
namespace {

using p2p::Ward;

constexpr Duration a_day = std::chrono::days(1);

Ward old_ward(std::uint32_t number, std::int64_t bytes, bool is_named = false) {
    Ward ward{.bytes = bytes, .seeders = 1, .age = 30 * a_day, .is_named = is_named};
    ward.id.bytes = {static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(number >> 8U)};
    return ward;
}

double daily_pay(std::vector<p2p::Stipend> const& plan, std::optional<TorrentId> const& only = std::nullopt) {
    double sum = 0;
    for (auto const& stipend : plan) {
        sum += !only || stipend.id == only ? stipend.credits_in(a_day) : 0;
    }
    return sum;
}

} // namespace

TEST_CASE("A purse is the same for any number of seeders, and each wage is at least the least") {
    std::size_t const seeders = GENERATE(1, 2, 3, 7, 100);
    auto const wages = p2p::split_purse(Credits{23}, Credits{4}, seeders);
    CHECK(wages.size() == std::min<std::size_t>(seeders, 5));
    CHECK(count(std::accumulate(wages.begin(), wages.end(), Credits{})) == 23);
    CHECK(count(std::ranges::min(wages)) >= 4);

    auto ward = old_ward(1, gibibyte, true);
    auto const alone = p2p::plan_stipends({.budget = Credits{100}}, {&ward, 1});
    ward.seeders = static_cast<std::int64_t>(seeders);
    auto const crowded = p2p::plan_stipends({.budget = Credits{100}}, {&ward, 1});
    CHECK(crowded.at(0).purse == alone.at(0).purse);
    CHECK(crowded.at(0).mean_gap == alone.at(0).mean_gap);
}

TEST_CASE("Hundreds of torrents share a small budget by their size, in rounds that are rare enough") {
    std::vector<Ward> wards;
    wards.reserve(500);
    for (std::uint32_t number = 0; number < 500; ++number) {
        wards.push_back(old_ward(number, (1 + number % 4) * gibibyte));
    }
    auto const plan = p2p::plan_stipends({.budget = Credits{200}, .follows_catalogue = true}, wards);
    REQUIRE(plan.size() == wards.size());
    CHECK(daily_pay(plan) == Approx(180).epsilon(0.01));
    CHECK(daily_pay(plan, wards[3].id) == Approx(4 * daily_pay(plan, wards[0].id)).epsilon(0.01));
    CHECK(count(plan.front().least_wage) == 2);
}

TEST_CASE("Junk in the catalogue takes a bounded part of a patron's budget") {
    p2p::Patronage const patronage{.budget = Credits{1000}, .follows_catalogue = true};
    auto const honest = old_ward(9999, 16 * gibibyte);

    SECTION("a scrap gets no more than its price") {
        std::vector const wards{old_ward(1, 2 * mebibyte)};
        CHECK(daily_pay(p2p::plan_stipends(patronage, wards)) == Approx(2).epsilon(0.01));
    }
    SECTION("a huge size counts only up to a limit") {
        std::vector const wards{honest, old_ward(1, 10'000 * gibibyte)};
        CHECK(daily_pay(p2p::plan_stipends(patronage, wards), honest.id) == Approx(450).epsilon(0.01));
    }
    SECTION("a flood displaces no older entry, and leaves half to the named torrents") {
        std::vector<Ward> wards;
        wards.reserve(3002);
        for (std::uint32_t number = 0; number < 3000; ++number) {
            wards.push_back(old_ward(number, 16 * gibibyte));
            wards.back().age = 8 * a_day;
        }
        auto const named = old_ward(5000, mebibyte, true);
        wards.insert(wards.end(), {honest, named});
        auto const plan = p2p::plan_stipends(patronage, wards);
        CHECK(plan.size() == p2p::most_listed_wards + 1);
        CHECK(daily_pay(plan, honest.id) > 0);
        CHECK(daily_pay(plan, named.id) == Approx(450).epsilon(0.01));
    }
    SECTION("new, common and dead entries get nothing") {
        std::vector wards(3, honest);
        wards[0].age = 6 * a_day;
        wards[1].seeders = 4;
        wards[2].seeders = 0;
        CHECK(p2p::plan_stipends(patronage, wards).empty());
    }
}

TEST_CASE("Having waited for a round says nothing of how long it will still take") {
    std::mt19937_64 dice(1);
    std::uniform_real_distribution<double> chance(0, 1);
    std::array<double, 3> longer_than{};
    for (int draw = 0; draw < 20'000; ++draw) {
        auto const wait = p2p::time_to_next_round(a_day, chance(dice));
        for (int days = 0; days < 3; ++days) {
            longer_than.at(days) += wait >= days * a_day ? 1 : 0;
        }
    }
    CHECK(longer_than[1] / longer_than[0] == Approx(0.368).margin(0.02));
    CHECK(longer_than[2] / longer_than[1] == Approx(0.368).margin(0.02));
}

TEST_CASE("A wage's rate makes the piece cost exactly the wage, as a seller checks it") {
    std::int64_t const bytes = GENERATE(1000, 16 << 10, 1'000'003, 128 << 20);
    std::int64_t const wage = GENERATE(2, 7, 512);
    auto const rate = p2p::wage_rate(Credits{wage}, bytes);
    CHECK(count(cost_of(bytes, rate)) == wage);
    CHECK_FALSE(Surplus(Credits{wage}, bytes, rate).is_debt());
    CHECK(p2p::wage_rate(Credits{wage}, 1) <= Price::last);
}

TEST_CASE("Members who pose as patrons keep a piece back for a small part of the time") {
    int const posers = GENERATE(1, 50);
    p2p::WageGuard guard(mebibyte);
    LotContents const lot{.pieces = {{PieceIndex{5}}}};
    Pseudonym const buyer;
    Instant now(std::chrono::days(1000));
    int held = 0;
    constexpr int seconds = 36'000;
    for (int second = 0; second < seconds; ++second, now += std::chrono::seconds(1)) {
        Pseudonym poser;
        poser.bytes[0] = static_cast<std::uint8_t>(1 + second % posers);
        guard.hold(now, poser, PieceIndex{5});
        held += guard.held_until(buyer, lot) > now ? 1 : 0;
    }
    CHECK(100.0 * held / seconds == Approx(posers == 1 ? 10 : 20).margin(1));
    Pseudonym patron;
    patron.bytes[1] = 1;
    CHECK((posers > 1 || guard.hold(now, patron, PieceIndex{6})));
}

} // namespace quid::test
