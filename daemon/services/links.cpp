#include "quid/daemon/services/links.hpp"

#include "quid/base/random.hpp"
#include "quid/base/text.hpp"
#include "quid/cashlib/bank/bank.hpp"
#include "quid/cashlib/community/newer.hpp"
#include "quid/daemon/catalogue/messages.hpp"
#include "quid/daemon/services/admission_messages.hpp"
#include "quid/daemon/services/wire.hpp"

#include <ranges>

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

/// The reply with only the last so many entries of its page.
std::optional<Bytes> end_of_page(ByteView reply, std::uint64_t entries) {
    auto decoded = decode<bank::Reply>(reply);
    auto* const page = decoded ? std::get_if<community::FeedPage>(&*decoded) : nullptr;
    if (page == nullptr || entries > page->entries.size()) {
        return std::nullopt;
    }
    page->entries.erase(page->entries.begin(), page->entries.end() - static_cast<std::ptrdiff_t>(entries));
    return encode(*decoded);
}

} // namespace

ServerLinks::ServerLinks(http::RouteSource route)
    : route_(std::move(route)), circuit_password_(to_hex(random_value<FixedBytes<struct CircuitTag, 16>>())) {}

Result<http::Response> ServerLinks::send(http::Client& client, std::string const& server, std::string_view path,
                                         std::optional<std::string> body) const {
    QUID_TRY(url, http::Url::parse(server));
    if (http::is_onion(url.endpoint.host) && !route_for({}).proxy) {
        return fail("{} can be reached only through Tor: give its address, such as socks5://127.0.0.1:9050, as the "
                    "daemon's setting bank-proxy, or as --proxy to a command that has it",
                    url.endpoint.host);
    }
    return body ? client.post(url / path, std::move(*body)) : client.get(url / path);
}

Result<Bytes> ServerLinks::post(http::Client& client, std::string const& server, std::string_view path,
                                std::string body) const {
    return read_server_response(server, path, send(client, server, path, std::move(body)));
}

template <class Work>
auto ServerLinks::anonymously(http::ClientOptions options, Work const& work) {
    // Declared first, so that the client goes outside the lock: a name lookup may hold that up.
    std::list<http::Client> done;
    std::unique_lock lock(mutex_);
    auto const client = anonymous_connections_.emplace(anonymous_connections_.end(), std::move(options));
    if (cancelled_) {
        client->cancel();
    }
    lock.unlock();
    auto reply = work(*client);
    lock.lock();
    done.splice(done.end(), anonymous_connections_, client);
    return reply;
}

Result<wallet::Answers> ServerLinks::read_ahead(community::Server const& bank, wallet::Bookmarks const& from) {
    using community::FeedName;
    return anonymously(options_for("reads", bank.pin, 0), [&](http::Client& client) -> Result<wallet::Answers> {
        wallet::Answers answers;
        auto const response = send(client, bank.url, reading_path, std::string(as_text(encode(from))));
        // The wallet then asks for each part, and so learns what is wrong.
        if (response && response->status != 200) {
            return answers;
        }
        QUID_TRY(bytes, read_server_response(bank.url, reading_path, response));
        auto reading = decode<Reading>(bytes);
        if (!reading) {
            return answers;
        }
        auto const answer = [&](bank::Request const& request, Bytes reply) {
            answers[encode(request)] = std::move(reply);
        };
        answer(bank::ParametersRequest{from.parameters_version}, std::move(reading->parameters));
        answer(community::FeedRequest{FeedName::revocations, from.revocations}, std::move(reading->revocations));
        auto position = from.serials;
        for (auto const& end : reading->full_pages) {
            auto const page = read_server_response(bank.url, serials_path, send(client, bank.url, page_path(end), {}));
            auto const rest = page ? end_of_page(*page, end.length - position) : std::nullopt;
            // The wallet keeps what has come, and asks for the rest.
            if (!rest) {
                return answers;
            }
            answer(community::FeedRequest{FeedName::serials, std::exchange(position, end.length)}, *rest);
        }
        answer(community::FeedRequest{FeedName::serials, position}, std::move(reading->serials));
        return answers;
    });
}

Result<Editions> ServerLinks::await_news(community::Server const& server, Editions const& known) {
    auto options = options_for("news", server.pin, 0);
    options.timeout += longest_wait_for_news;
    std::unique_lock lock(mutex_);
    auto& client = news_connections_.try_emplace(server.pin, std::move(options)).first->second;
    if (cancelled_) {
        client.cancel();
    }
    lock.unlock();
    return post(client, server.url, news_path, std::string(as_text(encode(NewsWish{known}))))
        .and_then(decode<Editions>);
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

Result<Bytes> ServerLinks::ask_admission(community::Server const& bank, ByteView request) {
    auto options = options_for("joining", bank.pin, request.size() + offer_part_bytes);
    options.timeout += longest_wait_for_verdict;
    return anonymously(std::move(options), [&](http::Client& client) {
        return post(client, bank.url, admission_path, std::string(as_text(request)));
    });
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
    auto options = options_for("account", pin, bank::max_request_bytes);
    options.resumes_sessions = true;
    std::scoped_lock const lock(mutex_);
    auto& client = account_connections_.try_emplace(pin, std::move(options)).first->second;
    if (cancelled_) {
        client.cancel();
    }
    return client;
}

Result<Bytes> ServerLinks::post_anonymously(std::string const& server, std::optional<community::TlsPin> const& pin,
                                            std::string_view path, std::string body, std::string_view circuit) {
    auto const bytes = body.size() + (path == catalogue_path ? catalogue::page_bytes : 0);
    return anonymously(options_for(circuit, pin, bytes),
                       [&](http::Client& client) { return post(client, server, path, std::move(body)); });
}

void ServerLinks::cancel() {
    std::scoped_lock const lock(mutex_);
    cancelled_ = true;
    std::ranges::for_each(std::views::values(account_connections_), &http::Client::cancel);
    std::ranges::for_each(std::views::values(news_connections_), &http::Client::cancel);
    std::ranges::for_each(anonymous_connections_, &http::Client::cancel);
}

} // namespace quid::services
