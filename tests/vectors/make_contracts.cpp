#include "forger.hpp"
#include "maker.hpp"

#include "quid/cashlib/ecash/setup.hpp"
#include "quid/cashlib/exchange/contract.hpp"

namespace quid::test {
namespace {

using zkp::Integer;

struct Papers {
    EncodedSetup setup;
    Signed<Contract> offer;
    Commitment commitment;

    [[nodiscard]] Json input() const {
        return {{"setup", to_hex(setup)}, {"offer", to_hex(encode(offer))}, {"commitment", to_hex(encode(commitment))}};
    }
};

/// A buyer with a setup of so many coins of 8 credits, and a seller.
struct Deal {
    Deal(Maker const& maker, std::size_t coin_count) : buyer{.signing_key = maker.scheme.random<SigningKey>()} {
        auto& scheme = maker.scheme;
        auto const& parameters = *must(maker.charter.at(1));
        ecash::Setup setup{verifying_key(buyer.signing_key), 1, parameters.windows, parameters.arbiter.barter_key};
        while (coins.size() < coin_count) {
            auto const& own = coins.emplace_back(maker.coin(maker.terms()));
            setup.coins.push_back({own.coin, scheme.prove_unrevoked(own, {})});
            escrows.push_back(scheme.make_escrow(maker.arbiter, own, setup.buyer_key));
        }
        buyer.encoded = {encode(setup)};
        buyer.facts = setup.facts(id_of(buyer.encoded));
        buyer.escrows = {encode(escrows)};
        purchase = {buyer.facts.id, seller.verifying, setup.value(), maker.terms().date + parameters.windows.claim,
                    LotSummary{32, HashKind::v2_in_blocks, scheme.random<MerkleRoot>()}};
    }

    [[nodiscard]] Papers agreed(Signed<Contract> const& offer) const {
        Notary notary;
        auto const key = offer.value.terms.return_goods ? std::optional(notary.fresh_cipher_key()) : std::nullopt;
        return {buyer.encoded, offer, notary.commit(offer.value.id(), buyer, key)};
    }
    [[nodiscard]] Papers papers(ContractTerms const& terms) const {
        return agreed(Notary().offer(terms, seller, buyer.facts));
    }

