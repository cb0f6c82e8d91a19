#include "quid/daemon/node/creation.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/files/piece_hashes.hpp"
#include "quid/daemon/node/members/findability.hpp"
#include "quid/p2p/plugin/paid_mark.hpp"

#include <fstream>
#include <libtorrent/bencode.hpp>
#include <libtorrent/create_torrent.hpp>
#include <libtorrent/hasher.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

/// Each holds a thread, or a .torrent for its client to fetch.
constexpr std::size_t max_creation_jobs = 16;

/// At most about a thousand pieces, until they reach 16 MiB.
int piece_size_for(std::int64_t total) {
    int size = 16 << 10;
    while (size < 16 << 20 && total / size > 1024) {
        size *= 2;
    }
    return size;
}

/// libtorrent's own way maps the files, and so takes as much memory as they are large.
Result<> hash_pieces(lt::create_torrent& torrent, std::filesystem::path const& folder,
                     std::function<void(double)> const& on_progress) {
    auto const& files = torrent.files();
    std::vector<char> data;
    std::ifstream reading;
    for (auto const piece : files.piece_range()) {
        data.assign(files.piece_size(piece), 0);
        auto* place = data.data();
        for (auto const& slice : files.map_block(piece, 0, files.piece_size(piece))) {
            if (!files.pad_file_at(slice.file_index)) {
                if (slice.offset == 0) {
                    reading = std::ifstream(folder / files.file_path(slice.file_index), std::ios::binary);
                }
                if (!reading.read(place, slice.size)) {
                    return fail("cannot read {}: {}", (folder / files.file_path(slice.file_index)).string(),
                                reading.eof() ? "it has become shorter" : std::generic_category().message(errno));
                }
            }
            place += slice.size;
        }
        if (!torrent.is_v2_only()) {
            torrent.set_hash(piece, lt::hasher(data).final());
        }
        if (auto const file = files.file_index_at_piece(piece); !torrent.is_v1_only()) {
            torrent.set_hash2(file, piece - files.piece_index_at_file(file), v2_hash_of(files, piece, data));
        }
        on_progress((static_cast<int>(piece) + 1.0) / files.num_pieces());
    }
    return {};
}

Result<Bytes> hash_files(Recipe const& recipe, std::optional<p2p::PaidMark> const& mark, lt::file_storage& files,
                         std::function<void(double)> const& on_progress) {
    auto const format = recipe.format.value_or(mark ? Format::hybrid : Format::v1);
    auto const flags = format == Format::v1   ? lt::create_torrent::v1_only
                       : format == Format::v2 ? lt::create_torrent::v2_only
                                              : lt::create_flags_t();
    lt::create_torrent torrent(files, recipe.piece_size > 0 ? recipe.piece_size : piece_size_for(files.total_size()),
                               flags);
    torrent.set_creator("Quid " QUID_VERSION);
    torrent.set_comment(recipe.comment.c_str());
    torrent.set_priv(recipe.is_private);
    int tier = 0;
    for (auto const& url : recipe.trackers) {
        torrent.add_tracker(url, tier++);
    }
    QUID_CHECK(hash_pieces(torrent, recipe.path.parent_path(), on_progress));
    auto entry = torrent.generate();
    if (mark) {
        p2p::write_paid_mark(entry, *mark);
    }
    Bytes metainfo;
    lt::bencode(std::back_inserter(metainfo), entry);
    return metainfo;
}

/// libtorrent shortens and cleans the names in a torrent, but the files here keep theirs.
Placement placement_of(lt::file_storage const& on_disk, lt::torrent_info const& info,
                       std::filesystem::path const& top) {
    Placement placement{.folder = top.parent_path()};
    auto original = on_disk.file_range().begin();
    for (auto const file : real_files(info)) {
        while (on_disk.pad_file_at(*original)) {
            ++original;
        }
        if (auto path = on_disk.file_path(*original); path != info.files().file_path(lt::file_index_t(file))) {
            placement.renamed.push_back({file, std::move(path)});
        }
        ++original;
    }
    if (info.name() != top.filename()) {
        placement.name = top.filename();
    }
    return placement;
}

} // namespace

