#include "quid/cashlib/ledger/row.hpp"

namespace quid::ledger {

Row Row::upgrade(RowV1 old) {
    return std::move(old.row);
}

Head Row::head() const {
    return {number, supplement ? hash_of("quid ledger row", *this) : hash_of("quid ledger row", RowV1{*this})};
}

} // namespace quid::ledger
