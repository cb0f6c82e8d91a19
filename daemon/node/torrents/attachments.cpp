#include "quid/daemon/node/torrents/attachments.hpp"

#include "quid/daemon/node/default_trackers.hpp"
#include "quid/daemon/node/files/access.hpp"
#include "quid/daemon/node/files/survey.hpp"
#include "quid/daemon/node/metadata/extension.hpp"
#include "quid/daemon/node/torrents/file_priorities.hpp"
#include "quid/daemon/node/torrents/resume_data.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <libtorrent/announce_entry.hpp>
#include <libtorrent/peer_info.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

constexpr std::size_t max_known_peers = 100;

lt::info_hash_t libtorrent_hashes(InfoHashes const& hashes) {
    lt::info_hash_t converted;
    std::ranges::copy(hashes.v1, converted.v1.begin());
    std::ranges::copy(hashes.v2, converted.v2.begin());
    return converted;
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
        // uTP comes from the port on which the peer listens.
        if (peer.flags & (lt::peer_info::outgoing_connection | lt::peer_info::utp_socket) &&
            peer.connection_type == lt::peer_info::standard_bittorrent) {
            remember(peer.ip);
        }
    }
    std::ranges::for_each(listed, remember);
    std::ranges::for_each(torrent.known_peers, remember);
    return peers;
}

constexpr auto no_public_discovery =
    lt::torrent_flags::disable_dht | lt::torrent_flags::disable_lsd | lt::torrent_flags::disable_pex;

/// Those of `no_public_discovery` that hold for the torrent.
lt::torrent_flags_t discovery_flags(Torrent const& torrent, Settings const& settings) {
    if (torrent.stays_among_members(settings)) {
        return no_public_discovery;
    }
    // libtorrent sees to this only for a torrent that was private when it was added.
    bool const exchanges_peers = settings.peer_exchange && !(torrent.info && torrent.info->priv());
    return exchanges_peers ? lt::torrent_flags_t() : lt::torrent_flags::disable_pex;
}

/// libtorrent would count a paid piece whose file is gone as corrupt data.
bool is_on_disk(Torrent const& torrent, lt::piece_index_t piece) {
    auto const& info = *torrent.info;
    return piece < info.end_piece() && (torrent.files.clearance->part_index->offset_of(static_cast<int>(piece)) ||
                                        std::ranges::all_of(
                                            info.map_block(piece, 0, info.piece_size(piece)),
                                            [&](lt::file_slice const& slice) {
                                                return info.files().pad_file_at(slice.file_index) ||
                                                       torrent.files.owner->holding(static_cast<int>(slice.file_index));
                                            }));
}

} // namespace

Result<> Attachments::start(std::filesystem::path const& folder, OnDuplicate on_duplicate, OnMetadata on_metadata) {
    on_duplicate_ = std::move(on_duplicate);
    on_metadata_ = std::move(on_metadata);
    QUID_TRY(engine, TorrentEngine::open(folder, settings_, network_, disk_,
                                         [this](lt::alert const& alert) { listen(alert); }));
    engine_ = std::move(engine);
    sharing_.emplace(engine_->session());
    return {};
}

Torrent* Attachments::find(lt::torrent_handle const& handle) const {
    auto const found = by_handle_.find(handle);
    return found == by_handle_.end() ? nullptr : found->second;
}

