#include "quid/daemon/tracker/member/agenda.hpp"

#include <set>

namespace quid::tracker {
namespace {

/// Changes leave when no more have come for the first time, or the oldest has waited for the second.
struct Gathering {
    Duration calm;
    Duration longest;
};
constexpr Gathering few_gather{std::chrono::milliseconds(100), std::chrono::milliseconds(700)};
constexpr Gathering many_gather{std::chrono::milliseconds(700), std::chrono::seconds(10)};
constexpr std::size_t many_changes = 50;

/// A torrent without peers asks again after pauses that double.
constexpr Duration first_lonely_pause = std::chrono::seconds(5);
constexpr Duration longest_lonely_pause = std::chrono::minutes(10);
/// One that loses its peers sooner than this after it has asked keeps its pause, since they may be refusing it.
constexpr Duration lasting_company = std::chrono::minutes(1);
/// For a download that has peers, since others may be faster.
constexpr Duration pause_in_company = std::chrono::minutes(15);
/// Between requests that only ask again.
constexpr Duration least_gap = std::chrono::seconds(2);

std::map<TorrentId, Role> within_limit(std::map<TorrentId, Role> const& torrents) {
    std::map<TorrentId, Role> chosen;
    for (auto const wanted : {Role::wanting, Role::seeding, Role::partial}) {
        for (auto const& [torrent, role] : torrents) {
            if (role == wanted && chosen.size() < max_torrents) {
                chosen.emplace(torrent, role);
            }
        }
    }
    return chosen;
}

} // namespace

void Agenda::update(Moment now, Presence const& presence) {
    auto const running = within_limit(presence.torrents);
    for (auto const& [torrent, role] : running) {
        if (!entries_.contains(torrent)) {
            auto const tag = swarm_tag(community_, torrent);
            entries_.emplace(torrent, Entry{tag});
            torrents_.emplace(start_of(tag), torrent);
            is_urgent_ = true;
        }
    }
    std::set const lonely(presence.lonely.begin(), presence.lonely.end());
    std::set const seeking(presence.seeking.begin(), presence.seeking.end());
    bool const user_asks = std::exchange(reannounces_, presence.reannounces) != presence.reannounces;
    is_urgent_ = is_urgent_ || user_asks;
    auto const changes_before = changes_;
    for (auto& [torrent, entry] : entries_) {
        auto const found = running.find(torrent);
        auto const role = found == running.end() ? std::nullopt : std::optional(found->second);
        bool const seeks_seeders = seeking.contains(torrent);
        bool const is_lonely = seeks_seeders || lonely.contains(torrent);
        bool const asks_now = (user_asks && is_lonely) || (seeks_seeders && !entry.seeks_seeders);
        if (is_lonely && !entry.is_lonely && now - entry.last_ask >= lasting_company) {
            entry.pause = first_lonely_pause;
        }
        changes_ += role != entry.role || asks_now ? 1 : 0;
        entry.role = role;
        entry.is_lonely = is_lonely;
        entry.is_asked_for = entry.is_asked_for || asks_now;
        entry.seeks_seeders = seeks_seeders;
        next_ask_ = std::min(next_ask_, next_ask(entry));
    }
    if (changes_ != changes_before) {
        first_change_ = changes_before == 0 ? now : first_change_;
        last_change_ = now;
    }
}

bool Agenda::is_due(Moment now) const {
    if (changes_ == 0) {
        return now >= next_ask_ && now >= last_announce_ + least_gap;
    }
    auto const& gathering = changes_ < many_changes ? few_gather : many_gather;
    return now >= last_change_ + gathering.calm || now >= first_change_ + gathering.longest;
}

Announce Agenda::take(Moment now, bool whole) {
    Announce announce{.is_whole = whole || entries_.size() > max_torrents};
    next_ask_ = Moment::max();
    for (auto next = entries_.begin(); next != entries_.end();) {
        auto& entry = next->second;
        if (!entry.role) {
            if (entry.told && !announce.is_whole) {
                announce.items.push_back({entry.tag});
            }
            torrents_.erase(start_of(entry.tag));
            next = entries_.erase(next);
            continue;
        }
        auto const need = take_need(now, entry, whole);
        if (announce.is_whole || entry.role != entry.told || need != Need::nothing) {
            announce.items.push_back({entry.tag, entry.role, need, entry.seeks_seeders});
        }
        entry.told = entry.role;
        entry.count_version = whole ? 0 : entry.count_version; // the tracker may have restarted
        next_ask_ = std::min(next_ask_, next_ask(entry));
        ++next;
    }
    changes_ = 0;
    last_announce_ = now;
    return announce;
}

Moment Agenda::next_ask(Entry const& entry) {
    if (!entry.told || !entry.role) {
        return Moment::max();
    }
    if (entry.role == Role::wanting || entry.seeks_seeders) {
        return entry.last_ask + (entry.is_lonely ? entry.pause : pause_in_company);
    }
    return entry.is_lonely && entry.count.value_or(Headcount()).wanting > 0 ? entry.last_ask + entry.pause
                                                                            : Moment::max();
}

Need Agenda::take_need(Moment now, Entry& entry, bool whole) {
    bool const is_new = whole || !entry.told || (entry.role == Role::wanting && entry.told != Role::wanting);
    bool const is_asked_for = std::exchange(entry.is_asked_for, false);
    if (!is_new && !is_asked_for && now < next_ask(entry)) {
        return Need::nothing;
    }
    entry.last_ask = now;
    entry.pause = is_new || is_asked_for ? first_lonely_pause : std::min(2 * entry.pause, longest_lonely_pause);
    return !is_new && entry.is_lonely ? Need::peers_by_any_way : Need::peers;
}

void Agenda::hear(Moment now, CensusRow const& row, std::uint64_t version) {
    auto const torrent = torrent_of(row.swarm);
    if (!torrent || version < entries_.at(*torrent).count_version) {
        return;
    }
    auto& entry = entries_.at(*torrent);
    // The newcomer has just been introduced. If that leads nowhere, the next try must not be far off.
    if (entry.count && (row.count.seeding > entry.count->seeding || row.count.wanting > entry.count->wanting) &&
        entry.is_lonely) {
        entry.last_ask = std::min(next_ask(entry), now + first_lonely_pause) - first_lonely_pause;
        entry.pause = first_lonely_pause;
    }
    entry.count = row.count;
    entry.count_version = version;
    next_ask_ = std::min(next_ask_, next_ask(entry));
}

void Agenda::forget_counts() {
    std::ranges::for_each(entries_, [](auto& known) { known.second.count.reset(); });
}

std::map<TorrentId, Headcount> Agenda::counts() const {
    std::map<TorrentId, Headcount> known;
    for (auto const& [torrent, entry] : entries_) {
        if (entry.role && entry.count) {
            known.emplace_hint(known.end(), torrent, *entry.count);
        }
    }
    return known;
}

std::optional<TorrentId> Agenda::torrent_of(TagStart swarm) const {
    auto const found = torrents_.find(swarm);
    return found == torrents_.end() ? std::nullopt : std::optional(found->second);
}

} // namespace quid::tracker
