#include "quid/daemon/guests/envelope.hpp"

#include "quid/base/hash.hpp"

namespace quid::guests {

Digest pass_context(community::TlsPin const& server, Token const& token) {
    return hash_of("quid guest pass", server, token);
}

Bytes reply_with(Result<Bytes> outcome) {
    return encode(outcome ? Reply(Answer{std::move(*outcome)})
                          : Reply(Refusal{outcome.error().message, outcome.error().is_transient()}));
}

} // namespace quid::guests
