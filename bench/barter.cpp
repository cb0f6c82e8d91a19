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
        carry(seller, buyer, Acceptance{{}, keys.verifying, {}, lot.indices()});
        auto const return_key = notary.fresh_cipher_key();
        Contract const contract{{}, keys.verifying, Credits{4}, {}, lot.summary(), lot.summary()};
        auto const agreement =
            std::get<Commitment>(carry(buyer, seller, Commitment{notary.agree_to(contract, collateral, return_key)}))
                .agreement;
        or_throw(notary.check(agreement, collateral.facts));
        benchmark::DoNotOptimize(contract.goods == lot.summary() && contract.return_goods == lot.summary());
        carry(seller, buyer, Reveal{contract.id(), keys.cipher});
        carry(buyer, seller, Payment{contract.id(), return_key});
        carry(seller, buyer, Receipt{contract.id()});
    });
}

BENCHMARK(barter_round)->Name("barter/round")->Unit(benchmark::kMicrosecond);

} // namespace
} // namespace quid::bench
