#include "quid/daemon/guests/guest.hpp"

#include "quid/base/random.hpp"
#include "quid/base/text.hpp"

namespace quid::guests {
namespace {

constexpr std::size_t longest_refusal = 300;

Result<Reply> deliver(Courier const& courier, community::Server const& server, Envelope const& envelope) {
    QUID_TRY(bytes, courier(server, encode_secret(envelope)));
    auto reply = decode<Reply>(bytes);
    if (!reply && reply.error().kind == ErrorKind::incompatible) {
        return fail_as_incompatible("{} runs a newer version of Quid: upgrade Quid", server.url);
    }
    return reply ? reply : fail_for_now("{} sent {}", server.url, reply.error().message);
}

} // namespace

Result<Bytes> Guest::ask(Courier const& courier, community::Server const& server, ByteView request) {
    Envelope envelope{scope_, token_for(server.pin), std::nullopt, to_bytes(request)};
    QUID_TRY(reply, deliver(courier, server, envelope));
    if (std::holds_alternative<PassWanted>(reply)) {
        QUID_TRY(pass, credentials_.show_pass(scope_, pass_context(server.pin, envelope.token)));
        envelope.pass = std::move(pass);
        QUID_TRY(second, deliver(courier, server, envelope));
        reply = std::move(second);
    }
    if (auto* const answer = std::get_if<Answer>(&reply)) {
        return std::move(answer->reply);
    }
    auto const* const refusal = std::get_if<Refusal>(&reply);
    if (refusal == nullptr) {
        return fail_for_now("{} takes no notice of the pass", server.url);
    }
    return fail_as(refusal->transient ? ErrorKind::try_again : ErrorKind::refused, "{}",
                   printable(refusal->message.substr(0, longest_refusal)));
}

Token Guest::token_for(community::TlsPin const& server) {
    std::scoped_lock const lock(mutex_);
    if (std::exchange(server_, server) != server) {
        token_ = random_value<Token>();
    }
    return token_;
}

} // namespace quid::guests
