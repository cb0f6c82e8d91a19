#pragma once

#include "quid/daemon/node/files/folder.hpp"
#include "quid/daemon/node/files/register.hpp"

#include <libtorrent/fwd.hpp>

#include <functional>

namespace quid::node {

/// Where a torrent's files lie, or would lie.
struct Layout {
    std::filesystem::path folder;
    /// Its paths are the ones on disk.
    std::shared_ptr<lt::torrent_info const> info;

    /// The index that stands for the part file, which keeps the ends of files that are not wanted.
    [[nodiscard]] int part_file() const;
    [[nodiscard]] std::string path_of(int file) const;
    [[nodiscard]] std::int64_t size_of(int file) const;
    [[nodiscard]] bool is_padding(int file) const;
    /// The first and the last piece that reach into the file. For an empty one, the last is below the first.
    [[nodiscard]] std::pair<int, int> pieces_of(int file) const;
    struct Overlap {
        std::int64_t in_piece = 0;
        std::int64_t in_file = 0;
        std::int64_t size = 0;
    };
    [[nodiscard]] Overlap overlap(int piece, int file) const;
    /// What it points to, if the torrent lists the file as a symbolic link.
    [[nodiscard]] std::optional<std::string> link_text(int file) const;
    /// The name of a copy that is under way.
    [[nodiscard]] std::string scratch_name() const;
};

/// One torrent's claims on files. Surveying, writing, moving and deleting all go by it. Any thread may use it.
class FileOwner {
public:
    /// A file with no holding is no longer held.
    using Changes = std::map<int, std::optional<Holding>>;
    /// Returns false if the store cannot be written.
    using Save = std::function<bool(Changes const&)>;

    FileOwner(std::int64_t torrent, Holdings holdings, FileRegister& all, Save save);

    [[nodiscard]] Holdings holdings() const;
    [[nodiscard]] std::optional<Holding> holding(int file) const;
    /// Stores them before it returns, so that a kill leaves no written file without its owner. What a full store has
    /// not taken goes with the next call, even one with no changes. One thread at a time may call it.
    void change(Changes changes);
    void hold(int file, Holding const& holding) { change({{file, holding}}); }
    /// The caller stores them.
    void reset(Holdings holdings);

    /// Keeps other torrents from moving or deleting what lies at this one's paths, before it has looked there.
    /// `presumed` are the files there that it takes for its data until a check has told.
    void announce(Layout const& layout, std::vector<Stamp> const& presumed = {});
    /// Returns false if another torrent came first.
    [[nodiscard]] bool use_only(std::vector<FileUse> const& uses);
    void use_also(FileUse const& use);
    /// The torrent was removed. What it still finds or creates no longer counts as used.
    void retire();

    /// Whether another torrent holds the file at this path, or will create it.
    [[nodiscard]] bool is_taken(Layout const& layout, Folder const& folder, std::string const& path,
                                Sight const& sight) const;
    /// The other torrents that might lose data if this name were moved or deleted.
    [[nodiscard]] std::set<std::int64_t> dependants(Layout const& layout, Folder const& folder, std::string const& path,
                                                    Sight const& sight) const;

private:
    std::int64_t torrent_;
    FileRegister& register_;
    Save save_;

    mutable std::mutex mutex_;
    Holdings holdings_;
    Changes unsaved_;
    bool is_retired_ = false;
};

} // namespace quid::node
