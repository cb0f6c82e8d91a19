#pragma once

#include "quid/daemon/node/files/owner.hpp"

#include <unordered_set>

namespace quid::node {

enum class NameOf { file, folder };

constexpr int highest_name_number = 1000;

/// Sonarr and its like look for a download under this name.
[[nodiscard]] std::string without_colons(std::string name);

/// As a browser numbers its downloads: "film (2).mkv", or "Season 1.5 (2)" for a folder. It fits the file system.
[[nodiscard]] std::string numbered(std::string const& name, int number, NameOf kind);

/// A torrent's paths while a survey looks for free ones. No two of them become the same.
class Paths {
public:
    /// The layout must outlive it.
    explicit Paths(Layout const& layout);

    [[nodiscard]] std::string const& operator[](int file) const { return paths_[file]; }
    [[nodiscard]] bool is_renamed(int file) const { return paths_[file] != layout_.path_of(file); }
    [[nodiscard]] std::map<int, std::string> renamed() const;

    /// Gives the next number to the file or folder that holds the whole torrent.
    void number_root();
    /// Takes the colons out of the name of that file or folder. Returns whether it had any.
    [[nodiscard]] bool drop_root_colons();
    /// Puts them back, if only that name is in the folder. Returns whether it did.
    [[nodiscard]] bool restore_root_colons(Folder const& folder);
    /// Numbers the start of one file's path that is in its way, or without one, for the file's own name.
    void number(int file, std::string const& obstacle);
    /// Follows what lies in the folder under another Unicode form of the same name. Returns whether it found any.
    [[nodiscard]] bool respell(int file, Folder const& folder);

private:
    [[nodiscard]] std::string with_number(int file, std::size_t depth, int number) const;
    void set(int file, std::string path);

    Layout const& layout_;
    std::vector<std::string> paths_;
    std::unordered_set<std::string> used_;
    int root_number_ = 0;
    bool drops_colons_ = false;
    std::map<int, int> numbers_;
};

} // namespace quid::node
