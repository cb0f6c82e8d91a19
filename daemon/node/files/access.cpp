#include "quid/daemon/node/files/access.hpp"

#include "quid/p2p/plugin/running_clock.hpp"

#include <libtorrent/disk_interface.hpp>
#include <libtorrent/torrent_info.hpp>
#include <sys/stat.h>
#include <unistd.h>

namespace quid::node {
namespace {

/// What opening or creating a file fails with when somebody has put something else in its way.
bool means_interference(int error_number) {
    return error_number == ENOENT || error_number == EEXIST || error_number == ENOTDIR || error_number == EISDIR ||
           error_number == ELOOP;
}

/// For work that data can be seeded without. Returns whether it was done.
bool unless_read_only(std::function<void()> const& work) {
    try {
        work();
        return true;
    } catch (FileFailure const& failure) {
        if (failure.number() != EROFS && failure.number() != EACCES && failure.number() != EPERM) {
            throw;
        }
        return false;
    }
}

std::vector<lt::file_slice> slices_of(Layout const& layout, int piece, int offset, std::size_t size) {
    return layout.info->files().map_block(lt::piece_index_t(piece), offset, static_cast<int>(size));
}

} // namespace

FileAccess::FileAccess(Parts parts)
    : layout_(std::move(parts.layout)), owner_(std::move(parts.owner)), queue_(std::move(parts.queue)),
      folder_(parts.folder), on_disturbance_(std::move(parts.on_disturbance)),
      fresh_hashes_(std::move(parts.fresh_hashes)), part_index_(std::move(parts.part_index)),
      wanted_(std::move(parts.wanted)) {}

template <class Work>
std::optional<AccessError> FileAccess::guarded(int const& file, Work work) {
    if (has_ended_) {
        return AccessError{ECANCELED, file};
    }
    try {
        if (!work()) {
            return AccessError{ENOENT, file};
        }
        return std::nullopt;
    } catch (FileFailure const& failure) {
        if (means_interference(failure.number()) && !has_ended_.exchange(true)) {
            on_disturbance_({.failure = failure.what()});
        }
        return AccessError{has_ended_ ? ECANCELED : failure.number(), file};
    }
}

void FileAccess::disturb(Disturbance const& disturbance) {
    if (!has_ended_.exchange(true)) {
        on_disturbance_(disturbance);
    }
    throw FileFailure("use", layout_.folder, ECANCELED);
}

bool FileAccess::holds_any_file() const {
    return !owner_->holdings().empty();
}

bool FileAccess::may_overwrite(int file) const {
    auto const holding = owner_->holding(file);
    if (!holding) {
        return true;
    }
    std::scoped_lock const lock(mutex_);
    auto const touch = touched_.find(file);
    return holding->claim_on(touch == touched_.end() ? holding->stamp : touch->second) == Claim::created;
}

void FileAccess::set_wanted(std::vector<bool> wanted) {
    std::scoped_lock const lock(mutex_);
    wanted_ = std::move(wanted);
}

bool FileAccess::is_wanted(int file) const {
    std::scoped_lock const lock(mutex_);
    return file < layout_.part_file() && wanted_[file];
}

std::optional<std::int64_t> FileAccess::offset_in_parts(int piece) const {
    std::scoped_lock const lock(mutex_);
    return part_index_.offset_of(piece);
}

std::vector<int> FileAccess::pieces_in_parts(int file) const {
    auto const [first, last] = layout_.pieces_of(file);
    std::scoped_lock const lock(mutex_);
    return part_index_.pieces_within(first, last);
}

Folder FileAccess::open_folder() {
    Folder folder(layout_.folder);
    if (!folder.stamp().is_same_file(folder_)) {
        disturb();
    }
    return folder;
}

FileAccess::Open FileAccess::open(int file, bool writable) {
    if (auto descriptor = queue_.drive->find_open(this, file, writable)) {
        return descriptor;
    }
    auto const folder = open_folder();
    auto const path = layout_.path_of(file);
    auto descriptor =
        std::make_shared<Descriptor const>(writable ? folder.open_to_write(path) : folder.open_to_read(path));
    // In this order, since a write that runs beside us marks the holding first.
    auto const stamp = stamp_of(*descriptor);
    auto holding = *owner_->holding(file);
    if (!holding.fits(stamp)) {
        disturb();
    }
    notice_touch(file, holding, stamp);
    if (writable && being_written_.insert(file).second) {
        holding.claim = file == layout_.part_file() ? holding.claim : holding.claim_on(stamp);
        holding.is_being_written = true;
        owner_->hold(file, holding);
    }
    queue_.drive->keep_open({this, file, writable, descriptor});
    return descriptor;
}

/// It goes by the whole stamp, which shows also an edit that kept the date.
void FileAccess::notice_touch(int file, Holding const& holding, Stamp const& stamp) {
    if (holding.is_being_written || stamp == holding.stamp || file == layout_.part_file()) {
        return;
    }
    std::scoped_lock const lock(mutex_);
    if (std::exchange(touched_[file], stamp) != stamp) {
        auto const [first, last] = layout_.pieces_of(file);
        fresh_hashes_->forget(p2p::running_clock(), first, last);
    }
}

std::optional<AccessError> FileAccess::read(int piece, int offset, std::span<char> buffer) {
    int file = 0;
    return guarded(file, [&] {
        for (auto const& slice : slices_of(layout_, piece, offset, buffer.size())) {
            file = static_cast<int>(slice.file_index);
            auto const part = buffer.first(slice.size);
            if (layout_.is_padding(file)) {
                std::ranges::fill(part, 0);
            } else if (auto const holding = owner_->holding(file)) {
                auto const descriptor = open(file, false);
                if (read_at(*descriptor, slice.offset, part, {}) < part.size()) {
                    return false;
                }
                auto const share = layout_.overlap(piece, file);
                if (holding->is_being_written) {
                    fresh_hashes_->forget(piece); // our own writes would hide another's
                } else if (slice.offset + slice.size == share.in_file + share.size) {
                    notice_touch(file, *holding, stamp_of(*descriptor)); // once for each piece is enough
                }
            } else if (auto const start = offset_in_parts(piece);
                       !start || read_at(*open(layout_.part_file(), false), *start + offset, part, {}) < part.size()) {
                return false;
            } else {
                fresh_hashes_->forget(piece);
            }
            buffer = buffer.subspan(slice.size);
            offset += static_cast<int>(slice.size);
        }
        return true;
    });
}

bool FileAccess::is_ours_alone(int piece, int offset, std::size_t size) const {
    return std::ranges::all_of(slices_of(layout_, piece, offset, size), [&](lt::file_slice const& slice) {
        auto const holding = owner_->holding(static_cast<int>(slice.file_index));
        // Opening a file for writing may still lessen its claim.
        return !holding || (holding->claim == Claim::created && holding->is_being_written);
    });
}

/// Elsewhere, each block is compared with what is there, and remembered.
std::optional<AccessError> FileAccess::write(int piece, int offset, std::span<char const> data) {
    while (data.size() > lt::default_block_size && !is_ours_alone(piece, offset, data.size())) {
        if (auto const error = write_at_once(piece, offset, data.first(lt::default_block_size))) {
            return error;
        }
        offset += lt::default_block_size;
        data = data.subspan(lt::default_block_size);
    }
    return write_at_once(piece, offset, data);
}

std::optional<AccessError> FileAccess::write_at_once(int piece, int offset, std::span<char const> data) {
    int file = 0;
    return guarded(file, [&] {
        std::size_t const blocks_per_piece = (layout_.info->piece_length() - 1) / lt::default_block_size + 1;
        auto const block = piece * blocks_per_piece + offset / lt::default_block_size;
        bool const is_own_block = block < own_blocks_.size() && own_blocks_[block];
        bool is_in_adopted_file = false;
        for (auto const& slice : slices_of(layout_, piece, offset, data.size())) {
            file = static_cast<int>(slice.file_index);
            auto const part = data.first(slice.size);
            if (!layout_.is_padding(file)) {
                if (is_wanted(file) && !owner_->holding(file)) {
                    create(file);
                }
                if (owner_->holding(file)) {
                    write_to(file, slice.offset, part, is_own_block);
                    is_in_adopted_file |= owner_->holding(file)->claim != Claim::created;
                } else {
                    write_to(layout_.part_file(), make_room_in_parts(piece) + offset, part, true);
                }
            }
            data = data.subspan(slice.size);
            offset += static_cast<int>(slice.size);
        }
        if (is_in_adopted_file) {
            own_blocks_.resize(layout_.info->num_pieces() * blocks_per_piece);
            own_blocks_[block] = true;
        }
        return true;
    });
}

/// Whatever a survey concluded, a byte that another program wrote is never changed here, unless it is a zero.
void FileAccess::write_to(int file, std::int64_t offset, std::span<char const> data, bool is_own_block) {
    if (owner_->holding(file)->claim == Claim::created) {
        std::ignore = open(file, true); // which may lessen the claim
    }
    auto const claim = owner_->holding(file)->claim;
    if (claim == Claim::borrowed || (claim != Claim::created && !is_own_block)) {
        std::vector<char> present(data.size());
        bool const is_all_there = read_at(*open(file, false), offset, present, {}) == data.size();
        if (is_all_there && std::ranges::equal(present, data)) {
            return;
        }
        if (!std::ranges::equal(present, data, [](char old, char fresh) { return old == 0 || old == fresh; })) {
            disturb({std::pair(file, Mismatch::other_bytes)});
        }
        if (claim == Claim::borrowed) {
            disturb({std::pair(file, Mismatch::zeros)});
        }
    }
    write_at(*open(file, true), offset, data, {});
    lately_written_.insert(file);
}

void FileAccess::create(int file) {
    auto const folder = open_folder();
    auto const path = layout_.path_of(file);
    if (auto const text = layout_.link_text(file)) {
        folder.create_link(path, *text);
        return owner_->hold(file, {Claim::created});
    }
    bool const is_part_file = file == layout_.part_file();
    bool const is_program = !is_part_file && bool(layout_.info->files().file_flags(lt::file_index_t(file)) &
                                                  lt::file_storage::flag_executable);
    auto const descriptor =
        std::make_shared<Descriptor const>(folder.create(path, is_program ? ACCESSPERMS : DEFFILEMODE));
    owner_->use_also({key_of(stamp_of(*descriptor)), Use::data});
    try {
        if (!is_part_file && ftruncate(descriptor->get(), layout_.size_of(file)) != 0) {
            throw FileFailure("create", path);
        }
        for (auto const piece : is_part_file ? std::vector<int>() : pieces_in_parts(file)) {
            auto const [in_piece, in_file, size] = layout_.overlap(piece, file);
            std::vector<char> bytes(size);
            read_at(*open(layout_.part_file(), false), *offset_in_parts(piece) + in_piece, bytes, {});
            write_at(*descriptor, in_file, bytes, {});
        }
    } catch (FileFailure const&) {
        folder.remove(path);
        throw;
    }
    owner_->hold(file, {Claim::created, stamp_of(*descriptor), true});
    being_written_.insert(file);
    queue_.drive->keep_open({this, file, true, descriptor});
}

std::int64_t FileAccess::make_room_in_parts(int piece) {
    if (!offset_in_parts(piece)) {
        if (!owner_->holding(layout_.part_file())) {
            if (!open_folder().look(layout_.path_of(layout_.part_file())).obstacle.empty()) {
                throw FileFailure("create", layout_.folder, EBUSY); // the survey has left it alone, and would again
            }
            create(layout_.part_file());
        }
        auto const entry = part_index_.entry_for(piece);
        write_to(layout_.part_file(), entry.offset, entry.bytes, true);
        std::scoped_lock const lock(mutex_);
        part_index_.add(piece);
    }
    return *offset_in_parts(piece);
}

std::optional<AccessError> FileAccess::create_due_files() {
    int file = 0;
    return guarded(file, [&] {
        bool needs_parts = false;
        for (; file < layout_.part_file(); ++file) {
            if (layout_.is_padding(file) || owner_->holding(file)) {
                continue;
            }
            if (is_wanted(file) && layout_.size_of(file) == 0) {
                unless_read_only([&] { create(file); });
            } else if (is_wanted(file) && !pieces_in_parts(file).empty()) {
                create(file);
            }
            needs_parts |= !is_wanted(file);
        }
        if (!needs_parts && owner_->holding(file)) {
            rest();
            if (!unless_read_only([&] { open_folder().remove(layout_.path_of(file)); })) {
                return true;
            }
            owner_->change({{file, std::nullopt}});
            std::scoped_lock const lock(mutex_);
            part_index_ = PartIndex(*layout_.info);
        }
        return true;
    });
}

void FileAccess::patrol() {
    int file = 0;
    std::ignore = guarded(file, [&] {
        auto files = queue_.drive->close_all(this);
        std::set<int> idle;
        std::ranges::set_difference(being_written_, std::exchange(lately_written_, {}),
                                    std::inserter(idle, idle.end()));
        take_stamps(idle);
        for (int turn = 0; turn < std::min(files_per_patrol, layout_.part_file() + 1); ++turn) {
            files.push_back(next_patrolled_);
            next_patrolled_ = (next_patrolled_ + 1) % (layout_.part_file() + 1);
        }
        auto const folder = open_folder();
        for (auto const each : files) {
            auto const holding = owner_->holding(each);
            if ((!holding && !is_wanted(each)) || layout_.link_text(each)) {
                continue;
            }
            // What appears in the place of a missing file may be that file, brought back.
            auto const sight = folder.look(layout_.path_of(each));
            if (holding ? !holding->fits(sight.stamp) : !sight.obstacle.empty()) {
                disturb();
            }
            if (holding) {
                notice_touch(each, *holding, sight.stamp);
            }
        }
        return true;
    });
}

void FileAccess::rest() {
    queue_.drive->close_all(this);
    take_stamps(std::set(being_written_));
    if (has_ended_) {
        being_written_.clear(); // the next survey owns the holdings from here on
    }
}

/// A file that cannot be reached stays marked as being written, and the next survey checks it.
void FileAccess::take_stamps(std::set<int> const& files) {
    FileOwner::Changes stamped;
    for (auto const file : files) {
        auto const holding = *owner_->holding(file);
        if (auto const stamp = stamp_at(layout_.folder / layout_.path_of(file)); stamp && holding.fits(*stamp)) {
            stamped[file] = {holding.claim, *stamp};
            being_written_.erase(file);
            if (file != layout_.part_file()) {
                // The new stamp covers also what another program wrote beside us.
                auto const [first, last] = layout_.pieces_of(file);
                fresh_hashes_->forget(p2p::running_clock(), first, last);
                std::scoped_lock const lock(mutex_);
                touched_.erase(file);
            }
        }
    }
    owner_->change(std::move(stamped));
}

void FileAccess::complete() {
    std::ignore = create_due_files();
    rest();
    FileOwner::Changes proven;
    for (auto const& [file, holding] : owner_->holdings()) {
        if (!holding.is_owned() && is_wanted(file) && holding.stamp.size == layout_.size_of(file)) {
            proven[file] = {Claim::adopted, holding.stamp};
        }
    }
    owner_->change(std::move(proven));
}

} // namespace quid::node