    OwnSetup buyer;
    LotKeys seller = Notary().fresh_seller_keys();
    std::vector<ecash::OwnCoin> coins;
    ecash::EscrowList escrows;
    ContractTerms purchase;
};

ContractTerms as_barter(ContractTerms terms) {
    terms.goods.piece_count = max_barter_pieces;
    terms.return_goods = LotSummary{max_barter_pieces, HashKind::v1_in_blocks, {{7}}};
    return terms;
}

void add_prices(VectorList& list, Deal const& deal) {
    auto const at = [&](ContractTerms terms, std::int64_t price) {
        terms.price = Credits{price};
        return deal.papers(terms).input();
    };
    list.valid("A purchase for one coin of 8 credits", at(deal.purchase, 8));
    list.valid("A barter that takes up a part of its collateral", at(as_barter(deal.purchase), 5));
    list.invalid("offer", "The coins are worth less than the price", at(deal.purchase, 9));
    list.invalid("offer", "The coins are worth more than the price", at(deal.purchase, 7));
    list.invalid("offer", "A barter takes up more than its collateral", at(as_barter(deal.purchase), 9));
    list.invalid("encoding", "The price is negative", at(deal.purchase, -8));
}

void add_offers(VectorList& list, Deal const& deal) {
    auto const with = [&](ContractTerms const& terms, auto const& change) {
        return deal.papers(changed(terms, change)).input();
    };
    auto const& purchase = deal.purchase;
    list.valid("A free lot of 4096 pieces", with(purchase, [](auto& terms) { terms.goods.piece_count = 4096; }));
    list.valid("A barter without collateral", deal.papers(as_barter(purchase)).input());
    list.invalid("encoding", "The kind of hash is unknown",
                 with(purchase, [](auto& terms) { terms.goods.hash_kind = HashKind{4}; }));
    list.invalid("offer", "The lot is empty", with(purchase, [](auto& terms) { terms.goods.piece_count = 0; }));
    list.invalid("offer", "The lot has 4097 pieces",
                 with(purchase, [](auto& terms) { terms.goods.piece_count = 4097; }));
    list.invalid("offer", "A barter's lot in return has 23 pieces",
                 with(as_barter(purchase), [](auto& terms) { terms.return_goods->piece_count = 23; }));
    list.invalid("offer", "It is for another setup", with(purchase, [](auto& terms) { terms.setup = {}; }));

    auto const altered = [&](auto const& change) {
        return deal.agreed(changed(deal.papers(purchase).offer, change)).input();
    };
    list.invalid("offer", "The buyer changes the lot's root",
                 altered([](auto& offer) { offer.value.terms.goods.root = {}; }));
    list.invalid("offer", "The buyer changes the sealed key",
                 altered([](auto& offer) { offer.value.key.sealed = {}; }));
    list.invalid("offer", "The group's order is added to the signature's S", altered([](Signed<Contract>& offer) {
                     auto const order =
                         Integer::power_of_two(252) + must(Integer::parse("27742317777372353535851937790883648493"));
                     auto const s = std::span(offer.signature.bytes).last(32);
                     std::ranges::reverse(s);
                     std::ranges::reverse_copy((Integer::from_bytes(s) + order).to_bytes(s.size()), s.begin());
                 }));
    // Ed25519 libraries differ here, and a buyer must not take an offer that the arbiter would refuse.
    list.valid("The seller's key is the neutral point, with y = p + 1 and the sign bit set",
               altered([](Signed<Contract>& offer) {
                   auto& key = offer.value.terms.seller_key.bytes;
                   key.fill(0xff);
                   key.front() = 0xee;
                   offer.signature = {{1}};
               }));
}

void add_agreements(VectorList& list, Deal const& deal) {
    auto const add = [&](std::string const& reason, ContractTerms const& terms, SigningKey const& key,
                         auto const& change) {
        auto papers = deal.papers(terms);
        papers.commitment.agreement = sign(key, changed(papers.commitment.agreement.value, change));
        list.invalid("agreement", reason, papers.input());
    };
    auto const& buyer = deal.buyer.signing_key;
    add("The seller signs in the buyer's place", deal.purchase, deal.seller.signing, [](Agreement& /*same*/) {});
    add("The buyer has agreed to another offer on the same terms", deal.purchase, buyer,
        [&](Agreement& agreement) { agreement.contract = deal.papers(deal.purchase).offer.value.id(); });
    add("The pledger leaves out its sealed key", as_barter(deal.purchase), buyer,
        [](Agreement& agreement) { agreement.return_key.reset(); });
    add("A purchase has a sealed key in return", deal.purchase, buyer,
        [](Agreement& agreement) { agreement.return_key = EscrowedKey(); });
}

Json with_escrows(Deal const& deal, ecash::EscrowList const& escrows) {
    auto papers = deal.papers(deal.purchase);
    papers.commitment.escrows = {encode(escrows)};
    return papers.input();
}

void add_escrows(VectorList& list, Maker const& maker, Deal const& deal) {
    auto const& own = deal.coins.front();
    auto const& buyer = deal.buyer.facts.buyer_key;
    auto const add = [&](std::string const& reason, ecash::EscrowList const& escrows) {
        list.invalid("escrows", reason, with_escrows(deal, escrows));
    };
    add("The escrow is missing", {});
    add("The escrow is for another buyer's key", {maker.scheme.make_escrow(maker.arbiter, own, {})});
    add("The escrow is for another arbiter", {maker.scheme.make_escrow(maker.scheme.escrow_key({}), own, buyer)});

    auto const& program = ecash::cl::curve().escrow;
    auto const inputs = maker.escrow_inputs(own);
    auto const forged = [&](zkp::Values const& values) {
        return ecash::EscrowList{{forge(program, values, hash_of("quid escrow", own.coin, buyer)).proof.bytes}};
    };
    list.valid("The same purchase with a new escrow", with_escrows(deal, forged(computed(program, inputs))));
    add("The escrow holds another x1 than the coin",
        forged(computed(program, zkp::Values(inputs).set("x1", Integer(7)))));
    for (std::string const name : {"U", "Uprime", "E1", "E2"}) {
        add("The escrow has a false " + name, forged(shifted(computed(program, inputs), name)));
    }
}

} // namespace

Json contract_vectors(Maker const& maker) {
    VectorList list(maker, "contracts");
    Deal const no_coins(maker, 0);
    Deal const one_coin(maker, 1);
    Deal const two_coins(maker, 2);
    add_prices(list, one_coin);
    add_offers(list, no_coins);
    add_agreements(list, no_coins);
    add_escrows(list, maker, one_coin);
    list.valid("A purchase for two coins", with_escrows(two_coins, two_coins.escrows));
    list.invalid("escrows", "The two escrows are swapped",
                 with_escrows(two_coins, {two_coins.escrows.back(), two_coins.escrows.front()}));
    return list.json();
}

} // namespace quid::test
