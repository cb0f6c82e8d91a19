#include "quid/cashlib/ecash/escrow_keeper.hpp"

#include "quid/cashlib/ecash/setup.hpp"

namespace quid::ecash {
namespace {

class SchemeEscrowKeeper final : public EscrowKeeper {
public:
    SchemeEscrowKeeper(EscrowSecret const& secret, Scheme& scheme)
        : scheme_(scheme), secret_(secret), key_(scheme.escrow_key(secret)) {}

    Result<SetupFacts> check_escrows(EncodedSetup const& encoded, Escrows const& given) override {
        QUID_TRY(setup, decode<Setup>(encoded));
        QUID_TRY(escrows, escrows_for(setup, given));
        for (std::size_t i = 0; i < escrows.size(); ++i) {
            QUID_CHECK(scheme_.check_escrow(key_, setup.coins[i].coin, setup.buyer_key, escrows[i]));
        }
        return setup.facts(quid::id_of(encoded));
    }

    Result<Releases> release(EncodedSetup const& encoded, Escrows const& given) override {
        QUID_TRY(setup, decode<Setup>(encoded));
        QUID_TRY(escrows, escrows_for(setup, given));
        ReleaseList releases;
        for (std::size_t i = 0; i < escrows.size(); ++i) {
            QUID_TRY(released, scheme_.release(secret_, setup.coins[i].coin, setup.buyer_key, escrows[i]));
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
