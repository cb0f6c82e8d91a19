// The arguments that torrent-add and torrent-set share.
#include "quid/base/text.hpp"
#include "quid/daemon/node/default_trackers.hpp"
#include "quid/daemon/node/methods/methods.hpp"
#include "quid/daemon/node/private_torrents.hpp"

#include <netdb.h>

namespace quid::node {
namespace {

using api::Choices;

static_assert(api::tracker_count.most_items == max_trackers);

template <class Edit>
void edit_files(api::FileChoices const& choices, std::optional<api::FileSet> api::FileChoices::* which,
                Torrent const& torrent, Record& record, Edit edit) {
    auto const& files = choices.*which;
    // As in Transmission, an empty list means no file to torrent-add, and every file to torrent-set.
    if (bool const is_being_added = torrent.id == 0;
        !files || (is_being_added && files->indices.empty() && !files->is_all)) {
        return;
    }
    if (!torrent.info) {
        api::refuse(which, "needs the list of files, which a magnet link brings only once a peer has sent it");
    }
    record.files.resize(torrent.file_count);
    if (files->indices.empty()) {
        std::ranges::for_each(record.files, edit);
    }
    for (auto const index : files->indices) {
        if (index >= std::ssize(record.files)) {
            api::refuse(which, fmt::format("must list whole numbers from 0 to {}", std::ssize(record.files) - 1));
        }
        edit(record.files[index]);
    }
}

void apply_speed_limit(std::optional<std::int64_t> limit, std::optional<bool> is_on, std::int64_t& stored_limit,
                       bool& stored_is_on) {
    stored_limit = limit.value_or(stored_limit);
    stored_is_on = is_on.value_or(stored_is_on || limit.has_value());
}

void apply_seeding_limit(std::optional<std::int64_t> limit, std::optional<api::SeedLimitMode> mode,
                         std::int64_t& stored_limit, LimitMode& stored_mode) {
    stored_limit = limit.value_or(stored_limit);
    stored_mode = mode ? static_cast<LimitMode>(*mode) : limit ? LimitMode::own : stored_mode;
}

void apply_limits(Choices const& choices, Limits& limits) {
    apply_speed_limit(choices.download_limit, choices.download_limited, limits.download, limits.download_enabled);
    apply_speed_limit(choices.upload_limit, choices.upload_limited, limits.upload, limits.upload_enabled);
    if (choices.peer_limit) {
        limits.peers = choices.peer_limit;
    }
    auto const thousandths =
        choices.ratio_limit ? std::optional<std::int64_t>(std::llround(*choices.ratio_limit * 1000)) : std::nullopt;
    apply_seeding_limit(thousandths, choices.ratio_mode, limits.ratio_thousandths, limits.ratio_mode);
    apply_seeding_limit(choices.idle_limit, choices.idle_mode, limits.idle_minutes, limits.idle_mode);
    apply_seeding_limit(choices.time_limit, choices.time_mode, limits.time_minutes, limits.time_mode);
}

std::vector<Tracker>::iterator tracker_with_id(std::int64_t id, Record& record, auto argument) {
    auto const tracker = std::ranges::find(record.trackers, id, &Tracker::id);
    if (tracker == record.trackers.end()) {
        api::refuse(argument, "must name the ids of the torrent's trackers");
    }
    return tracker;
}

void apply_trackers(Choices const& choices, Record& record) {
    if (choices.tracker_list) {
        record.trackers.clear();
        add_tracker_lines(record, *choices.tracker_list);
    }
    for (auto const& [id, url] : choices.replace_trackers.value_or(api::TrackerReplacements()).urls) {
        tracker_with_id(id, record, &Choices::replace_trackers)->url = url;
    }
    for (auto const id : choices.remove_trackers.value_or(std::vector<std::int64_t>())) {
        record.trackers.erase(tracker_with_id(id, record, &Choices::remove_trackers));
    }
    for (auto const& url : choices.add_trackers.value_or(std::vector<std::string>())) {
        record.add_tracker(url);
    }
}

template <class Amount>
void apply_amount(api::Resettable<std::int64_t> const& choice, std::optional<Amount>& stored) {
    if (choice) {
        stored = *choice ? std::optional(Amount{**choice}) : std::nullopt;
    }
}

void apply_money(Choices const& choices, Torrent const& torrent, MoneyChoices& money) {
    if (choices.free_rate && *choices.free_rate && torrent.community_mark()) {
        api::refuse(&Choices::free_rate, "is only for ordinary torrents, and this one was made to be sold");
    }
    // What an earlier version stored may stay, since some programs send all of a torrent's values with each change.
    auto const is_new = [](api::Resettable<std::int64_t> const& choice, auto const& stored) {
        return choice && *choice && *choice != as_number(stored);
    };
    if ((is_new(choices.price, money.price) || is_new(choices.free_rate, money.free_rate)) && torrent.info &&
        is_of_private_tracker(*torrent.info)) {
        throw rpc::BadArgument(fmt::format("{} belongs to a private tracker, which would ban you for cutting off its "
                                           "peers: it takes no price and no priority mode",
                                           torrent.name()));
    }
    apply_amount(choices.price, money.price);
    apply_amount(choices.max_price, money.max_price);
    apply_amount(choices.budget, money.budget);
    apply_amount(choices.free_rate, money.free_rate);
}

template <class T>
void require_default(Choices const& choices, std::optional<T> Choices::* which, std::type_identity_t<T> const& usual) {
    if ((choices.*which).value_or(usual) != usual) {
        api::refuse(which, "is not supported by Quid");
    }
}

std::string checked_tracker_list(std::string const& list) {
    // Each tracker may have a tier of its own, and so an empty line.
    if (std::cmp_greater(std::ranges::count(list, '\n'), 2 * max_trackers)) {
        api::refuse(&Choices::tracker_list, fmt::format("can have {} lines at most", 2 * max_trackers));
    }
    std::string lines;
    for (auto const& line : split(list, '\n')) {
        lines += (trim(line).empty() ? "" : checked_tracker_url(line, api::key_of(&Choices::tracker_list))) + '\n';
    }
    return lines;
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

Choices checked(Choices choices, http::Route const& route) {
    require_default(choices, &Choices::honors_daemon_limits, true);
    require_default(choices, &Choices::group, "");
    if (choices.labels) {
        choices.labels = checked_labels(*choices.labels);
    }
    if (choices.tracker_list) {
        choices.tracker_list = checked_tracker_list(*choices.tracker_list);
    }
    if (choices.replace_trackers) {
        for (auto& [id, url] : choices.replace_trackers->urls) {
            url = checked_tracker_url(url, api::key_of(&Choices::replace_trackers));
        }
    }
    if (choices.add_trackers) {
        for (auto& url : *choices.add_trackers) {
            url = checked_tracker_url(url, api::key_of(&Choices::add_trackers));
        }
    }
    if (choices.peers) {
        if (choices.peers->size() > max_named_peers) {
            api::refuse(&Choices::peers, fmt::format("can name {} at most", max_named_peers));
        }
        for (auto& peer : *choices.peers) {
            peer = resolve_peer(peer, route);
        }
    }
    return choices;
}

void apply_choices(Choices const& choices, Torrent const& torrent, Record& record) {
    apply_file_choices(choices.files, torrent, record);
    record.sequential = choices.sequential.value_or(record.sequential);
    record.bandwidth_priority =
        static_cast<std::int8_t>(choices.bandwidth_priority.value_or(record.bandwidth_priority));
    record.labels = choices.labels.value_or(record.labels);
    apply_limits(choices, record.limits);
    apply_trackers(choices, record);
    for (auto const& peer : choices.peers.value_or(std::vector<std::string>())) {
        record.add_peer(peer);
    }
    apply_money(choices, torrent, record.money);
}

void apply_file_choices(api::FileChoices const& choices, Torrent const& torrent, Record& record) {
    using api::FileChoices;
    edit_files(choices, &FileChoices::unwanted, torrent, record, [](FileChoice& file) { file.wanted = false; });
    edit_files(choices, &FileChoices::wanted, torrent, record, [](FileChoice& file) { file.wanted = true; });
    edit_files(choices, &FileChoices::normal_priority, torrent, record, [](FileChoice& file) { file.priority = 0; });
    edit_files(choices, &FileChoices::low_priority, torrent, record, [](FileChoice& file) { file.priority = -1; });
    edit_files(choices, &FileChoices::high_priority, torrent, record, [](FileChoice& file) { file.priority = 1; });
}

std::vector<std::string> checked_labels(std::vector<std::string> const& texts) {
    constexpr std::size_t most = 100;
    std::vector<std::string> labels;
    for (auto const& text : texts) {
        std::string label(trim(text));
        if (label.empty() || label.size() > 255 || label.find(',') != std::string::npos || labels.size() == most) {
            api::refuse(&Choices::labels,
                        fmt::format("must be at most {} texts of 1 to 255 bytes, without commas", most));
        }
        if (std::ranges::count(labels, label) == 0) {
            labels.push_back(std::move(label));
        }
    }
    return labels;
}

std::string checked_tracker_url(std::string_view text, std::string_view key) {
    std::string const url(trim(text));
    auto const lower = lower_case(url);
    if (url.size() > 4096 || !http::Url::parse(lower.starts_with("udp://") ? "http" + url.substr(3) : url)) {
        throw rpc::BadArgument(
            fmt::format("each tracker in {} must be a URL that starts with http://, https:// or udp://", key));
    }
    return lower.substr(0, lower.find(':')) + url.substr(url.find(':'));
}

} // namespace quid::node
