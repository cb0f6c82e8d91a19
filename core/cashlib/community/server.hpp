#pragma once

#include "quid/base/codec.hpp"

namespace quid::community {

/// SHA-256 of a server's public key (its DER SubjectPublicKeyInfo).
using TlsPin = FixedBytes<struct TlsPinTag>;

struct Server {
    /// "https://host:port", perhaps with a path, and with no slash at the end.
    std::string url;
    TlsPin pin;

    bool operator==(Server const&) const = default;
    static auto fields(auto& self) { return std::tie(self.url, self.pin); }
};

/// An operator's URL in the form above. Refuses other schemes, and characters that a link or a terminal would misread.
[[nodiscard]] Result<std::string> clean_url(std::string_view url);

} // namespace quid::community
