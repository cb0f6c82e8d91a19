// A contract with everything that either side could show an arbiter.
#pragma once

#include "quid/base/random.hpp"
#include "quid/cashlib/exchange/dispute.hpp"

namespace quid::test {

struct EncryptedLot {
    /// The pieces at the `spoiled` positions are garbage, but lie under the root like the others.
    explicit EncryptedLot(std::uint32_t pieces = 3, std::set<std::uint32_t> const& spoiled = {},
                          std::uint32_t piece_bytes = 100, HashKind kind = HashKind::v1_in_blocks) {
        manifest.hash_kind = kind;
        for (std::uint32_t position = 0; position < pieces; ++position) {
            auto& data = ciphertexts.emplace_back(piece_bytes);
            fill_random(data);
            manifest.pieces.push_back({PieceIndex{position}, piece_bytes, hash_piece(kind, 0, data)});
            transform_piece(key, manifest.pieces.back(), data, data);
            if (spoiled.contains(position)) {
                data.back() ^= 1;
            }
            manifest.ciphertext_hashes.push_back(hash_ciphertext(kind, data));
        }
    }

    [[nodiscard]] PieceEvidence evidence(std::uint32_t position) const {
        return manifest.evidence(position, ciphertexts.at(position));
    }

    StreamKey key = random_value<StreamKey>();
    Manifest manifest;
    std::vector<Bytes> ciphertexts;
};

/// What both releases' contracts are made of.
struct TradeParts {
    TradeParts(OwnSetup own_setup, EncryptedLot sold, std::optional<EncryptedLot> returned)
        : setup(std::move(own_setup)), goods(std::move(sold)), return_goods(std::move(returned)) {}

    [[nodiscard]] ContractTerms terms_until(Instant deadline) const {
        return {
            setup.facts.id,           verifying_key(seller),
            setup.facts.value,        deadline,
            goods.manifest.summary(), return_goods ? std::optional(return_goods->manifest.summary()) : std::nullopt};
    }

    OwnSetup setup;
    EncryptedLot goods;
    std::optional<EncryptedLot> return_goods;
    SigningKey seller = random_value<SigningKey>();
};

struct DisputedTrade : TradeParts {
    DisputedTrade(OwnSetup own_setup, Instant deadline, EncryptedLot sold, std::optional<EncryptedLot> returned = {})
        : TradeParts(std::move(own_setup), std::move(sold), std::move(returned)),
          offer(Notary().offer(terms_until(deadline), {goods.key, seller}, setup.facts)) {
        sign_again();
    }

    /// Has both sides sign the contract as it is now.
    void sign_again() {
        offer = sign(seller, offer.value);
        commitment = Notary().commit(id(), setup, return_goods ? std::optional(return_goods->key) : std::nullopt);
    }

    [[nodiscard]] ContractId id() const { return offer.value.id(); }
    [[nodiscard]] ClaimPapers papers() const { return {setup.encoded, offer, commitment}; }
    [[nodiscard]] ShownPass pass(Passes& member, Instant date, PassScope scope) const {
        return or_throw(member.show_pass(date, scope, claim_pass_context(id()), std::nullopt));
    }

    [[nodiscard]] Signed<Resolve> resolve(ShownPass const& shown) const {
        return sign(setup.signing_key, Resolve{papers(), shown});
    }
    [[nodiscard]] Signed<MakeClaim> claim(ShownPass const& shown) const {
        return sign(seller, MakeClaim{papers(), shown});
    }
    [[nodiscard]] Signed<FetchKey> fetch() const { return sign(setup.signing_key, FetchKey{id()}); }
    [[nodiscard]] Signed<Confirm> confirm() const { return sign(setup.signing_key, Confirm{id()}); }
    [[nodiscard]] Signed<Collect> collect() const { return sign(seller, Collect{id()}); }
    [[nodiscard]] Evidence show(std::uint32_t position) const {
        return Evidence::sign(real_primitives(), seller, id(), EvidenceKind::drawn_piece, goods.manifest.hash_kind,
                              goods.evidence(position));
    }
    [[nodiscard]] Evidence complain(std::uint32_t position) const {
        return Evidence::sign(real_primitives(), setup.signing_key, id(), EvidenceKind::complaint,
                              goods.manifest.hash_kind, goods.evidence(position));
    }
    [[nodiscard]] Evidence show_wrong_return(std::uint32_t position) const {
        return Evidence::sign(real_primitives(), seller, id(), EvidenceKind::wrong_return,
                              return_goods->manifest.hash_kind, return_goods->evidence(position));
    }

    Signed<Contract> offer;
    Commitment commitment;
};

struct FirstReleaseTrade : TradeParts {
    FirstReleaseTrade(OwnSetup own_setup, Instant deadline, EncryptedLot sold,
                      std::optional<EncryptedLot> returned = {})
        : TradeParts(std::move(own_setup), std::move(sold), std::move(returned)) {
        agreement.value.contract = terms_until(deadline);
        agree(return_goods ? std::optional(return_goods->key) : std::nullopt);
    }

    void agree(std::optional<StreamKey> const& return_key) {
        if (return_key) {
            agreement.value.return_key = escrow_key(*return_key, setup.facts.arbiter_key, return_key_label(id()));
        }
        agreement = sign(setup.signing_key, agreement.value);
    }

    [[nodiscard]] ContractId id() const { return first_release::id_of(agreement.value.contract); }

    [[nodiscard]] Signed<first_release::OpenClaim> open() const {
        return sign(seller, first_release::OpenClaim{setup.encoded, agreement, goods.key});
    }
    [[nodiscard]] Signed<first_release::ShowPiece> show(std::uint32_t position) const {
        return sign(seller, first_release::ShowPiece{id(), goods.evidence(position)});
    }
    [[nodiscard]] Signed<FetchKey> fetch() const { return sign(setup.signing_key, FetchKey{id()}); }
    [[nodiscard]] Signed<first_release::Complaint> complain(std::uint32_t position) const {
        return sign(setup.signing_key, first_release::Complaint{id(), goods.evidence(position)});
    }
    [[nodiscard]] Signed<first_release::CollectAward> collect() const {
        return sign(seller, first_release::CollectAward{id()});
    }
    [[nodiscard]] Signed<first_release::CollectAward> collect_collateral(std::uint32_t position) const {
        return sign(seller, first_release::CollectAward{id(), return_goods->evidence(position)});
    }

    Signed<first_release::Agreement> agreement;
};

} // namespace quid::test
