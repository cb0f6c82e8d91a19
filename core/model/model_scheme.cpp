#include "quid/model/model_scheme.hpp"

#include <atomic>

namespace quid {
namespace {

using namespace ecash;

struct ModelPurse {
    AccountKey owner;
    Digest id;

    static auto fields(auto& self) { return std::tie(self.owner, self.id); }
};

struct ModelPass {
    AccountKey owner;
    PassAnswer signature;

    static auto fields(auto& self) { return std::tie(self.owner, self.signature); }
};

/// The seal takes a signature that only `sign_pass` hands out.
struct ModelPassProof {
    AccountKey owner;
    Digest seal;

    static auto fields(auto& self) { return std::tie(self.owner, self.seal); }
};

struct ModelCoin {
    AccountKey owner;
    Serial serial;
    Digest endorsement;
    Digest terms;

    static auto fields(auto& self) { return std::tie(self.owner, self.serial, self.endorsement, self.terms); }
};

/// Stands for a proof about these values.
template <class Proof, class... T>
Proof stamp(T const&... values) {
    Proof proof;
    auto const digest = hash_of("model", values...);
    proof.bytes.assign(digest.bytes.begin(), digest.bytes.end());
    return proof;
}

template <class Proof, class... T>
Result<> check_stamp(std::string_view what, Proof const& proof, T const&... values) {
    return proof.bytes == stamp<Proof>(values...).bytes ? Result<>() : fail("{} is invalid", what);
}

template <class Point>
Point as_point(Digest const& digest) {
    Point point;
    std::ranges::copy(digest.bytes, point.bytes.begin());
    return point;
}

Pseudonym model_pseudonym(AccountKey const& owner, Showing const& showing) {
    return as_point<Pseudonym>(hash_of("model", owner, showing.pseudonym_scope()));
}

class ModelScheme final : public Scheme {
public:
    ModelScheme(std::uint64_t seed, Primitives const& primitives) : primitives_(primitives), seed_(seed) {}

    Primitives const& primitives() const override { return primitives_; }
    void fill_random(MutableByteView output) override {
        for (std::size_t done = 0; done < output.size(); done += sizeof(Digest)) {
            auto const block = hash_of("model randomness", seed_, draws_++);
            std::copy_n(block.bytes.begin(), std::min(sizeof(Digest), output.size() - done), &output[done]);
        }
    }
    Result<> check_key(BankKey const& key, KeyProof const& proof) override {
        return check_stamp("the bank's key", proof, key);
    }

    AccountKey account_key(AccountSecret const& secret) override {
        return as_point<AccountKey>(hash_of("model", secret));
    }
    AccountProof prove_account(AccountSecret const& secret, Digest const& context) override {
        return stamp<AccountProof>(account_key(secret), context);
    }
    Result<> check_account(AccountKey const& account, AccountProof const& proof, Digest const& context) override {
        return check_stamp("the account's proof", proof, account, context);
    }

    PurseRequest request_purse(BankKey const& /*key*/, PurseShape const& shape, AccountSecret const& account,
                               PurseSecret const& /*secret*/) override {
        return stamp<PurseRequest>(shape, account_key(account));
    }
    Result<PurseAnswer> sign_purse(BankKey const& key, BankSecret const& /*secret*/, PurseShape const& shape,
                                   AccountKey const& account, PurseRequest const& request) override {
        QUID_CHECK(check_stamp("the request", request, shape, account));
        return stamp<PurseAnswer>(key, request);
    }
    Result<Purse> accept_purse(BankKey const& key, PurseShape const& shape, AccountSecret const& account,
                               PurseSecret const& secret, PurseAnswer const& answer) override {
        QUID_CHECK(check_stamp("the bank's signature", answer, key, request_purse(key, shape, account, secret)));
        return Purse{encode_secret(ModelPurse{account_key(account), hash_of("model", secret)})};
    }
    Serial serial(Purse const& purse, std::uint16_t index) override {
        return as_point<Serial>(hash_of("model", purse, index));
    }

    PassRequest request_pass(BankKey const& key, Day day, AccountSecret const& account) override {
        return stamp<PassRequest>(key, day, account_key(account));
    }
    Result<PassAnswer> sign_pass(BankKey const& key, BankSecret const& /*secret*/, Day day, AccountKey const& account,
                                 PassRequest const& request) override {
        QUID_CHECK(check_stamp("the request", request, key, day, account));
        return stamp<PassAnswer>(account, day, key);
    }
    Result<Pass> accept_pass(BankKey const& key, Day day, AccountSecret const& account,
                             PassAnswer const& answer) override {
        QUID_CHECK(check_stamp("the bank's signature", answer, account_key(account), day, key));
        return Pass{encode_secret(ModelPass{account_key(account), answer})};
    }
    ShownPass show_pass(BankKey const& key, Pass const& pass, Showing const& showing) override {
        auto const held = or_throw(decode<ModelPass>(pass));
        ModelPassProof const proof{held.owner, hash_of("model", held.signature, showing.digest())};
        return {id_of(key), showing.day, model_pseudonym(held.owner, showing), {encode(proof)}};
    }
    Result<> check_pass(BankKey const& key, Showing const& showing, Pseudonym const& pseudonym,
                        PassProof const& proof) override {
        auto const body = decode<ModelPassProof>(proof);
        bool const holds =
            body && pseudonym == model_pseudonym(body->owner, showing) &&
            body->seal == hash_of("model", stamp<PassAnswer>(body->owner, showing.day, key), showing.digest());
        return holds ? Result<>() : fail("the pass is invalid");
    }

