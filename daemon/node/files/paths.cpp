#include "quid/daemon/node/files/paths.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/names/unicode.hpp"

#include <fmt/format.h>
#include <libtorrent/torrent_info.hpp>

#include <climits>

namespace quid::node {

std::string without_colons(std::string name) {
    std::ranges::replace(name, ':', '_');
    return name;
}

std::string numbered(std::string const& name, int number, NameOf kind) {
    constexpr std::size_t longest_ending = 16;
    constexpr std::string_view archive = ".tar";
    auto end = name.rfind('.');
    if (kind == NameOf::folder || end == std::string::npos || end == 0 || name.size() - end > longest_ending) {
        end = name.size();
    } else if (end > archive.size() && std::string_view(name).substr(0, end).ends_with(archive)) {
        end -= archive.size();
    }
    auto const tail = fmt::format(" ({}){}", number, name.substr(end));
    auto const continues_a_letter = [&](std::size_t at) {
        return (static_cast<unsigned char>(name[at]) & 0xc0U) == 0x80U;
    };
    if (end + tail.size() > NAME_MAX) {
        for (end = NAME_MAX - tail.size(); end > 0 && continues_a_letter(end);) {
            --end;
        }
    }
    return name.substr(0, end) + tail;
}

Paths::Paths(Layout const& layout) : layout_(layout) {
    for (int file = 0; file < layout.part_file(); ++file) {
        used_.insert(paths_.emplace_back(layout.path_of(file)));
    }
}

std::map<int, std::string> Paths::renamed() const {
    std::map<int, std::string> renamed;
    for (int file = 0; file < layout_.part_file(); ++file) {
        if (is_renamed(file)) {
            renamed[file] = paths_[file];
        }
    }
    return renamed;
}

void Paths::set(int file, std::string path) {
    used_.insert(path);
    paths_[file] = std::move(path);
}

std::string Paths::with_number(int file, std::size_t depth, int number) const {
    if (number > highest_name_number) {
        throw FileFailure("find a free name for", layout_.folder / layout_.path_of(file), EEXIST);
    }
    auto names = split(paths_[file], '/');
    auto const own = split(layout_.path_of(file), '/')[depth];
    names[depth] = numbered(depth == 0 && drops_colons_ ? without_colons(own) : own, number,
                            depth + 1 == names.size() ? NameOf::file : NameOf::folder);
    return fmt::format("{}", fmt::join(names, "/"));
}

void Paths::number_root() {
    ++root_number_;
    used_.clear();
    for (int file = 0; file < layout_.part_file(); ++file) {
        if (!layout_.is_padding(file)) {
            set(file, with_number(file, 0, root_number_));
        }
    }
}

bool Paths::drop_root_colons() {
    auto const has_colon = [](std::string const& path) { return path.find(':') < path.find('/'); };
    if (drops_colons_ || std::ranges::none_of(paths_, has_colon)) {
        return false;
    }
    drops_colons_ = true;
    used_.clear();
    for (int file = 0; file < layout_.part_file(); ++file) {
        if (!layout_.is_padding(file)) {
            auto const path = layout_.path_of(file);
            auto const root = path.substr(0, path.find('/'));
            set(file, without_colons(root) + path.substr(root.size()));
        }
    }
    return true;
}

bool Paths::restore_root_colons(Folder const& folder) {
    auto const& own = layout_.info->orig_files().name();
    auto const plain = without_colons(own);
    if (plain == own || folder.look(plain).kind != Sight::Kind::nothing ||
        folder.look(own).kind == Sight::Kind::nothing) {
        return false;
    }
    bool has_restored = false;
    for (int file = 0; file < layout_.part_file(); ++file) {
        if (!layout_.is_padding(file) && (paths_[file] + '/').starts_with(plain + '/')) {
            set(file, own + paths_[file].substr(plain.size()));
            has_restored = true;
        }
    }
    return has_restored;
}

void Paths::number(int file, std::string const& obstacle) {
    auto const depth = std::ranges::count(obstacle.empty() ? paths_[file] : obstacle, '/');
    auto path = paths_[file];
    while (used_.contains(path)) {
        path = with_number(file, depth, ++numbers_[file]);
    }
    set(file, std::move(path));
}

bool Paths::respell(int file, Folder const& folder) {
    std::string path;
    for (auto const& name : split(paths_[file], '/')) {
        path += path.empty() ? "" : "/";
        auto const others = other_spellings(name);
        auto const is_there = [&](std::string const& spelling) {
            return spelling.size() <= NAME_MAX && folder.look(path + spelling).kind != Sight::Kind::nothing;
        };
        auto const other = others.empty() || is_there(name) ? others.end() : std::ranges::find_if(others, is_there);
        path += other == others.end() ? name : *other;
    }
    if (used_.contains(path)) {
        return false;
    }
    set(file, std::move(path));
    return true;
}

} // namespace quid::node
