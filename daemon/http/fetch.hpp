// Fetching what a user or a feed names by a URL, as a browser would.
#pragma once

#include "quid/daemon/http/client.hpp"

namespace quid::http {

struct FetchOptions {
    /// Such as "uid=7; pass=x". They go only to the host and port of the first URL, and from port 80 to its HTTPS.
    std::string cookies;
    /// Such as If-None-Match. They go to every host, so they must hold no secret.
    Headers headers;
    /// In place of the client's limit. It counts the body after it has been inflated.
    std::optional<std::size_t> max_body;
    /// False for a URL that a stranger gave: it may then not lead to this machine, under whatever name.
    bool may_be_local = true;
};

struct Fetched {
    /// Its status is 200, or 304 if the headers allow that. Empty if there is a `magnet`.
    Response response;
    /// Where the redirects ended, without a login. Links in the body are relative to it.
    std::string url;
    /// The magnet link that the site redirects to, if it does.
    std::string magnet;
};

/// Follows redirects, keeps the cookies that they set, logs in with the URL's USER:PASSWORD@, and inflates the answer.
/// A login goes to no other host, and a site cannot redirect to this machine. Any other status is an error, which is
/// transient for 408, 429 and 5xx. An error names the host and nothing else of the URL, which may hold a passkey.
[[nodiscard]] Result<Fetched> fetch(Client& client, std::string_view url, FetchOptions const& options = {});

/// The URL that `link` means on the page at `base`.
[[nodiscard]] Result<std::string> resolve_link(std::string const& base, std::string const& link);

} // namespace quid::http
