#include "quid/daemon/node/playing/playback.hpp"

#include "quid/base/hash.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/node/files/arriving.hpp"
#include "quid/daemon/node/methods/methods.hpp"
#include "quid/daemon/node/playing/media_type.hpp"
#include "quid/daemon/rpc/access.hpp"
#include "quid/daemon/rpc/schema/playing.hpp"
#include "quid/daemon/rpc/server.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

constexpr std::string_view type_of_other_files = "application/octet-stream";
/// For a piece to come, and for a paused player to read on. A player that is cut off asks again.
constexpr Duration patience_with_players = std::chrono::hours(1);

/// A new password ends all links. The feeds' key is mixed in, so that a link is no way to try out passwords.
Result<std::string> key_of_file(std::filesystem::path const& folder, std::string const& hash, std::int64_t file) {
    QUID_TRY(access, rpc::read_access(folder));
    using FileKey = FixedSecret<struct FileKeyTag, 16>;
    return to_hex(derive<FileKey>(as_bytes(access.feed_key + access.password), "quid file link", hash, file));
}

/// One of a torrent's files, as `quid show` lists them.
struct ListedFile {
    /// libtorrent's.
    lt::file_index_t index;
    std::string name;
    std::int64_t size = 0;
    bool is_wanted = false;
};

std::vector<ListedFile> listed_files(Torrent const& torrent) {
    auto const& storage = torrent.info->files();
    std::vector<ListedFile> files;
    files.reserve(torrent.file_count);
    for (lt::file_index_t const index : real_files(*torrent.info)) {
        std::string const name(storage.file_name(index));
        files.push_back({index, std::string(without_unfinished_mark(*torrent.info, static_cast<int>(index), name)),
                         storage.file_size(index), torrent.file_choice(files.size()).wanted});
    }
    return files;
}

/// Why the bytes of a file from `begin` to `end` will not all come, if they will not.
std::optional<std::string> obstacle_to(Torrent const& torrent, ListedFile const& file, std::int64_t begin,
                                       std::int64_t end) {
    if (torrent.files.trouble) {
        return torrent.wait().message.empty() ? "Its files cannot be read." : torrent.wait().message;
    }
    if (begin >= end || (file.is_wanted && torrent.is_wanted_running()) || torrent.is_checking() ||
        torrent.is_moving()) {
        return std::nullopt;
    }
    auto const held = pieces_held(torrent);
    auto const last = torrent.info->map_file(file.index, end - 1, 0).piece;
    for (auto piece = torrent.info->map_file(file.index, begin, 0).piece; piece <= last; ++piece) {
        if (piece >= held.end_index() || !held[piece]) {
            return file.is_wanted ? "The torrent is paused, so the missing part of this file will not come."
                                  : "This file is not among those to download, so its missing part will not come.";
        }
    }
    return std::nullopt;
}

Result<api::FileLink> link_to_file(Library& library, api::GetFileLink const& request) {
    auto const selected = select_torrents(library.torrents(), request.torrents);
    if (selected.size() != 1) {
        return fail("name exactly one torrent to play");
    }
    auto const& torrent = *selected.front();
    if (!torrent.info) {
        return fail("the list of this torrent's files has not come yet");
    }
    auto const files = listed_files(torrent);
    auto const best = std::ranges::max_element(files, std::less(), [](ListedFile const& file) {
        return std::tuple(media_type_of(file.name).has_value(), file.is_wanted, file.size);
    });
    auto const number = request.file.value_or(best - files.begin());
    if (number >= std::ssize(files)) {
        return fail("there is no such file: this torrent has {}", files.size());
    }
    auto const& file = files[number];
    QUID_TRY(key, key_of_file(library.folder(), torrent.hash(), number));
    return api::FileLink{
        fmt::format("{}{}/{}/{}/{}", rpc::play_path, torrent.hash(), number, key, http::percent_encoded(file.name)),
        number, file.name, std::string(media_type_of(file.name).value_or(type_of_other_files)),
        obstacle_to(torrent, file, 0, file.size)};
}

// The web page has the same origin, so nothing that a torrent holds may be shown as a page.
http::Headers headers_for(ListedFile const& file, std::string const& version) {
    auto const type = media_type_of(file.name);
    return {{"Content-Type", std::string(type.value_or(type_of_other_files))},
            {"Content-Disposition",
             fmt::format("{}; filename*=UTF-8''{}", type ? "inline" : "attachment", http::percent_encoded(file.name))},
            {"Content-Security-Policy", "default-src 'none'; media-src 'self'; frame-ancestors 'none'"},
            {"X-Content-Type-Options", "nosniff"},
            {"Referrer-Policy", "no-referrer"},
            {"Cache-Control", "private, no-cache"},
            {"ETag", fmt::format("\"{}\"", version)},
            {"Accept-Ranges", "bytes"}};
}

} // namespace

void Playback::add_methods(rpc::Methods& methods) {
    add_locked(methods, library_, link_to_file);
}

http::Response Playback::answer(http::Request const& request) {
    using Range = http::ByteRange::Kind;
    auto const unknown = [] { return http::plain_text(404, "this link opens no file: `quid play` prints a new one"); };
    // The hash, the file, the key, and a name for the player to show.
    auto const parts = split(std::string_view(request.target).substr(rpc::play_path.size()), '/');
    auto const number =
        parts.size() < 3 ? std::nullopt : std::optional(parse_integer(parts[1], 0, max_files).value_or(max_files));
    if (!number ||
        !equal_secrets(as_bytes(parts[2]), as_bytes(or_throw(key_of_file(library_.folder(), parts[0], *number))))) {
        return unknown();
    }
    auto const lock = library_.enter_quietly();
    auto const* const torrent = library_.torrents().find(parts[0]);
    if (torrent == nullptr || !torrent->info || std::cmp_greater_equal(*number, torrent->file_count)) {
        return unknown();
    }
    auto const file = listed_files(*torrent).at(*number);
    auto const range = http::ByteRange::asked_by(http::header(request.headers, "Range"), file.size);
    if (range.kind == Range::past_the_end) {
        return {416, {{"Content-Range", fmt::format("bytes */{}", file.size)}}};
    }
    if (auto const obstacle = obstacle_to(*torrent, file, range.begin, std::min(range.begin + 1, range.end))) {
        return http::plain_text(409, *obstacle);
    }
    http::Response response{.status = range.kind == Range::part ? 206 : 200,
                            .headers = headers_for(file, fmt::format("{}-{}", parts[0], *number)),
                            .longest_hold = patience_with_players,
                            .source = supply_.open(torrent->id, static_cast<int>(file.index), range)};
    if (range.kind == Range::part) {
        response.headers.emplace_back("Content-Range",
                                      fmt::format("bytes {}-{}/{}", range.begin, range.end - 1, file.size));
    }
    return response;
}

} // namespace quid::node
