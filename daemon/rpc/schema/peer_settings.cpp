#include "quid/daemon/rpc/schema/peer_settings.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/query.hpp"
#include "quid/daemon/http/url.hpp"
#include "quid/daemon/rpc/schema/settings.hpp"

namespace quid::api {
namespace {

/// Each is told of every public torrent.
constexpr std::size_t most_default_trackers = 200;

/// People separate URLs by spaces or commas, and a comma may also be part of one.
std::vector<std::string> urls_on_line(std::string line) {
    std::ranges::replace(line, '\t', ' ');
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at] == ',') {
            auto const next = lower_case(line.substr(at + 1, 4));
            line[at] = next.empty() || next.starts_with(' ') || next == "http" || next == "udp:" ? ' ' : ',';
        }
    }
    auto urls = split(line, ' ');
    std::erase(urls, "");
    return urls;
}

std::string default_tracker_url(std::string const& typed, rpc::Value const& value) {
    auto const colon = std::min(typed.find(':'), typed.size());
    auto url = lower_case(typed.substr(0, colon)) + typed.substr(colon);
    if (url.size() > 4096 || !http::Url::parse(url.starts_with("udp://") ? "http" + url.substr(3) : url)) {
        value.refuse(fmt::format("must list URLs that start with http://, https:// or udp://, and '{}' is none",
                                 typed.substr(0, 100)));
    }
    return url;
}

} // namespace

std::string blocklist_source(rpc::Value const& value) {
    constexpr std::string_view file_scheme = "file://";
    std::string source(trim(value.text()));
    if (lower_case(source).starts_with(file_scheme)) {
        // The decoder of queries would take these two for more than letters.
        std::string query = "?path=";
        for (char const letter : source.substr(file_scheme.size())) {
            query += letter == '+' ? "%2B" : letter == '&' ? "%26" : std::string(1, letter);
        }
        return absolute_path(std::string(http::query_of(query)["path"]), value.name());
    }
    if (source.starts_with('/') || source.starts_with("~/")) {
        return absolute_path(source, value.name());
    }
    if (!source.empty() && !http::Url::parse(source)) {
        value.refuse("must be a URL that starts with http:// or https://, or the absolute path of a file");
    }
    return source;
}

std::string tracker_lines(rpc::Value const& value) {
    std::string lines;
    std::size_t trackers = 0;
    bool begins_tier = false;
    for (auto const& line : split(value.text(), '\n')) {
        auto const urls = urls_on_line(std::string(trim(line)));
        begins_tier = begins_tier || urls.size() != 1;
        for (auto const& url : urls) {
            if (++trackers > most_default_trackers) {
                value.refuse(fmt::format("can list {} trackers at most", most_default_trackers));
            }
            lines += (lines.empty() ? "" : begins_tier ? "\n\n" : "\n") + default_tracker_url(url, value);
            begins_tier = urls.size() > 1;
        }
    }
    return lines;
}

} // namespace quid::api
