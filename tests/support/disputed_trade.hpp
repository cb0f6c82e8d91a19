// A contract with everything that either side could show an arbiter.
#pragma once

#include "quid/base/random.hpp"
#include "quid/cashlib/exchange/dispute.hpp"

namespace quid::test {

struct EncryptedLot {
    /// The pieces at the `spoiled` positions are garbage, but lie under the root like the others.
    explicit EncryptedLot(std::uint32_t pieces = 3, std::set<std::uint32_t> const& spoiled = {},
                          std::uint32_t piece_bytes = 100) {
        for (std::uint32_t position = 0; position < pieces; ++position) {
            auto& data = ciphertexts.emplace_back(piece_bytes);
            fill_random(data);
            manifest.pieces.push_back({PieceIndex{position}, piece_bytes, hash_piece(HashKind::v1, 0, data)});
            transform_piece(key, manifest.pieces.back(), data, data);
            if (spoiled.contains(position)) {
                data.back() ^= 1;
            }
            manifest.ciphertext_hashes.push_back(sha256(data));
        }
    }

    [[nodiscard]] PieceEvidence evidence(std::uint32_t position) const {
        return manifest.evidence(position, ciphertexts.at(position));
    }

    StreamKey key = random_value<StreamKey>();
    Manifest manifest;
    std::vector<Bytes> ciphertexts;
};

struct DisputedTrade {
    DisputedTrade(OwnSetup own_setup, Instant deadline, EncryptedLot sold, std::optional<EncryptedLot> returned = {})
        : setup(std::move(own_setup)), goods(std::move(sold)), return_goods(std::move(returned)) {
        Contract contract{setup.facts.id, verifying_key(seller), setup.facts.value, deadline, goods.manifest.summary()};
        if (return_goods) {
            contract.return_goods = return_goods->manifest.summary();
        }
        agreement = Notary().agree_to(contract, setup, return_goods ? std::optional(return_goods->key) : std::nullopt);
    }

    [[nodiscard]] ContractId id() const { return agreement.value.contract.id(); }

    [[nodiscard]] Signed<OpenClaim> open() const {
        return sign(seller, OpenClaim{setup.encoded, agreement, goods.key});
    }
    [[nodiscard]] Signed<ShowPiece> show(std::uint32_t position) const {
        return sign(seller, ShowPiece{id(), goods.evidence(position)});
    }
    [[nodiscard]] Signed<FetchKey> fetch() const { return sign(setup.signing_key, FetchKey{id()}); }
    [[nodiscard]] Signed<Complaint> complain(std::uint32_t position) const {
        return sign(setup.signing_key, Complaint{id(), goods.evidence(position)});
    }
    [[nodiscard]] Signed<CollectAward> collect() const { return sign(seller, CollectAward{id()}); }
    [[nodiscard]] Signed<CollectAward> collect_collateral(std::uint32_t position) const {
        return sign(seller, CollectAward{id(), return_goods->evidence(position)});
    }

    OwnSetup setup;
    EncryptedLot goods;
    std::optional<EncryptedLot> return_goods;
    SigningKey seller = random_value<SigningKey>();
    Signed<Agreement> agreement;
};

} // namespace quid::test
