// The cryptography of the e-cash, as the rules of wallet, bank and arbiter use it. A simulator may model it.
#pragma once

#include "quid/base/primitives.hpp"
#include "quid/cashlib/ecash/showing.hpp"
#include "quid/cashlib/ecash/values.hpp"

namespace quid::ecash {

/// Safe to share between threads. Keys come from signed parameters and secrets from our own stores, so a malformed one
/// throws where no Result is returned. Every other argument may be hostile.
class Scheme {
public:
    virtual ~Scheme() = default;

    /// What the rules sign, verify and derive with.
    [[nodiscard]] virtual Primitives const& primitives() const { return real_primitives(); }

    /// All the randomness of the rules comes from here.
    virtual void fill_random(MutableByteView output) = 0;
    template <class T>
    [[nodiscard]] T random() {
        T value;
        fill_random(value.bytes);
        return value;
    }

    [[nodiscard]] virtual Result<> check_key(BankKey const& key, KeyProof const& proof) = 0;

    [[nodiscard]] virtual AccountKey account_key(AccountSecret const& secret) = 0;
    [[nodiscard]] virtual AccountProof prove_account(AccountSecret const& secret, Digest const& context) = 0;
    [[nodiscard]] virtual Result<> check_account(AccountKey const& account, AccountProof const& proof,
                                                 Digest const& context) = 0;

    // Withdrawal.

    [[nodiscard]] virtual PurseRequest request_purse(BankKey const& key, PurseShape const& shape,
                                                     AccountSecret const& account, PurseSecret const& secret) = 0;
    [[nodiscard]] virtual Result<PurseAnswer> sign_purse(BankKey const& key, BankSecret const& secret,
                                                         PurseShape const& shape, AccountKey const& account,
                                                         PurseRequest const& request) = 0;
    /// Refuses any answer that would let the bank recognise the purse's coins.
    [[nodiscard]] virtual Result<Purse> accept_purse(BankKey const& key, PurseShape const& shape,
                                                     AccountSecret const& account, PurseSecret const& secret,
                                                     PurseAnswer const& answer) = 0;
    [[nodiscard]] virtual Serial serial(Purse const& purse, std::uint16_t index) = 0;

    // Passes.

    [[nodiscard]] virtual PassRequest request_pass(BankKey const& key, Day day, AccountSecret const& account) = 0;
    [[nodiscard]] virtual Result<PassAnswer> sign_pass(BankKey const& key, BankSecret const& secret, Day day,
                                                       AccountKey const& account, PassRequest const& request) = 0;
    /// Refuses any answer that would let the bank recognise the pass. It may answer any earlier request for that day.
    [[nodiscard]] virtual Result<Pass> accept_pass(BankKey const& key, Day day, AccountSecret const& account,
                                                   PassAnswer const& answer) = 0;
    [[nodiscard]] virtual ShownPass show_pass(BankKey const& key, Pass const& pass, Showing const& showing) = 0;
    /// Whether the key and the day are acceptable is the caller's to check.
    [[nodiscard]] virtual Result<> check_pass(BankKey const& key, Showing const& showing, Pseudonym const& pseudonym,
                                              PassProof const& proof) = 0;

    // Coins.

    [[nodiscard]] virtual bool prepares_offers() const { return false; }
    /// Does most of the work for one offer of this coin and its escrow ahead. That stays in memory and serves once.
    virtual void prepare_offer(BankKey const& /*key*/, Purse const& /*purse*/, std::uint16_t /*index*/,
                               EscrowKey const& /*arbiter*/) {}
    [[nodiscard]] virtual OwnCoin make_coin(BankKey const& key, Purse const& purse, CoinTerms const& terms) = 0;
    struct KeyedCoin {
        BankKey const* key;
        Coin const* coin;
    };
    /// Checks each proof for its coin's terms. Whether those are acceptable is the caller's to check.
    [[nodiscard]] virtual std::vector<Result<>> check_coins(std::span<KeyedCoin const> coins) = 0;
    [[nodiscard]] Result<> check_coin(BankKey const& key, Coin const& coin) {
        return check_coins(std::array{KeyedCoin{&key, &coin}}).front();
    }
    /// Checks the endorsement, or the escrow and its release, but not the coin.
    [[nodiscard]] virtual Result<OpenedCoin> open_coin(EscrowKey const& arbiter, EndorsedCoin const& coin) = 0;
    /// For a coin that `open_coin` has opened. A release has no stub, and neither has an endorsement of Quid 0.1.0.
    [[nodiscard]] virtual std::optional<CoinStub> stub_of(EndorsedCoin const& coin, OpenedCoin const& opened) = 0;
    /// That does not show that the coin is signed by the bank, only that whoever has its serial paid with it.
    [[nodiscard]] virtual Result<> check_stub(CoinStub const& stub) = 0;
    /// The owner of a coin that was spent to two payees.
    [[nodiscard]] virtual Result<AccountKey> identify(OpenedCoin const& first, OpenedCoin const& second) = 0;

    /// Shows that the coin's owner is none of `revoked`.
    [[nodiscard]] virtual RevocationProof prove_unrevoked(OwnCoin const& coin, std::span<AccountKey const> revoked) = 0;
    [[nodiscard]] virtual Result<> check_unrevoked(Coin const& coin, std::span<AccountKey const> revoked,
                                                   RevocationProof const& proof) = 0;

    // Returns.

    /// The terms must name the purse's shape and owner, and the serial of coin number `index`.
    [[nodiscard]] virtual ReturnProof prove_return(BankKey const& key, Purse const& purse, std::uint16_t index,
                                                   ReturnTerms const& terms) = 0;
    struct KeyedReturn {
        BankKey const* key;
        ReturnedCoin const* coin;
    };
    /// Checks each proof for its terms. Whether those are acceptable is the caller's to check.
    [[nodiscard]] virtual std::vector<Result<>> check_returns(std::span<KeyedReturn const> coins) = 0;
    [[nodiscard]] Result<> check_return(BankKey const& key, ReturnedCoin const& coin) {
        return check_returns(std::array{KeyedReturn{&key, &coin}}).front();
    }

    // Escrow. Its label is the coin and the buyer's signing key.

    [[nodiscard]] virtual EscrowKey escrow_key(EscrowSecret const& secret) = 0;
    [[nodiscard]] virtual Escrow make_escrow(EscrowKey const& arbiter, OwnCoin const& coin,
                                             VerifyingKey const& buyer_key) = 0;
    [[nodiscard]] virtual Result<> check_escrow(EscrowKey const& arbiter, Coin const& coin,
                                                VerifyingKey const& buyer_key, Escrow const& escrow) = 0;
    /// Checks the escrow before it decrypts.
    [[nodiscard]] virtual Result<Release> release(EscrowSecret const& secret, Coin const& coin,
                                                  VerifyingKey const& buyer_key, Escrow const& escrow) = 0;
};

/// CL signatures and P-256, with the proofs in programs/. It builds its tables when it first needs them.
[[nodiscard]] Scheme& cl_scheme();

} // namespace quid::ecash
