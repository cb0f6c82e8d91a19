#pragma once

#include "quid/base/bytes.hpp"

namespace quid::wallet {

/// Every lasting secret of a wallet follows from this.
using Seed = FixedSecret<struct SeedTag, 18>;

/// Ten words of five letters that can be read aloud (proquints). The last is a checksum.
[[nodiscard]] std::string to_phrase(Seed const& seed);
/// Reads the letters only, in either case, so the words may be numbered, wrapped or joined by hyphens.
[[nodiscard]] Result<Seed> parse_phrase(std::string_view phrase);

} // namespace quid::wallet
