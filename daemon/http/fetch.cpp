#include "quid/daemon/http/fetch.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/channel.hpp"

namespace quid::http {
namespace {

constexpr int most_redirects = 10;

/// A site may move a visitor from plain HTTP to its own HTTPS.
bool shares_secrets(Url const& first, Url const& next) {
    return (next.tls == first.tls && next.endpoint == first.endpoint) ||
           (next.tls && next.endpoint == Endpoint{first.endpoint.host, 443} && first.endpoint.port == 80);
}

tl::unexpected<Error> unwanted_status(Endpoint const& site, int status) {
    bool const may_pass = status == 408 || status == 429 || status >= 500;
    return fail_as(may_pass ? ErrorKind::try_again : ErrorKind::refused, "{} answers with status {}{}", site.text(),
                   status, status == 401 ? ": it wants a user and password, as in https://USER:PASSWORD@HOST/" : "");
}

} // namespace

Result<Fetched> fetch(Client& client, std::string_view url, FetchOptions const& options) {
    QUID_TRY(first, Link::parse(url));
    Request request{.headers = options.headers};
    for (auto const& [name, value] : Headers{{"User-Agent", "Quid/" QUID_VERSION}, {"Accept", "*/*"}}) {
        if (header(request.headers, name).empty()) {
            request.headers.emplace_back(name, value);
        }
    }
    Lease const lease(client); // not kept, so that its cookies end with this call
    Visit visit{.max_body = options.max_body.value_or(lease.options().max_body), .may_be_local = options.may_be_local};
    auto next = first;
    for (int hop = 0; hop <= most_redirects; ++hop) {
        bool const is_trusted = shares_secrets(first.url, next.url);
        visit.cookies = is_trusted ? options.cookies : "";
        visit.login = is_trusted && next.login == Login() ? first.login : next.login;
        QUID_TRY(response, lease.channel().exchange(next.url, request, &visit));
        if (response.status == 200 || (response.status == 304 && !options.headers.empty())) {
            return Fetched{std::move(response), next.url.text()};
        }
        auto const location = header(response.headers, "Location");
        if (response.status / 100 != 3 || location.empty()) {
            return unwanted_status(next.url.endpoint, response.status);
        }
        if (lower_case(location).starts_with("magnet:")) {
            return Fetched{.url = next.url.text(), .magnet = std::string(location)};
        }
        auto target = Link::parse(next.url, location);
        if (!target) {
            return fail("{} redirects, but {}", next.url.endpoint.text(), target.error().message);
        }
        // A site must not steer the daemon to the services of its own machine.
        visit.may_be_local = visit.may_be_local && lease.channel().was_local();
        next = std::move(*target);
    }
    return fail("{} redirects too often", first.url.endpoint.text());
}

Result<std::string> resolve_link(std::string const& base, std::string const& link) {
    QUID_TRY(page, Link::parse(base));
    if (Link::parse(link)) {
        return std::string(trim(link)); // with its login
    }
    QUID_TRY(target, Link::parse(page.url, link));
    return target.url.text();
}

} // namespace quid::http
