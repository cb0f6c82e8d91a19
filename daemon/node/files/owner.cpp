#include "quid/daemon/node/files/owner.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

std::string hidden_name(lt::torrent_info const& info, std::string_view ending) {
    auto const hash = info.info_hashes().get_best();
    return fmt::format(".{}.{}", to_hex(as_bytes({hash.data(), hash.size()})), ending);
}

} // namespace

int Layout::part_file() const {
    return info->num_files();
}

std::string Layout::path_of(int file) const {
    return file == part_file() ? hidden_name(*info, "parts") : info->files().file_path(lt::file_index_t(file));
}

std::int64_t Layout::size_of(int file) const {
    return info->files().file_size(lt::file_index_t(file));
}

bool Layout::is_padding(int file) const {
    return file != part_file() && info->files().pad_file_at(lt::file_index_t(file));
}

std::pair<int, int> Layout::pieces_of(int file) const {
    auto const start = info->files().file_offset(lt::file_index_t(file));
    auto const first = static_cast<int>(start / info->piece_length());
    return {first,
            size_of(file) == 0 ? first - 1 : static_cast<int>((start + size_of(file) - 1) / info->piece_length())};
}

Layout::Overlap Layout::overlap(int piece, int file) const {
    auto const piece_start = std::int64_t{piece} * info->piece_length();
    auto const file_start = info->files().file_offset(lt::file_index_t(file));
    auto const start = std::max(piece_start, file_start);
    auto const end = std::min(piece_start + info->piece_length(), file_start + size_of(file));
    return {start - piece_start, start - file_start, end - start};
}

std::optional<std::string> Layout::link_text(int file) const {
    auto const& files = info->orig_files();
    lt::file_index_t const index(file);
    if (file == part_file() || size_of(file) > 0 || !(files.file_flags(index) & lt::file_storage::flag_symlink)) {
        return std::nullopt;
    }
    // libtorrent has made sure that the target is within the torrent.
    return std::filesystem::path(files.symlink(index))
        .lexically_relative(std::filesystem::path(files.file_path(index)).parent_path());
}

std::string Layout::scratch_name() const {
    return hidden_name(*info, "copying");
}

FileOwner::FileOwner(std::int64_t torrent, Holdings holdings, FileRegister& all, Save save)
    : torrent_(torrent), register_(all), save_(std::move(save)), holdings_(std::move(holdings)) {}

Holdings FileOwner::holdings() const {
    std::scoped_lock const lock(mutex_);
    return holdings_;
}

std::optional<Holding> FileOwner::holding(int file) const {
    std::scoped_lock const lock(mutex_);
    auto const found = holdings_.find(file);
    return found == holdings_.end() ? std::nullopt : std::optional(found->second);
}

void FileOwner::change(Changes changes) {
    std::unique_lock lock(mutex_);
    for (auto const& [file, holding] : changes) {
        if (holding) {
            holdings_[file] = *holding;
        } else {
            holdings_.erase(file);
        }
    }
    changes.merge(std::exchange(unsaved_, {}));
    lock.unlock();
    if (!changes.empty() && !save_(changes)) {
        lock.lock();
        unsaved_ = std::move(changes);
    }
}

void FileOwner::reset(Holdings holdings) {
    std::scoped_lock const lock(mutex_);
    holdings_ = std::move(holdings);
    unsaved_.clear();
}

void FileOwner::announce(Layout const& layout, std::vector<Stamp> const& presumed) {
    std::vector<FileUse> uses;
    std::ranges::transform(presumed, std::back_inserter(uses),
                           [](Stamp const& stamp) { return FileUse{key_of(stamp), Use::data}; });
    for (int file = 0; file <= layout.part_file(); ++file) {
        auto const held = holding(file);
        if (held || (file < layout.part_file() && !layout.is_padding(file))) {
            uses.push_back({key_of(layout.folder / layout.path_of(file)), held ? Use::name : Use::considers});
        }
        if (held && held->stamp.inode != 0) {
            uses.push_back({key_of(held->stamp), Use::data});
        }
    }
    std::ignore = use_only(uses);
}

bool FileOwner::use_only(std::vector<FileUse> const& uses) {
    std::scoped_lock const lock(mutex_);
    return is_retired_ || register_.replace(torrent_, uses);
}

void FileOwner::use_also(FileUse const& use) {
    std::scoped_lock const lock(mutex_);
    if (!is_retired_) {
        register_.add(torrent_, use);
    }
}

void FileOwner::retire() {
    std::scoped_lock const lock(mutex_);
    is_retired_ = true;
    register_.erase(torrent_);
}

bool FileOwner::is_taken(Layout const& layout, Folder const& folder, std::string const& path,
                         Sight const& sight) const {
    auto const is_used = [&](FileKey key) { return !register_.others(torrent_, key, Use::name).empty(); };
    return is_used(key_of(layout.folder / path)) || is_used(key_of(folder.path() / path)) ||
           (sight.kind == Sight::Kind::file && is_used(key_of(sight.stamp)));
}

std::set<std::int64_t> FileOwner::dependants(Layout const& layout, Folder const& folder, std::string const& path,
                                             Sight const& sight) const {
    auto others = register_.others(torrent_, key_of(layout.folder / path), Use::considers);
    others.merge(register_.others(torrent_, key_of(folder.path() / path), Use::considers));
    if (sight.kind == Sight::Kind::file && sight.link.empty() && !sight.has_hard_links) {
        others.merge(register_.others(torrent_, key_of(sight.stamp), Use::data));
    }
    return others;
}

} // namespace quid::node
