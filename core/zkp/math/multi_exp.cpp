#include "quid/zkp/math/multi_exp.hpp"

namespace quid::zkp {
namespace {

/// base^0 to base^(2^window - 1)
Words small_powers(Montgomery const& field, Word const* base, std::size_t window) {
    auto const words = field.words();
    Words powers(words << window);
    std::ranges::copy(field.one(), powers.begin());
    std::copy_n(base, words, &powers[words]);
    for (std::size_t i = 2; i < std::size_t{1} << window; ++i) {
        field.multiply(&powers[i * words], &powers[i / 2 * words], &powers[(i - i / 2) * words]);
    }
    return powers;
}

/// The width at which making the powers and using them cost least together.
std::size_t best_window(std::size_t bits) {
    constexpr std::array<std::size_t, 4> widens_above{4, 24, 96, 320};
    return 1 + static_cast<std::size_t>(std::ranges::count_if(widens_above, [&](auto limit) { return bits > limit; }));
}

} // namespace

std::vector<Word const*> CombTable::use(Montgomery const& field, Words const& base, std::size_t bits) {
    constexpr std::size_t uses_before_building = 3;
    std::scoped_lock const lock(mutex_);
    if (++uses_ > uses_before_building) {
        grow(field, base, bits);
    }
    std::vector<Word const*> rows(std::min(rows_.size(), rows_for(bits)));
    for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i] = rows_[i].data();
    }
    return rows;
}

void CombTable::build(Montgomery const& field, Words const& base, std::size_t bits) {
    std::scoped_lock const lock(mutex_);
    grow(field, base, bits);
}

void CombTable::grow(Montgomery const& field, Words const& base, std::size_t bits) {
    auto const words = field.words();
    while (rows_.size() < rows_for(bits) && share_.grow((words << public_window) * sizeof(Word))) {
        Words row_base = base;
        if (!rows_.empty()) {
            std::copy_n(&rows_.back()[words], words, row_base.begin());
            for (std::size_t i = 0; i < row_bits_; ++i) {
                field.multiply(row_base.data(), row_base.data(), row_base.data());
            }
        }
        rows_.push_back(small_powers(field, row_base.data(), public_window));
    }
}

void MultiExp::add(Words const& base, CombTable* table, Integer const& exponent, std::size_t bits, Secrecy secrecy) {
    auto const magnitude = magnitude_of(exponent);
    if (magnitude.size() > bits / 64 + 1 || (magnitude.size() > bits / 64 && magnitude.back() >> (bits % 64) != 0)) {
        throw std::logic_error("an exponent is longer than its stated bound");
    }
    if (bits == 0) {
        return;
    }
    Words& digits = storage_.emplace_back((bits + 63) / 64);
    std::copy_n(magnitude.begin(), std::min(magnitude.size(), digits.size()), digits.begin());

    auto const rows = table != nullptr && bits > 1 ? table->use(field_, base, bits) : std::vector<Word const*>{};
    if (rows.empty()) {
        auto const window = best_window(bits);
        auto const* powers = storage_.emplace_back(small_powers(field_, base.data(), window)).data();
        pieces_.push_back({powers, digits, 0, bits, window, secrecy});
    }
    auto const window = secrecy == Secrecy::secret_exponent ? CombTable::secret_window : CombTable::public_window;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        // The last row takes all that is left, which is more than its share if the budget cut the table short.
        auto const offset = i * table->row_bits();
        auto const length = i + 1 == rows.size() ? bits - offset : table->row_bits();
        pieces_.push_back({rows[i], digits, offset, length, window, secrecy});
    }
}

Words MultiExp::result() const {
    auto pieces = pieces_;
    std::ranges::sort(pieces, std::greater{}, &Piece::bits);
    Words product = field_.one();
    Words selected(field_.words());
    for (auto bit = pieces.empty() ? 0 : pieces.front().bits; bit-- > 0;) {
        field_.multiply(product.data(), product.data(), product.data());
        for (auto piece = pieces.begin(); piece != pieces.end() && piece->bits > bit; ++piece) {
            if (static_cast<unsigned>(bit) % static_cast<unsigned>(piece->window) != 0) {
                continue;
            }
            auto const digit = bits_at(piece->exponent, piece->offset + bit, piece->window);
            if (piece->secrecy == Secrecy::secret_exponent) {
                field_.select(selected.data(), piece->powers, std::size_t{1} << piece->window, digit);
                field_.multiply(product.data(), product.data(), selected.data());
            } else if (digit != 0) {
                field_.multiply(product.data(), product.data(), piece->powers + digit * field_.words());
            }
        }
    }
    return product;
}

Integer secret_pow_mod(Integer const& base, Integer const& exponent, Integer const& modulus) {
    auto const field = Montgomery::make(modulus);
    MultiExp power(*field);
    power.add(field->load(base.mod(modulus)), nullptr, exponent, exponent.bits(), Secrecy::secret_exponent);
    return Integer::from_bytes(field->store(power.result())).mod(modulus);
}

} // namespace quid::zkp
