#include "quid/daemon/node/source.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/http/fetch.hpp"
#include "quid/daemon/node/names/link_selection.hpp"
#include "quid/daemon/node/names/list_limits.hpp"
#include "quid/daemon/node/names/meant.hpp"
#include "quid/daemon/node/private_torrents.hpp"
#include "quid/p2p/plugin/paid_mark.hpp"

#include <libtorrent/add_torrent_params.hpp>
#include <libtorrent/announce_entry.hpp>
#include <libtorrent/bdecode.hpp>
#include <libtorrent/magnet_uri.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

Record record_for(lt::info_hash_t const& hashes) {
    Record record;
    if (hashes.has_v1()) {
        record.hashes.v1.assign(hashes.v1.begin(), hashes.v1.end());
    }
    if (hashes.has_v2()) {
        record.hashes.v2.assign(hashes.v2.begin(), hashes.v2.end());
    }
    auto const& usual = hashes.has_v1() ? record.hashes.v1 : record.hashes.v2;
    std::copy_n(usual.begin(), record.key.bytes.size(), record.key.bytes.begin());
    return record;
}

std::string bencoded(lt::bdecode_node const& node) {
    return {node.data_section().begin(), node.data_section().end()};
}

/// These keys name hosts.
std::string without_hosts(lt::bdecode_node const& root) {
    std::string kept = "d";
    for (std::string_view const key : {"comment", "created by", "creation date", "info", "piece layers"}) {
        if (auto const value = root.dict_find({key.data(), key.size()})) {
            kept += fmt::format("{}:{}{}", key.size(), key, bencoded(value));
        }
    }
    return kept + 'e';
}

/// The texts in a value that may be a text or a list of them.
std::vector<std::string> urls_in(lt::bdecode_node const& node) {
    std::vector<std::string> urls;
    bool const is_list = node.type() == lt::bdecode_node::list_t;
    for (int i = 0; i < (is_list ? node.list_size() : 1) && urls.size() < max_trackers; ++i) {
        auto const item = is_list ? node.list_at(i) : node;
        if (item.type() == lt::bdecode_node::string_t) {
            urls.emplace_back(trim({item.string_ptr(), static_cast<std::size_t>(item.string_length())}));
        }
    }
    std::erase(urls, "");
    return urls;
}

void read_hosts(lt::bdecode_node const& root, Record& record) {
    auto const tiers = root.dict_find_list("announce-list");
    std::size_t listed = 0;
    for (int tier = 0; tiers && tier < std::min<int>(tiers.list_size(), max_trackers) && listed < max_trackers;
         ++tier) {
        for (auto const& url : urls_in(tiers.list_at(tier))) {
            record.add_tracker(url, tier);
            ++listed;
        }
    }
    if (auto const only = urls_in(root.dict_find("announce")); record.trackers.empty() && !only.empty()) {
        record.add_tracker(only.front());
    }
    record.web_seeds = urls_in(root.dict_find("url-list"));
}

constexpr lt::load_torrent_limits metainfo_limits{.max_buffer_size = max_metainfo_size,
                                                  .max_decode_tokens = max_metainfo_tokens};

lt::bdecode_node bdecoded(std::string_view text) {
    return lt::bdecode(text, metainfo_limits.max_decode_depth, metainfo_limits.max_decode_tokens);
}

/// Calls `read` with the outer dictionary of a .torrent file, and explains what libtorrent throws.
Result<Source> read_metainfo(Bytes metainfo, std::function<Result<Source>(lt::bdecode_node const&)> const& read) {
    if (metainfo.empty() || metainfo.size() > max_metainfo_size) {
        return fail("not a valid .torrent file: it is {}",
                    metainfo.empty() ? "empty" : "larger than " + format_size(max_metainfo_size));
    }
    if (trim(as_text(metainfo)).starts_with('<')) {
        return fail("not a valid .torrent file: it is a web page, so the site may want you to log in");
    }
    try {
        auto const root = bdecoded(as_text(metainfo));
        if (root.type() != lt::bdecode_node::dict_t) {
            return fail("not a valid .torrent file: it holds no dictionary");
        }
        QUID_TRY(source, read(root));
        source.metainfo = std::move(metainfo);
        return std::move(source);
    } catch (lt::system_error const& error) {
        return fail("not a valid .torrent file ({}): download it again", error.code().message());
    }
}

Source source_as_given(lt::bdecode_node const& root) {
    auto info =
        std::make_shared<lt::torrent_info>(lt::span<char const>(without_hosts(root)), metainfo_limits, lt::from_span);
    auto record = record_for(info->info_hashes());
    read_hosts(root, record);
    record.outer_mark = is_of_private_tracker(*info) ? p2p::OuterMark() : p2p::read_outer_mark(root);
    Imprint imprint{info->comment(), info->creator(), info->creation_date()};
    return {.record = std::move(record), .info = std::move(info), .imprint = std::move(imprint)};
}

