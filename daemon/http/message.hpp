#pragma once

#include "quid/base/time.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace quid::http {

class Bell;
class BodySource;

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
    /// With a bell, a server holds the answer back until that rings, for `longest_hold` at most. Meanwhile the
    /// connection needs no worker, and has a place apart from those that `max_connections` counts. The server lets go
    /// of the bell when it answers, and when the client hangs up.
    std::shared_ptr<Bell> bell;
    Duration longest_hold{};
    /// Takes the place of `body`. Each part may take `longest_hold` to come and again to leave. Such a connection has
    /// its place with those that are held back.
    std::shared_ptr<BodySource> source;
};

[[nodiscard]] Response plain_text(int status, std::string text);

} // namespace quid::http
