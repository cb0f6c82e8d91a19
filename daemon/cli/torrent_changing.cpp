// The commands that change torrents.
#include "quid/daemon/cli/catalogue_commands.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/torrents.hpp"

#include <thread>

namespace quid::cli {
namespace {

using api::Act;
using api::Action;

/// Sends the request for the torrents that the command line names.
template <class Request>
Result<> tell_torrents(Arguments const& arguments, Request request) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(torrents, named_torrents(daemon, arguments));
    request.torrents = torrents;
    QUID_CHECK(daemon.call(request));
    return {};
}

template <Action What>
Result<> act_on_torrents(Arguments const& arguments) {
    return tell_torrents(arguments, Act<What>());
}

Result<> set_choices(Arguments const& arguments) {
    auto choices = chosen_options(arguments);
    if (arguments.has("--remove-tracker")) {
        auto& ids = choices.remove_trackers.emplace();
        for (auto const& typed : arguments.all("--remove-tracker")) {
            ids.push_back(*Arguments({{"--remove-tracker", {typed}}}).integer("--remove-tracker", 0, 1 << 30));
        }
    }
    if (choices == api::Choices()) {
        throw UsageError("name at least one thing to change");
    }
    return tell_torrents(arguments, api::SetTorrents{.choices = choices});
}

Result<> remove_named(Arguments const& arguments) {
    constexpr std::size_t most_listed = 20;
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(named, named_torrents(daemon, arguments));
    auto const stale_before = stale_entries(daemon);
    QUID_TRY(reply, daemon.call(api::RemoveTorrents{named, arguments.has("--data")}));
    print_newly_stale(daemon, stale_before);
    if (auto const& kept = reply.kept_files) {
        say("These files were kept, because they are not the torrent's own, have been changed, or another torrent uses "
            "them:");
        for (std::size_t file = 0; file < std::min(kept->size(), most_listed); ++file) {
            say("  {}", (*kept)[file]);
        }
        if (kept->size() > most_listed) {
            say("  and {} more", kept->size() - most_listed);
        }
    }
    return {};
}

/// A wait for money is an error too, but not one of a move.
bool has_file_trouble(api::TorrentFields const& torrent) {
    using enum api::WaitReason;
    constexpr std::array about_files{disk, data_missing, file_conflict, sold_elsewhere, refused};
    return torrent.error_source == api::ErrorSource::this_machine &&
           (torrent.error != torrent.wait_message || std::ranges::count(about_files, torrent.wait_reason) > 0);
}

Result<> move_data(Arguments const& arguments) {
    using Field = api::TorrentFields;
    auto const folder = arguments.path("FOLDER")->string();
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(named, named_torrents(daemon, arguments));
    QUID_CHECK(daemon.call(api::LocateTorrents{named, folder, !arguments.has("--already-there")}));
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
        QUID_TRY(torrents, get_torrents(daemon, named,
                                        {&Field::state, &Field::error, &Field::error_source, &Field::wait_reason,
                                         &Field::wait_message}));
        if (std::ranges::any_of(torrents, [](Field const& torrent) {
                return torrent.state == api::TorrentState::moving || torrent.state == api::TorrentState::checking;
            })) {
            continue;
        }
        for (auto const& torrent : torrents) {
            if (has_file_trouble(torrent)) {
                return fail("{}", torrent.error);
            }
        }
        return {};
    }
}

Result<> rename_data(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(named, named_torrents(daemon, arguments));
    QUID_TRY(torrents, get_torrents(daemon, named, {&api::TorrentFields::files}));
    if (torrents.size() != 1 || torrents.front().files.empty()) {
        return fail("name one torrent whose list of files has arrived");
    }
    auto const top = split(torrents.front().files.front().name, '/').front();
    QUID_CHECK(daemon.call(api::RenamePath{named, arguments.text("--path").value_or(top), *arguments.text("NAME")}));
    return {};
}

} // namespace

void add_changing_commands(Command& quid) {
    takes_choices(takes_torrents(quid.subcommand("set", "Change a torrent's prices, budget, files, labels or limits")))
        .flag("--rarest-first", "Undo --sequential")
        .option("--remove-tracker", "ID", "A tracker's number in `quid show`", Given::repeated)
        .runs(set_choices);
    takes_torrents(quid.subcommand("pause", "Pause torrents")).runs(act_on_torrents<Action::stop>);
    takes_torrents(quid.subcommand("resume", "Resume torrents"))
        .flag("--now", "Skip the queue")
        .runs([](Arguments const& arguments) {
            return arguments.has("--now") ? act_on_torrents<Action::start_now>(arguments)
                                          : act_on_torrents<Action::start>(arguments);
        });
    takes_torrents(quid.subcommand("remove", "Remove torrents, and keep their data unless told otherwise"))
        .flag("--data", "Delete the files that it owns too")
        .runs(remove_named);
    takes_torrents(quid.subcommand("recheck", "Check the data, and download what is wrong or missing"))
        .runs(act_on_torrents<Action::verify>);
    takes_torrents(
        quid.subcommand("keep-both", "Keep the file that is in a download's way, and download to another name"))
        .runs(act_on_torrents<Action::keep_both>);
    takes_torrents(quid.subcommand("replace", "Replace the file that is in a download's way"))
        .runs(act_on_torrents<Action::replace>);
    takes_torrents(quid.subcommand("buy-again", "Pay again for bought pieces that have gone missing"))
        .runs(act_on_torrents<Action::buy_again>);
    takes_torrents(quid.subcommand("reannounce", "Ask the trackers for peers now"))
        .runs(act_on_torrents<Action::reannounce>);
    takes_torrents(quid.subcommand("move", "Move a torrent's data to another folder"), Given::required)
        .argument("FOLDER", "The new folder")
        .flag("--already-there", "Move nothing: the data is in that folder already")
        .runs(move_data);
    takes_torrents(quid.subcommand("rename", "Rename a torrent, or one of its files or folders"), Given::required)
        .argument("NAME", "The new name")
        .option("--path", "PATH", "The file or folder to rename, as `quid show` prints it")
        .runs(rename_data);
    auto& queue = quid.subcommand("queue", "Change the order in which torrents start");
    takes_torrents(queue.subcommand("top", "Move torrents to the front of the queue"))
        .runs(act_on_torrents<Action::queue_top>);
    takes_torrents(queue.subcommand("up", "Move torrents one place forward")).runs(act_on_torrents<Action::queue_up>);
    takes_torrents(queue.subcommand("down", "Move torrents one place back")).runs(act_on_torrents<Action::queue_down>);
    takes_torrents(queue.subcommand("bottom", "Move torrents to the end of the queue"))
        .runs(act_on_torrents<Action::queue_bottom>);
}

} // namespace quid::cli
