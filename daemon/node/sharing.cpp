#include "quid/daemon/node/sharing.hpp"

#include "quid/p2p/plugin/paid_mark.hpp"

#include <libtorrent/bdecode.hpp>
#include <libtorrent/bencode.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

std::vector<std::vector<std::string>> tiers_of(Record const& record) {
    std::vector<std::vector<std::string>> tiers;
    std::optional<std::int32_t> last;
    for (auto const& tracker : record.trackers_by_tier()) {
        if (std::exchange(last, tracker.tier) != tracker.tier) {
            tiers.emplace_back();
        }
        tiers.back().push_back(tracker.url);
    }
    return tiers;
}

std::string tracker_problem(Torrent const& torrent) {
    auto const status = torrent.members ? torrent.members->connectivity.tracker : nullptr;
    return status ? status->problem : "";
}

} // namespace

bool is_up_to_date(Source const& source, Torrent const& torrent) {
    return tiers_of(source.record) == tiers_of(torrent.record) && source.record.web_seeds == torrent.record.web_seeds &&
           combined(torrent.mark, source.record.outer_mark) == torrent.community_mark();
}

Bytes brought_up_to_date(Source const& source, Torrent const& torrent) {
    if (is_up_to_date(source, torrent)) {
        return source.metainfo;
    }
    auto const root =
        lt::bdecode(as_text(source.metainfo), lt::load_torrent_limits().max_decode_depth, max_metainfo_tokens);
    lt::entry::dictionary_type file;
    for (int index = 0; index < root.dict_size(); ++index) {
        // Byte for byte, since encoding an odd info dictionary anew would change its hash.
        auto const [key, value] = root.dict_at(index);
        file.emplace(std::string(key),
                     lt::entry::preformatted_type(value.data_section().begin(), value.data_section().end()));
    }
    for (auto const* const key : {"announce", "announce-list", "url-list", "quid"}) {
        file.erase(key);
    }
    for (auto const& tier : tiers_of(torrent.record)) {
        file.emplace("announce", tier.front());
        file["announce-list"].list().emplace_back(lt::entry::list_type(tier.begin(), tier.end()));
    }
    if (auto const& urls = torrent.record.web_seeds; !urls.empty()) {
        file["url-list"] = lt::entry::list_type(urls.begin(), urls.end());
    }
    if (auto const mark = torrent.community_mark()) {
        file["quid"] = p2p::outer_mark_entry(*mark);
    }
    Bytes metainfo;
    lt::bencode(std::back_inserter(metainfo), lt::entry(std::move(file)));
    return metainfo;
}

bool awaits_tracker(Torrent const& torrent, Settings const& settings) {
    auto const& swarm = torrent.members;
    if (!settings.member_tracker || (swarm && (swarm->is_seeded() || !tracker_problem(torrent).empty()))) {
        return false;
    }
    // A new torrent is for a moment neither running nor known to the finder, and must not pass for one that is queued.
    bool const is_queued =
        torrent.handle && (torrent.activity == Activity::seed_queued || torrent.activity == Activity::download_queued);
    return torrent.is_wanted_running() && !is_queued && (swarm || torrent.community_mark());
}

std::optional<std::string> tracker_notice(Torrent const& torrent, Settings const& settings) {
    if (auto const problem = tracker_problem(torrent); !problem.empty()) {
        return "Members may not find this daemon, for trouble with the community's tracker: " + problem;
    }
    if (awaits_tracker(torrent, settings)) {
        return "Members may not find this daemon, since the community's tracker has not answered yet. Quid keeps "
               "trying, and `quid network` shows any trouble.";
    }
    return std::nullopt;
}

std::optional<std::string> reach_notice(Torrent const& torrent, Settings const& settings) {
    bool const is_for_members = torrent.community_mark().has_value();
    bool const may_be_in_dht = !torrent.info->priv() && !torrent.stays_among_members(settings);
    if (!torrent.record.trackers.empty() || (may_be_in_dht && settings.dht)) {
        return std::nullopt;
    }
    if (is_for_members && settings.member_tracker) {
        return tracker_notice(torrent, settings);
    }
    return fmt::format("It has no tracker, and the setting {} is off. So others can reach it only {}by your address, "
                       "with `quid add --peer`.",
                       is_for_members ? "member-tracker-enabled" : "dht-enabled",
                       may_be_in_dht && settings.local_discovery ? "on your local network, or " : "");
}

} // namespace quid::node
