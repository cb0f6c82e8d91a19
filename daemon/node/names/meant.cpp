#include "quid/daemon/node/names/meant.hpp"

#include "quid/daemon/node/names/unicode.hpp"

#include <libtorrent/bdecode.hpp>
#include <libtorrent/bencode.hpp>
#include <libtorrent/entry.hpp>
#include <libtorrent/file_storage.hpp>

#include <map>
#include <set>

namespace quid::node {
namespace {

/// The value of `key`, unless the dictionary repeats it in UTF-8.
lt::entry* only_in_legacy(lt::entry& dictionary, std::string const& key) {
    bool const needed = dictionary.type() == lt::entry::dictionary_t && dictionary.find_key(key + ".utf-8") == nullptr;
    return needed ? dictionary.find_key(key) : nullptr;
}

std::vector<std::string*> legacy_names_in(lt::entry& info) {
    std::vector<std::string*> names;
    auto const take = [&](lt::entry* name) {
        if (name != nullptr && name->type() == lt::entry::string_t) {
            names.push_back(&name->string());
        }
    };
    take(only_in_legacy(info, "name"));
    if (auto* const files = info.find_key("files"); files != nullptr && files->type() == lt::entry::list_t) {
        for (auto& file : files->list()) {
            if (auto* const path = only_in_legacy(file, "path"); path != nullptr && path->type() == lt::entry::list_t) {
                std::ranges::for_each(path->list(), [&](lt::entry& part) { take(&part); });
            }
        }
    }
    return names;
}

/// The first file with a path keeps it. A later one, or one that has a folder's path, gets a number.
std::vector<std::string> distinct_paths(lt::file_storage const& files) {
    std::vector<std::string> paths;
    for (auto const file : files.file_range()) {
        paths.push_back(files.pad_file_at(file) ? "" : files.file_path(file));
    }
    // Not hashed, since the torrent's author chooses the keys.
    std::set<std::string_view> folders;
    for (std::string_view folder : paths) {
        while (folder.rfind('/') != std::string_view::npos &&
               folders.insert(folder = folder.substr(0, folder.rfind('/'))).second) {
        }
    }
    std::set<std::string> taken;
    auto const take = [&](std::string const& path) { return !folders.contains(path) && taken.insert(path).second; };
    std::vector<std::size_t> repeats;
    for (std::size_t file = 0; file < paths.size(); ++file) {
        if (!paths[file].empty() && !take(paths[file])) {
            repeats.push_back(file);
        }
    }
    auto distinct = paths;
    std::map<std::string_view, std::int64_t> last_numbers;
    for (auto const file : repeats) {
        do {
            distinct[file] = numbered(paths[file], ++last_numbers[paths[file]]);
        } while (!take(distinct[file]));
    }
    return distinct;
}

} // namespace

std::optional<std::string> info_in_utf8(lt::bdecode_node const& metainfo) {
    auto const label = metainfo.dict_find_string_value("encoding");
    auto const info = metainfo.dict_find_dict("info");
    // v2 is always in UTF-8.
    if (!info || info.dict_find("file tree") || label == "UTF-8") {
        return std::nullopt;
    }
    auto encoding = LegacyEncoding::called({label.data(), label.size()});
    if (!encoding) {
        return std::nullopt;
    }
    lt::entry converted(info);
    auto const names = legacy_names_in(converted);
    // Editors keep an old torrent's label when they save its names in UTF-8.
    if (std::ranges::all_of(names, [](auto const* name) { return is_utf8(*name); })) {
        return std::nullopt;
    }
    for (auto* const name : names) {
        *name = encoding->to_utf8(*name);
    }
    std::string bencoded;
    lt::bencode(std::back_inserter(bencoded), converted);
    return bencoded;
}

Placement placement_as_meant(lt::file_storage const& given, lt::file_storage const& meant) {
    Placement placement;
    if (meant.name() != given.name()) {
        placement.name = meant.name();
    }
    auto paths = distinct_paths(meant);
    for (auto const file : given.file_range()) {
        auto& path = paths[static_cast<int>(file)];
        if (!given.pad_file_at(file) && !path.empty() && path != given.file_path(file)) {
            placement.renamed.push_back({static_cast<int>(file), std::move(path)});
        }
    }
    return placement;
}

std::string numbered(std::string_view path, std::int64_t number) {
    auto const last = path.find_last_of("./");
    auto const extension = last != std::string_view::npos && last > 0 && path[last] == '.' ? last : path.size();
    return fmt::format("{}.{}{}", path.substr(0, extension), number, path.substr(extension));
}

} // namespace quid::node
