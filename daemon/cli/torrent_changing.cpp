// The commands that change torrents.
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/torrents.hpp"

#include <nlohmann/json.hpp>

#include <thread>

namespace quid::cli {
namespace {

/// Calls the method for the torrents that the command line names, and returns their ids.
Result<rpc::Json> call_for_torrents(Arguments const& arguments, std::string const& method, rpc::Json request = {}) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(ids, named_torrents(daemon, arguments));
    request["ids"] = ids;
    QUID_CHECK(daemon.call(method, request));
    return std::move(ids);
}

Result<> tell_torrents(Arguments const& arguments, std::string const& method, rpc::Json request = {}) {
    QUID_CHECK(call_for_torrents(arguments, method, std::move(request)));
    return {};
}

Command::Action calling(std::string method) {
    return [method = std::move(method)](Arguments const& arguments) { return tell_torrents(arguments, method); };
}

Result<> set_choices(Arguments const& arguments) {
    auto choices = chosen_options(arguments);
    for (auto const& typed : arguments.all("--remove-tracker")) {
        choices["trackerRemove"].push_back(
            *Arguments({{"--remove-tracker", {typed}}}).integer("--remove-tracker", 0, 1 << 30));
    }
    if (choices.empty()) {
        throw UsageError("name at least one thing to change");
    }
    return tell_torrents(arguments, "torrent-set", std::move(choices));
}

Result<> move_data(Arguments const& arguments) {
    bool const move = !arguments.has("--already-there");
    QUID_TRY(ids, call_for_torrents(arguments, "torrent-set-location",
                                    {{"location", arguments.path("FOLDER")->string()}, {"move", move}}));
    rpc::Client const daemon(arguments.dir());
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
        QUID_TRY(torrents, get_torrents(daemon, ids, {"state", "downloadDir", "errorString", "waitReason"}));
        if (std::ranges::any_of(torrents, [](rpc::Json const& torrent) { return torrent["state"] == "moving"; })) {
            continue;
        }
        for (auto const& torrent : torrents) {
            if (torrent["downloadDir"] != arguments.path("FOLDER")->string() ||
                torrent["waitReason"] == "data-missing") {
                return fail("{}", torrent["errorString"].get<std::string>());
            }
        }
        return {};
    }
}

Result<> rename_data(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(ids, named_torrents(daemon, arguments));
    QUID_TRY(torrents, get_torrents(daemon, ids, {"files"}));
    if (torrents.size() != 1 || torrents[0]["files"].empty()) {
        return fail("name one torrent whose list of files has arrived");
    }
    auto const top = split(torrents[0]["files"][0]["name"].get<std::string>(), '/').front();
    return tell_torrents(arguments, "torrent-rename-path",
                         {{"path", arguments.text("--path").value_or(top)}, {"name", *arguments.text("NAME")}});
}

} // namespace

void add_changing_commands(Command& quid) {
    takes_choices(takes_torrents(quid.subcommand("set", "Change a torrent's prices, budget, files, labels or limits")))
        .flag("--rarest-first", "Undo --sequential")
        .option("--remove-tracker", "ID", "A tracker's number in `quid show`", Given::repeated)
        .runs(set_choices);
    takes_torrents(quid.subcommand("pause", "Pause torrents")).runs(calling("torrent-stop"));
    takes_torrents(quid.subcommand("resume", "Resume torrents"))
        .flag("--now", "Skip the queue")
        .runs([](Arguments const& arguments) {
            return tell_torrents(arguments, arguments.has("--now") ? "torrent-start-now" : "torrent-start");
        });
    takes_torrents(quid.subcommand("remove", "Remove torrents, and keep their data unless told otherwise"))
        .flag("--data", "Delete the data too")
        .runs([](Arguments const& arguments) {
            return tell_torrents(arguments, "torrent-remove", {{"delete-local-data", arguments.has("--data")}});
        });
    takes_torrents(quid.subcommand("recheck", "Check the data, and download what is wrong or missing"))
        .runs(calling("torrent-verify"));
    takes_torrents(quid.subcommand("reannounce", "Ask the trackers for peers now")).runs(calling("torrent-reannounce"));
    takes_torrents(quid.subcommand("move", "Move a torrent's data to another folder"), Given::required)
        .argument("FOLDER", "The new folder")
        .flag("--already-there", "Move nothing: the data is in that folder already")
        .runs(move_data);
    takes_torrents(quid.subcommand("rename", "Rename a torrent, or one of its files or folders"), Given::required)
        .argument("NAME", "The new name")
        .option("--path", "PATH", "The file or folder to rename, as `quid show` prints it")
        .runs(rename_data);
    auto& queue = quid.subcommand("queue", "Change the order in which torrents start");
    for (auto const& [word, summary] : {std::pair{"top", "Move torrents to the front of the queue"},
                                        {"up", "Move torrents one place forward"},
                                        {"down", "Move torrents one place back"},
                                        {"bottom", "Move torrents to the end of the queue"}}) {
        takes_torrents(queue.subcommand(word, summary)).runs(calling(std::string("queue-move-") + word));
    }
}

} // namespace quid::cli
