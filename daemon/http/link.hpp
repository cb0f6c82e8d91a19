// Private to this library.
#pragma once

#include "quid/daemon/http/url.hpp"

namespace quid::http {

struct Login {
    std::string user;
    std::string password;

    bool operator==(Login const&) const = default;
};

/// A URL as a user or a site gives it. An error does not quote it, since it may hold a secret.
struct Link {
    Url url;
    Login login;

    [[nodiscard]] static Result<Link> parse(std::string_view text);
    /// What `text` means on the page at `base`.
    [[nodiscard]] static Result<Link> parse(Url const& base, std::string_view text);
};

/// Users paste URLs with spaces and letters that a request line cannot hold.
[[nodiscard]] std::string escape_for_request(std::string_view text);

} // namespace quid::http
