// Cryptography that makes a run quick, and the same each time.
#pragma once

#include "quid/cashlib/ecash/scheme.hpp"
#include "quid/cashlib/exchange/contract.hpp"

namespace quid::test {

/// Hashes stand for signatures and key agreement. They give the real answers to parties who do not forge: a signature
/// holds for one key and one message, and an escrowed key opens under one label.
[[nodiscard]] Primitives const& hashed_primitives();

/// Takes its primitives and its randomness from the scheme, so with the modelled one its keys follow from the seed.
class SeededNotary : public Notary {
public:
    explicit SeededNotary(ecash::Scheme& scheme) : scheme_(scheme) {}

    [[nodiscard]] Primitives const& primitives() const override { return scheme_.primitives(); }
    [[nodiscard]] StreamKey fresh_cipher_key() override { return scheme_.random<StreamKey>(); }
    [[nodiscard]] LotKeys fresh_seller_keys() override;

private:
    ecash::Scheme& scheme_;
};

} // namespace quid::test
