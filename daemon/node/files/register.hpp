// Which torrents use which files.
#pragma once

#include "quid/daemon/node/files/holding.hpp"

#include <filesystem>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

namespace quid::node {

/// The hash of a file's path or of its identity. Two that collide only make Quid keep away from a file.
enum class FileKey : std::uint64_t {};
[[nodiscard]] FileKey key_of(std::filesystem::path const& path);
[[nodiscard]] FileKey key_of(Stamp const& stamp);

enum class Use : std::uint8_t {
    /// The torrent has this path, and has not yet found out whether the file there is its own.
    considers,
    /// It holds the file at this path, or will create it.
    name,
    /// It holds the file with this identity.
    data,
};

struct FileUse {
    FileKey key{};
    Use use{};
    /// It will write there, so no other torrent may have been there first.
    bool must_be_first = false;
};

/// Any thread may use it. Torrents go by their ids.
class FileRegister {
public:
    /// Changes nothing and returns false if another torrent came first.
    bool replace(std::int64_t torrent, std::vector<FileUse> const& uses);
    void add(std::int64_t torrent, FileUse const& use);
    void erase(std::int64_t torrent) { replace(torrent, {}); }

    /// The other torrents that make at least this use of the file.
    [[nodiscard]] std::set<std::int64_t> others(std::int64_t torrent, FileKey key, Use least) const;
    /// The other torrents that hold any file that this one holds, under whatever name.
    [[nodiscard]] std::vector<std::int64_t> sharers(std::int64_t torrent) const;

private:
    struct User {
        std::int64_t torrent = 0;
        Use use{};
    };

    [[nodiscard]] bool comes_first(std::int64_t torrent, std::vector<FileUse> const& uses) const;
    void enter(std::int64_t torrent, FileUse const& use);
    void count_sharing(std::int64_t torrent, FileKey key, int change);

    mutable std::mutex mutex_;
    std::unordered_multimap<FileKey, User> users_;
    std::map<std::int64_t, std::vector<FileKey>> keys_;
    /// How many files each pair of torrents shares.
    std::map<std::pair<std::int64_t, std::int64_t>, int> shared_;
};

} // namespace quid::node
