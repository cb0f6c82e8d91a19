#include "quid/daemon/node/torrents/record.hpp"
#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::node {

std::vector<std::string> InfoHashes::names() const {
    std::vector<std::string> names;
    for (auto const* const hash : {&v1, &v2}) {
        if (!hash->empty()) {
            names.push_back(to_hex(ByteView(*hash).first(TorrentId().bytes.size())));
        }
    }
    return names;
}

Record Record::upgrade(RecordV1 old) {
    auto record = std::apply([](auto&... field) { return Record{std::move(field)...}; }, RecordV1::fields(old));
    record.ever_had_a_source = !record.trackers.empty() || !record.peers.empty();
    return record;
}

Totals Totals::upgrade(TotalsV1 old) {
    auto totals = std::apply([](auto const&... field) { return Totals{field...}; }, TotalsV1::fields(old));
    totals.has_run = totals.downloading + totals.seeding > Duration();
    return totals;
}

void Record::add_tracker(std::string const& url, std::optional<std::int32_t> tier) {
    if (trackers.size() >= max_trackers || std::ranges::count(trackers, url, &Tracker::url) > 0) {
        return;
    }
    ever_had_a_source = true;
    Tracker entry{.url = url};
    for (auto const& tracker : trackers) {
        entry.id = std::max(entry.id, tracker.id + 1);
        entry.tier = std::max(entry.tier, tracker.tier + 1);
    }
    entry.tier = tier.value_or(entry.tier);
    trackers.push_back(std::move(entry));
}

std::vector<Tracker> Record::trackers_by_tier() const {
    auto sorted = trackers;
    std::ranges::sort(sorted, {}, [](Tracker const& tracker) { return std::pair(tracker.tier, tracker.id); });
    return sorted;
}

void Record::take_from_seedbox() {
    if (std::exchange(is_seedbox_choice, false)) {
        money = {};
        limits = {};
        run = run == RunChoice::forced ? RunChoice::queued : run;
    }
}

void Record::add_peer(std::string const& endpoint) {
    ever_had_a_source = true;
    if (peers.size() < max_named_peers && std::ranges::count(peers, endpoint) == 0) {
        peers.push_back(endpoint);
    }
}

std::optional<int> Limits::download_speed() const {
    return download_enabled ? std::optional(std::max(static_cast<int>(download * bytes_per_kb), 1)) : std::nullopt;
}

std::optional<int> Limits::upload_speed() const {
    return upload_enabled ? std::optional(std::max(static_cast<int>(upload * bytes_per_kb), 1)) : std::nullopt;
}

} // namespace quid::node
