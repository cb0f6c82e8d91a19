#include "court.hpp"

#include "quid/cashlib/arbiter/piece_judge.hpp"

namespace quid::test {
namespace {

arbiter::Question question_about(EncryptedLot const& lot, std::uint32_t position) {
    auto const evidence = Evidence::sign(real_primitives(), {}, {}, {}, lot.manifest.hash_kind, lot.evidence(position));
    return {evidence.header.value, lot.manifest.summary(), lot.key};
}

Result<Verdict> judge_in_parts(arbiter::Question const& question, ByteView ciphertext, std::size_t part) {
    QUID_TRY(judge, arbiter::PieceJudge::begin(question, question.header.piece.length));
    for (; !ciphertext.empty(); ciphertext = ciphertext.subspan(std::min(part, ciphertext.size()))) {
        judge.take(ciphertext.first(std::min(part, ciphertext.size())));
    }
    return std::move(judge).finish();
}

} // namespace

TEST_CASE("A piece that arrives in parts is judged as a whole one is") {
    auto const kind = GENERATE(HashKind::v1, HashKind::v2, HashKind::v1_in_blocks, HashKind::v2_in_blocks);
    auto const bytes = GENERATE(1U, 16'383U, 16'384U, 16'385U, 65'536U, 70'001U);
    EncryptedLot const lot(3, {2}, bytes, kind);
    for (std::size_t const part : {7U, 16'384U, 20'000U, 1U << 20}) {
        REQUIRE(must(judge_in_parts(question_about(lot, 1), lot.ciphertexts[1], part)) == Verdict::right);
        REQUIRE(must(judge_in_parts(question_about(lot, 2), lot.ciphertexts[2], part)) == Verdict::wrong);
    }
}

TEST_CASE("A stream that is not the piece under the root proves nothing") {
    EncryptedLot const lot(3, {}, 20'000,
                           GENERATE(HashKind::v1, HashKind::v2, HashKind::v1_in_blocks, HashKind::v2_in_blocks));
    auto question = question_about(lot, 1);
    auto bytes = lot.ciphertexts[1];
    require_refused(arbiter::PieceJudge::begin(question, bytes.size() + 1), "not in the contract's lot");
    require_refused(judge_in_parts(question, std::span(bytes).first(100), 50), "not in the contract's lot");
    bytes[5] ^= 1;
    require_refused(judge_in_parts(question, bytes, 50), "not in the contract's lot");
    question.header.ciphertext_hash = hash_ciphertext(lot.manifest.hash_kind, bytes);
    require_refused(arbiter::PieceJudge::begin(question, bytes.size()), "not in the contract's lot");
}

} // namespace quid::test
