#pragma once

#include "quid/cashlib/arbiter/question.hpp"

namespace quid::arbiter {

/// Gives the verdict of `judge_piece` on ciphertext that arrives in parts. It keeps none of it, only up to 64 bytes for
/// each 16 KiB.
class PieceJudge {
public:
    /// Refuses a header that does not lie under the lot's root, or does not announce `length` bytes.
    [[nodiscard]] static Result<PieceJudge> begin(Question const& question, std::size_t length);
    PieceJudge(PieceJudge&&) noexcept;
    PieceJudge& operator=(PieceJudge&&) noexcept;
    ~PieceJudge();

    void take(ByteView ciphertext);
    /// Refused if what was taken is not what the header announced, since then it proves nothing.
    [[nodiscard]] Result<Verdict> finish() &&;

private:
    struct State;
    explicit PieceJudge(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace quid::arbiter
