#include "quid/daemon/web/site.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/query.hpp"
#include "quid/daemon/http/url.hpp"
#include "quid/daemon/web/page_files.hpp"

#define ZLIB_CONST
#include <zlib.h>

namespace quid::web {
namespace {

/// Nothing inline and nothing from elsewhere. Trusted types keep a stranger's text from ever becoming markup.
constexpr char const* content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

std::string_view media_type(std::string_view name) {
    return name.ends_with(".html")  ? "text/html; charset=utf-8"
           : name.ends_with(".js")  ? "text/javascript; charset=utf-8"
           : name.ends_with(".css") ? "text/css; charset=utf-8"
           : name.ends_with(".svg") ? "image/svg+xml"
                                    : "application/octet-stream";
}

std::string gzip(std::string_view text, int level) {
    constexpr int gzip_window = MAX_WBITS + 16;
    z_stream stream{};
    if (deflateInit2(&stream, level, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    std::unique_ptr<z_stream, decltype(&deflateEnd)> const owner(&stream, deflateEnd);
    std::string packed(deflateBound(&stream, text.size()), '\0');
    stream.next_in = as_bytes(text).data();
    stream.avail_in = static_cast<uInt>(text.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    if (deflate(&stream, Z_FINISH) != Z_STREAM_END) {
        throw std::length_error("an answer is too large to compress");
    }
    packed.resize(stream.total_out);
    return packed;
}

bool takes_gzip(http::Request const& request) {
    return std::ranges::any_of(split(http::header(request.headers, "Accept-Encoding"), ','),
                               [](std::string const& coding) { return trim(coding) == "gzip"; });
}

/// With the port that the browser used, so that two daemons on one host keep their cookies apart.
std::string cookie_name(http::Request const& request) {
    auto const host = http::Endpoint::parse(http::header(request.headers, "Host"), 443);
    return fmt::format("quid-session-{}", host ? host->port : 0);
}

/// There can be several, since another program on the host can set a cookie of the same name.
std::vector<SessionKeys> offered_keys(http::Request const& request) {
    constexpr std::size_t most_cookies = 8;
    auto const start = cookie_name(request) + '=';
    std::vector<SessionKeys> keys;
    for (auto const& cookie : split(http::header(request.headers, "Cookie"), ';')) {
        if (trim(cookie).starts_with(start) && keys.size() < most_cookies) {
            keys.push_back({std::string(trim(cookie).substr(start.size())),
                            std::string(http::header(request.headers, rpc::page_header))});
        }
    }
    return keys;
}

http::Response kept_private(http::Response response) {
    response.headers.emplace_back("Cache-Control", "no-store");
    response.headers.emplace_back("X-Content-Type-Options", "nosniff");
    return response;
}

} // namespace

Site::Site(std::filesystem::path const& folder, std::string_view login, bool has_tls)
    : sessions_(folder / "web-sessions", login), has_tls_(has_tls) {
    for (auto const& [name, contents] : page_files()) {
        files_[fmt::format("/{}", name == "index.html" ? "" : name)] = {
            media_type(name), contents, gzip(contents, Z_DEFAULT_COMPRESSION),
            fmt::format("W/\"{:.32}\"", to_hex(sha256(as_bytes(contents))))};
    }
}

std::optional<http::Response> Site::file(http::Request const& request) const {
    auto const found = files_.find(std::string_view(request.target).substr(0, request.target.find('?')));
    if (found == files_.end() || (request.method != "GET" && request.method != "HEAD")) {
        return std::nullopt;
    }
    auto const& file = found->second;
    http::Response response{200,
                            {{"Content-Type", std::string(file.type)},
                             {"Content-Security-Policy", content_policy},
                             {"X-Content-Type-Options", "nosniff"},
                             {"X-Frame-Options", "DENY"},
                             {"Referrer-Policy", "same-origin"},
                             {"Cross-Origin-Opener-Policy", "same-origin"},
                             {"Cross-Origin-Resource-Policy", "same-origin"},
                             // The browser asks each time, so an upgrade shows at once.
                             {"Cache-Control", "no-cache"},
                             {"ETag", file.tag},
                             {"Vary", "Accept-Encoding"}}};
    if (http::header(request.headers, "If-None-Match") == file.tag) {
        response.status = 304;
    } else if (takes_gzip(request)) {
        response.headers.emplace_back("Content-Encoding", "gzip");
        response.body = file.compressed;
    } else {
        response.body = file.plain;
    }
    return response;
}

bool Site::has_session(http::Request const& request) const {
    return std::ranges::any_of(offered_keys(request),
                               [&](SessionKeys const& keys) { return sessions_.is_open(keys, wall_clock()); });
}

http::Response Site::log_in(http::Request const& request) {
    bool const stays = !http::query_of(request.target)["stay"].empty();
    auto const keys = sessions_.open(wall_clock(), stays ? Duration(long_session) : Duration(short_session));
    // Without an age, the browser forgets the cookie when it closes.
    auto const age = stays ? fmt::format("; Max-Age={}", std::chrono::seconds(long_session).count()) : "";
    return kept_private({200,
                         {{"Content-Type", "application/json"}, {"Set-Cookie", cookie(request, keys.cookie) + age}},
                         fmt::format(R"({{"token":"{}"}})", keys.token)});
}

http::Response Site::log_out(http::Request const& request) {
    for (auto const& keys : offered_keys(request)) {
        sessions_.close(keys);
    }
    return kept_private({200, {{"Set-Cookie", cookie(request, "") + "; Max-Age=0"}}});
}

http::Response Site::pack(http::Request const& request, http::Response answer) const {
    // Lists are long, and phones' links are slow.
    constexpr std::size_t worth_compressing = 16 << 10;
    if (answer.body.size() >= worth_compressing && takes_gzip(request)) {
        answer.body = gzip(answer.body, Z_BEST_SPEED);
        answer.headers.emplace_back("Content-Encoding", "gzip");
    }
    return kept_private(std::move(answer));
}

std::string Site::cookie(http::Request const& request, std::string_view value) const {
    // A proxy may add the TLS. It may also put the page under a path, which the cookie then takes by itself.
    bool const is_secure = has_tls_ || http::header(request.headers, "Origin").starts_with("https://");
    return fmt::format("{}={}; HttpOnly; SameSite=Strict{}", cookie_name(request), value, is_secure ? "; Secure" : "");
}

} // namespace quid::web
