// What an entry's tags and name say of its contents, for programs that collect films and series.
#pragma once

#include "quid/daemon/catalogue/messages.hpp"

#include <bitset>

namespace quid::catalogue {

/// What an entry may be. All of them, if nothing tells.
using Media = std::bitset<6>;

namespace medium {
constexpr Media film{1};
constexpr Media series{2};
constexpr Media audio{4};
constexpr Media book{8};
constexpr Media software{16};
constexpr Media other{32};
constexpr Media any{63};
} // namespace medium

[[nodiscard]] Media media_of(Listing const& listing);

/// The term of the index for a season, or for one of its episodes.
[[nodiscard]] std::string episode_term(std::int64_t season, std::optional<std::int64_t> episode);
/// Those that a name has, as in S01E02, S01E02E03, S01.E02, 1x02, S01 or "Season 1", with a space after each.
[[nodiscard]] std::string episode_terms(std::vector<std::string> const& words);

} // namespace quid::catalogue
