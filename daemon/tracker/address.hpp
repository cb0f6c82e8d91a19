#pragma once

#include "quid/base/bytes.hpp"

#include <optional>
#include <stop_token>

namespace quid::tracker {

/// An IPv6 address, or an IPv4 address mapped into one.
using Address = FixedBytes<struct AddressTag, 16>;

/// From how far away an address means the same machine. Narrowest first.
enum class Scope : std::uint8_t {
    /// No machine has it: it is for groups, for one link, or reserved.
    none,
    machine,
    site,
    world
};

[[nodiscard]] std::optional<Address> parse_address(std::string const& text);
[[nodiscard]] std::string text_of(Address const& address);
[[nodiscard]] bool is_v4(Address const& address);
[[nodiscard]] Scope scope_of(Address const& address);

/// Empty if the name has none, or once `stop` is requested, however long the name server takes.
[[nodiscard]] std::vector<Address> look_up(std::string const& host, std::stop_token const& stop);

struct Socket {
    Address address;
    std::uint16_t port = 0;

    bool operator==(Socket const&) const = default;
};

} // namespace quid::tracker
