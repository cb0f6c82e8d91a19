#include "quid/daemon/http/link.hpp"

#include "quid/base/openssl.hpp"
#include "quid/base/text.hpp"

#include <curl/curl.h>

namespace quid::http {
namespace {

class ParsedUrl {
public:
    /// A second text is relative to the first.
    Result<> read(std::string const& text, unsigned flags) {
        auto const code = curl_url_set(handle_.get(), CURLUPART_URL, text.c_str(), flags | CURLU_NON_SUPPORT_SCHEME);
        if (code != CURLUE_OK) {
            return fail("the URL is not an address that can be read: {}", curl_url_strerror(code));
        }
        return {};
    }

    [[nodiscard]] Result<Link> link() const {
        auto const scheme = part(CURLUPART_SCHEME);
        if (scheme != "http" && scheme != "https") {
            return fail("the URL does not start with http:// or https://");
        }
        QUID_TRY(endpoint, Endpoint::parse(part(CURLUPART_HOST) + ':' + part(CURLUPART_PORT, CURLU_DEFAULT_PORT)));
        auto const query = part(CURLUPART_QUERY);
        return Link{{scheme == "https", std::move(endpoint), part(CURLUPART_PATH) + (query.empty() ? "" : "?") + query},
                    {part(CURLUPART_USER, CURLU_URLDECODE), part(CURLUPART_PASSWORD, CURLU_URLDECODE)}};
    }

private:
    [[nodiscard]] std::string part(CURLUPart which, unsigned flags = 0) const {
        char* text = nullptr;
        curl_url_get(handle_.get(), which, &text, flags);
        Owned<char, curl_free> const owned(text);
        return owned ? text : "";
    }

    Owned<CURLU, curl_url_cleanup> handle_{curl_url()};
};

/// A user's name is often an e-mail address. To a browser, the last @ ends the login.
std::string with_one_at_sign(std::string url) {
    auto const start = url.find("://") + 3;
    auto const authority = url.substr(start, url.find_first_of("/?#", start) - start);
    auto const last = authority.rfind('@');
    if (last == std::string::npos) {
        return url;
    }
    std::string login;
    for (char const letter : authority.substr(0, last)) {
        login += letter == '@' ? "%40" : std::string(1, letter);
    }
    return url.replace(start, last, login);
}

} // namespace

Result<Link> Link::parse(std::string_view text) {
    text = trim(text);
    if (auto const start = lower_case(text.substr(0, 8)); !start.starts_with("http://") && start != "https://") {
        return fail("the URL does not start with http:// or https://");
    }
    ParsedUrl parsed;
    QUID_CHECK(parsed.read(with_one_at_sign(escape_for_request(text)), CURLU_PATH_AS_IS));
    return parsed.link();
}

Result<Link> Link::parse(Url const& base, std::string_view text) {
    ParsedUrl parsed;
    QUID_CHECK(parsed.read(base.text(), 0));
    if (auto const wanted = trim(text.substr(0, text.find('#'))); !wanted.empty()) {
        QUID_CHECK(parsed.read(escape_for_request(wanted), 0));
    }
    return parsed.link();
}

std::string escape_for_request(std::string_view text) {
    std::string escaped;
    for (auto const byte : as_bytes(text)) {
        escaped += byte > ' ' && byte < 0x7f ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
    }
    return escaped;
}

} // namespace quid::http
