#include "quid/daemon/services/links.hpp"

#include "quid/base/random.hpp"
#include "quid/base/text.hpp"
#include "quid/cashlib/bank/bank.hpp"
#include "quid/cashlib/community/newer.hpp"
#include "quid/daemon/catalogue/messages.hpp"
#include "quid/daemon/services/wire.hpp"

namespace quid::services {
namespace {

std::string quoted_from_server(std::string_view text) {
    constexpr std::size_t longest = 200;
    return printable(trim(text.substr(0, longest)));
}

Result<Bytes> read_server_response(std::string const& server, std::string_view path,
                                   Result<http::Response> const& response) {
    if (!response) {
        return fail_for_now("{}", response.error().message);
    }
    if (response->status == status_member_too_old) {
        return fail_as_incompatible("{} no longer serves this version of Quid: upgrade Quid to go on trading", server);
    }
    // Quid 0.1.0 takes a request that it does not know for a malformed one, and has no catalogue.
    if (response->status == status_server_too_old || (response->status == 404 && path == catalogue_path) ||
        (response->status == 400 && response->body.starts_with("malformed data"))) {
        return fail_as_incompatible("{} runs an older version of Quid: ask its operator to upgrade", server);
    }
    if (response->status != 200) {
        return fail_for_now("{} answers with status {}: {}", server, response->status,
                            quoted_from_server(response->body));
    }
    return to_bytes(as_bytes(response->body));
}

} // namespace

ServerLinks::ServerLinks(http::RouteSource route)
    : route_(std::move(route)), circuit_password_(to_hex(random_value<FixedBytes<struct CircuitTag, 16>>())) {}

Result<Bytes> ServerLinks::post(http::Client& client, std::string const& server, std::string_view path,
                                std::string body) const {
    auto const send = [&](http::Url const& url) -> Result<http::Response> {
        if (http::is_onion(url.endpoint.host) && !route_for({}).proxy) {
            return fail("{} can be reached only through Tor: give its address, such as socks5://127.0.0.1:9050, as the "
                        "daemon's setting bank-proxy, or as --proxy to a command that has it",
                        url.endpoint.host);
        }
        return client.post(url / path, std::move(body));
    };
    return read_server_response(server, path, http::Url::parse(server).and_then(send));
}

Result<Bytes> ServerLinks::ask_bank(std::string const& url, std::optional<community::TlsPin> const& pin,
                                    ByteView request, wallet::Asker asker) {
    std::string body(as_text(request));
    return pin && asker == wallet::Asker::account ? post(account_connection(*pin), url, bank_path, std::move(body))
                                                  : post_anonymously(url, pin, bank_path, std::move(body));
}

Result<Bytes> ServerLinks::read_arbiter_feed(community::Server const& arbiter, ByteView request) {
    return post_anonymously(arbiter.url, arbiter.pin, claims_path, std::string(as_text(request)));
}

Result<DisputeAnswer> ServerLinks::ask_arbiter(community::Server const& arbiter, DisputeRequest const& request) {
    std::string body(as_text(encode_secret(request)));
    QUID_TRY(bytes, post_anonymously(arbiter.url, arbiter.pin, dispute_path, std::move(body), "disputes"));
    auto reply = decode<DisputeReply>(bytes);
    if (!reply && reply.error().kind == ErrorKind::incompatible) {
        return community::runs_newer_quid("arbiter", "settle this dispute");
    }
    if (!reply) {
        return fail_for_now("the arbiter sent {}", reply.error().message);
    }
    if (auto const* const refusal = std::get_if<DisputeRefusal>(&*reply)) {
        return tl::unexpected(Error{quoted_from_server(refusal->message),
                                    refusal->transient ? ErrorKind::try_again : ErrorKind::refused});
    }
    return std::get<DisputeAnswer>(std::move(*reply));
}

Result<Bytes> ServerLinks::ask_catalogue(community::Server const& bank, ByteView envelope) {
    return post_anonymously(bank.url, bank.pin, catalogue_path, std::string(as_text(envelope)));
}

Result<Bytes> ServerLinks::ask_as_publisher(community::Server const& bank, ByteView envelope) {
    return post_anonymously(bank.url, bank.pin, catalogue_path, std::string(as_text(envelope)), "publishing");
}

http::Route ServerLinks::route_for(std::string_view circuit) const {
    auto route = route_ ? route_() : http::Route();
    if (route.proxy && route.proxy->login_names_circuit) {
        route.proxy->user = circuit;
        route.proxy->password = circuit_password_;
    }
    return route;
}

http::ClientOptions ServerLinks::options_for(std::string_view circuit, std::optional<community::TlsPin> const& pin,
                                             std::size_t bytes) const {
    http::ClientOptions options{.route = [this, circuit] { return route_for(circuit); }};
    options.pin = pin ? std::optional(http::KeyPin{pin->bytes}) : std::nullopt;
    options.any_key = !pin;
    options.timeout = std::chrono::seconds(30 + bytes / slowest_upload);
    options.max_body = bank::max_reply_bytes;
    return options;
}

http::Client& ServerLinks::account_connection(community::TlsPin const& pin) {
    std::scoped_lock const lock(mutex_);
    auto& client =
        account_connections_.try_emplace(pin, options_for("account", pin, bank::max_request_bytes)).first->second;
    if (cancelled_) {
        client.cancel();
    }
    return client;
}

Result<Bytes> ServerLinks::post_anonymously(std::string const& server, std::optional<community::TlsPin> const& pin,
                                            std::string_view path, std::string body, std::string_view circuit) {
    auto const bytes = body.size() + (path == catalogue_path ? catalogue::page_bytes : 0);
    // Declared first, so that the client goes outside the lock: a name lookup may hold that up.
    std::list<http::Client> done;
    std::unique_lock lock(mutex_);
    auto const client = anonymous_connections_.emplace(anonymous_connections_.end(), options_for(circuit, pin, bytes));
    if (cancelled_) {
        client->cancel();
    }
    lock.unlock();
    auto reply = post(*client, server, path, std::move(body));
    lock.lock();
    done.splice(done.end(), anonymous_connections_, client);
    return reply;
}

void ServerLinks::cancel() {
    std::scoped_lock const lock(mutex_);
    cancelled_ = true;
    for (auto& [pin, client] : account_connections_) {
        client.cancel();
    }
    std::ranges::for_each(anonymous_connections_, &http::Client::cancel);
}

} // namespace quid::services
