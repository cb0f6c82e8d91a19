#include "quid/daemon/node/scrapes/messages.hpp"

#include "quid/base/text.hpp"

#include <libtorrent/bdecode.hpp>

namespace quid::node {
namespace {

constexpr std::string_view announce_word = "/announce";

/// Views into the URL.
struct TrackerUrlParts {
    std::string_view authority;
    std::string_view path;
};

TrackerUrlParts tracker_url_parts(std::string_view url) {
    auto rest = url.substr(0, url.find_first_of("?#"));
    auto const slashes = rest.find("//");
    rest.remove_prefix(slashes == std::string_view::npos ? rest.size() : slashes + 2);
    auto const authority = rest.substr(0, rest.find('/'));
    return {authority, rest.substr(authority.size())};
}

} // namespace

bool is_udp_tracker(std::string_view url) {
    return lower_case(url.substr(0, 4)) == "udp:";
}

std::string tracker_host(std::string_view url) {
    auto host = tracker_url_parts(url).authority;
    host.remove_prefix(host.rfind('@') + 1);
    return lower_case(host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':')));
}

std::string scrape_url(std::string_view announce_url) {
    auto const path = tracker_url_parts(announce_url).path;
    auto const word = path.rfind(announce_word);
    if (word == std::string_view::npos) {
        return std::string(is_udp_tracker(announce_url) ? announce_url : "");
    }
    auto const start = static_cast<std::size_t>(path.data() - announce_url.data()) + word;
    return std::string(announce_url.substr(0, announce_url.find('#'))).replace(start, announce_word.size(), "/scrape");
}

bool has_usual_tracker_path(std::string_view announce_url) {
    auto const path = tracker_url_parts(announce_url).path;
    return path.starts_with(announce_word) && path.find("..") == std::string_view::npos &&
           path.find('%') == std::string_view::npos;
}

std::string scrape_request(std::string_view announce_url, std::vector<std::string> const& hex_hashes) {
    auto url = scrape_url(announce_url);
    for (auto const& hash : hex_hashes) {
        url += url.find('?') == std::string::npos ? "?info_hash=" : "&info_hash=";
        for (std::size_t digit = 0; digit < hash.size(); digit += 2) {
            url.append("%").append(hash, digit, 2);
        }
    }
    return url;
}

Result<ScrapeAnswer> parse_scrape_answer(std::string_view body) {
    constexpr std::int64_t most_counted = std::numeric_limits<std::int32_t>::max();
    constexpr std::int64_t longest_pause_seconds = 86'400;
    lt::error_code malformed;
    auto const root = lt::bdecode(body, malformed, nullptr, 10, 100'000);
    if (malformed || root.type() != lt::bdecode_node::dict_t) {
        return fail("the answer is not a tracker's");
    }
    if (auto const reason = root.dict_find_string("failure reason")) {
        return fail("{}", reason.string_length() > 0 ? printable(std::string(reason.string_value().substr(0, 500)))
                                                     : "the tracker refuses");
    }
    ScrapeAnswer answer;
    if (auto const flags = root.dict_find_dict("flags")) {
        answer.least_pause = std::chrono::seconds(
            std::clamp<std::int64_t>(flags.dict_find_int_value("min_request_interval"), 0, longest_pause_seconds));
    }
    auto const files = root.dict_find_dict("files");
    for (int i = 0, size = files ? files.dict_size() : 0; i < size; ++i) {
        auto const file = files.dict_at(i);
        auto const counted = [&](char const* key) {
            return std::clamp<std::int64_t>(file.second.dict_find_int_value(key, -1), -1, most_counted);
        };
        if (file.second.type() == lt::bdecode_node::dict_t) {
            answer.swarms[to_hex(as_bytes({file.first.data(), file.first.size()}))] = {
                counted("complete"), counted("incomplete"), counted("downloaded")};
        }
    }
    return answer;
}

} // namespace quid::node
