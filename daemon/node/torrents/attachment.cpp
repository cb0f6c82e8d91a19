// Library: putting a torrent into libtorrent, keeping it in step with its record, and taking it out.
#include "quid/base/files.hpp"
#include "quid/daemon/node/names/link_selection.hpp"
#include "quid/daemon/node/torrents/library.hpp"
#include "quid/daemon/node/torrents/placement.hpp"
#include "quid/daemon/node/torrents/resume_data.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <libtorrent/add_torrent_params.hpp>
#include <libtorrent/announce_entry.hpp>
#include <libtorrent/peer_info.hpp>
#include <libtorrent/torrent_info.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

constexpr std::size_t max_known_peers = 100;

lt::info_hash_t libtorrent_hashes(InfoHashes const& hashes) {
    lt::info_hash_t converted;
    std::ranges::copy(hashes.v1, converted.v1.begin());
    std::ranges::copy(hashes.v2, converted.v2.begin());
    return converted;
}

std::vector<lt::download_priority_t> file_priorities(Torrent const& torrent) {
    std::vector priorities(torrent.info->num_files(), lt::dont_download);
    std::size_t index = 0;
    for (auto const file : real_files(*torrent.info)) {
        auto const [wanted, priority] = torrent.file_choice(index++);
        auto const level = priority < 0 ? lt::low_priority : priority > 0 ? lt::top_priority : lt::default_priority;
        priorities[file] = wanted ? level : lt::dont_download;
    }
    return priorities;
}

/// libtorrent's list leaves out a peer that failed once, such as one that is restarting, and often the best ones: its
/// count of their good pieces overflows.
std::vector<lt::tcp::endpoint> peers_to_remember(Torrent const& torrent, std::vector<lt::tcp::endpoint> const& listed) {
    std::vector<lt::tcp::endpoint> peers;
    auto const remember = [&](lt::tcp::endpoint const& peer) {
        if (peers.size() < max_known_peers && std::ranges::count(peers, peer) == 0) {
            peers.push_back(peer);
        }
    };
    std::vector<lt::peer_info> connected;
    torrent.handle->get_peer_info(connected);
    for (auto const& peer : connected) {
        if (peer.flags & lt::peer_info::outgoing_connection &&
            peer.connection_type == lt::peer_info::standard_bittorrent) {
            remember(peer.ip);
        }
    }
    std::ranges::for_each(listed, remember);
    std::ranges::for_each(torrent.known_peers, remember);
    return peers;
}

void choose_files(lt::add_torrent_params& params, Torrent const& torrent) {
    if (torrent.info && !torrent.record.files.empty()) {
        params.file_priorities = file_priorities(torrent);
    } else if (!torrent.info && !torrent.record.link_files.empty()) {
        // Which of libtorrent's files those are shows only with the metadata.
        params.flags |= lt::torrent_flags::default_dont_download;
    }
}

} // namespace

std::shared_ptr<lt::torrent_info> Library::read_info(Torrent& torrent) {
    auto source = read_file(metainfo_file(torrent), max_metainfo_size).and_then(parse_stored_metainfo);
    if (!source) {
        return nullptr; // peers supply it, as for a magnet link
    }
    for (auto const& [index, path] : torrent.record.placement.renamed) {
        source->info->rename_file(lt::file_index_t(index), path);
    }
    torrent.set_info(source->info);
    torrent.imprint = std::move(source->imprint);
    return source->info;
}

/// It starts paused. One whose data is missing or on the move stays out.
void Library::attach(Torrent& torrent, Data data) {
    auto const& record = torrent.record;
    auto params = read_progress(store_.resume_data(torrent.id));
    params.ti = read_info(torrent);
    params.info_hashes = params.ti ? params.ti->info_hashes() : libtorrent_hashes(record.hashes);
    params.name = record.link_name;
    params.save_path = record.placement.folder;
    params.flags = lt::torrent_flags::paused | lt::torrent_flags::update_subscribe |
                   lt::torrent_flags::apply_ip_filter | lt::torrent_flags::duplicate_is_error;
    if (data == Data::complete) {
        params.have_pieces.resize(params.ti->num_pieces(), true);
    }
    choose_files(params, torrent);
    std::ranges::copy_if(record.web_seeds, std::back_inserter(params.url_seeds),
                         [&](std::string const& url) { return route_allows(network_.route, url); });
    torrent.known_peers = params.peers;
    trading().prepare(record.key, torrent.terms(settings()), params);

    bool const was_missing = std::exchange(torrent.data_missing, !record.destination && data_is_missing(torrent));
    if (torrent.data_missing && !was_missing) {
        spdlog::warn("{}: {}", torrent.name(), torrent.local_error());
    }
    if (torrent.data_missing || record.destination) {
        return;
    }
    auto handle = session_->add(std::move(params));
    torrent.disk_error = handle ? "" : handle.error().message;
    if (!handle) {
        return;
    }
    torrent.handle = *handle;
    by_handle_[*handle] = &torrent;
    if (torrent.info) {
        torrent.info = handle->torrent_file(); // libtorrent took a copy, and one is enough
    }
    torrent.resume_saved = wall_clock();
    push_options(torrent);
    push_trackers(torrent);
    sample(torrent);
}

