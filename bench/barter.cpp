// The cryptography of one barter round after the setup, on both sides, without the hashing and encryption of its data.
#include "quid/base/random.hpp"
#include "quid/p2p/trader/channel.hpp"

#include "yardstick.hpp"

namespace quid::bench {
namespace {

void barter_round(benchmark::State& state) {
    auto const buyer_secret = random_value<AgreementSecret>();
    auto const seller_secret = random_value<AgreementSecret>();
    auto buyer = or_throw(p2p::Channel::establish(buyer_secret, agreement_key(seller_secret), {}));
    auto seller = or_throw(p2p::Channel::establish(seller_secret, agreement_key(buyer_secret), {}));
    auto const carry = [](p2p::Channel& from, p2p::Channel& to, Message const& message) {
        auto const frame = from.frame(message);
        return or_throw(to.open(std::get<p2p::SealedMessage>(or_throw(p2p::parse_frame(frame)))));
    };
    OwnSetup collateral{.signing_key = random_value<SigningKey>()};
    collateral.facts = {
        {}, verifying_key(collateral.signing_key), Credits{16}, {}, agreement_key(random_value<AgreementSecret>())};
    Manifest const lot{{HashKind::v2, std::vector<PieceFacts>(16)}, std::vector<Digest>(16)};
    Notary notary;

    measure(state, [&] {
        carry(buyer, seller, Order{.pieces = lot.indices()});
        auto const keys = notary.fresh_seller_keys();
        carry(seller, buyer, Acceptance{{}, {}, lot.indices()});
        auto const return_key = notary.fresh_cipher_key();
        ContractTerms const terms{{}, keys.verifying, Credits{4}, {}, lot.summary(), lot.summary()};
        auto const offer =
            std::get<Offer>(carry(seller, buyer, Offer{{}, notary.offer(terms, keys, collateral.facts)})).contract;
        auto const& contract = offer.value;
        or_throw(notary.check(offer, collateral.facts));
        benchmark::DoNotOptimize(contract.terms.goods == lot.summary() && contract.terms.return_goods == lot.summary());
        auto const commitment =
            std::get<Commitment>(carry(buyer, seller, notary.commit(contract.id(), collateral, return_key)));
        or_throw(notary.check(commitment.agreement, contract, collateral.facts));
        carry(seller, buyer, Reveal{contract.id(), keys.cipher});
        carry(buyer, seller, Payment{contract.id(), return_key});
        carry(seller, buyer, Receipt{contract.id()});
    });
}

BENCHMARK(barter_round)->Name("barter/round")->Unit(benchmark::kMicrosecond);

} // namespace
} // namespace quid::bench
