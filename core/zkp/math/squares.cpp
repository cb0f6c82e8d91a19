#include "quid/zkp/math/squares.hpp"

#include "quid/zkp/math/multi_exp.hpp"
#include "quid/zkp/math/primes.hpp"

namespace quid::zkp {
namespace {

using TwoSquares = std::optional<std::pair<Integer, Integer>>;

TwoSquares complete_squares(Integer const& n, Integer const& first) {
    auto const rest = n - first * first;
    auto second = rest.sqrt();
    return second * second == rest ? TwoSquares({first, second}) : std::nullopt;
}

TwoSquares two_squares_by_search(Integer const& n) {
    for (Integer first = 0; first * first <= n; first = first + 1) {
        if (auto found = complete_squares(n, first)) {
            return found;
        }
    }
    return std::nullopt;
}

/// For n = 1 modulo 4. It works if n is prime: Euclid's algorithm on n and a root of -1 passes through the answer.
TwoSquares two_squares_of_prime(Integer const& n) {
    if (has_small_factor(n)) {
        return std::nullopt;
    }
    Integer non_residue = 2;
    while (mpz_jacobi(non_residue.get(), n.get()) == 1) {
        non_residue = non_residue + 1;
    }
    auto root = secret_pow_mod(non_residue, n >> 2, n);
    if ((root * root + 1).mod(n) != 0) {
        return std::nullopt;
    }
    auto const limit = n.sqrt();
    for (Integer previous = n; root > limit;) {
        previous = std::exchange(root, previous.mod(root));
    }
    return complete_squares(n, root);
}

TwoSquares two_squares(Integer const& n) {
    if (auto square = complete_squares(n, 0)) {
        return square;
    }
    // Some small numbers are no prime plus a square.
    constexpr std::size_t searched_bits = 16;
    return n.bits() <= searched_bits ? two_squares_by_search(n) : two_squares_of_prime(n);
}

} // namespace

std::vector<Integer> three_squares(Integer const& n) {
    if (n.sign() <= 0 || n.bit(0) == n.bit(1)) {
        throw std::domain_error("a number is not 1 or 2 modulo 4");
    }
    auto first = n.sqrt();
    if (first * first == n) {
        return {first, 0, 0};
    }
    // Starting at the root leaves a rest of half the length, and this parity leaves it 1 modulo 4.
    for (first = first.bit(0) == n.bit(1) ? first : first - 1; first.sign() >= 0; first = first - 2) {
        if (auto const rest = two_squares(n - first * first)) {
            return {first, rest->first, rest->second};
        }
    }
    throw std::logic_error("no three squares were found");
}

std::vector<Integer> four_squares(Integer const& n) {
    if (n.sign() == 0) {
        return {0, 0, 0, 0};
    }
    auto const fours = mpz_scan1(n.get(), 0) / 2;
    auto const rest = n >> (2 * fours);
    Integer const last = rest.bit(0) && rest.bit(1) ? 1 : 0;
    auto roots = three_squares(rest - last);
    roots.push_back(last);
    for (auto& root : roots) {
        root = root << fours;
    }
    return roots;
}

} // namespace quid::zkp
