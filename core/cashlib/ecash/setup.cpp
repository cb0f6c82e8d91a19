#include "quid/cashlib/ecash/setup.hpp"

namespace quid {

Result<Escrows> escrows_inside(EncodedSetup const& setup) {
    QUID_TRY(old, decode<ecash::SetupV1>(setup));
    ecash::EscrowList escrows(old.coins.size());
    std::ranges::transform(old.coins, escrows.begin(), &ecash::SetupV1::EscrowedCoin::escrow);
    return Escrows{encode(escrows)};
}

ecash::Setup ecash::Setup::upgrade(SetupV1 old) {
    Setup setup{old.buyer_key, old.parameters_version, old.windows, old.arbiter_key};
    setup.coins.reserve(old.coins.size());
    for (auto& offered : old.coins) {
        setup.coins.push_back({std::move(offered.coin), std::move(offered.unrevoked)});
    }
    return setup;
}

Result<ecash::EscrowList> ecash::escrows_for(Setup const& setup, Escrows const& escrows) {
    QUID_TRY(list, decode<EscrowList>(escrows));
    if (list.size() != setup.coins.size()) {
        return fail("the escrows do not match the setup's coins");
    }
    return std::move(list);
}

} // namespace quid
