#include "quid/cashlib/community/invite.hpp"

#include "quid/cashlib/community/pasted.hpp"
#include "quid/cashlib/community/server.hpp"

namespace quid::community {
namespace {

constexpr std::string_view link_scheme = "quid://";
constexpr std::string_view web_scheme = "https://";

/// Invites still have this form.
struct LinkPayloadV1 {
    CommunityId community;
    std::optional<InviteCode> code;

    static auto fields(auto& self) { return std::tie(self.community, self.code); }
};

/// Gifts and machines still have this form.
struct LinkPayloadV2 {
    static constexpr FormatVersion format_version = 2;
    using Previous = LinkPayloadV1;
    static LinkPayloadV2 upgrade(LinkPayloadV1 old) { return {old.community, std::move(old.code)}; }

    CommunityId community;
    std::optional<InviteCode> code;
    LinkKind kind = LinkKind::invite;

    static auto fields(auto& self) { return std::tie(self.community, self.code, self.kind); }
};

struct LinkPayload {
    static constexpr FormatVersion format_version = 3;
    using Previous = LinkPayloadV2;
    static LinkPayload upgrade(LinkPayloadV2 old) { return {std::move(old)}; }

    LinkPayloadV2 link;
    Bytes signature;

    static auto fields(auto& self) { return std::tie(self.link, self.signature); }
};

Bytes payload_of(Invite const& invite) {
    LinkPayloadV2 const link{invite.community, invite.code, invite.kind};
    return invite.kind == LinkKind::invite         ? encode(LinkPayloadV1{invite.community, invite.code})
           : invite.kind == LinkKind::blind_invite ? encode(LinkPayload{link, invite.signature})
                                                   : encode(link);
}

Result<Invite> parse_link_parts(std::string_view address, std::string_view hex) {
    QUID_TRY(url, clean_url(std::string(web_scheme).append(address)));
    QUID_TRY(bytes, from_checked_hex(hex, url));
    QUID_TRY(payload, decode<LinkPayload>(bytes));
    auto const& link = payload.link;
    return Invite{url, link.community, link.code, link.code ? link.kind : LinkKind::invite, payload.signature};
}

} // namespace

std::string to_link(Invite const& invite) {
    return fmt::format("{}{}/{}", link_scheme, invite.bank_url.substr(web_scheme.size()),
                       to_checked_hex(payload_of(invite), invite.bank_url));
}

Result<Invite> parse_link(std::string_view link) {
    auto const text = without_wrapping(link);
    if (lower_case(text.substr(0, link_scheme.size())) != link_scheme) {
        return fail("this is not an invite link: those begin with {}", link_scheme);
    }
    auto rest = std::string_view(text).substr(link_scheme.size());
    // A link at the end of a sentence takes its punctuation along.
    rest = rest.substr(0, rest.find_last_not_of(".,;)/") + 1);
    auto const slash = rest.rfind('/');
    auto invite = parse_link_parts(rest.substr(0, slash), rest.substr(slash + 1));
    if (!invite) {
        return fail("the invite link is mistyped or cut short: copy all of it again");
    }
    return invite;
}

} // namespace quid::community
