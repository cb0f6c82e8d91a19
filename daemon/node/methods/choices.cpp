// The arguments that torrent-add and torrent-set share.
#include "quid/base/text.hpp"
#include "quid/daemon/node/methods/methods.hpp"
#include "quid/p2p/plugin/paid_mark.hpp"

#include <netdb.h>
#include <nlohmann/json.hpp>

namespace quid::node {
namespace {

using ChoiceReader = void (*)(rpc::Value const&, Torrent const&, Record&);

constexpr std::int64_t most_minutes = 100'000'000;

template <class Edit>
void edit_files(rpc::Value const& value, Torrent const& torrent, Record& record, Edit edit) {
    bool const says_all = value.json() == "all";
    auto const indices = says_all ? std::vector<rpc::Value>() : value.items();
    // As in Transmission, an empty list means no file to torrent-add, and every file to torrent-set.
    if (bool const is_being_added = torrent.id == 0; is_being_added && indices.empty() && !says_all) {
        return;
    }
    if (!torrent.info) {
        value.refuse("needs the list of files, which a magnet link brings only once a peer has sent it");
    }
    record.files.resize(torrent.file_count);
    if (indices.empty()) {
        std::ranges::for_each(record.files, edit);
    }
    for (auto const& index : indices) {
        edit(record.files[index.integer(0, std::ssize(record.files) - 1)]);
    }
}

template <bool Wanted>
void read_wanted(rpc::Value const& value, Torrent const& torrent, Record& record) {
    edit_files(value, torrent, record, [](FileChoice& file) { file.wanted = Wanted; });
}

template <int Priority>
void read_priority(rpc::Value const& value, Torrent const& torrent, Record& record) {
    edit_files(value, torrent, record, [](FileChoice& file) { file.priority = Priority; });
}

template <std::int64_t Limits::* Member, std::int64_t Most>
void read_limit(rpc::Value const& value, Torrent const& /*torrent*/, Record& record) {
    record.limits.*Member = value.integer(0, Most);
}

template <LimitMode Limits::* Member>
void read_mode(rpc::Value const& value, Torrent const& /*torrent*/, Record& record) {
    record.limits.*Member = static_cast<LimitMode>(value.integer(0, 2));
}

template <class Read>
auto unless_null(rpc::Value const& value, Read read) {
    return value.is_null() ? std::nullopt : std::optional(read(value));
}

Tracker& tracker_named(rpc::Value const& id, Record& record) {
    auto const tracker = std::ranges::find(record.trackers, id.integer(), &Tracker::id);
    if (tracker == record.trackers.end()) {
        id.refuse("must be the id of one of the torrent's trackers");
    }
    return *tracker;
}

void read_tracker_removals(rpc::Value const& value, Torrent const& /*torrent*/, Record& record) {
    for (auto const& id : value.items()) {
        std::erase(record.trackers, Tracker(tracker_named(id, record)));
    }
}

void read_tracker_replacements(rpc::Value const& value, Torrent const& /*torrent*/, Record& record) {
    auto const items = value.items();
    if (items.size() % 2 != 0) {
        value.refuse("must alternate ids and URLs");
    }
    for (std::size_t i = 0; i < items.size(); i += 2) {
        tracker_named(items[i], record).url = read_tracker_url(items[i + 1]);
    }
}

void read_tracker_list(rpc::Value const& value, Torrent const& /*torrent*/, Record& record) {
    record.trackers.clear();
    std::int32_t tier = 0;
    for (auto const& line : split(value.text(), '\n')) {
        if (!trim(line).empty()) {
            record.add_tracker(read_tracker_url(rpc::Value(line, "each line of trackerList")), tier);
        } else if (!record.trackers.empty()) {
            tier = record.trackers.back().tier + 1;
        }
    }
}

void read_sequential(rpc::Value const& value, Torrent const& /*torrent*/, Record& record) {
    record.sequential = value.flag();
}

void read_free_rate(rpc::Value const& value, Torrent const& torrent, Record& record) {
    if (!value.is_null() && torrent.info && p2p::read_paid_mark(*torrent.info)) {
        value.refuse("is only for ordinary torrents, and this one was made to be sold");
    }
    record.money.free_rate = unless_null(value, [](rpc::Value const& set) { return set.integer(1, max_speed_limit); });
}

void require_default(rpc::Value const& value, bool is_default) {
    if (!is_default) {
        value.refuse("is not supported by Quid");
    }
}

/// In the order in which they apply: a list of files to skip goes before the list of those to keep.
std::vector<std::pair<std::string, ChoiceReader>> make_choice_readers() {
    using V = rpc::Value const&;
    using T = Torrent const&;
    return {
        {"files-unwanted", read_wanted<false>},
        {"files-wanted", read_wanted<true>},
        {"priority-normal", read_priority<0>},
        {"priority-low", read_priority<-1>},
        {"priority-high", read_priority<1>},
        {"sequentialDownload", read_sequential},
        {"sequential_download", read_sequential},
        {"labels", [](V value, T, Record& record) { record.labels = read_labels(value); }},

        {"downloadLimit", read_limit<&Limits::download, max_speed_limit>},
        {"downloadLimited", [](V value, T, Record& record) { record.limits.download_enabled = value.flag(); }},
        {"uploadLimit", read_limit<&Limits::upload, max_speed_limit>},
        {"uploadLimited", [](V value, T, Record& record) { record.limits.upload_enabled = value.flag(); }},
        {"peer-limit", [](V value, T, Record& record) { record.limits.peers = value.integer(2, 65535); }},
        {"seedRatioLimit",
         [](V value, T, Record& record) {
             record.limits.ratio_thousandths = std::llround(value.number(0, 1e6) * 1000);
         }},
        {"seedRatioMode", read_mode<&Limits::ratio_mode>},
        {"seedIdleLimit", read_limit<&Limits::idle_minutes, most_minutes>},
        {"seedIdleMode", read_mode<&Limits::idle_mode>},
        {"seedTimeLimit", read_limit<&Limits::time_minutes, most_minutes>},
        {"seedTimeMode", read_mode<&Limits::time_mode>},

        {"trackerList", read_tracker_list},
        {"trackerReplace", read_tracker_replacements},
        {"trackerRemove", read_tracker_removals},
        {"trackerAdd",
         [](V value, T, Record& record) {
             std::ranges::for_each(value.items(), [&](V url) { record.add_tracker(read_tracker_url(url)); });
         }},
        {"peers",
         [](V value, T, Record& record) {
             std::ranges::for_each(value.texts(), [&](auto const& peer) { record.add_peer(peer); });
         }},

        {"price", [](V value, T, Record& record) { record.money.price = unless_null(value, read_price); }},
        {"maxPrice", [](V value, T, Record& record) { record.money.max_price = unless_null(value, read_price); }},
        {"budget",
         [](V value, T, Record& record) {
             record.money.budget =
                 unless_null(value, [](V set) { return Credits{set.integer(0, count(Credits::last))}; });
         }},
        {"freeRate", read_free_rate},

        {"bandwidthPriority", [](V value, T, Record&) { require_default(value, value.integer(-1, 1) == 0); }},
        {"honorsSessionLimits", [](V value, T, Record&) { require_default(value, value.flag()); }},
        {"group", [](V value, T, Record&) { require_default(value, value.text().empty()); }},
    };
}

std::string look_up_host(std::string const& host) {
    addrinfo const hints{.ai_flags = AI_ADDRCONFIG, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (int const error = getaddrinfo(host.c_str(), nullptr, &hints, &found); error != 0) {
        throw rpc::BadArgument(fmt::format("cannot find the peer {}: {}", host, gai_strerror(error)));
    }
    std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> const owned(found, freeaddrinfo);
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(found->ai_addr, found->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    return split(text.data(), '%').front();
}

std::string resolve_peer(std::string const& text, http::Route const& route) {
    auto peer = or_throw(http::Endpoint::parse(text));
    if (peer.port == 0) {
        throw rpc::BadArgument(fmt::format("the peer {} needs a port from 1 to 65535", text));
    }
    if (route.loopback_only && !http::is_loopback(peer.host)) {
        throw rpc::BadArgument(fmt::format("an isolated daemon reaches only loopback, not {}", text));
    }
    if (peer.host == "localhost") {
        peer.host = "127.0.0.1";
    } else if (!http::is_ip_address(peer.host)) {
        if (route != http::Route()) {
            throw rpc::BadArgument(fmt::format("name the peer {} by its IP address: looking it up would bypass the "
                                               "proxy or interface",
                                               text));
        }
        peer.host = look_up_host(peer.host);
    }
    return peer.text();
}

} // namespace

void read_choices(rpc::Value const& arguments, std::initializer_list<std::string_view> others, Torrent const& torrent,
                  Record& record) {
    static auto const readers = make_choice_readers();
    for (auto const& argument : arguments.members()) {
        if (std::ranges::count(others, argument.name()) == 0 &&
            std::ranges::none_of(readers, [&](auto const& reader) { return reader.first == argument.name(); })) {
            argument.refuse("is not supported by Quid");
        }
    }
    for (auto const& [name, read] : readers) {
        if (auto const value = arguments.find(name)) {
            read(*value, torrent, record);
        }
    }
}

rpc::Json with_peers_resolved(rpc::Json arguments, http::Route const& route) {
    if (auto const peers = rpc::Value(arguments).find("peers")) {
        auto texts = peers->texts();
        if (texts.size() > max_named_peers) {
            peers->refuse(fmt::format("can name {} at most", max_named_peers));
        }
        std::ranges::transform(texts, texts.begin(), [&](auto const& text) { return resolve_peer(text, route); });
        arguments["peers"] = texts;
    }
    return arguments;
}

std::vector<std::string> read_labels(rpc::Value const& value) {
    constexpr std::size_t most = 100;
    std::vector<std::string> labels;
    for (auto const& text : value.texts()) {
        std::string label(trim(text));
        if (label.empty() || label.size() > 255 || label.find(',') != std::string::npos || labels.size() == most) {
            value.refuse(fmt::format("must be at most {} texts of 1 to 255 bytes, without commas", most));
        }
        if (std::ranges::count(labels, label) == 0) {
            labels.push_back(std::move(label));
        }
    }
    return labels;
}

std::string read_tracker_url(rpc::Value const& value) {
    std::string url(trim(value.text()));
    auto const lower = lower_case(url);
    if (url.size() > 4096 || !http::Url::parse(lower.starts_with("udp://") ? "http" + url.substr(3) : url)) {
        value.refuse("must be a URL that starts with http://, https:// or udp://");
    }
    return lower.substr(0, lower.find(':')) + url.substr(url.find(':'));
}

Price read_price(rpc::Value const& value) {
    return Price{value.integer(1, count(Price::last))};
}

} // namespace quid::node
