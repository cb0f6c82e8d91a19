// `quid import`.
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/rpc/schema/importing.hpp"

#include <fmt/ranges.h>

#include <thread>

namespace quid::cli {
namespace {

api::OtherClient client_named(std::string const& typed) {
    for (auto const& [client, name] : names_of(api::OtherClient())) {
        if (lower_case(typed) == name) {
            return client;
        }
    }
    throw UsageError(fmt::format("Quid imports from transmission or qbittorrent, not from {}", typed));
}

std::map<std::string, std::string> chosen_folder_map(Arguments const& arguments) {
    std::map<std::string, std::string> folders;
    for (auto const& typed : arguments.all("--map")) {
        auto const sign = typed.find('=');
        if (sign == std::string::npos || sign == 0 || sign + 1 == typed.size()) {
            throw UsageError("--map takes two folders, as in /downloads=/srv/downloads");
        }
        folders[typed.substr(0, sign)] = std::filesystem::absolute(typed.substr(sign + 1));
    }
    return folders;
}

Result<std::string> usual_folder_of(api::OtherClient client, rpc::Client const& daemon) {
    QUID_TRY(found, daemon.call(api::FindImports()));
    std::erase_if(found.sources, [&](auto const& source) { return source.client != client; });
    if (found.sources.empty()) {
        return fail("{} has no torrents in the usual places: name its folder", title_of(client));
    }
    if (found.sources.size() > 1) {
        return fail("{} has torrents both in {} and in {}: name one", title_of(client), found.sources[0].folder,
                    found.sources[1].folder);
    }
    return found.sources.front().folder;
}

Result<api::ImportStatus> wait_for_import(rpc::Client const& daemon, api::ImportJob job) {
    ProgressBar bar("Importing");
    auto const began = std::chrono::steady_clock::now();
    for (Duration pause(5);; pause = std::min(pause * 2, Duration(200))) {
        std::this_thread::sleep_for(pause);
        QUID_TRY(status, daemon.call(api::GetImport{job}));
        if (std::chrono::steady_clock::now() - began > std::chrono::seconds(2)) {
            bar.show(status.progress);
        }
        if (status.done) {
            return std::move(status);
        }
    }
}

std::string torrents_in_words(std::ptrdiff_t count) {
    return fmt::format("{} torrent{}", count, count == 1 ? "" : "s");
}

void print_import(api::StartImport const& request, api::ImportStatus const& report) {
    using enum api::ImportOutcome;
    auto const count = [&](api::ImportOutcome outcome) {
        return std::ranges::count(report.torrents, outcome, &api::ImportedTorrent::outcome);
    };
    Table table({"NAME", ">SIZE", "FOLDER", "LABELS"});
    for (auto const& torrent : report.torrents) {
        if (torrent.outcome == added) {
            table.add({torrent.name, torrent.size > 0 ? format_size(torrent.size) : "", torrent.folder,
                       fmt::format("{}", fmt::join(torrent.labels, ", "))});
        }
    }
    if (request.preview && count(added) > 0) {
        table.print();
    }
    for (auto const& torrent : report.torrents) {
        if (!torrent.note.empty()) {
            say("{}{}: {}.", torrent.outcome == left_out ? "Left out " : "", torrent.name, torrent.note);
        }
    }
    say("{} {} from {}.{}", request.preview ? "Would import" : "Imported", torrents_in_words(count(added)),
        title_of(request.source.client),
        count(duplicate) > 0 ? fmt::format(" Quid already has {}.", torrents_in_words(count(duplicate))) : "");
    std::ranges::for_each(report.notices, print_line);
}

Result<> import_torrents(Arguments const& arguments) {
    api::StartImport request{.source = {client_named(*arguments.text("CLIENT"))},
                             .preview = arguments.has("--preview"),
                             .paused = arguments.has("--paused"),
                             .folder_map = chosen_folder_map(arguments)};
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(folder, arguments.has("FOLDER") ? arguments.path("FOLDER")->string()
                                             : usual_folder_of(request.source.client, daemon));
    request.source.folder = folder;
    QUID_TRY(job, daemon.call(request));
    QUID_TRY(report, wait_for_import(daemon, job));
    arguments.has("--json") ? print_json(report) : print_import(request, report);
    if (auto const lost =
            std::ranges::count(report.torrents, api::ImportOutcome::left_out, &api::ImportedTorrent::outcome);
        lost > 0) {
        return fail("{} cannot be imported", torrents_in_words(lost));
    }
    return {};
}

} // namespace

void add_import_command(Command& quid) {
    quid.subcommand("import", "Bring your torrents over from Transmission or qBittorrent")
        .argument("CLIENT", "transmission or qbittorrent")
        .argument("FOLDER", "Where that client keeps its list of torrents (default: its usual place)", Given::optional)
        .with_dir()
        .with_json()
        .flag("--preview", "Only show what would be imported")
        .flag("--paused", "Do not start any")
        .option("--map", "OLD=NEW", "The folder that the client knew as OLD, as in a container, is NEW here",
                Given::repeated)
        .runs(import_torrents);
}

} // namespace quid::cli
