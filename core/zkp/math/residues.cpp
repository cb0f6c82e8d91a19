// The groups of residues: prime-order subgroups modulo p, and the units modulo N or N squared.
#include "quid/zkp/math/algebra.hpp"
#include "quid/zkp/math/multi_exp.hpp"

namespace quid::zkp {
namespace {

struct Residue final : ElementData {
    Residue(std::shared_ptr<Algebra const> owner, SecretBytes encoding, Words value, std::unique_ptr<CombTable> comb)
        : ElementData(std::move(owner), std::move(encoding)), words(std::move(value)), table(std::move(comb)) {}

    [[nodiscard]] bool has_table() const override { return table != nullptr; }

    Words words;
    std::unique_ptr<CombTable> table;
};

class Residues final : public Algebra {
public:
    Residues(GroupKind group_kind, Integer const& group_modulus, std::optional<Integer> const& order)
        : Algebra(group_kind, group_modulus, order, (group_modulus.bits() + 7) / 8),
          field_(Montgomery::make(group_modulus)) {}

    [[nodiscard]] Element identity() const override { return wrap(field_->one()); }

    [[nodiscard]] Result<Element> decode(ByteView bytes) const override {
        auto const number = Integer::from_bytes(bytes);
        if (number == 0 || number >= modulus) {
            return fail("a group element is not between 1 and the modulus");
        }
        if (!prime_order && gcd(number, modulus) != 1) {
            return fail("a group element shares a factor with the modulus");
        }
        auto words = field_->load(number);
        if (prime_order && Integer::from_bytes(field_->store(raise(words, *prime_order))) != 1) {
            return fail("a group element lies outside the subgroup of prime order");
        }
        return wrap(std::move(words));
    }

    [[nodiscard]] Element hash_to_element(std::string_view label) const override {
        auto const cofactor = prime_order ? (modulus - 1) / *prime_order : Integer(2);
        for (std::uint32_t attempt = 0;; ++attempt) {
            auto const seed = hash_of("quid zkp residue", modulus, std::string(label), attempt);
            auto const number = Integer::derive(seed, "residue", modulus.bits() + 128).mod(modulus);
            if (gcd(number, modulus) != 1) {
                continue;
            }
            if (auto element = wrap(raise(field_->load(number), cofactor)); !element.is_identity()) {
                return element;
            }
        }
    }

    [[nodiscard]] Element product(std::vector<Power> const& powers) const override {
        Fraction fraction{MultiExp(*field_), MultiExp(*field_)};
        for (auto const& [element, exponent, secret_bits, secret_sign] : powers) {
            auto const& base = data_of<Residue>(element);
            if (prime_order && (secret_bits != 0 || exponent.bits() > prime_order->bits())) {
                add(fraction, base, exponent.mod(*prime_order), secret_bits != 0 ? prime_order->bits() : 0);
            } else if (secret_bits != 0 && secret_sign) {
                auto const offset = Integer::power_of_two(secret_bits);
                add(fraction, base, exponent + offset, secret_bits + 1);
                add(fraction, base, -offset, 0);
            } else {
                add(fraction, base, exponent, secret_bits);
            }
        }
        auto result = fraction.above.result();
        if (!fraction.below.empty()) {
            field_->multiply(result.data(), result.data(), invert(fraction.below.result()).data());
        }
        return wrap(std::move(result));
    }

    [[nodiscard]] Element with_table(Element const& element) const override {
        // The longer a group's exponents and elements, the less squarings matter and the more memory does.
        std::size_t const row_bits = prime_order ? 40 : (kind == GroupKind::rsa ? 80 : 240);
        return wrap(data_of<Residue>(element).words, std::make_unique<CombTable>(row_bits));
    }

    void build_table(Element const& element, std::size_t bits) const override {
        auto const& residue = data_of<Residue>(element);
        residue.table->build(*field_, residue.words, prime_order ? std::min(bits, prime_order->bits()) : bits);
    }

private:
    /// Powers with negative exponents go below the line, where they can use their tables and share one inversion.
    struct Fraction {
        MultiExp above;
        MultiExp below;
    };

    void add(Fraction& fraction, Residue const& base, Integer const& exponent, std::size_t secret_bits) const {
        auto const secrecy = secret_bits != 0 ? Secrecy::secret_exponent : Secrecy::public_exponent;
        auto const bits = secret_bits != 0 ? secret_bits : exponent.bits();
        // A long power with no table is cheaper as a power of the inverse, which shares the squarings above.
        constexpr std::size_t inversion_in_squarings = 160;
        if (exponent.sign() >= 0) {
            fraction.above.add(base.words, base.table.get(), exponent, bits, secrecy);
        } else if (base.table || bits <= inversion_in_squarings) {
            fraction.below.add(base.words, base.table.get(), exponent, bits, secrecy);
        } else {
            fraction.above.add(invert(base.words), nullptr, exponent, bits, secrecy);
        }
    }

    [[nodiscard]] Words invert(Words const& unit) const {
        return field_->load(Integer::from_bytes(field_->store(unit)).inverse_mod(modulus).value());
    }

    [[nodiscard]] Words raise(Words const& base, Integer const& exponent) const {
        MultiExp power(*field_);
        power.add(base, nullptr, exponent, exponent.bits(), Secrecy::public_exponent);
        return power.result();
    }

    [[nodiscard]] Element wrap(Words words, std::unique_ptr<CombTable> table = nullptr) const {
        auto bytes = field_->store(words);
        return Element(
            std::make_shared<Residue>(shared_from_this(), std::move(bytes), std::move(words), std::move(table)));
    }

    std::unique_ptr<Montgomery const> field_;
};

} // namespace

std::shared_ptr<Algebra const> Algebra::residues(GroupKind kind, Integer const& modulus,
                                                 std::optional<Integer> const& prime_order) {
    return std::make_shared<Residues>(kind, modulus, prime_order);
}

} // namespace quid::zkp
