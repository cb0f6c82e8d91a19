// What travels inside the BitTorrent extension "quid_metadata". docs/protocol.md has the steps.
#pragma once

#include "quid/p2p/trader/channel.hpp"

namespace quid::node::sealed_metadata {

constexpr auto extension_name = "quid_metadata";
/// Ours to choose.
constexpr int extension_id = 82;

// In the clear.

/// Asks for the metadata, and starts again if it was asked for before.
struct Knock {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

/// The holder has the metadata, and gives it to members of the community that this greets.
struct Challenge {
    p2p::Greeting greeting;

    static auto fields(auto& self) { return std::tie(self.greeting); }
};

/// The asker's half of the keys, and its pass, which is sealed under them and bound to them.
struct Answer {
    AgreementKey key;
    Bytes sealed_pass;

    static auto fields(auto& self) { return std::tie(self.key, self.sealed_pass); }
};

/// The holder gives nothing now. The asker may knock again later.
struct Denial {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

/// The asker's sealed Request.
struct Wish {
    Bytes sealed;

    static auto fields(auto& self) { return std::tie(self.sealed); }
};

/// The holder's sealed Part.
struct Gift {
    Bytes sealed;

    static auto fields(auto& self) { return std::tie(self.sealed); }
};

using Frame = std::variant<Knock, Challenge, Answer, Denial, Wish, Gift>;

// Sealed.

struct Request {
    std::uint32_t part = 0;

    static auto fields(auto& self) { return std::tie(self.part); }
};

/// Of BEP 9's size. The first comes unasked, once the pass is found valid.
struct Part {
    std::uint32_t part = 0;
    std::uint32_t total_size = 0;
    Bytes bytes;

    static auto fields(auto& self) { return std::tie(self.part, self.total_size, self.bytes); }
};

/// What the asker's pass is bound to. Whoever puts a key of its own between the two makes the pass invalid.
[[nodiscard]] inline Digest pass_context(p2p::Channel const& channel) {
    return hash_of("quid metadata pass", channel.session());
}

} // namespace quid::node::sealed_metadata
