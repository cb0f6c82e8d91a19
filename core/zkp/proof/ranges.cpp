#include "quid/zkp/proof/ranges.hpp"

#include "quid/zkp/math/squares.hpp"
#include "quid/zkp/refusal.hpp"

namespace quid::zkp {
namespace {

/// Finding squares means finding a prime, which is slow beyond this many bits.
constexpr std::size_t max_square_search_bits = 8192;

/// Shows that integer forms are not negative. A negative one gets zeros as its witness, and the proof is false.
class SignProver {
public:
    SignProver(Builder& builder, Domain const& domain) : builder_(builder), domain_(domain) {}

    /// Lagrange: just the numbers that are not negative are sums of four squares.
    void by_four_squares(Quadratic const& form, std::size_t bits) {
        require_searchable(bits);
        auto const value = witness(form, bits);
        require_squares(form, bits, value ? four_squares(*value) : std::vector<Integer>(4));
    }

    /// Legendre: for those numbers, three squares sum to 4n + 1.
    void by_three_squares(Quadratic const& form, std::size_t bits) {
        require_searchable(bits);
        auto const value = witness(form, bits);
        require_squares(Integer(4) * form + Quadratic{{1}}, bits + 2,
                        value ? three_squares(4 * *value + 1) : std::vector<Integer>(3));
    }

    /// Boudot: 2^T * n is a square plus a rest of half its length. The response's length shows, even with its
    /// slack, that |rest| < 2^T. So 2^T * n > -2^T, and n >= 0.
    void by_square_and_rest(Quadratic const& form, std::size_t bits) {
        auto const slack = builder_.statement().challenges.slack();
        auto const scale = bits + 2 * slack + 2;
        auto const root_bits = bits + slack + 1;
        auto const scaled = witness(form, bits).value_or(0) << scale;
        auto const root = scaled.sqrt();
        auto const rest = builder_.add_integer({}, scale - slack, scaled - root * root);
        require_squares(Integer::power_of_two(scale) * form - Quadratic{rest}, 2 * root_bits, {root});
    }

private:
    static void require_searchable(std::size_t bits) {
        if (bits > max_square_search_bits) {
            refuse_values("this range is too wide for a sum of squares: use the method boudot or hybrid");
        }
    }

    [[nodiscard]] std::optional<Integer> witness(Quadratic const& form, std::size_t bits) const {
        auto const& statement = builder_.statement();
        auto value = statement.value_of(form.linear);
        for (auto const& [a, b] : form.products) {
            value = value + statement.value_of(a) * statement.value_of(b);
        }
        bool const usable = builder_.party().proves() && value.sign() >= 0 && value.bits() <= bits;
        return usable ? std::optional(value) : std::nullopt;
    }

    void require_squares(Quadratic const& form, std::size_t bits, std::vector<Integer> const& roots) {
        Quadratic sum;
        for (auto const& value : roots) {
            auto const root = builder_.add_integer({}, (bits + 1) / 2, value);
            sum += root * root;
        }
        builder_.require_zero(domain_, sum - form);
    }

    Builder& builder_;
    Domain const& domain_;
};

/// Measured by the benchmarks `range/`.
RangeMethod fastest_integer_method(std::size_t bits) {
    // The hybrid has one equation less than Boudot's, and exponents that grow twice as fast.
    constexpr std::size_t crossover_bits = 256;
    return bits <= crossover_bits ? RangeMethod::hybrid : RangeMethod::boudot;
}

void require_integer_range(Builder& builder, Domain const& domain, RangeMethod method, Linear const& value,
                           Integer const& width) {
    SignProver prover(builder, domain);
    auto const room = Linear{width} - value;
    auto const bits = width.bits();
    switch (method) {
    case RangeMethod::boudot:
        prover.by_square_and_rest({value}, bits);
        prover.by_square_and_rest({room}, bits);
        break;
    case RangeMethod::lipmaa:
        prover.by_four_squares({value}, bits);
        prover.by_four_squares({room}, bits);
        break;
    case RangeMethod::groth:
        prover.by_three_squares({value}, bits);
        prover.by_three_squares({room}, bits);
        break;
    case RangeMethod::couteau:
        prover.by_three_squares(value * room, 2 * bits);
        break;
    case RangeMethod::hybrid:
        prover.by_square_and_rest(value * room, 2 * bits);
        break;
    case RangeMethod::bulletproof:
        refuse_program("a Bulletproof needs a group of prime order, which {} is not", domain.name());
    }
}

} // namespace

void require_range(Builder& builder, Domain const& domain, std::optional<RangeMethod> method, Linear const& value,
                   Integer const& width) {
    if (!domain.prime_order()) {
        if (!domain.commits_to_integers()) {
            refuse_program("a range cannot be proved soundly in {}, because {}", domain.name(),
                           domain.why_no_integers());
        }
        auto const chosen = method.value_or(fastest_integer_method(width.bits()));
        builder.note(fmt::format("a range of {} bits by the method {}", width.bits(),
                                 range_method_names[static_cast<std::size_t>(chosen)]));
        require_integer_range(builder, domain, chosen, value, width);
        return;
    }
    if (method && method != RangeMethod::bulletproof) {
        refuse_program("squares and lengths prove nothing in {}, whose order is public: use the method bulletproof",
                       domain.name());
    }
    if (width + 1 >= *domain.prime_order()) {
        refuse_values("the range is as wide as the order of {}, so it would prove nothing", domain.name());
    }
    if (width == 0) {
        builder.require_zero(domain, {value});
    } else {
        builder.require_bounded(domain, value, width);
    }
}

} // namespace quid::zkp
