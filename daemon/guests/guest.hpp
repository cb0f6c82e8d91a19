#pragma once

#include "quid/cashlib/community/parameters.hpp"
#include "quid/daemon/guests/envelope.hpp"

#include <functional>
#include <mutex>

namespace quid::guests {

/// What a guest needs of its wallet. Any thread may call these.
struct Credentials {
    /// Nothing until the wallet is a member.
    std::function<std::optional<community::Parameters>()> parameters;
    std::function<Result<ShownPass>(PassScope scope, Digest const& context)> show_pass;
};

/// Carries an envelope to a server, and brings back its reply.
using Courier = std::function<Result<Bytes>(community::Server const& server, ByteView envelope)>;

/// A member at one kind of server. Safe to share between threads.
class Guest {
public:
    Guest(PassScope scope, Credentials credentials) : scope_(scope), credentials_(std::move(credentials)) {}

    /// Shows a pass if the server asks for one. Only the server's own refusal can be final.
    [[nodiscard]] Result<Bytes> ask(Courier const& courier, community::Server const& server, ByteView request);

private:
    /// Another server gets another token, so that none learns a token that is good elsewhere.
    [[nodiscard]] Token token_for(community::TlsPin const& server);

    PassScope scope_;
    Credentials credentials_;
    std::mutex mutex_;
    std::optional<community::TlsPin> server_;
    Token token_;
};

} // namespace quid::guests
