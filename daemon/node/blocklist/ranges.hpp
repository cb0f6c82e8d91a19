// Reading a blocklist, in the forms in which such lists are published.
#pragma once

#include "quid/base/result.hpp"

#include <array>
#include <string_view>
#include <vector>

namespace quid::node {

/// Of a list as it comes, and again when it is unpacked. The largest published lists have about half of this.
constexpr std::size_t max_blocklist_bytes = 128 << 20;
/// Each costs libtorrent about 100 bytes.
constexpr std::size_t max_blocklist_ranges = 3'000'000;

/// Both ends belong to it.
template <class Address>
struct AddressRange {
    Address first{};
    Address last{};

    auto operator<=>(AddressRange const&) const = default;
};

using Ipv4Number = std::uint32_t;
using Ipv6Bytes = std::array<unsigned char, 16>;

/// In ascending order. Ranges that overlapped have been joined.
struct BlockedRanges {
    std::vector<AddressRange<Ipv4Number>> v4;
    std::vector<AddressRange<Ipv6Bytes>> v6;
    std::size_t skipped_lines = 0;

    [[nodiscard]] std::size_t size() const { return v4.size() + v6.size(); }
};

/// `contents` may be gzip. It is refused if it has no range, or more other lines than ranges, as an error page does.
[[nodiscard]] Result<BlockedRanges> parse_blocklist(std::string_view contents);

} // namespace quid::node