    OwnCoin make_coin(BankKey const& /*key*/, Purse const& purse, CoinTerms const& terms) override {
        auto const endorsement = stamp<Endorsement>(random<Digest>());
        ModelCoin const body{or_throw(decode<ModelPurse>(purse)).owner, serial(purse, terms.index), sha256(endorsement),
                             hash_of("model", terms)};
        return {{terms, {encode(body)}}, endorsement, {}};
    }
    std::vector<Result<>> check_coins(std::span<KeyedCoin const> coins) override {
        std::vector<Result<>> verdicts;
        for (auto const& [key, coin] : coins) {
            auto const body = decode<ModelCoin>(coin->body);
            bool const holds = body && body->terms == hash_of("model", coin->terms);
            verdicts.push_back(holds ? Result<>() : fail("the coin is invalid"));
        }
        return verdicts;
    }
    Result<OpenedCoin> open_coin(EscrowKey const& arbiter, EndorsedCoin const& coin) override {
        QUID_TRY(body, decode<ModelCoin>(coin.coin.body));
        if (auto const* const released = std::get_if<ReleasedEscrow>(&coin.opening)) {
            QUID_CHECK(check_escrow(arbiter, coin.coin, released->buyer_key, released->escrow));
            QUID_CHECK(check_stamp("the release", released->release, released->escrow));
        } else if (sha256(std::get<Endorsement>(coin.opening)) != body.endorsement) {
            return fail("the endorsement is invalid");
        }
        return OpenedCoin{body.serial, {body.owner.bytes}, coin.coin.terms.payee()};
    }
    std::optional<CoinStub> stub_of(EndorsedCoin const& coin, OpenedCoin const& opened) override {
        auto const& shape = coin.coin.terms.shape;
        return std::holds_alternative<Endorsement>(coin.opening)
                   ? std::optional(CoinStub{shape, opened, stamp<StubProof>(shape, opened)})
                   : std::nullopt;
    }

    Result<> check_stub(CoinStub const& stub) override {
        return check_stamp("the payment's stub", stub.proof, stub.shape, stub.opened);
    }

    Result<AccountKey> identify(OpenedCoin const& first, OpenedCoin const& second) override {
        if (first.serial != second.serial || first.payee == second.payee) {
            return fail("the two coins are not a double spend");
        }
        return AccountKey{first.tag.bytes};
    }

    RevocationProof prove_unrevoked(OwnCoin const& /*coin*/, std::span<AccountKey const> /*revoked*/) override {
        return {};
    }
    Result<> check_unrevoked(Coin const& coin, std::span<AccountKey const> revoked,
                             RevocationProof const& /*proof*/) override {
        QUID_TRY(body, decode<ModelCoin>(coin.body));
        return std::ranges::count(revoked, body.owner) == 0 ? Result<>() : fail("the buyer is revoked");
    }

    ReturnProof prove_return(BankKey const& /*key*/, Purse const& purse, std::uint16_t index,
                             ReturnTerms const& terms) override {
        return stamp<ReturnProof>(terms, or_throw(decode<ModelPurse>(purse)).owner, serial(purse, index));
    }
    std::vector<Result<>> check_returns(std::span<KeyedReturn const> coins) override {
        std::vector<Result<>> verdicts;
        for (auto const& [key, coin] : coins) {
            verdicts.push_back(
                check_stamp("the return", coin->proof, coin->terms, coin->terms.account, coin->terms.serial));
        }
        return verdicts;
    }

    EscrowKey escrow_key(EscrowSecret const& secret) override { return stamp<EscrowKey>(secret); }
    Escrow make_escrow(EscrowKey const& arbiter, OwnCoin const& coin, VerifyingKey const& buyer_key) override {
        return stamp<Escrow>(arbiter, coin.coin, buyer_key);
    }
    Result<> check_escrow(EscrowKey const& arbiter, Coin const& coin, VerifyingKey const& buyer_key,
                          Escrow const& escrow) override {
        return check_stamp("the escrow", escrow, arbiter, coin, buyer_key);
    }
    Result<Release> release(EscrowSecret const& secret, Coin const& coin, VerifyingKey const& buyer_key,
                            Escrow const& escrow) override {
        QUID_CHECK(check_escrow(escrow_key(secret), coin, buyer_key, escrow));
        return stamp<Release>(escrow);
    }

private:
    Primitives const& primitives_;
    std::uint64_t seed_;
    std::atomic<std::uint64_t> draws_ = 0;
};

} // namespace

std::unique_ptr<ecash::Scheme> make_model_scheme(std::uint64_t seed, Primitives const& primitives) {
    return std::make_unique<ModelScheme>(seed, primitives);
}

ecash::BankKeyPair model_bank_key(std::uint8_t number) {
    auto const key = stamp<BankKey>(number);
    return {key, {SecretBytes(1, number)}, stamp<KeyProof>(key)};
}

} // namespace quid