void Attachments::attach(Torrent& torrent) {
    auto const& record = torrent.record;
    auto params = *torrent.resume_data;
    params.ti = std::const_pointer_cast<lt::torrent_info>(torrent.info); // libtorrent only copies it
    params.info_hashes = params.ti ? params.ti->info_hashes() : libtorrent_hashes(record.hashes);
    params.name = record.link_name;
    params.save_path = record.placement.folder;
    params.flags = lt::torrent_flags::paused | lt::torrent_flags::update_subscribe |
                   lt::torrent_flags::apply_ip_filter | lt::torrent_flags::duplicate_is_error |
                   discovery_flags(torrent, settings_);
    if (torrent.info && !record.files.empty()) {
        params.file_priorities = file_priorities(torrent);
    }
    std::ranges::copy_if(record.web_seeds, std::back_inserter(params.url_seeds),
                         [&](std::string const& url) { return route_allows(network_.route, url); });
    params.peers = torrent.known_peers;
    auto doorkeeper = engine_->trading().prepare(record.key, torrent.terms(settings_), params);
    add_metadata_extensions(params, std::move(doorkeeper), std::bind_front(&Attachments::post_metadata, this));
    if (!torrent.info) {
        params.have_pieces.clear();
        params.unfinished_pieces.clear();
    }
    std::erase_if(params.unfinished_pieces, [&](auto const& entry) { return !is_on_disk(torrent, entry.first); });

    auto handle = engine_->add(std::move(params));
    torrent.refusal = handle ? "" : handle.error().message;
    torrent.disk_error.clear();
    if (!handle) {
        return;
    }
    torrent.handle = *handle;
    by_handle_[*handle] = &torrent;
    if (torrent.info) {
        torrent.info = handle->torrent_file(); // one copy is enough
    }
    torrent.resume_saved = wall_clock();
    push_trackers(torrent);
    push_options(torrent);
    sample(torrent);
}

bool Attachments::give_metadata(Torrent& torrent, std::string_view metadata) {
    torrent.handle->set_metadata(metadata);
    sample(torrent);
    return torrent.status.has_metadata;
}

void Attachments::give_access(Torrent& torrent, LibtorrentDisk::Pieces pieces) {
    engine_->trading().give_files(torrent.record.key, disk_.pieces_in(torrent.files.access));
    disk_.give_files(torrent.info->info_hashes().get_best(), torrent.files.access, pieces);
    torrent.resume_data.reset();
}

std::optional<Bytes> Attachments::resume_data(Torrent& torrent) {
    // Otherwise it would report only some of the pieces. A magnet link has only its peers to report.
    bool const knows_its_pieces = torrent.files.access && !torrent.is_checked_by_libtorrent();
    if (!torrent.handle || (!knows_its_pieces && (torrent.info || torrent.record.has_data))) {
        return std::nullopt;
    }
    auto params = engine_->resume_data(*torrent.handle);
    if (!params) {
        return std::nullopt;
    }
    torrent.known_peers = params->peers = peers_to_remember(torrent, params->peers);
    auto const data = write_progress(std::move(*params), *torrent.handle);
    torrent.resume_saved = wall_clock();
    torrent.status.need_save_resume = false;
    return to_bytes(as_bytes({data.data(), data.size()}));
}

void Attachments::release(Torrent& torrent) {
    if (!torrent.handle) {
        return;
    }
    torrent.known_peers = peers_to_remember(torrent, {});
    auto const handle = *std::exchange(torrent.handle, std::nullopt);
    by_handle_.erase(handle);
    pushed_defaults_.erase(torrent.id);
    engine_->remove(handle);
    torrent.status = {};
    torrent.trading = TradingPhase::open;
    torrent.trade.damage = {};
}

void Attachments::push_options(Torrent const& torrent) {
    auto const& limits = torrent.record.limits;
    torrent.handle->set_download_limit(limits.download_speed().value_or(-1));
    torrent.handle->set_upload_limit(limits.upload_speed().value_or(-1));
    torrent.handle->set_max_connections(static_cast<int>(limits.peers.value_or(settings_.peer_limit_per_torrent)));

    auto const in_order = lt::torrent_flags::sequential_download;
    torrent.handle->set_flags((torrent.record.sequential ? in_order : lt::torrent_flags_t()) |
                                  discovery_flags(torrent, settings_),
                              in_order | no_public_discovery);
    if (pushed_defaults_[torrent.id] != std::hash<std::string_view>()(default_trackers_of(torrent))) {
        push_trackers(torrent);
    }
}

