// The real scheme. Its methods are in issuance.cpp, passes.cpp, coins.cpp, stubs.cpp, returns.cpp and escrow.cpp.
#pragma once

#include "quid/cashlib/ecash/cl/groups.hpp"
#include "quid/cashlib/ecash/cl/prepared_pool.hpp"
#include "quid/cashlib/ecash/scheme.hpp"

#include <set>

namespace quid::ecash::cl {

class ClScheme final : public Scheme {
public:
    void fill_random(MutableByteView output) override;
    Result<> check_key(BankKey const& key, KeyProof const& proof) override;
    AccountKey account_key(AccountSecret const& secret) override;
    AccountProof prove_account(AccountSecret const& secret, Digest const& context) override;
    Result<> check_account(AccountKey const& account, AccountProof const& proof, Digest const& context) override;
    PurseRequest request_purse(BankKey const& key, PurseShape const& shape, AccountSecret const& account,
                               PurseSecret const& secret) override;
    Result<PurseAnswer> sign_purse(BankKey const& key, BankSecret const& secret, PurseShape const& shape,
                                   AccountKey const& account, PurseRequest const& request) override;
    Result<Purse> accept_purse(BankKey const& key, PurseShape const& shape, AccountSecret const& account,
                               PurseSecret const& secret, PurseAnswer const& answer) override;
    Serial serial(Purse const& purse, std::uint16_t index) override;
    PassRequest request_pass(BankKey const& key, Day day, AccountSecret const& account) override;
    Result<PassAnswer> sign_pass(BankKey const& key, BankSecret const& secret, Day day, AccountKey const& account,
                                 PassRequest const& request) override;
    Result<Pass> accept_pass(BankKey const& key, Day day, AccountSecret const& account,
                             PassAnswer const& answer) override;
    ShownPass show_pass(BankKey const& key, Pass const& pass, Showing const& showing) override;
    Result<> check_pass(BankKey const& key, Showing const& showing, Pseudonym const& pseudonym,
                        PassProof const& proof) override;
    [[nodiscard]] bool prepares_offers() const override { return true; }
    void prepare_offer(BankKey const& key, Purse const& purse, std::uint16_t index, EscrowKey const& arbiter) override;
    OwnCoin make_coin(BankKey const& key, Purse const& purse, CoinTerms const& terms) override;
    std::vector<Result<>> check_coins(std::span<KeyedCoin const> coins) override;
    Result<OpenedCoin> open_coin(EscrowKey const& arbiter, EndorsedCoin const& coin) override;
    std::optional<CoinStub> stub_of(EndorsedCoin const& coin, OpenedCoin const& opened) override;
    Result<> check_stub(CoinStub const& stub) override;
    Result<AccountKey> identify(OpenedCoin const& first, OpenedCoin const& second) override;
    RevocationProof prove_unrevoked(OwnCoin const& coin, std::span<AccountKey const> revoked) override;
    Result<> check_unrevoked(Coin const& coin, std::span<AccountKey const> revoked,
                             RevocationProof const& proof) override;
    ReturnProof prove_return(BankKey const& key, Purse const& purse, std::uint16_t index,
                             ReturnTerms const& terms) override;
    std::vector<Result<>> check_returns(std::span<KeyedReturn const> coins) override;
    EscrowKey escrow_key(EscrowSecret const& secret) override;
    Escrow make_escrow(EscrowKey const& arbiter, OwnCoin const& coin, VerifyingKey const& buyer_key) override;
    Result<> check_escrow(EscrowKey const& arbiter, Coin const& coin, VerifyingKey const& buyer_key,
                          Escrow const& escrow) override;
    Result<Release> release(EscrowSecret const& secret, Coin const& coin, VerifyingKey const& buyer_key,
                            Escrow const& escrow) override;

private:
    void prepare_escrow(EscrowKey const& arbiter);

    PreparedPool prepared_coins_;
    PreparedPool prepared_escrows_;
    std::mutex mutex_;
    /// A key and proof that passed once need not be checked again for another wallet.
    std::set<Digest> checked_keys_;
};

/// The public inputs of coin.zkp that the terms fix, and its context.
[[nodiscard]] zkp::Values coin_inputs(CoinTerms const& terms);
[[nodiscard]] Digest coin_context(CoinTerms const& terms);
/// The secret inputs of coin.zkp.
[[nodiscard]] zkp::Values purse_inputs(KeyGroup const& key, PurseData const& purse);
/// The coin that a run of coin.zkp made.
[[nodiscard]] OwnCoin assemble_coin(CoinTerms const& terms, Integer const& sk, zkp::Proved const& proved);

/// From the logarithms of a coin's serial and tag. Empty if one of them is zero.
[[nodiscard]] StubProof prove_stub(CoinTerms const& terms, Integer const& alpha, Integer const& tau);

/// The public inputs of give_back.zkp, and its context.
[[nodiscard]] Result<zkp::Values> return_inputs(ReturnTerms const& terms);
[[nodiscard]] Digest return_context(ReturnTerms const& terms);

/// The public and the secret inputs of pass.zkp.
[[nodiscard]] zkp::Values showing_inputs(Showing const& showing);
[[nodiscard]] zkp::Values pass_inputs(KeyGroup const& key, PassData const& pass);

/// y, B, S and T.
[[nodiscard]] Result<zkp::Values> coin_points(Coin const& coin);

/// g^x1 and g^x2.
using Blinders = std::pair<Element, Element>;
/// Checks the escrow and its release.
[[nodiscard]] Result<Blinders> released_blinders(EscrowKey const& arbiter, Coin const& coin,
                                                 ReleasedEscrow const& released);

} // namespace quid::ecash::cl
