#include "quid/zkp/proof/linear.hpp"

#include "quid/zkp/refusal.hpp"

namespace quid::zkp {

Integer within_limit(Integer value) {
    if (value.bits() > max_integer_bits) {
        refuse_values("an integer grows past the limit of {} bits", max_integer_bits);
    }
    return value;
}

Linear Linear::reduced(std::optional<Integer> const& order) const {
    if (!order) {
        return *this;
    }
    auto const nearest = [&](Integer const& value) {
        auto residue = value.mod(*order);
        return (residue << 1) > *order ? residue - *order : residue;
    };
    Linear result{nearest(constant)};
    for (auto const& [unknown, coefficient] : terms) {
        if (auto residue = nearest(coefficient); residue != 0) {
            result.terms.emplace(unknown, std::move(residue));
        }
    }
    return result;
}

Linear& Linear::operator+=(Linear const& other) {
    constant = constant + other.constant;
    for (auto const& [unknown, coefficient] : other.terms) {
        auto& sum = terms[unknown];
        sum = sum + coefficient;
        if (sum == 0) {
            terms.erase(unknown);
        }
    }
    return *this;
}

Linear operator*(Integer const& factor, Linear const& form) {
    Linear result{within_limit(factor * form.constant)};
    if (factor != 0) {
        for (auto const& [unknown, coefficient] : form.terms) {
            result.terms.emplace(unknown, within_limit(factor * coefficient));
        }
    }
    return result;
}

Linear operator+(Linear a, Linear const& b) {
    a += b;
    return a;
}

Linear operator-(Linear a, Linear const& b) {
    return std::move(a) + Integer(-1) * b;
}

Quadratic& Quadratic::operator+=(Quadratic const& other) {
    linear += other.linear;
    products.insert(products.end(), other.products.begin(), other.products.end());
    return *this;
}

Quadratic operator*(Integer const& factor, Quadratic form) {
    if (factor == 0) {
        return {};
    }
    form.linear = factor * form.linear;
    for (auto& product : form.products) {
        product.second = factor * product.second;
    }
    return form;
}

Quadratic operator*(Linear const& a, Linear const& b) {
    if (a.is_constant() || b.is_constant()) {
        return {a.is_constant() ? a.constant * b : b.constant * a};
    }
    return {{}, {{a, b}}};
}

Quadratic operator+(Quadratic a, Quadratic const& b) {
    a += b;
    return a;
}

Quadratic operator-(Quadratic a, Quadratic const& b) {
    return std::move(a) + Integer(-1) * b;
}

} // namespace quid::zkp
