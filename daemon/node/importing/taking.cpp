// Library: taking in many torrents at once, with their progress.
#include "quid/daemon/node/files/folder.hpp"
#include "quid/daemon/node/files/owner.hpp"
#include "quid/daemon/node/importing/newcomer.hpp"
#include "quid/daemon/node/torrents/library.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace quid::node {
namespace {

/// An earlier import named a folder in which the data is not, and this one has found it.
bool finds_lost_data(Newcomer const& newcomer, Torrent const& known) {
    auto const& record = newcomer.stored.record;
    return known.record.added == record.added && known.record.placement.folder != record.placement.folder &&
           known.files.is_missing() && known.files.job == FileState::Job::none && !known.record.destination &&
           known.files.owner->holdings().empty() && (!newcomer.lacks_data || !newcomer.holdings.empty());
}

/// One wait for the disk, in place of two for each file.
void write_drafts(std::span<Newcomer const> newcomers, std::vector<bool> const& which,
                  std::filesystem::path const& scratch) {
    for (std::size_t at = 0; at < newcomers.size(); ++at) {
        auto const draft = scratch / std::to_string(at);
        if (which[at] && !newcomers[at].metainfo.empty()) {
            Descriptor const file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
            if (!file) {
                throw FileFailure("write", draft);
            }
            write_at(file, 0, as_text(newcomers[at].metainfo), draft);
        }
    }
    if (syncfs(Descriptor(::open(scratch.c_str(), O_RDONLY | O_CLOEXEC)).get()) != 0) {
        throw FileFailure("write", scratch);
    }
}

} // namespace

std::vector<bool> Library::would_take(std::span<Newcomer const> newcomers) {
    std::scoped_lock const lock(mutex_);
    std::vector<bool> taken;
    std::set<std::string> seen;
    std::ranges::transform(newcomers, std::back_inserter(taken), [&](Newcomer const& newcomer) {
        auto const& hashes = newcomer.stored.record.hashes;
        auto const* const known = find_any(hashes);
        return std::ranges::all_of(hashes.names(), [&](auto const& hash) { return seen.insert(hash).second; }) &&
               (known == nullptr || finds_lost_data(newcomer, *known));
    });
    return taken;
}

std::vector<bool> Library::take(std::span<Newcomer> newcomers, std::filesystem::path const& scratch) {
    auto taken = would_take(newcomers);
    if (std::ranges::count(taken, true) == 0) {
        return taken;
    }
    write_drafts(newcomers, taken, scratch);

    std::scoped_lock const lock(mutex_);
    follow_standard_price();
    std::vector<Newcomer*> fresh;
    for (std::size_t at = 0; at < newcomers.size(); ++at) {
        auto& record = newcomers[at].stored.record;
        if (auto* const known = find_any(record.hashes); taken[at] && known != nullptr) {
            taken[at] = finds_lost_data(newcomers[at], *known);
            if (taken[at]) {
                relocate(*known, newcomers[at]);
            }
        } else if (taken[at]) {
            record.past_standards = {standard_price(), standard_price()};
            if (!newcomers[at].metainfo.empty()) {
                record.key = supervisor_.key_with_history(record.key, record.hashes);
                rename(scratch / std::to_string(at), books_.store.metainfo_file(record.key));
            }
            fresh.push_back(&newcomers[at]);
        }
    }
    store_newcomers(fresh);
    for (auto* const newcomer : fresh) {
        auto& torrent = supervisor_.take_in(std::move(newcomer->stored));
        // What another client has moved is not this run's work.
        lifetime_at_start_.downloaded += torrent.totals.free_downloaded;
        lifetime_at_start_.uploaded += torrent.totals.free_uploaded;
    }
    steer_and_await({});
    return taken;
}

void Library::store_newcomers(std::vector<Newcomer*> const& newcomers) {
    auto& store = books_.store;
    auto const metainfo_folder = store.metainfo_file({}).parent_path();
    if (fsync(Descriptor(::open(metainfo_folder.c_str(), O_RDONLY | O_CLOEXEC)).get()) != 0) {
        throw FileFailure("write", metainfo_folder);
    }
    auto counted = books_.lifetime;
    counted.torrents_added += std::ssize(newcomers);
    store.durably([&] {
        for (auto* const newcomer : newcomers) {
            auto const id = newcomer->stored.id = store.insert(newcomer->stored.record);
            store.save(id, newcomer->stored.totals);
            store.save(id, newcomer->holdings);
            if (!newcomer->resume_data.empty()) {
                store.save_resume_data(id, newcomer->resume_data);
            }
        }
        store.save(counted);
    });
    books_.lifetime = counted;
}

void Library::relocate(Torrent& torrent, Newcomer const& newcomer) {
    auto const before = torrent.record;
    auto record = before;
    record.placement = newcomer.stored.record.placement;
    record.has_data = newcomer.stored.record.has_data;
    record.final_folder = newcomer.stored.record.final_folder;
    record.final_mount_point = newcomer.stored.record.final_mount_point;
    books_.store.durably([&] {
        books_.store.save(torrent.id, record);
        books_.store.save(torrent.id, newcomer.holdings);
    });
    torrent.record = std::move(record);
    torrent.files.owner->reset(newcomer.holdings);
    apply(torrent, before);
}

} // namespace quid::node
