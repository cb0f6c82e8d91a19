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

struct LinkPayload {
    static constexpr FormatVersion format_version = 2;
    using Previous = LinkPayloadV1;
    static LinkPayload upgrade(LinkPayloadV1 old) { return {old.community, std::move(old.code)}; }

    CommunityId community;
    std::optional<InviteCode> code;
    LinkKind kind = LinkKind::invite;

    static auto fields(auto& self) { return std::tie(self.community, self.code, self.kind); }
};

Result<Invite> parse_link_parts(std::string_view address, std::string_view hex) {
    QUID_TRY(url, clean_url(std::string(web_scheme).append(address)));
    QUID_TRY(bytes, from_checked_hex(hex, url));
    QUID_TRY(payload, decode<LinkPayload>(bytes));
    return Invite{url, payload.community, payload.code, payload.code ? payload.kind : LinkKind::invite};
}

} // namespace

std::string to_link(Invite const& invite) {
    auto const payload = invite.kind == LinkKind::invite
                             ? encode(LinkPayloadV1{invite.community, invite.code})
                             : encode(LinkPayload{invite.community, invite.code, invite.kind});
    return fmt::format("{}{}/{}", link_scheme, invite.bank_url.substr(web_scheme.size()),
                       to_checked_hex(payload, invite.bank_url));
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
