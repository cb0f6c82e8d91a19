#include "quid/daemon/cli/control_api.hpp"

#include "quid/base/random.hpp"
#include "quid/daemon/catalogue/feeds/feeds.hpp"
#include "quid/daemon/rpc/access.hpp"
#include "quid/daemon/rpc/schema/catalogue.hpp"
#include "quid/daemon/rpc/server.hpp"
#include "quid/daemon/web/site.hpp"

namespace quid::cli {
namespace {

/// The user's own certificate, or beyond loopback a self-signed one that is made once.
Result<std::optional<http::TlsIdentity>> control_identity(std::filesystem::path const& folder,
                                                          node::Settings const& settings) {
    bool const own = !settings.rpc_certificate.empty();
    if (!own && http::is_loopback(settings.rpc_address)) {
        return std::nullopt;
    }
    auto const certificate_file =
        own ? std::filesystem::path(settings.rpc_certificate) : folder / "rpc-certificate.pem";
    auto const key_file = own ? std::filesystem::path(settings.rpc_key) : folder / "rpc-key.pem";
    if (!own && !exists(certificate_file)) {
        QUID_TRY(host,
                 http::Endpoint::parse(settings.rpc_hosts.empty() ? "localhost" : settings.rpc_hosts.front(), 443));
        auto const made = http::make_tls_identity(host.host);
        QUID_CHECK(write_file(key_file, made.key, Readers::owner));
        QUID_CHECK(write_file(certificate_file, as_bytes(made.certificate), Readers::everyone));
    }
    QUID_TRY(certificate, read_file(certificate_file, 1 << 20));
    QUID_TRY(key, read_file(key_file, 1 << 20));
    http::TlsIdentity identity{{key.begin(), key.end()}, std::string(as_text(certificate))};
    wipe(key.data(), key.size());
    return identity;
}

/// What was generated once stays the same, since other programs keep it.
rpc::Access control_secrets(std::filesystem::path const& folder, node::Settings const& settings) {
    auto const published = rpc::read_access(folder).value_or(rpc::Access());
    auto const kept_or_new = [](std::string const& kept) {
        return kept.empty() ? to_hex(random_value<FixedSecret<struct ControlSecretTag, 16>>()) : kept;
    };
    return {.user = settings.rpc_user,
            .password = settings.rpc_password.empty() ? kept_or_new(published.password) : settings.rpc_password,
            .feed_key = kept_or_new(published.feed_key),
            .owner_key = kept_or_new(published.owner_key)};
}

Result<std::unique_ptr<http::Server>> serve_on_a_port(rpc::ServerOptions options, std::optional<std::int64_t> chosen) {
    constexpr int usual = 9091;
    for (int attempt = 0;; ++attempt) {
        options.listen.port = static_cast<std::uint16_t>(chosen.value_or(usual + attempt));
        if (auto server = rpc::serve(options); server || chosen || attempt == 100) {
            return server;
        }
    }
}

} // namespace

Result<std::unique_ptr<ControlApi>> ControlApi::listen(std::filesystem::path const& folder,
                                                       node::Settings const& settings) {
    std::unique_ptr<ControlApi> api(new ControlApi());
    auto const handlers = api->opening_.get_future().share();
    QUID_TRY(identity, control_identity(folder, settings));
    auto access = control_secrets(folder, settings);
    api->feed_key_ = access.feed_key;
    rpc::ServerOptions options{
        .listen = {settings.rpc_address},
        .tls = identity,
        .user = access.user,
        .password = access.password,
        .owner_key = access.owner_key,
        .hosts = settings.rpc_hosts,
        .answer = [handlers](std::string_view request) { return handlers.get().methods->answer(request); },
        .metrics = [handlers] { return handlers.get().metrics(); },
        .feed_key = access.feed_key,
        .torznab = [handlers](http::Query const& query) { return handlers.get().feeds->torznab(query); },
        .rss = [handlers](http::Query const& query) { return handlers.get().feeds->rss(query); },
        .play = [handlers](http::Request const& request) { return handlers.get().play(request); },
        .website = std::make_shared<web::Site>(folder, access.user + ':' + access.password, identity.has_value())};
    QUID_TRY(server, serve_on_a_port(std::move(options), settings.rpc_port));
    api->server_ = std::move(server);

    auto const& address = settings.rpc_address;
    http::Endpoint const local{address == "0.0.0.0" ? "127.0.0.1"
                               : address == "::"    ? "::1"
                                                    : address,
                               api->server_->port()};
    api->url_ = access.url = http::Url{identity.has_value(), local, rpc::rpc_path}.text();
    if (identity) {
        QUID_TRY(pin, http::key_pin(identity->certificate));
        access.pin = pin;
    }
    QUID_CHECK(rpc::write_access(folder, access));
    return api;
}

ControlApi::~ControlApi() {
    opening_ = {}; // if the daemon never got ready, this fails the requests that wait
}

void ControlApi::open(rpc::Methods& methods, std::function<std::string()> metrics, catalogue::Feeds const& feeds,
                      http::Handler play) {
    methods.add<api::GetFeeds>([key = feed_key_](auto const&) {
        return api::FeedAccess{key, std::string(rpc::torznab_path), fmt::format("{}?apikey={}", rpc::rss_path, key)};
    });
    opening_.set_value({&methods, std::move(metrics), &feeds, std::move(play)});
}

} // namespace quid::cli
