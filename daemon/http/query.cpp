#include "quid/daemon/http/query.hpp"

#include "quid/base/text.hpp"

#include <curl/curl.h>

#include <memory>

namespace quid::http {
namespace {

std::string form_decoded(std::string_view text) {
    std::string decoded;
    for (std::size_t at = 0; at < text.size(); ++at) {
        auto const byte = text[at] == '%' ? from_hex(text.substr(at + 1, 2)).value_or(Bytes()) : Bytes();
        if (byte.empty()) {
            decoded += text[at] == '+' ? ' ' : text[at];
        } else {
            decoded += as_text(byte);
            at += 2;
        }
    }
    return decoded;
}

} // namespace

std::string_view Query::operator[](std::string const& name) const {
    auto const found = values.lower_bound(name);
    return found != values.end() && found->first == name ? found->second : std::string_view();
}

Query query_of(std::string_view target) {
    Query query;
    auto const start = target.find('?');
    for (auto const& parameter : split(start == std::string_view::npos ? "" : target.substr(start + 1), '&')) {
        if (auto const sign = parameter.find('='); sign != std::string::npos) {
            query.values.emplace(lower_case(form_decoded(parameter.substr(0, sign))),
                                 form_decoded(parameter.substr(sign + 1)));
        }
    }
    return query;
}

std::string percent_encoded(std::string_view text) {
    std::unique_ptr<char, decltype(&curl_free)> const encoded(
        curl_easy_escape(nullptr, std::string(text).c_str(), static_cast<int>(text.size())), curl_free);
    if (!encoded) {
        throw std::bad_alloc();
    }
    return encoded.get();
}

} // namespace quid::http
