// Builds a rank-1 constraint system, and works out the prover's values as it goes.
//
// The system must not depend on those values, nor on the compiler. So no code branches on a value to decide what to
// constrain, and no expression has two calls that add to the circuit where C++ leaves their order open.
#pragma once

#include "quid/certificates/circuit/field.hpp"

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace quid::cert {

/// A variable's name is four times its number within its kind, plus its kind.
enum class VariableKind : std::uint8_t { one, shown, bit, wide };

/// A sum of variables with constant factors, and the value that it has for the prover.
class Wire {
public:
    Wire() = default;
    Wire(Element const& constant) : value_(constant), constant_(constant) {}
    template <std::integral T>
    Wire(T constant) : Wire(Element(static_cast<std::int64_t>(constant))) {}

    [[nodiscard]] Element const& value() const { return value_; }
    [[nodiscard]] bool is_constant() const { return is_constant_; }

    Wire& operator+=(Wire const& other);
    Wire& operator-=(Wire const& other);
    /// Adds `other` times `factor`.
    void add(Wire const& other, Element const& factor);

    friend Wire operator+(Wire a, Wire const& b) { return std::move(a += b); }
    friend Wire operator-(Wire a, Wire const& b) { return std::move(a -= b); }
    friend Wire operator*(Wire const& a, Element const& factor);

private:
    friend class Circuit;

    struct Term {
        std::uint32_t variable = 0;
        Element factor;
    };

    Element value_;
    bool is_constant_ = true;
    /// The sum is this and the terms. A circuit that only checks keeps no terms.
    Element constant_;
    std::vector<Term> terms_;
};

using Wires = std::vector<Wire, WipingAllocator<Wire>>;

/// In the form that the prover reads.
struct ConstraintSystem {
    std::vector<Element> factors;
    /// Three sums for each constraint a * b = c. A sum is a count, and as many pairs of a variable and a factor's
    /// place.
    std::vector<std::uint32_t> sums;
    std::size_t constraints = 0;

    std::vector<Element> shown;
    SecretBytes bits;
    std::vector<Element, WipingAllocator<Element>> wide;
};

class Circuit {
public:
    /// Checking alone is quicker, and leaves the system empty.
    enum class Purpose : std::uint8_t { checking, recording };

    explicit Circuit(Purpose purpose) : is_recording_(purpose == Purpose::recording) {}
    Circuit(Circuit const&) = delete;
    Circuit& operator=(Circuit const&) = delete;
    virtual ~Circuit() = default;

    /// Says what is wrong if one of the next constraints fails.
    void or_else(std::string complaint) { complaint_ = std::move(complaint); }
    /// Of the first constraint that the values break.
    [[nodiscard]] std::optional<std::string> const& first_complaint() const { return first_complaint_; }
    [[nodiscard]] ConstraintSystem const& system() const { return system_; }

    /// A value that the verifier knows.
    [[nodiscard]] Wire shown(Element const& value);
    /// A value of the prover's choice. The caller must bind it.
    [[nodiscard]] Wire wide(std::string_view what, Element const& value);
    /// The same for a value that will be 0 or 1, which the caller must enforce too.
    [[nodiscard]] Wire unchecked_bit(std::string_view what, bool value);
    [[nodiscard]] Wire bit(std::string_view what, bool value);

    void require_product(Wire const& a, Wire const& b, Wire const& product);
    void require_equal(Wire const& a, Wire const& b) { require_product(a - b, 1, {}); }
    /// `condition` is 0 or 1.
    void require_equal_if(Wire const& condition, Wire const& a, Wire const& b) {
        require_product(condition, a - b, {});
    }

    [[nodiscard]] Wire product(Wire const& a, Wire const& b);
    /// One variable for a long sum, which is cheaper where the sum is used often.
    [[nodiscard]] Wire named(Wire const& sum);

protected:
    /// Every value of the prover's passes through here, so a dishonest prover is a class that answers otherwise.
    virtual Element choose(std::string_view /*what*/, Element const& honest) { return honest; }

private:
    struct HashOfElement {
        std::size_t operator()(Element const& element) const { return element.hash(); }
    };

    [[nodiscard]] Wire variable(VariableKind kind, std::size_t number, Element const& value) const;
    void record(Wire const& sum);

    bool is_recording_;
    std::string complaint_;
    std::optional<std::string> first_complaint_;
    ConstraintSystem system_;
    std::unordered_map<Element, std::uint32_t, HashOfElement> places_;
    std::vector<Wire::Term> sorted_;
};

} // namespace quid::cert
