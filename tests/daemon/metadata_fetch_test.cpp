// The choice of whom to ask for metadata, among simulated peers and with simulated time.
#include "quid/daemon/node/metadata/fetch.hpp"
#include "quid/tests/support/catch.hpp"

#include <deque>
#include <random>

namespace quid::test {
namespace {

using node::MetadataFetch;
using std::chrono::seconds;

constexpr auto metadata_part = MetadataFetch::part_size;

struct SimulatedSupplier {
    std::int64_t size = 0;
    char fill = 'm';
    int seconds_per_part = 1;
    /// Then it goes silent.
    int parts_left = std::numeric_limits<int>::max();
    /// It comes back as a new peer this often.
    int seconds_per_visit = std::numeric_limits<int>::max();
    MetadataFetch::Peer peer{};
    std::deque<std::int64_t> asked;
    int sent = 0;
};

/// The right metadata is `size` times the letter m.
struct MetadataCrowd {
    std::int64_t size = 0;
    std::vector<SimulatedSupplier> suppliers;
    std::uint64_t visits = 0;
    MetadataFetch fetch{100 * metadata_part, [this](std::string_view whole) { return whole == right(); }};

    [[nodiscard]] std::string right() const { return std::string(size, 'm'); }

    std::optional<std::string> step(int second, SimulatedSupplier& supplier) {
        MetadataFetch::Time const now{seconds(second)};
        if (second % supplier.seconds_per_visit == 0) {
            fetch.forget(now, std::exchange(supplier.peer, MetadataFetch::Peer{++visits}));
            fetch.meet(now, supplier.peer, supplier.size);
            supplier.asked.clear();
        }
        std::ranges::copy(fetch.next_requests(now, supplier.peer), std::back_inserter(supplier.asked));
        if (supplier.asked.empty() || supplier.sent == supplier.parts_left || second % supplier.seconds_per_part != 0) {
            return std::nullopt;
        }
        auto const part = supplier.asked.front();
        supplier.asked.pop_front();
        ++supplier.sent;
        return fetch.take_part(
            now, supplier.peer, part, supplier.size,
            std::string(std::min(metadata_part, supplier.size - part * metadata_part), supplier.fill));
    }

    /// The seconds until the metadata has come.
    std::optional<int> run(int limit) {
        for (int second = 0; second < limit; ++second) {
            fetch.tick(MetadataFetch::Time{seconds(second)});
            for (auto& supplier : suppliers) {
                if (auto const whole = step(second, supplier)) {
                    REQUIRE(*whole == right());
                    return second + 1;
                }
            }
        }
        return std::nullopt;
    }
};

} // namespace

TEST_CASE("Honest peers share the work of sending metadata") {
    MetadataCrowd crowd{.size = 80 * metadata_part - 1};
    crowd.suppliers.assign(8, {.size = crowd.size});
    CHECK(crowd.run(100).value() <= 12);
}

TEST_CASE("Metadata comes from peers of which none stays to the end") {
    MetadataCrowd crowd{.size = 80 * metadata_part};
    crowd.suppliers = {{.size = crowd.size, .seconds_per_visit = 3}};
    CHECK(crowd.run(100) == 80);
}

TEST_CASE("A peer that has sent wrong metadata, or names too much, is not asked again") {
    MetadataCrowd crowd{.size = 3 * metadata_part};
    crowd.suppliers = {{.size = crowd.size, .fill = 'x'}, {.size = 100 * metadata_part + 1}};
    CHECK_FALSE(crowd.run(1000));
    CHECK(crowd.suppliers[0].sent == 3);
    CHECK(crowd.suppliers[1].sent == 0);
}

TEST_CASE("Only a few copies of metadata are under way, however many sizes are named") {
    MetadataCrowd crowd{.size = 1};
    for (int less = 0; less < 50; ++less) {
        crowd.suppliers.push_back({.size = 100 * metadata_part - less});
    }
    CHECK_FALSE(crowd.run(3));
    CHECK(std::ranges::count(crowd.suppliers, 0, &SimulatedSupplier::sent) == 50 - MetadataFetch::max_copies);
}

TEST_CASE("A peer that has no metadata yet is asked again after a rest") {
    MetadataFetch fetch(100, [](std::string_view whole) { return whole == "right"; });
    MetadataFetch::Time const start;
    MetadataFetch::Peer const peer{1};
    fetch.meet(start, peer, 0);
    CHECK(fetch.next_requests(start, peer).size() == 1);
    fetch.take_refusal(start, peer);
    CHECK(fetch.next_requests(start + seconds(9), peer).empty());
    CHECK(fetch.next_requests(start + seconds(10), peer).size() == 1);
    CHECK(fetch.next_requests(start + seconds(39), peer).empty());
    CHECK(fetch.next_requests(start + seconds(40), peer).size() == 1);
    CHECK(fetch.take_part(start + seconds(40), peer, 0, 5, "right") == "right");
}

TEST_CASE("One honest peer gets its metadata through any crowd of liars") {
    auto const seed = GENERATE(range(0, 200));
    INFO(seed);
    std::mt19937 generator(seed);
    auto const up_to = [&](std::int64_t most) { return static_cast<int>(1 + generator() % most); };
    MetadataCrowd crowd{.size = up_to(20 * metadata_part)};
    crowd.suppliers.resize(up_to(30));
    for (auto& liar : crowd.suppliers) {
        liar.size = up_to(2) == 1 ? crowd.size : up_to(100 * metadata_part);
        liar.fill = 'x';
        liar.seconds_per_part = up_to(8);
        liar.parts_left = up_to(2) == 1 ? liar.parts_left : up_to(20) - 1;
        liar.seconds_per_visit = up_to(2) == 1 ? liar.seconds_per_visit : up_to(100);
    }
    crowd.suppliers.push_back({.size = crowd.size, .seconds_per_part = up_to(3)});
    CHECK(crowd.run(900));
}

} // namespace quid::test
