// `quid play`
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/torrents.hpp"
#include "quid/daemon/rpc/schema/playing.hpp"

#include <thread>

namespace quid::cli {
namespace {

/// A magnet link that has just been added gets its list of files within moments, if a peer is there.
Result<> await_list_of_files(rpc::Client const& daemon, api::Selection const& torrent) {
    using Field = api::TorrentFields;
    auto const deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (std::chrono::steady_clock::now() < deadline) {
        QUID_TRY(torrents, get_torrents(daemon, torrent, {&Field::metadata_progress, &Field::state}));
        if (torrents.size() != 1 || torrents.front().metadata_progress >= 1 ||
            torrents.front().state == api::TorrentState::paused) {
            break;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return {};
}

Result<> print_file_link(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    auto const file = arguments.integer("--file", 1, std::numeric_limits<std::int32_t>::max());
    QUID_TRY(torrent, named_torrents(daemon, arguments));
    QUID_CHECK(await_list_of_files(daemon, torrent));
    QUID_TRY(link, daemon.call(api::GetFileLink{torrent, file ? std::optional(*file - 1) : std::nullopt}));
    QUID_TRY(access, rpc::read_access(arguments.dir()));
    say("{}{}", access.url.substr(0, access.url.find('/', access.url.find("//") + 2)), link.path);
    if (link.notice) {
        warn_user(*link.notice);
    }
    return {};
}

} // namespace

void add_play_command(Command& quid) {
    takes_torrents(quid.subcommand("play", "Print a link from which a player can read a file while it downloads"),
                   Given::required)
        .option("--file", "NUMBER", "As in `quid show` (default: the largest video or sound file)")
        .runs(print_file_link);
}

} // namespace quid::cli
