#include "quid/certificates/circuit/circuit.hpp"

#include <algorithm>

namespace quid::cert {
namespace {

Element const unit{1};

} // namespace

Wire& Wire::operator+=(Wire const& other) {
    value_ = value_ + other.value_;
    constant_ = other.constant_ == Element() ? constant_ : constant_ + other.constant_;
    is_constant_ = is_constant_ && other.is_constant_;
    terms_.insert(terms_.end(), other.terms_.begin(), other.terms_.end());
    return *this;
}

Wire& Wire::operator-=(Wire const& other) {
    value_ = value_ - other.value_;
    constant_ = other.constant_ == Element() ? constant_ : constant_ - other.constant_;
    is_constant_ = is_constant_ && other.is_constant_;
    for (auto const& term : other.terms_) {
        terms_.push_back({term.variable, Element() - term.factor});
    }
    return *this;
}

void Wire::add(Wire const& other, Element const& factor) {
    value_ = value_ + other.value_ * factor;
    constant_ = other.constant_ == Element() ? constant_ : constant_ + other.constant_ * factor;
    is_constant_ = is_constant_ && other.is_constant_;
    for (auto const& term : other.terms_) {
        terms_.push_back({term.variable, term.factor == unit ? factor : term.factor * factor});
    }
}

Wire operator*(Wire const& a, Element const& factor) {
    Wire scaled;
    scaled.add(a, factor);
    return scaled;
}

Wire Circuit::variable(VariableKind kind, std::size_t number, Element const& value) const {
    Wire wire;
    wire.value_ = value;
    wire.is_constant_ = false;
    if (is_recording_) {
        wire.terms_.push_back({static_cast<std::uint32_t>(4 * number + static_cast<std::size_t>(kind)), unit});
    }
    return wire;
}

Wire Circuit::shown(Element const& value) {
    system_.shown.push_back(value);
    return variable(VariableKind::shown, system_.shown.size() - 1, value);
}

Wire Circuit::wide(std::string_view what, Element const& value) {
    auto const chosen = choose(what, value);
    if (is_recording_) {
        system_.wide.push_back(chosen);
    }
    return variable(VariableKind::wide, system_.wide.size() - 1, chosen);
}

Wire Circuit::unchecked_bit(std::string_view what, bool value) {
    auto const chosen = choose(what, Element(static_cast<std::int64_t>(value)));
    if (is_recording_) {
        system_.bits.push_back(static_cast<std::uint8_t>(chosen.low() & 1U));
    }
    return variable(VariableKind::bit, system_.bits.size() - 1, chosen);
}

Wire Circuit::bit(std::string_view what, bool value) {
    auto wire = unchecked_bit(what, value);
    require_product(wire, wire, wire);
    return wire;
}

void Circuit::record(Wire const& sum) {
    sorted_.assign(1, {0, sum.constant_});
    sorted_.insert(sorted_.end(), sum.terms_.begin(), sum.terms_.end());
    std::ranges::sort(sorted_, {}, &Wire::Term::variable);
    auto const count_at = system_.sums.size();
    system_.sums.push_back(0);
    for (auto term = sorted_.begin(); term != sorted_.end();) {
        auto [name, factor] = *term;
        for (++term; term != sorted_.end() && term->variable == name; ++term) {
            factor = factor + term->factor;
        }
        if (factor == Element()) {
            continue;
        }
        auto const [place, is_new] = places_.try_emplace(factor, static_cast<std::uint32_t>(system_.factors.size()));
        if (is_new) {
            system_.factors.push_back(factor);
        }
        system_.sums.push_back(name);
        system_.sums.push_back(place->second);
        ++system_.sums[count_at];
    }
}

void Circuit::require_product(Wire const& a, Wire const& b, Wire const& product) {
    if (!first_complaint_ && a.value() * b.value() != product.value()) {
        first_complaint_ = complaint_;
    }
    ++system_.constraints;
    if (is_recording_) {
        record(a);
        record(b);
        record(product);
    }
}

Wire Circuit::product(Wire const& a, Wire const& b) {
    if (a.is_constant() || b.is_constant()) {
        return a.is_constant() ? b * a.value() : a * b.value();
    }
    auto result = wide("product", a.value() * b.value());
    require_product(a, b, result);
    return result;
}

Wire Circuit::named(Wire const& sum) {
    if (sum.is_constant()) {
        return sum.value();
    }
    auto result = wide("sum", sum.value());
    require_product(sum, 1, result);
    return result;
}

} // namespace quid::cert
