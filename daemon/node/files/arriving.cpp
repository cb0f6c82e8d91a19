#include "quid/daemon/node/files/arriving.hpp"

#include "quid/daemon/node/files/paths.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

/// A number that the download took to keep out of another's way in the folder for incomplete files is not kept.
std::string unnumbered_top(std::string const& top, std::string const& own, NameOf kind) {
    auto plain = without_colons(own);
    for (int number = 1; top.find(" (") != std::string::npos && number <= highest_name_number; ++number) {
        if (top == numbered(plain, number, kind)) {
            return plain;
        }
    }
    return top;
}

std::map<int, std::string> finished_paths(Layout const& layout, std::vector<bool> const& wanted, int number) {
    std::map<int, std::string> paths;
    std::map<std::string, std::string> new_tops;
    for (int file = 0; file < layout.part_file(); ++file) {
        if (layout.is_padding(file)) {
            continue;
        }
        auto const marked = layout.path_of(file);
        std::string const path(wanted[file] ? without_unfinished_mark(*layout.info, file, marked)
                                            : std::string_view(marked));
        auto const top = path.substr(0, path.find('/'));
        auto const [renamed, is_new] = new_tops.try_emplace(top);
        if (is_new) {
            auto const kind = top == path ? NameOf::file : NameOf::folder;
            auto const name = unnumbered_top(top, layout.info->orig_files().name(), kind);
            renamed->second = number == 0 ? name : numbered(name, number, kind);
        }
        paths[file] = renamed->second + path.substr(top.size());
    }
    return paths;
}

} // namespace

std::string_view without_unfinished_mark(lt::torrent_info const& info, int file, std::string_view path) {
    for (std::string_view const mark : {".part", ".!qB"}) {
        if (path.ends_with(mark) && !path.substr(0, path.size() - mark.size()).ends_with('/') && path != mark &&
            !info.orig_files().file_path(lt::file_index_t(file)).ends_with(mark)) {
            return path.substr(0, path.size() - mark.size());
        }
    }
    return path;
}

Result<std::map<int, std::string>> paths_on_arrival(Move move, std::vector<bool> const& wanted) try {
    Folder const target(move.new_folder);
    Layout const new_layout{move.new_folder, move.layout.info};
    bool const stays_in_folder = Folder(move.layout.folder).stamp().is_same_file(target.stamp());
    auto const is_unchanged = [&](auto const& entry) { return entry.second == move.layout.path_of(entry.first); };
    auto const is_taken = [&](auto const& entry) {
        return move.owner->holding(entry.first) && !(stays_in_folder && is_unchanged(entry)) &&
               (!target.look(entry.second).obstacle.empty() ||
                move.owner->is_taken(new_layout, target, entry.second, {}));
    };
    for (int number = 0; number <= highest_name_number; ++number) {
        move.new_paths = finished_paths(move.layout, wanted, number);
        if (std::ranges::none_of(move.new_paths, is_taken)) {
            std::erase_if(move.new_paths, is_unchanged);
            QUID_CHECK(check_moves({move}));
            return move.new_paths;
        }
    }
    return fail("no name is free for it there");
} catch (std::runtime_error const& failure) {
    return fail("{}", failure.what());
}

} // namespace quid::node
