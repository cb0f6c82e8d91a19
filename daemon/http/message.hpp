#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace quid::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

/// The first header of that name in any letter case; empty if there is none.
[[nodiscard]] std::string_view header(Headers const& headers, std::string_view name);

struct Request {
    std::string method = "GET";
    /// The path and query. A client takes them from the URL instead.
    std::string target;
    Headers headers;
    std::string body;
    /// The client's IP address, which the server fills in.
    std::string address;
    /// What limits go by: the IPv4 address, or the /64 of an IPv6 address.
    std::string subscriber;
};

struct Response {
    int status = 200;
    Headers headers;
    std::string body;
};

[[nodiscard]] Response plain_text(int status, std::string text);

} // namespace quid::http
