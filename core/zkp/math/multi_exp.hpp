// Interleaved exponentiation modulo an odd number: all factors share one chain of squarings.
#pragma once

#include "quid/zkp/math/montgomery.hpp"
#include "quid/zkp/math/table_budget.hpp"

#include <deque>
#include <mutex>

namespace quid::zkp {

/// Row i holds the first 256 powers of base^(2^(i * row_bits)), which cuts any exponent into short pieces.
/// Public exponents look up 8 bits at a time. Secret ones take 5, and scan the first 32 entries.
class CombTable {
public:
    static constexpr std::size_t public_window = 8;
    static constexpr std::size_t secret_window = 5;

    /// A multiple of both windows. A product takes that many squarings, and longer rows save memory.
    explicit CombTable(std::size_t row_bits) : row_bits_(row_bits) {}

    [[nodiscard]] std::size_t row_bits() const { return row_bits_; }

    /// Counts a use, and from the fourth on grows as `build` does. A base used less would not repay it.
    [[nodiscard]] std::vector<Word const*> use(Montgomery const& field, Words const& base, std::size_t bits);
    /// Grows to cover `bits` bits, as far as the budget allows.
    void build(Montgomery const& field, Words const& base, std::size_t bits);

private:
    [[nodiscard]] std::size_t rows_for(std::size_t bits) const { return (bits + row_bits_ - 1) / row_bits_; }
    void grow(Montgomery const& field, Words const& base, std::size_t bits);

    std::size_t row_bits_;
    std::mutex mutex_;
    std::size_t uses_ = 0;
    std::deque<Words> rows_;
    TableShare share_;
};

enum class Secrecy { public_exponent, secret_exponent };

class MultiExp {
public:
    explicit MultiExp(Montgomery const& field) : field_(field) {}

    /// Multiplies in base^|exponent|, where |exponent| < 2^bits. `table` belongs to the base, or is null.
    void add(Words const& base, CombTable* table, Integer const& exponent, std::size_t bits, Secrecy secrecy);
    [[nodiscard]] bool empty() const { return pieces_.empty(); }
    [[nodiscard]] Words result() const;

private:
    /// Bits [offset, offset + bits) of an exponent, and the powers of the base that they apply to.
    struct Piece {
        Word const* powers;
        std::span<Word const> exponent;
        std::size_t offset;
        std::size_t bits;
        std::size_t window;
        Secrecy secrecy;
    };

    Montgomery const& field_;
    std::deque<Words> storage_;
    std::vector<Piece> pieces_;
};

/// base^exponent modulo an odd number, for an exponent that is secret and not negative.
[[nodiscard]] Integer secret_pow_mod(Integer const& base, Integer const& exponent, Integer const& modulus);

} // namespace quid::zkp
