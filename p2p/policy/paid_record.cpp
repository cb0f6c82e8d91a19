#include "quid/p2p/policy/paid_record.hpp"

namespace quid::p2p {

void PaidRecord::add(PieceList const& pieces) {
    for (auto const piece : pieces) {
        paid_.resize(std::max(paid_.size(), position(piece) + 1));
        paid_.set(position(piece));
    }
}

PieceSet PaidRecord::among(PieceSet const& pieces) const {
    auto paid = paid_;
    paid.resize(pieces.size());
    return paid &= pieces;
}

void PaidRecord::strike(PieceSet const& pieces) {
    paid_.resize(pieces.size());
    paid_ -= pieces;
}

} // namespace quid::p2p
