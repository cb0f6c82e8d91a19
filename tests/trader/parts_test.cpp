#include "quid/base/random.hpp"
#include "quid/p2p/policy/free_supply.hpp"
#include "quid/p2p/policy/lot_pace.hpp"
#include "quid/p2p/policy/picker.hpp"
#include "quid/p2p/policy/torrent_terms.hpp"
#include "quid/p2p/trader/channel.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

TEST_CASE("the check of a lot finds its first wrong piece in any lane, and leaves the hashes of the right ones") {
    auto const kind = GENERATE(HashKind::v1, HashKind::v1_in_blocks, HashKind::v2_in_blocks);
    auto const length = GENERATE(as<std::uint32_t>(), 640, 40'000, 5 << 14);
    constexpr std::size_t count = 23;
    auto const spoiled = GENERATE(as<std::size_t>(), 0, 9, 15, 21, 23);
    auto const key = random_value<StreamKey>();
    Manifest lot{{kind}};
    std::vector<Bytes> plaintexts;
    Bytes ciphertext;
    for (std::uint32_t i = 0; i < count; ++i) {
        // The short one is the end of a file.
        Bytes bytes(i == 19 ? 77 : length);
        fill_random(bytes);
        plaintexts.push_back(bytes);
        lot.pieces.push_back(
            {PieceIndex{i * 3}, static_cast<std::uint32_t>(bytes.size()), hash_piece(kind, 3, bytes), 3});
        transform_piece(key, lot.pieces.back(), bytes, bytes);
        bytes.back() ^= i == spoiled ? 1U : 0U;
        lot.ciphertext_hashes.push_back(hash_ciphertext(kind, bytes));
        ciphertext.insert(ciphertext.end(), bytes.begin(), bytes.end());
    }
    std::vector<PlainHashes> found;
    auto const wrong = must(find_wrong_piece(lot, ciphertext, key, &found));
    REQUIRE((wrong ? wrong->position : count) == spoiled);
    CHECK((!wrong || must(judge_piece(lot.summary(), *wrong, key)) == Verdict::wrong));
    REQUIRE(found.size() == spoiled);
    for (std::size_t i = 0; i < found.size(); ++i) {
        ByteView const plaintext = plaintexts[i];
        CHECK(found[i].sha1 == sha1(plaintext));
        REQUIRE(found[i].blocks.size() == (is_v2(kind) ? (plaintext.size() + 0x3fff) >> 14U : 0));
        CHECK(
            (!is_v2(kind) || found[i].blocks.back() == sha256(plaintext.subspan((found[i].blocks.size() - 1) << 14U))));
    }
    ciphertext.front() ^= 2U;
    require_refused(find_wrong_piece(lot, ciphertext, key), "damaged here");
}

TEST_CASE("every piece of a lot can be judged alone, and no other passes for one") {
    auto const size = GENERATE(as<std::uint32_t>(), 1, 2, 3, 5, 8, 13);
    auto const key = random_value<StreamKey>();
    Manifest lot{{HashKind::v2}};
    std::vector<Bytes> ciphertexts;
    for (std::uint32_t i = 0; i < size; ++i) {
        Bytes bytes(20'000, static_cast<std::uint8_t>(i));
        lot.pieces.push_back({PieceIndex{i * 7}, 20'000, hash_piece(HashKind::v2, 2, bytes), 2});
        transform_piece(key, lot.pieces.back(), bytes, bytes);
        lot.ciphertext_hashes.push_back(sha256(bytes));
        ciphertexts.push_back(bytes);
    }
    auto const summary = lot.summary();
    for (std::uint32_t i = 0; i < size; ++i) {
        auto const evidence = lot.evidence(i, ciphertexts[i]);
        CHECK(must(judge_piece(summary, evidence, key)) == Verdict::right);
        CHECK(must(judge_piece(summary, evidence, random_value<StreamKey>())) == Verdict::wrong);
        std::vector forged(7, evidence);
        forged[0].position ^= 1U;
        forged[1].piece.index = PieceIndex{999};
        forged[2].piece.hash.bytes[31] ^= 1U;
        forged[3].piece.tree_height = 1;
        forged[4].ciphertext[5] ^= 1U;
        forged[5].path.emplace_back();
        forged[6].ciphertext.resize(--forged[6].piece.length);
        for (auto const& forgery : forged) {
            require_refused(judge_piece(summary, forgery, key), "not in the contract's lot");
        }
    }
}

TEST_CASE("an escrowed key opens only for the arbiter, under its own contract") {
    auto const arbiter = random_value<AgreementSecret>();
    auto const key = random_value<StreamKey>();
    auto const label = random_value<EscrowLabel>();
    auto const escrowed = escrow_key(key, agreement_key(arbiter), label);
    CHECK(equal_secrets(must(open_escrowed_key(escrowed, arbiter, label)), key));
    CHECK_FALSE(open_escrowed_key(escrowed, arbiter, random_value<EscrowLabel>()));
    CHECK_FALSE(open_escrowed_key(escrowed, random_value<AgreementSecret>(), label));
}

TEST_CASE("a channel's messages cannot be replayed, reflected or read in another community") {
    auto const community = random_value<CommunityId>();
    auto const a = random_value<AgreementSecret>();
    auto const b = random_value<AgreementSecret>();
    auto const greeting = p2p::Greeting::from(a, community);
    CHECK(greeting.is_for(community));
    CHECK_FALSE(greeting.is_for(random_value<CommunityId>()));
    require_refused(p2p::Channel::establish(a, greeting.key, community), "our own key");

    auto ours = must(p2p::Channel::establish(a, agreement_key(b), community));
    auto theirs = must(p2p::Channel::establish(b, greeting.key, community));
    CHECK(ours.session() == theirs.session());
    CHECK(ours.is_first() != theirs.is_first());
    auto const frame = ours.frame(Cancellation{OrderId{5}});
    auto const sealed = std::get<p2p::SealedMessage>(must(p2p::parse_frame(frame)));
    CHECK(std::get<Cancellation>(must(theirs.open(sealed))).order == OrderId{5});
    CHECK_FALSE(theirs.open(sealed));
    CHECK_FALSE(ours.open(sealed));
    CHECK_FALSE(must(p2p::Channel::establish(b, greeting.key, random_value<CommunityId>())).open(sealed));
}

TEST_CASE("malformed frames are refused") {
    require_refused(p2p::parse_frame({}), "empty");
    require_refused(p2p::parse_frame(Bytes{9, 1}), "unknown");
    require_refused(p2p::parse_frame(Bytes{0, 1, 2, 0}), "flag");
    auto chunk = p2p::chunk_header({OrderId{7}, true});
    require_refused(p2p::parse_frame(chunk), "empty chunk");
    chunk.push_back(42);
    CHECK(std::get<p2p::Chunk>(must(p2p::parse_frame(chunk))).lot == LotId{OrderId{7}, true});
}

TEST_CASE("the picker goes by priority, then rarity, within the limits") {
    auto const pieces = [](std::initializer_list<std::uint32_t> indices) {
        PieceList list;
        std::ranges::transform(indices, std::back_inserter(list), [](auto index) { return PieceIndex{index}; });
        return list;
    };
    p2p::Picker picker({10, 10, 10, 10, 10, 3}, 2);
    auto const all = ~p2p::PieceSet(6);
    CHECK(picker.pick(all, {}) == pieces({2, 3, 4, 5, 0, 1}));
    picker.count_copies(p2p::PieceSet(6, 0b001101), 1);
    picker.set_priorities({1, 1, 1, 7, 1, 1});
    CHECK(picker.pick(all, {}) == pieces({3, 4, 5, 1, 0, 2}));
    CHECK(picker.pick(all, {.target_bytes = 25}) == pieces({3, 4, 5}));
    CHECK(picker.pick(all, {.target_bytes = 1}) == pieces({3}));
    CHECK(picker.pick(all, {.ceiling_bytes = 9}) == pieces({5}));
    CHECK(picker.pick(all, {.pieces = 2}) == pieces({3, 4}));
    picker.set_sequential(true);
    CHECK(picker.pick(all, {}) == pieces({3, 0, 1, 2, 4, 5}));
}

TEST_CASE("members spread out over a run of rare pieces") {
    p2p::PieceSet run(100);
    run.set(40, 4, true);
    std::map<PieceIndex, int> takers;
    for (std::uint64_t start = 0; start < 100; ++start) {
        ++takers[p2p::Picker(std::vector<std::uint32_t>(100, 10), start).pick(run, {.pieces = 1}).at(0)];
    }
    CHECK(takers.size() == 4);
    CHECK(takers.begin()->second == 25);
}

TEST_CASE("lots start small and follow the link's speed") {
    auto const settles_at = [](std::int64_t bytes_per_second) {
        p2p::LotPace pace;
        CHECK(pace.next_lot(gibibyte, 1, gibibyte) == 128 << 10);
        for (int i = 0; i < 20; ++i) {
            auto const lot = pace.next_lot(gibibyte, 1, gibibyte);
            pace.lot_arrived(lot, Duration(50 + 3'000 * lot / bytes_per_second));
        }
        CHECK(pace.next_lot(gibibyte, 1, 0) == 128 << 10);
        return pace.next_lot(gibibyte, 1, gibibyte);
    };
    CHECK(settles_at(20'000) == 128 << 10);
    CHECK(settles_at(12'500'000) == 4 * mebibyte);
    CHECK(settles_at(500'000'000) == p2p::LotPace::largest_lot);
}

TEST_CASE("a peer that only promises free pieces, or drips them, is not waited for") {
    using namespace std::chrono_literals;
    auto const waits_after_a_minute = [](std::int64_t bytes_per_second) {
        p2p::FreeSupply supply;
        Instant now(1000h);
        supply.start(now);
        CHECK(supply.counts_on(now + 10s, {}));
        for (int second = 0; second < 60; ++second) {
            supply.received(now += 1s, bytes_per_second);
        }
        CHECK_FALSE(supply.counts_on(now, {}));
        return supply.counts_on(now, now);
    };
    CHECK_FALSE(waits_after_a_minute(1000));
    CHECK(waits_after_a_minute(20'000));
}

TEST_CASE("a torrent's mark, price and budget decide what it may cost") {
    using p2p::TradeMode;
    p2p::PaidMark const mark{{}, Price{5000}};
    CHECK(p2p::stance_of({}, std::nullopt).mode == TradeMode::ordinary);
    CHECK(p2p::stance_of({}, mark).price == Price{5000});
    CHECK(p2p::stance_of({.price = Price{7}}, mark).price == Price{7});
    CHECK(p2p::stance_of({.price = Price{7}}, std::nullopt).mode == TradeMode::paid);
    CHECK(p2p::stance_of({.free_rate = 1000}, std::nullopt).mode == TradeMode::priority);
    CHECK(p2p::stance_of({.free_rate = 1000}, mark).mode == TradeMode::paid);

    CHECK(p2p::budget_of({}, TradeMode::ordinary, gibibyte, 1024) == Credits{0});
    CHECK(p2p::budget_of({}, TradeMode::paid, gibibyte, 1024) == Credits{1046});
    CHECK(p2p::budget_of({}, TradeMode::paid, 10, 1) == Credits{2});
    CHECK(p2p::budget_of({.default_budget_cap = Credits{9}}, TradeMode::paid, gibibyte, 1024) == Credits{9});
    CHECK(cost_of(1000 * gibibyte + 1, Price::last) == Credits{1'000'000'000'001});
}

} // namespace
} // namespace quid::test
