// The HTTP answers that a community's server gives in more than one place.
#pragma once

#include "quid/daemon/http/message.hpp"
#include "quid/daemon/services/wire.hpp"

namespace quid::services {

[[nodiscard]] inline http::Response binary_response(ByteView body) {
    return {200, {{"Content-Type", "application/octet-stream"}}, std::string(as_text(body))};
}

[[nodiscard]] inline http::Response too_many_requests(std::string_view what) {
    return http::plain_text(429, fmt::format("{}: try again later", what));
}

} // namespace quid::services
