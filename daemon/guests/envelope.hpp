// The tracker and the catalogue serve members only, and never learn which. A guest shows a pass once, for a token that
// it has drawn itself, and from then on only the token.
#pragma once

#include "quid/cashlib/community/server.hpp"
#include "quid/cashlib/ecash/pass.hpp"

namespace quid::guests {

using Token = FixedSecret<struct GuestTokenTag, 16>;

struct Envelope {
    PassScope scope = PassScope::tracker;
    Token token;
    /// Only after the server has asked for it.
    std::optional<ShownPass> pass;
    Bytes request;

    static auto fields(auto& self) { return std::tie(self.scope, self.token, self.pass, self.request); }
};

struct Answer {
    Bytes reply;

    static auto fields(auto& self) { return std::tie(self.reply); }
};

/// The server does not know the token, or no longer.
struct PassWanted {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

struct Refusal {
    std::string message;
    bool transient = false;

    static auto fields(auto& self) { return std::tie(self.message, self.transient); }
};

using Reply = std::variant<Answer, PassWanted, Refusal>;

/// What a guest's pass is bound to. The server's key keeps one server from showing it at another.
[[nodiscard]] Digest pass_context(community::TlsPin const& server, Token const& token);

/// An encoded Reply, for what a server has made of a guest's request.
[[nodiscard]] Bytes reply_with(Result<Bytes> outcome);

} // namespace quid::guests