void Library::detach(Torrent& torrent) {
    if (torrent.handle && torrent.info) {
        torrent.handle->pause();
        session_->flush(*torrent.handle);
        sample(torrent);
        despite_store([&] { store_.durably([&] { save_resume_data(torrent); }); });
    }
    release(torrent);
}

/// Saves nothing.
void Library::release(Torrent& torrent) {
    if (auto const handle = std::exchange(torrent.handle, std::nullopt)) {
        by_handle_.erase(*handle);
        session_->remove(*handle);
        torrent.status = {};
    }
}

void Library::push_options(Torrent const& torrent) {
    auto const& limits = torrent.record.limits;
    auto const speed = [](bool enabled, std::int64_t limit) {
        return enabled ? static_cast<int>(std::max<std::int64_t>(limit * bytes_per_kb, 1)) : -1;
    };
    torrent.handle->set_download_limit(speed(limits.download_enabled, limits.download));
    torrent.handle->set_upload_limit(speed(limits.upload_enabled, limits.upload));
    torrent.handle->set_max_connections(static_cast<int>(limits.peers.value_or(settings().peer_limit_per_torrent)));

    auto const in_order = lt::torrent_flags::sequential_download;
    auto const no_exchange = lt::torrent_flags::disable_pex;
    torrent.handle->set_flags((torrent.record.sequential ? in_order : lt::torrent_flags_t()) |
                                  (settings().peer_exchange ? lt::torrent_flags_t() : no_exchange),
                              in_order | no_exchange);
}

void Library::push_trackers(Torrent const& torrent) {
    std::vector<lt::announce_entry> entries;
    for (auto const& tracker : torrent.record.trackers_by_tier()) {
        if (route_allows(network_.route, tracker.url)) {
            entries.emplace_back(tracker.url).tier = static_cast<std::uint8_t>(std::min(tracker.tier, 255));
        }
    }

    torrent.handle->replace_trackers(entries);
}

void Library::push_files(Torrent& torrent) {
    torrent.handle->prioritize_files(file_priorities(torrent));
    session_->flush(*torrent.handle); // the disk thread applies them
}

void Library::dial(Torrent const& torrent) {
    if (!torrent.is_running()) {
        return;
    }
    // libtorrent gives up on a peer after three failures, unless a tracker vouches for it again.
    auto const connect = [&](lt::tcp::endpoint const& peer) {
        torrent.handle->connect_peer(peer, lt::peer_info::tracker, {});
    };
    for (auto const& text : torrent.record.peers) {
        auto const [host, port] = or_throw(http::Endpoint::parse(text));
        connect({lt::make_address(host), port});
    }
    if (torrent.status.num_peers == 0 && !torrent.is_complete()) {
        std::ranges::for_each(torrent.known_peers, connect);
    }
}

/// Part of a transaction.
void Library::save_resume_data(Torrent& torrent) {
    // Until libtorrent has taken in the old resume data, it would report no pieces.
    if (!torrent.handle || torrent.status.state == lt::torrent_status::checking_resume_data) {
        return;
    }
    auto params = session_->resume_data(*torrent.handle);
    if (!params) {
        return;
    }
    torrent.known_peers = params->peers = peers_to_remember(torrent, params->peers);
    auto const data = write_progress(std::move(*params), *torrent.handle);
    store_.save_resume_data(torrent.id, as_bytes({data.data(), data.size()}));
    torrent.resume_saved = wall_clock();
    torrent.status.need_save_resume = false;
}

void Library::adopt_metadata(Torrent& torrent, lt::torrent_info const& info) {
    auto const source = parse_metainfo(bare_metainfo(info));
    if (!source) {
        release(torrent);
        torrent.disk_error = source.error().message;
        return;
    }
    store_.save_metainfo(torrent.record.key, source->metainfo);
    update(torrent, [&](Record& record) {
        record.hashes = source->record.hashes;
        record.files = choices_of_link(record.link_files, real_files(info).size());
        record.link_files.clear();
    });
    for (auto const& hash : torrent.record.hashes.names()) {
        by_hash_[hash] = &torrent;
    }
    torrent.set_info(source->info);
    torrent.totals.wanted = torrent.size;
}

/// A hybrid's v1 and v2 links were both added. The older torrent stays.
void Library::resolve_conflict(Torrent& one, Torrent& other, lt::torrent_info const& info) {
    auto& kept = one.id < other.id ? one : other;
    auto& dropped = one.id < other.id ? other : one;
    update(kept, [&](Record& record) {
        for (auto const& peer : dropped.record.peers) {
            record.add_peer(peer);
        }
        for (auto const& tracker : dropped.record.trackers) {
            record.add_tracker(tracker.url);
        }
    });
    release(kept);
    release(dropped);
    forget(dropped);
    adopt_metadata(kept, info);
    attach(kept);
    spdlog::info("Two links name the same torrent, {}, which is kept once", kept.name());
}

} // namespace quid::node
