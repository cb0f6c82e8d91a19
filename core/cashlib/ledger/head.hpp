#pragma once

#include "quid/base/signature.hpp"

namespace quid::ledger {

/// What the bank signs of a row of its ledger. Two with one number prove that it keeps two sets of books.
struct Head {
    static constexpr std::string_view signing_label = "quid ledger head";

    /// Counts from 1.
    std::uint32_t number = 0;
    /// Covers all earlier rows too.
    Digest row;

    bool operator==(Head const&) const = default;
    static auto fields(auto& self) { return std::tie(self.number, self.row); }
};

} // namespace quid::ledger
