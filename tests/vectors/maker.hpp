// The community in which the vectors are made, with all its secrets.
#pragma once

#include "judge.hpp"

#include "quid/cashlib/ecash/cl/cl_scheme.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

struct Maker {
    Maker();

    [[nodiscard]] ecash::Purse withdraw(ecash::BankKeyPair const& key, ecash::PurseShape const& shape) const;
    /// Of coin 1 of a purse of four coins of 8 credits, for a new payee each time.
    [[nodiscard]] ecash::CoinTerms terms() const;
    /// From a new purse, which the bank signs whatever its shape.
    [[nodiscard]] ecash::OwnCoin coin(ecash::CoinTerms const& terms) const;
    /// Those of escrow.zkp.
    [[nodiscard]] zkp::Values escrow_inputs(ecash::OwnCoin const& own) const;

    ecash::Scheme& scheme = ecash::cl_scheme();
    ecash::AccountSecret member = scheme.random<ecash::AccountSecret>();
    /// Versions 1 and 2 of the parameters list the first key, and versions 2 and 3 the second.
    ecash::BankKeyPair first_key;
    ecash::BankKeyPair second_key;
    ecash::EscrowKey arbiter = scheme.escrow_key(vectors_escrow_secret);
    /// What goes into community.json.
    Json published;
    community::Charter charter;
};

/// Collects the vectors of one kind, and requires of each that Quid does what its maker meant.
class VectorList {
public:
    VectorList(Maker const& maker, std::string kind) : charter_(maker.charter), kind_(std::move(kind)) {}

    void valid(std::string const& reason, Json const& input) { add("none", reason, input); }
    void invalid(std::string const& step, std::string const& reason, Json const& input) { add(step, reason, input); }
    [[nodiscard]] Json const& json() const { return vectors_; }

private:
    void add(std::string const& step, std::string const& reason, Json const& input);

    community::Charter const& charter_;
    std::string kind_;
    Json vectors_;
};

template <class T, class Change>
[[nodiscard]] T changed(T value, Change const& change) {
    change(value);
    return value;
}

/// Multiplies one element by g.
[[nodiscard]] zkp::Values shifted(zkp::Values values, std::string const& name);

[[nodiscard]] Json coin_vectors(Maker const& maker);
[[nodiscard]] Json pass_vectors(Maker const& maker);
[[nodiscard]] Json contract_vectors(Maker const& maker);

} // namespace quid::test
