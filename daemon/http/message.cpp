#include "quid/daemon/http/message.hpp"

#include "quid/base/text.hpp"

namespace quid::http {

std::string_view header(Headers const& headers, std::string_view name) {
    auto const wanted = lower_case(name);
    for (auto const& [key, value] : headers) {
        if (lower_case(key) == wanted) {
            return value;
        }
    }
    return {};
}

Response plain_text(int status, std::string text) {
    return {status, {{"Content-Type", "text/plain; charset=utf-8"}}, std::move(text) + '\n'};
}

} // namespace quid::http
