#include "quid/daemon/node/torrents/bookkeeper.hpp"

#include "quid/base/files.hpp"
#include "quid/daemon/node/sharing.hpp"

#include <libtorrent/torrent_info.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

void count_transfers(Lifetime& lifetime, Torrent const& torrent) {
    lifetime.downloaded += torrent.downloaded();
    lifetime.uploaded += torrent.uploaded();
    lifetime.spent += torrent.trade.tally.spent;
    lifetime.earned += torrent.trade.tally.earned;
}

} // namespace

Bookkeeper::Bookkeeper(TorrentStore opened, std::filesystem::path folder)
    : store(std::move(opened)), lifetime(store.lifetime()), folder_(std::move(folder)) {}

void Bookkeeper::despite_store(std::function<void()> const& work) {
    try {
        work();
    } catch (std::runtime_error const& error) {
        if (std::exchange(store_error_, error.what()) != store_error_) {
            spdlog::error("Cannot write to {}, and will try again: {}", folder_.string(), store_error_);
        }
    }
}

void Bookkeeper::update(Torrent& torrent, std::function<void(Record&)> const& edit) {
    auto record = torrent.record;
    edit(record);
    store.durably([&] { store.save(torrent.id, record); });
    torrent.record = std::move(record);
    torrent.touched = wall_clock();
}

void Bookkeeper::insert(StoredTorrent& torrent) {
    auto counted = lifetime;
    ++counted.torrents_added;
    store.durably([&] {
        torrent.id = store.insert(torrent.record);
        store.save(torrent.id, torrent.totals);
        store.save(counted);
    });
    lifetime = counted;
}

void Bookkeeper::erase(Torrent const& torrent) {
    auto counted = lifetime;
    count_transfers(counted, torrent);
    store.durably([&] {
        store.erase(torrent.id);
        store.save(counted);
    });
    lifetime = counted;
    std::error_code absent;
    std::filesystem::remove(store.metainfo_file(torrent.record.key), absent);
}

void Bookkeeper::save_totals(std::vector<Torrent*> const& torrents) {
    if (std::ranges::none_of(torrents, &Torrent::totals_unsaved)) {
        return;
    }
    store.quickly([&] {
        for (auto const* const torrent : torrents) {
            if (torrent->totals_unsaved) {
                store.save(torrent->id, torrent->totals);
            }
        }
        store.save(lifetime);
    });
    std::ranges::for_each(torrents, [](Torrent* torrent) { torrent->totals_unsaved = false; });
    if (!std::exchange(store_error_, "").empty()) {
        spdlog::info("The torrent store can be written again");
    }
}

void Bookkeeper::read_info(Torrent& torrent) const {
    auto const file = store.metainfo_file(torrent.record.key);
    auto source = read_file(file, max_metainfo_size).and_then(parse_stored_metainfo);
    // One that cannot be read just now, as for want of a descriptor, is not forgotten.
    auto info = source ? source->info : torrent.info ? std::make_shared<lt::torrent_info>(*torrent.info) : nullptr;
    if (!info) {
        // A magnet link has no size until its metadata comes.
        if (torrent.totals.wanted > 0) {
            spdlog::warn("{} is damaged or missing: Quid fetches it from peers again, or add the .torrent file again",
                         file.string());
        }
        return;
    }
    for (auto const& [index, path] : torrent.record.placement.renamed) {
        info->rename_file(lt::file_index_t(index), path);
    }
    torrent.set_info(std::move(info));
    if (source) {
        update_metainfo(torrent, *source);
        torrent.imprint = std::move(source->imprint);
    }
}

void Bookkeeper::update_metainfo(Torrent const& torrent) const {
    if (auto const source =
            read_file(store.metainfo_file(torrent.record.key), max_metainfo_size).and_then(parse_stored_metainfo)) {
        update_metainfo(torrent, *source);
    }
}

// The record has the last word, so a failure loses nothing and is made up for at the next start.
void Bookkeeper::update_metainfo(Torrent const& torrent, Source const& stored) const {
    if (is_up_to_date(stored, torrent)) {
        return;
    }
    auto const metainfo = brought_up_to_date(stored, torrent);
    auto const written = metainfo.size() > max_metainfo_size
                             ? fail("it would be too large")
                             : write_file(store.metainfo_file(torrent.record.key), metainfo, Readers::owner);
    if (!written) {
        spdlog::warn("The .torrent file of {} keeps its old trackers and price: {}", torrent.name(),
                     written.error().message);
    }
}

Lifetime Bookkeeper::lifetime_with(std::vector<Torrent*> const& torrents) const {
    auto counted = lifetime;
    for (auto const* const torrent : torrents) {
        count_transfers(counted, *torrent);
    }
    return counted;
}

} // namespace quid::node