/// libtorrent cleans the names here too, but leaves those that repeat as they are.
std::unique_ptr<lt::torrent_info> unnumbered(lt::bdecode_node const& info) {
    auto parsed = std::make_unique<lt::torrent_info>(lt::info_hash_t());
    if (lt::error_code error; !parsed->parse_info_section(info, error, metainfo_limits.max_pieces)) {
        throw lt::system_error(error);
    }
    return parsed;
}

Result<Source> source_as_meant(lt::bdecode_node const& root) {
    auto const info = root.dict_find_dict("info");
    if (!info) {
        throw lt::system_error(lt::errors::torrent_missing_info);
    }
    std::unique_ptr<lt::torrent_info> meant;
    auto const within_limits = check_file_list(info).and_then([&] {
        meant = unnumbered(info);
        return check_repeated_names(meant->files());
    });
    if (!within_limits) {
        return fail("this torrent is past Quid's limits: {}", within_limits.error().message);
    }
    auto source = source_as_given(root);
    if (auto const converted = info_in_utf8(root)) {
        meant = unnumbered(bdecoded(*converted));
    }
    source.record.placement = placement_as_meant(source.info->files(), meant->files());
    return source;
}

bool is_hex(std::string_view text, std::size_t digits) {
    return text.size() == digits && from_hex(text);
}

bool is_v1_hash(std::string_view lower) {
    return is_hex(lower, 40) ||
           (lower.size() == 32 && lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz234567") == std::string::npos);
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    std::string replaced;
    std::size_t start = 0;
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, start)) {
        replaced.append(text, start, at - start).append(to);
        start = at + from.size();
    }
    text = replaced.append(text, start);
}

/// libtorrent wants its prefixes in lower case, and takes any 40 letters for a hash.
Result<std::string> tidy_magnet(std::string_view text) {
    std::string link(trim(text));
    if (!lower_case(link).starts_with("magnet:")) {
        link = (link.size() == 64 ? "magnet:?xt=urn:btmh:1220" : "magnet:?xt=urn:btih:") + link;
    }
    replace_all(link, "&amp;", "&"); // as copied from a page's source
    std::string tidy = "magnet:?";
    for (auto const& parameter : split(link.substr(link.find('?') + 1), '&')) {
        auto topic = lower_case(trim(parameter));
        if (!topic.starts_with("xt=") && !topic.starts_with("xt.")) {
            tidy += parameter.find('=') == std::string::npos ? "" : std::string(trim(parameter)) + '&';
            continue;
        }
        replace_all(topic, "%3a", ":");
        auto const hash = topic.substr(topic.rfind(':') + 1);
        if ((topic.find("=urn:btih:") != std::string::npos && !is_v1_hash(hash)) ||
            (topic.find("=urn:btmh:") != std::string::npos && !is_hex(hash, 68))) {
            return fail("the magnet link's hash is cut short or mistyped: copy the whole link again");
        }
        tidy += topic + '&';
    }
    return tidy;
}

/// Takes the lists of selected files out of a tidy link, since libtorrent ignores those that it cannot read.
std::string take_selection(std::string& link) {
    std::string selection;
    auto const parameters = split(link.substr(link.find('?') + 1), '&');
    link.resize(link.find('?') + 1);
    for (auto const& parameter : parameters) {
        if (lower_case(parameter).starts_with("so=")) {
            selection += parameter.substr(3) + ',';
        } else if (!parameter.empty()) {
            link += parameter + '&';
        }
    }
    return selection;
}

/// A link that is damaged here must not pass for an ordinary one.
Result<p2p::OuterMark> mark_in_link(std::string const& tidy) {
    p2p::OuterMark mark;
    for (auto const& parameter : split(lower_case(tidy.substr(tidy.find('?') + 1)), '&')) {
        auto const value = parameter.substr(parameter.find('=') + 1);
        if (parameter.starts_with("x.quid=")) {
            auto& community = mark.community.emplace().bytes;
            if (!is_hex(value, 2 * community.size())) {
                return fail("the magnet link's community is cut short or mistyped: copy the whole link again");
            }
            std::ranges::copy(or_throw(from_hex(value)), community.begin());
        } else if (parameter.starts_with("x.price=")) {
            auto const price = parse_integer(value, 0, count(Price::last));
            if (!price) {
                return fail("the magnet link's price is no number from 0 to {}: copy the whole link again",
                            count(Price::last));
            }
            mark.price = Price{*price};
        }
    }
    return mark.community ? mark : p2p::OuterMark();
}

std::string percent_encoded(std::string_view text) {
    std::string encoded;
    for (auto const byte : as_bytes(text)) {
        bool const plain = (byte < 0x80 && std::isalnum(byte) != 0) || byte == '-' || byte == '.' || byte == '_';
        encoded += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
    }
    return encoded;
}

} // namespace

Result<Source> parse_metainfo(Bytes metainfo) {
    return read_metainfo(std::move(metainfo), source_as_meant);
}

