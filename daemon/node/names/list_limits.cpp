#include "quid/daemon/node/names/list_limits.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/names/meant.hpp"

#include <boost/crc.hpp>
#include <libtorrent/bdecode.hpp>
#include <libtorrent/file_storage.hpp>

#include <climits>
#include <map>

namespace quid::node {
namespace {

/// Walks one of the two lists that a torrent can have.
class ListWalk {
public:
    Result<> v1(lt::bdecode_node const& files) {
        for (int i = 0; files && i < files.list_size(); ++i) {
            auto const file = files.list_at(i);
            if (file.type() != lt::bdecode_node::dict_t) {
                continue;
            }
            auto const path = file.dict_find_list(file.dict_find_list("path.utf-8") ? "path.utf-8" : "path");
            auto const parts = path ? path.list_size() : 0;
            Place place;
            for (int part = 0; part < parts && place.path_bytes <= max_path_bytes; ++part) {
                auto const name = path.list_at(part);
                place =
                    step(place, name.type() == lt::bdecode_node::string_t ? name.string_value() : "", part + 1 < parts);
            }
            QUID_CHECK(add_file(place, file));
        }
        return {};
    }

    Result<> v2(lt::bdecode_node const& tree) { return v2_folder(tree, {}); }

private:
    struct Place {
        std::size_t folder = 0;
        std::size_t path_bytes = 0;
    };

    /// The decoder has bounded the depth.
    Result<> v2_folder(lt::bdecode_node const& tree, Place place) {
        for (int i = 0; tree.type() == lt::bdecode_node::dict_t && i < tree.dict_size(); ++i) {
            auto const [name, inside] = tree.dict_at(i);
            if (inside.type() != lt::bdecode_node::dict_t) {
                continue;
            }
            auto const file = inside.dict_size() == 1 ? inside.dict_find_dict("") : lt::bdecode_node();
            QUID_CHECK(file ? add_file(step(place, name, false), file) : v2_folder(inside, step(place, name, true)));
        }
        return {};
    }

    Place step(Place from, lt::string_view name, bool is_folder) {
        from.path_bytes += std::min<std::size_t>(name.size(), NAME_MAX) + 1; // longer names are cut
        if (is_folder) {
            from.folder = folders_.try_emplace({from.folder, name}, folders_.size() + 1).first->second;
        }
        return from;
    }

    Result<> add_file(Place place, lt::bdecode_node const& file) {
        auto const target = file.dict_find_list("symlink path");
        Place linked;
        for (int part = 0; target && part < target.list_size(); ++part) {
            if (target.list_at(part).type() != lt::bdecode_node::string_t) {
                return fail("it has a link that leads to no name");
            }
            linked = step(linked, target.list_at(part).string_value(), false);
        }
        if (std::max(place.path_bytes, linked.path_bytes) > max_path_bytes) {
            return fail("it has a path of more than {} bytes", max_path_bytes);
        }
        if (all_path_bytes_ += place.path_bytes; all_path_bytes_ > max_bytes_of_all_paths) {
            return fail("its paths have more than {} together", format_size(max_bytes_of_all_paths));
        }
        if (target && ++links_ > max_links) {
            return fail("it has more than {} symbolic links", max_links);
        }
        return check_file_count(++files_, std::ssize(folders_));
    }

    std::map<std::pair<std::size_t, lt::string_view>, std::size_t> folders_;
    std::int64_t files_ = 0;
    std::size_t all_path_bytes_ = 0;
    int links_ = 0;
};

/// What libtorrent tells paths apart by.
std::uint32_t checksum_ignoring_case(std::string_view path) {
    boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc32c;
    auto const lower = lower_case(path);
    crc32c.process_bytes(lower.data(), lower.size());
    return crc32c.checksum();
}

} // namespace

Result<> check_file_count(std::int64_t files, std::int64_t folders) {
    if (files * folders > max_files_times_folders) {
        return fail("it has at least {} files in {} folders, and those numbers multiplied may be {} at most", files,
                    folders, max_files_times_folders);
    }
    return {};
}

Result<> check_file_list(lt::bdecode_node const& info) {
    QUID_CHECK(ListWalk().v1(info.dict_find_list("files")));
    return ListWalk().v2(info.dict_find_dict("file tree"));
}

// Counts the steps that libtorrent will take, since names that are numbered already or share a checksum cost as much.
Result<> check_repeated_names(lt::file_storage const& files) {
    struct Seen {
        lt::file_index_t first;
        std::int64_t times = 0;
        std::int64_t number = 0;
    };
    constexpr std::int64_t usual_path_bytes = 128;
    std::map<std::uint32_t, Seen> seen;
    std::int64_t steps = 0;
    for (auto const file : files.file_range()) {
        auto const path = files.file_path(file);
        auto& [first, times, number] = seen.try_emplace(checksum_ignoring_case(path), Seen{file}).first->second;
        bool const is_same_padding = files.pad_file_at(file) && files.pad_file_at(first) &&
                                     files.file_size(file) == files.file_size(first) && path == files.file_path(first);
        if (first == file || (is_same_padding && times == 0)) {
            continue;
        }
        do {
            ++number;
        } while (!seen.try_emplace(checksum_ignoring_case(numbered(path, number)), Seen{file}).second);
        steps += (number + ++times) * (1 + std::ssize(path) / usual_path_bytes);
        if (steps > max_files_of_one_name * (max_files_of_one_name - 1)) {
            return fail("too many of its files have one name, such as {}", printable(path.substr(0, 200)));
        }
    }
    return {};
}

} // namespace quid::node