std::string_view Attachments::default_trackers_of(Torrent const& torrent) const {
    std::string_view const lines = settings_.default_trackers;
    return !lines.empty() && takes_default_trackers(torrent, is_member_) ? lines : std::string_view();
}

void Attachments::push_trackers(Torrent const& torrent) {
    auto const defaults = default_trackers_of(torrent);
    pushed_defaults_[torrent.id] = std::hash<std::string_view>()(defaults);
    Record announced{.trackers = torrent.record.trackers};
    add_tracker_lines(announced, defaults);
    std::vector<lt::announce_entry> entries;
    for (auto const& tracker : announced.trackers_by_tier()) {
        if (route_allows(network_.route, tracker.url)) {
            entries.emplace_back(tracker.url).tier = static_cast<std::uint8_t>(std::min(tracker.tier, 255));
        }
    }

    torrent.handle->replace_trackers(entries);
}

void Attachments::share_bandwidth(std::vector<Torrent*> const& torrents) {
    sharing_->follow(torrents,
                     network_.alt_speed || settings_.speed_limit_down_enabled || settings_.speed_limit_up_enabled);
}

void Attachments::push_files(Torrent& torrent) {
    if (torrent.files.access) {
        torrent.files.access->set_wanted(torrent.wanted_files());
    }
    torrent.handle->prioritize_files(file_priorities(torrent));
    sample(torrent); // they apply in a step of their own, which the next question comes after
}

void Attachments::dial(Torrent const& torrent) const {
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

bool Attachments::wind_down(Torrent& torrent) {
    if (torrent.trading == TradingPhase::open && torrent.is_running()) {
        auto on_rest = [this, handle = *torrent.handle] {
            inbox_.post({handle, [](Torrent& rested) {
                             if (rested.trading == TradingPhase::winding_down) {
                                 rested.trading = TradingPhase::at_rest;
                             }
                         }});
        };
        bool const is_at_rest = engine_->trading().wind_down(torrent.record.key, std::move(on_rest));
        torrent.trading = is_at_rest ? TradingPhase::at_rest : TradingPhase::winding_down;
    }
    return torrent.trading != TradingPhase::winding_down;
}

void Attachments::resume_trading(Torrent& torrent) {
    if (torrent.trading != TradingPhase::open &&
        std::ranges::all_of(torrent.rest_awaiters, &std::weak_ptr<void>::expired)) {
        torrent.trading = TradingPhase::open;
        engine_->trading().resume_trading(torrent.record.key);
    }
}

void Attachments::follow_activity(Torrent& torrent, Instant now) {
    bool const only_checks = torrent.activity == Activity::checking;
    bool const run = only_checks || torrent.activity == Activity::downloading || torrent.activity == Activity::seeding;
    bool const loading = torrent.status.state == lt::torrent_status::checking_resume_data;
    if (!torrent.handle || run == torrent.is_running() ||
        (only_checks && (loading || !torrent.is_checked_by_libtorrent()))) {
        return;
    }
    if (!run && !torrent.offline && !wind_down(torrent)) {
        return;
    }
    sample(torrent);
    if (run) {
        // After a check it stops by itself, so that it meets no peer before the queue lets it.
        auto const stop = lt::torrent_flags::stop_when_ready;
        torrent.handle->set_flags(only_checks ? stop : lt::torrent_flags_t(), stop);
        torrent.handle->resume();
        torrent.started = now;
    } else {
        torrent.handle->pause();
    }
    sample(torrent);
    dial(torrent);
}

void Attachments::clear_disk_error(Torrent& torrent) {
    if (torrent.has_disk_trouble()) {
        torrent.retried = wall_clock();
        torrent.disk_error.clear();
        torrent.handle->clear_error();
        torrent.handle->unset_flags(lt::torrent_flags::upload_mode);
        sample(torrent);
    }
}

} // namespace quid::node
