#pragma once

#include "quid/cashlib/values.hpp"

#include <optional>

namespace quid::community {

using InviteCode = FixedSecret<struct InviteCodeTag, 16>;

/// What a link's code is good for.
enum class LinkKind : std::uint8_t { invite, machine, gift, blind_invite, last = blind_invite };

struct Invite {
    std::string bank_url;
    CommunityId community;
    /// A link without a code only names the community, which is enough to restore an account.
    std::optional<InviteCode> code;
    LinkKind kind = LinkKind::invite;
    /// Of a blind invite: the bank's signature on the code, which it made without seeing either.
    Bytes signature;
};

/// "quid://host:port/<id, code and checksum in hex>". No shell or mail program takes any of it for its own.
[[nodiscard]] std::string to_link(Invite const& invite);
/// Forgives letter case, line breaks, and spaces, quotes or angle brackets. The checksum catches a mistyped link.
[[nodiscard]] Result<Invite> parse_link(std::string_view link);

} // namespace quid::community
