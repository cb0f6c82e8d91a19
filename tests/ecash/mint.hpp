// The real scheme without a bank or a wallet around it, so that a test can break any rule.
#pragma once

#include "quid/cashlib/ecash/cl/cl_scheme.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::ecash::testing {

using test::must;
using test::require_refused;
using zkp::Integer;

struct Holder {
    AccountSecret secret = cl_scheme().random<AccountSecret>();
    AccountKey account = cl_scheme().account_key(secret);
};

struct Mint {
    Scheme& scheme = cl_scheme();
    BankKeyPair const& bank = test::test_bank_key();
    std::shared_ptr<cl::KeyGroup const> group = must(cl::key_group(bank.key));
    PurseShape shape{id_of(bank.key), 4, Credits{8}};
    Holder holder;
    EscrowSecret arbiter_secret = scheme.random<EscrowSecret>();
    EscrowKey arbiter = scheme.escrow_key(arbiter_secret);
    VerifyingKey buyer_key = scheme.random<VerifyingKey>();

    [[nodiscard]] Purse withdraw(PurseSecret const& secret = cl_scheme().random<PurseSecret>()) const {
        auto const request = scheme.request_purse(bank.key, shape, holder.secret, secret);
        auto const answer = must(scheme.sign_purse(bank.key, bank.secret, shape, holder.account, request));
        return must(scheme.accept_purse(bank.key, shape, holder.secret, secret, answer));
    }
    /// For a new payee each time.
    [[nodiscard]] CoinTerms terms(std::uint16_t index = 1) const {
        return {.parameters_version = 1, .shape = shape, .index = index, .ticket = scheme.random<Ticket>()};
    }
    [[nodiscard]] OwnCoin coin(Purse const& purse, std::uint16_t index = 1) const {
        return scheme.make_coin(bank.key, purse, terms(index));
    }
    [[nodiscard]] OpenedCoin open(OwnCoin const& own) const {
        return must(scheme.open_coin(arbiter, {own.coin, own.endorsement}));
    }
};

/// Changes one bit in each stretch of `step` bytes. No field of a proof is shorter than 32 bytes.
template <class Value, class Check>
void require_each_change_refused(Value const& value, Check const& check, std::size_t step = 31) {
    REQUIRE(check(value));
    for (std::size_t place = 0; place < value.bytes.size(); place += step) {
        auto changed = value;
        changed.bytes[place] ^= 1U << (place % 8);
        INFO("byte " << place);
        REQUIRE_FALSE(check(changed));
    }
    auto longer = value;
    longer.bytes.push_back(0);
    REQUIRE_FALSE(check(longer));
    auto shorter = value;
    shorter.bytes.pop_back();
    REQUIRE_FALSE(check(shorter));
}

} // namespace quid::ecash::testing
