#pragma once

#include "quid/p2p/policy/picker.hpp"

namespace quid::p2p {

/// The pieces of a torrent that were paid for, in coins or in kind. One that goes missing is not bought again until the
/// user says so.
class PaidRecord {
public:
    void add(PieceList const& pieces);
    /// Those of `pieces` that were paid for.
    [[nodiscard]] PieceSet among(PieceSet const& pieces) const;
    void strike(PieceSet const& pieces);

    /// What the user has allowed to be bought a second time. The default budget grows by it.
    std::int64_t bytes_allowed_again = 0;

private:
    /// Only as long as its last piece needs, since it is filled before the torrent's size is known.
    PieceSet paid_;
};

} // namespace quid::p2p
