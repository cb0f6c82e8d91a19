// Which pieces a player gets first.
#include "quid/tests/support/catch.hpp"

#include "quid/daemon/node/playing/outlook.hpp"
#include "quid/tests/bazaar/bazaar.hpp"
#include "quid/tests/cash_fixtures/named_requests.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

PieceList pieces_numbered(std::vector<int> const& numbers) {
    PieceList pieces;
    std::ranges::transform(numbers, std::back_inserter(pieces),
                           [](int number) { return static_cast<PieceIndex>(number); });
    return pieces;
}

p2p::PieceSet all_of(std::size_t pieces) {
    return ~p2p::PieceSet(pieces);
}

/// A member with the default grant, who watches a film that is bought in virtual time.
struct Cinema {
    static constexpr std::int64_t twenty_megabits = 2'500'000;
    static constexpr std::int64_t film_bytes = 2048 * mebibyte;

    Cinema() {
        for (auto* const member : {&viewer, &twin}) {
            or_throw(member->wallet->join(bazaar.now(), bazaar.economy.invite(3072)));
            member->terms = {.price = Price::standard, .max_price = Price::standard};
            member->start();
        }
    }
    Trader& add_seller(std::int64_t bytes_per_second) {
        auto& seller = bazaar.add(0);
        seller.terms = viewer.terms;
        auto& pipe = bazaar.connect(viewer, seller.seeding());
        pipe.bytes_per_second = pipe.back->bytes_per_second = bytes_per_second;
        return seller;
    }
    /// Reads as fast as the pieces come. Returns how long the first took, and the longest that a film of 10 Mbit/s
    /// would have stood still after that.
    std::pair<Duration, Duration> watch(std::int64_t first_piece, std::int64_t pieces) {
        constexpr Duration piece_plays_for{839};
        auto const began = bazaar.now();
        std::optional<Instant> first_frame;
        Duration stood_still{};
        for (auto piece = first_piece; piece < first_piece + pieces; ++piece) {
            std::array const places{node::ReadingPlace{0, film_bytes, first_piece * mebibyte, piece * mebibyte}};
            viewer.swarm().edit_picker().set_urgency(node::urgency_of(places, ~viewer.pieces, mebibyte));
            REQUIRE(bazaar.run_until([&] { return viewer.pieces[piece]; }, 60s));
            first_frame = first_frame.value_or(bazaar.now());
            stood_still =
                std::max(stood_still, bazaar.now() - (*first_frame + (piece - first_piece) * piece_plays_for));
        }
        return {first_frame.value() - began, stood_still};
    }

    Bazaar bazaar{{.pieces = film_bytes / mebibyte, .piece_bytes = mebibyte, .is_hollow = true}};
    Trader& viewer = bazaar.add(bazaar.economy.add_wallet());
    Trader& twin = bazaar.add(bazaar.economy.add_wallet());
};

} // namespace

TEST_CASE("A player gets the piece that it waits for, then the film's index, then what follows") {
    auto missing = all_of(40);
    missing.reset(12);
    // The file begins in piece 10 and ends in piece 15.
    std::array const places{node::ReadingPlace{10 * mebibyte + 5, 15 * mebibyte + 9000, 11 * mebibyte, 11 * mebibyte}};
    auto const urgency = node::urgency_of(places, missing, mebibyte);
    CHECK(urgency.pieces == pieces_numbered({11, 15, 13, 14}));
    CHECK(urgency.due == 1);
    CHECK(urgency.lead_bytes == 0);
    CHECK(node::urgency_of(places, ~all_of(40), mebibyte) == p2p::Urgency());
}

TEST_CASE("Two players get their pieces in turn, and the one with less in hand sets the lead") {
    auto missing = all_of(20);
    missing.reset(0, 4);
    missing.reset(10, 2);
    std::array const places{node::ReadingPlace{0, 7 * mebibyte, 0, mebibyte},
                            node::ReadingPlace{10 * mebibyte, 15 * mebibyte, 10 * mebibyte, 12 * mebibyte}};
    auto const urgency = node::urgency_of(places, missing, mebibyte);
    CHECK(urgency.pieces == pieces_numbered({12, 6, 14, 4, 5, 13}));
    CHECK(urgency.due == 1);
    CHECK(urgency.lead_bytes == 2 * mebibyte);
}

TEST_CASE("Urgent pieces come first in a lot, within its limits, and only if they are candidates") {
    p2p::Picker picker(std::vector<std::uint32_t>(10, 1000), 0);
    picker.set_urgency({pieces_numbered({7, 9, 8}), 1});
    auto candidates = all_of(10);
    candidates.reset(9);
    CHECK(picker.pick(candidates, {.target_bytes = 4000}) == pieces_numbered({7, 8, 0, 1}));
    CHECK(picker.pick(candidates, {.target_bytes = 1}) == pieces_numbered({7}));
    CHECK(picker.pick(candidates, {.pieces = 2}) == pieces_numbered({7, 8}));
    CHECK(picker.pick(candidates, {.ceiling_bytes = 999}).empty());
}

TEST_CASE("A paid film starts, seeks and plays on, and the bank hears nothing of it") {
    Cinema cinema;
    NamedRequests heard(cinema.bazaar.economy, cinema.viewer.wallet);
    NamedRequests heard_of_twin(cinema.bazaar.economy, cinema.twin.wallet);
    cinema.bazaar.run_for(5s);
    cinema.add_seller(Cinema::twenty_megabits);
    // The header, the index, and then the film. The long stretch uses up the small coins, so the later ones begin
    // behind large lots.
    for (auto const& [first, pieces] : {std::pair(0, 1), {2045, 3}, {1, 1000}, {1800, 100}, {1200, 100}, {1500, 100}}) {
        auto const [waited, stood_still] = cinema.watch(first, pieces);
        CAPTURE(first, waited.count(), stood_still.count());
        CHECK(waited <= 2s);
        CHECK(stood_still <= 1s);
    }
    CHECK(heard.lines == heard_of_twin.lines);
    CHECK(cinema.viewer.bans.empty());
    CHECK(cinema.viewer.tally().spent == cost_of(cinema.viewer.tally().bought_bytes, Price::standard));
}

TEST_CASE("A slow seller does not keep a player waiting beside a quick one") {
    Cinema cinema;
    cinema.add_seller(Cinema::twenty_megabits);
    cinema.add_seller(20'000);
    auto const [waited, stood_still] = cinema.watch(0, 200);
    CAPTURE(waited.count(), stood_still.count());
    CHECK(waited + stood_still <= 5s);
}

TEST_CASE("A player cannot make a torrent spend more than its budget") {
    Cinema cinema;
    cinema.viewer.set_terms({.price = Price::standard, .max_price = Price::standard, .budget = Credits{5}});
    cinema.add_seller(Cinema::twenty_megabits);
    cinema.watch(100, 2);
    cinema.viewer.swarm().edit_picker().set_urgency({pieces_numbered({500, 501, 502, 503, 504, 505, 506}), 7});
    cinema.bazaar.run_for(30s);
    CHECK(cinema.viewer.tally().spent == Credits{5});
}

} // namespace quid::test