Result<Source> parse_metadata(std::string_view metadata) {
    auto const metainfo = fmt::format("d4:info{}e", metadata);
    if (metainfo.size() > max_metainfo_size) {
        return fail("this torrent is past Quid's limits: it is larger than {}", format_size(max_metainfo_size));
    }
    try {
        // Alone, since what follows it could otherwise pass for more keys of the file.
        if (bdecoded(metadata).data_section().size() != std::ssize(metadata)) {
            throw lt::system_error(lt::errors::torrent_info_no_dict);
        }
        QUID_TRY(source, source_as_meant(bdecoded(metainfo)));
        source.metainfo = to_bytes(as_bytes(metainfo));
        return std::move(source);
    } catch (lt::system_error const& error) {
        return fail("the magnet link names something that is not a valid torrent ({})", error.code().message());
    }
}

Result<Source> parse_stored_metainfo(Bytes metainfo) {
    return read_metainfo(std::move(metainfo), source_as_given);
}

bool is_magnet(std::string_view text) {
    auto const lower = lower_case(trim(text).substr(0, 100));
    return lower.starts_with("magnet:") || is_v1_hash(lower) || is_hex(lower, 64);
}

Result<Source> parse_magnet(std::string_view text) {
    constexpr std::size_t longest_link = 1 << 16;
    if (text.size() > longest_link || trim(text).find('\n') != std::string_view::npos) {
        return fail("a magnet link is one line of at most {} bytes", longest_link);
    }
    QUID_TRY(link, tidy_magnet(text));
    QUID_TRY(selected, parse_link_selection(take_selection(link)));
    lt::error_code error;
    auto const params = lt::parse_magnet_uri(link, error);
    if (error || (!params.info_hashes.has_v1() && !params.info_hashes.has_v2())) {
        return fail("the magnet link names no torrent: copy the whole link again");
    }
    auto record = record_for(params.info_hashes);
    QUID_TRY(mark, mark_in_link(link));
    record.outer_mark = mark;
    record.link_name = params.name;
    record.web_seeds = params.url_seeds;
    for (auto const& url : params.trackers) {
        record.add_tracker(url);
    }
    for (auto const& peer : params.peers) {
        record.add_peer(http::Endpoint{peer.address().to_string(), peer.port()}.text());
    }
    record.link_files = std::move(selected);
    return Source{std::move(record)};
}

bool is_web_address(std::string_view text) {
    auto const lower = lower_case(trim(text).substr(0, 8));
    return lower.starts_with("http://") || lower.starts_with("https://");
}

Result<Source> fetch_source(http::Client& client, std::string const& url, std::string const& cookies,
                            bool may_be_local) {
    QUID_TRY(fetched, http::fetch(client, url, {.cookies = cookies, .may_be_local = may_be_local}));
    return fetched.magnet.empty() ? parse_metainfo(to_bytes(as_bytes(fetched.response.body)))
                                  : parse_magnet(fetched.magnet);
}

Result<Source> read_source(std::filesystem::path const& file) {
    QUID_TRY(contents, read_file(file, max_metainfo_size));
    auto text = as_text(contents);
    text.remove_prefix(text.starts_with("\uFEFF") ? 3 : 0);
    auto source = is_magnet(text) ? parse_magnet(text) : parse_metainfo(std::move(contents));
    if (!source) {
        return fail("{}: {}", file.string(), source.error().message);
    }
    return source;
}

Bytes bare_metainfo(lt::torrent_info const& info) {
    auto const section = info.info_section();
    return to_bytes(as_bytes("d4:info" + std::string(section.begin(), section.end()) + 'e'));
}

std::string magnet_link(Record const& record, std::string const& name, p2p::OuterMark const& mark) {
    std::string link = "magnet:?";
    link += record.hashes.v1.empty() ? "" : "xt=urn:btih:" + to_hex(record.hashes.v1) + '&';
    link += record.hashes.v2.empty() ? "" : "xt=urn:btmh:1220" + to_hex(record.hashes.v2) + '&';
    link += "dn=" + percent_encoded(name);
    for (auto const& tracker : record.trackers_by_tier()) {
        link += "&tr=" + percent_encoded(tracker.url);
    }
    for (auto const& url : record.web_seeds) {
        link += "&ws=" + percent_encoded(url);
    }
    link += mark.community ? "&x.quid=" + to_hex(*mark.community) : "";
    link += mark.price ? fmt::format("&x.price={}", count(*mark.price)) : "";
    return link;
}

std::string community_link(InfoHashes const& hashes, std::string const& name, p2p::PaidMark const& mark) {
    return magnet_link({.hashes = hashes}, name, {mark.community, mark.price});
}

std::vector<int> real_files(lt::torrent_info const& info) {
    std::vector<int> files;
    for (auto const file : info.files().file_range()) {
        if (!info.files().pad_file_at(file)) {
            files.push_back(static_cast<int>(file));
        }
    }
    return files;
}

std::int64_t real_size(lt::torrent_info const& info) {
    std::int64_t size = 0;
    for (auto const file : info.files().file_range()) {
        size += info.files().pad_file_at(file) ? 0 : info.files().file_size(file);
    }
    return size;
}

} // namespace quid::node
