#include "quid/cashlib/ecash/escrow_keeper.hpp"

#include "quid/cashlib/ecash/setup.hpp"

namespace quid::ecash {
namespace {

class SchemeEscrowKeeper final : public EscrowKeeper {
public:
    SchemeEscrowKeeper(EscrowSecret const& secret, Scheme& scheme)
        : scheme_(scheme), secret_(secret), key_(scheme.escrow_key(secret)) {}

    Result<SetupFacts> check_escrows(EncodedSetup const& encoded) override {
        QUID_TRY(setup, decode<Setup>(encoded));
        for (auto const& offered : setup.coins) {
            QUID_CHECK(scheme_.check_escrow(key_, offered.coin, setup.buyer_key, offered.escrow));
        }
        return setup.facts(quid::id_of(encoded));
    }

    Result<Releases> release(EncodedSetup const& encoded) override {
        QUID_TRY(setup, decode<Setup>(encoded));
        ReleaseList releases;
        for (auto const& offered : setup.coins) {
            QUID_TRY(released, scheme_.release(secret_, offered.coin, setup.buyer_key, offered.escrow));
            releases.push_back(std::move(released));
        }
        return Releases{encode(releases)};
    }

private:
    Scheme& scheme_;
    EscrowSecret secret_;
    EscrowKey key_;
};

} // namespace

std::unique_ptr<EscrowKeeper> make_escrow_keeper(EscrowSecret const& secret, Scheme& scheme) {
    return std::make_unique<SchemeEscrowKeeper>(secret, scheme);
}

} // namespace quid::ecash