Result<> Creations::check_reach(Recipe const& recipe) {
    bool const is_for_members = !recipe.free && community_ && community_();
    if (recipe.price && !is_for_members) {
        return fail("a price is for the members of a community, and this daemon has joined none: run `quid join` "
                    "first, or name no price");
    }
    if (!recipe.is_private || !recipe.trackers.empty()) {
        return {};
    }
    if (!is_for_members) {
        return fail(
            "nobody could find a private torrent that has no tracker: name a tracker, or do not make it private");
    }
    if (!library_.snapshot().settings.member_tracker) {
        return fail("nobody could find a private torrent that has no tracker: name a tracker, or turn on the setting "
                    "member-tracker-enabled");
    }
    if (auto const usable = check_member_tracker(catalogue_); !usable) {
        return fail("nobody could find a private torrent that has no tracker of its own, since {}",
                    usable.error().message);
    }
    return {};
}

Result<std::int64_t> Creations::start(Recipe recipe) {
    QUID_CHECK(check_reach(recipe));
    std::scoped_lock const lock(mutex_);
    if (jobs_.size() == max_creation_jobs) {
        auto const ended =
            std::ranges::find_if(jobs_, [](auto const& job) { return job.second.creation.outcome.has_value(); });
        if (ended == jobs_.end()) {
            return fail("{} torrents are being made already: wait for one of them", max_creation_jobs);
        }
        jobs_.erase(ended);
    }
    auto& job = jobs_[++last_job_];
    job.thread =
        std::jthread([this, &creation = job.creation, chosen = std::move(recipe)](std::stop_token const& stop) {
            Result<std::int64_t> outcome;
            try {
                outcome = make(chosen, creation, stop);
            } catch (std::exception const& error) {
                outcome = fail("{}", error.what());
            }
            std::scoped_lock const finishing(mutex_);
            creation.outcome = std::move(outcome);
        });
    return last_job_;
}

Result<std::int64_t> Creations::make(Recipe const& recipe, Creation& creation, std::stop_token const& stop) {
    QUID_TRY(listed, list_shared_files(recipe.path, library_.folder()));
    lt::file_storage files;
    for (auto const& file : listed.files) {
        files.add_file(file.path, static_cast<std::int64_t>(file.size));
    }
    if (files.total_size() == 0) {
        auto const* const first = listed.left_out.empty() ? nullptr : &listed.left_out.front();
        return fail("{} holds no data to share{}", recipe.path.string(),
                    first != nullptr ? fmt::format("; {} is left out, because {}", first->path, first->reason) : "");
    }
    std::optional<p2p::PaidMark> mark;
    if (auto const community = community_ && !recipe.free ? community_() : std::nullopt) {
        mark = {*community, recipe.price ? relative_to(*recipe.price, library_.standard_price()) : Price::standard};
    }
    auto const began = wall_clock();
    QUID_TRY(metainfo, hash_files(recipe, mark, files, [&](double progress) {
                 if (stop.stop_requested()) {
                     throw std::runtime_error("it was cancelled");
                 }
                 std::scoped_lock const lock(mutex_);
                 creation.progress = progress;
             }));
    if (auto const after = list_shared_files(recipe.path, library_.folder()); !after || after->files != listed.files) {
        return fail("{} changed while it was being read: try again when nothing writes to it", recipe.path.string());
    }
    QUID_TRY(source, parse_metainfo(metainfo));
    auto const placement = placement_of(files, *source.info, recipe.path);
    {
        std::scoped_lock const lock(mutex_);
        creation.metainfo = std::move(metainfo);
        creation.left_out = std::move(listed.left_out);
    }
    auto const seed_it = [&](Torrent const&, Record& record) {
        record.placement = placement;
        record.has_data = true;
        record.run = RunChoice::queued;
        record.labels = recipe.labels;
        record.money.price = recipe.price;
    };
    QUID_TRY(added, library_.add(std::move(source), seed_it, began));
    if (mark) {
        // The job's status then tells whether members can find it.
        await_tracker(library_, [&](TorrentList& torrents) {
            auto* const torrent = torrents.find(added.id);
            return torrent != nullptr ? Library::Selection{torrent} : Library::Selection();
        });
    }
    return added.id;
}

Result<Creation> Creations::status(std::int64_t job) {
    std::scoped_lock const lock(mutex_);
    auto const found = jobs_.find(job);
    if (found == jobs_.end()) {
        return fail("the daemon knows no job {}: it may have been restarted", job);
    }
    return found->second.creation;
}

void Creations::cancel(std::int64_t job) {
    std::scoped_lock const lock(mutex_);
    if (auto const found = jobs_.find(job); found != jobs_.end()) {
        found->second.thread.request_stop();
    }
}

} // namespace quid::node
