// Trading: a patron's visits and rounds.
#include "quid/p2p/plugin/trading_plugin.hpp"

#include <libtorrent/add_torrent_params.hpp>

namespace quid::p2p {
namespace {

/// A link may give the start of a v2 hash in the place of a v1 hash.
bool share_a_hash(lt::info_hash_t const& ours, lt::info_hash_t const& theirs) {
    bool is_shared = false;
    ours.for_each([&](lt::sha1_hash const& one, lt::protocol_version) {
        theirs.for_each([&](lt::sha1_hash const& other, lt::protocol_version) { is_shared |= one == other; });
    });
    return is_shared;
}

} // namespace

void Trading::Plugin::end_visit(Instant now, TorrentId const& id) {
    if (visits.erase(id) == 0) {
        return;
    }
    auto const* const extension = find(id);
    auto const handle = extension != nullptr ? extension->handle() : lt::torrent_handle();
    forget(now, id);
    if (handle.is_valid()) {
        session_.remove_torrent(handle);
    }
}

void Trading::Plugin::make_way_for(Instant now, TorrentId const& id, lt::info_hash_t const& hashes) {
    for (auto const& visit : std::set(visits)) {
        auto const* const extension = find(visit);
        if (visit == id || (extension != nullptr && share_a_hash(extension->handle().info_hashes(), hashes))) {
            end_visit(now, visit);
        }
    }
}

std::shared_ptr<Doorkeeper const> Trading::prepare_visit(TorrentId const& id, lt::add_torrent_params& params) {
    TorrentTerms terms{.max_price = Price::free, .barters = false};
    bool const may_visit = plugin_->call([&](Instant now) {
        if (!plugin_->thread->market || !plugin_->torrents.try_emplace(id).second) {
            return false;
        }
        plugin_->visits.insert(id);
        terms.outer_mark.community = plugin_->thread->community;
        plugin_->set_terms(now, id, terms);
        return true;
    });
    return may_visit ? plugin_->extend(id, terms, params) : nullptr;
}

void Trading::end_visit(TorrentId const& id) {
    plugin_->call([&](Instant now) { plugin_->end_visit(now, id); });
}

Swarm* Trading::Plugin::known_swarm(TorrentId const& id) const {
    return thread->market && torrents.contains(id) ? &thread->market->swarm(id) : nullptr;
}

void Trading::gather_seeders(TorrentId const& id) {
    plugin_->call([&](Instant) {
        if (auto* const swarm = plugin_->known_swarm(id)) {
            swarm->gather_seeders();
        }
    });
}

void Trading::pay_wages(TorrentId const& id, Payroll const& payroll) {
    plugin_->call([&](Instant now) {
        if (auto* const swarm = plugin_->known_swarm(id)) {
            swarm->pay_wages(now, payroll);
        }
    });
}

std::optional<WageReport> Trading::wage_report(TorrentId const& id) {
    return plugin_->call([&](Instant) {
        auto const* const swarm = plugin_->known_swarm(id);
        return swarm != nullptr ? swarm->wage_report() : std::nullopt;
    });
}

std::optional<WageReport> Trading::end_wages(TorrentId const& id) {
    return plugin_->call([&](Instant now) {
        auto* const swarm = plugin_->known_swarm(id);
        return swarm != nullptr ? swarm->end_wages(now) : std::nullopt;
    });
}

} // namespace quid::p2p
