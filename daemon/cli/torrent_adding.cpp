// `quid add`, `quid create` and `quid inspect`.
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/torrents.hpp"
#include "quid/daemon/node/source.hpp"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <thread>

namespace quid::cli {
namespace {

constexpr auto progress_interval = std::chrono::milliseconds(100);

/// A file's name may look like a hash.
Result<node::Source> local_source(std::string const& typed) {
    std::error_code absent;
    return node::is_magnet(typed) && !std::filesystem::exists(typed, absent) ? node::parse_magnet(typed)
                                                                             : node::read_source(typed);
}

/// A file is read here, since the daemon may be another user's.
Result<rpc::Json> source_argument(std::string const& typed) {
    if (node::is_web_address(typed)) {
        return rpc::Json{{"filename", typed}};
    }
    QUID_TRY(source, local_source(typed));
    if (source.info) {
        return rpc::Json{{"metainfo", to_base64(source.metainfo)}};
    }
    if (std::error_code absent; std::filesystem::exists(typed, absent)) {
        return rpc::Json{{"filename", std::filesystem::absolute(typed).string()}};
    }
    return rpc::Json{{"filename", typed}};
}

std::string download_detail(rpc::Json const& torrent) {
    std::int64_t const size = torrent["sizeWhenDone"];
    auto detail =
        fmt::format("{} of {}", format_size(size - torrent["leftUntilDone"].get<std::int64_t>()), format_size(size));
    detail += torrent["rateDownload"] > 0 ? ", " + format_rate(torrent["rateDownload"]) : "";
    return detail + (torrent["spent"] > 0 ? fmt::format(", {} credits", torrent["spent"].dump()) : "");
}

/// It outlasts a restart of the daemon.
Result<> wait_for_download(rpc::Client const& daemon, rpc::Json const& added) {
    using Clock = std::chrono::steady_clock;
    ProgressBar bar(added["name"].get<std::string>());
    auto const began = Clock::now();
    for (auto answered = began;; std::this_thread::sleep_for(progress_interval)) {
        auto const torrents = get_torrents(daemon, added["hashString"],
                                           {"state", "percentDone", "sizeWhenDone", "leftUntilDone", "rateDownload",
                                            "spent", "waitReason", "waitMessage"});
        if (!torrents && torrents.error().is_transient() && Clock::now() - answered < std::chrono::seconds(30)) {
            continue;
        }
        QUID_CHECK(torrents);
        if (torrents->empty()) {
            return fail("the torrent was removed before it was complete");
        }
        answered = Clock::now();
        auto const& torrent = torrents->front();
        // Every download has no peers for its first moments.
        if (torrent["state"] == "waiting" &&
            (torrent["waitReason"] != "no-peers" || answered - began > std::chrono::seconds(3))) {
            bar.note("Waiting: " + torrent["waitMessage"].get<std::string>());
        } else if (torrent["state"] == "paused" || torrent["state"] == "queued") {
            bar.note("Waiting: it is " + torrent["state"].get<std::string>());
        }
        bar.show(torrent["percentDone"], download_detail(torrent));
        if (torrent["percentDone"] == 1 && torrent["state"] != "checking" && torrent["waitReason"] != "data-missing") {
            return {};
        }
    }
}

Result<> add_a_torrent(Arguments const& arguments) {
    auto choices = chosen_options(arguments);
    QUID_TRY(request, source_argument(*arguments.text("SOURCE")));
    request.update(choices);
    if (auto const folder = arguments.path("--save")) {
        request["download-dir"] = folder->string();
    }
    if (arguments.has("--paused") || arguments.has("--wait")) {
        request["paused"] = arguments.has("--paused");
    }
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(reply, daemon.call("torrent-add", request));
    auto const& added = reply.front();
    auto const name = added["name"].get<std::string>();
    if (reply.contains("torrent-added")) {
        say("Added {} as torrent {}", name, added["id"].dump());
    } else {
        choices["ids"] = added["id"];
        QUID_CHECK(daemon.call("torrent-set", choices));
        QUID_TRY(known, get_torrents(daemon, added["id"], {"downloadDir"}));
        say("{} is already torrent {}, in {}", name, added["id"].dump(), known.at(0)["downloadDir"].get<std::string>());
    }
    return arguments.has("--wait") ? wait_for_download(daemon, added) : Result<>();
}

rpc::Json creation_request(Arguments const& arguments) {
    rpc::Json request{{"path", arguments.path("PATH")->string()}, {"trackers", arguments.all("--tracker")},
                      {"labels", arguments.all("--label")},       {"comment", arguments.text("--comment").value_or("")},
                      {"private", arguments.has("--private")},    {"free", arguments.has("--free")}};
    for (std::string const format : {"v1", "v2", "hybrid"}) {
        if (arguments.has("--" + format) && !request.emplace("format", format).second) {
            throw UsageError("choose one of --v1, --v2 and --hybrid");
        }
    }
    if (auto const size = arguments.size("--piece-size")) {
        request["pieceSize"] = *size;
    }
    if (auto const price = arguments.integer("--price", 1, count(Price::last))) {
        request["price"] = *price;
    }
    if (arguments.has("--price") && arguments.has("--free")) {
        throw UsageError("choose one of --price and --free");
    }
    return request;
}

Result<> check_torrent_output(std::filesystem::path const& output, std::filesystem::path const& shared) {
    if (access(output.parent_path().c_str(), W_OK) != 0) {
        return file_error("write", output);
    }
    if (!exists(output)) {
        return {};
    }
    bool const is_shared = *canonical(output).lexically_relative(weakly_canonical(shared)).begin() != "..";
    if (is_shared || !is_regular_file(output) || (file_size(output) > 0 && !node::read_source(output))) {
        return fail("{} exists, and is part of what you share or no .torrent file: choose another name",
                    output.string());
    }
    return {};
}

Result<rpc::Json> wait_for_creation(rpc::Client const& daemon, rpc::Json const& job) {
    ProgressBar bar("Hashing");
    for (Duration pause(5);; pause = std::min(pause * 2, progress_interval)) {
        std::this_thread::sleep_for(pause);
        QUID_TRY(status, daemon.call("torrent-create-status", job));
        bar.show(status["progress"]);
        if (status["done"] == true) {
            return std::move(status);
        }
    }
}

Result<> create_a_torrent(Arguments const& arguments) {
    auto const request = creation_request(arguments);
    auto const shared = *arguments.path("PATH");
    auto const output =
        arguments.path("--output").value_or(std::filesystem::absolute(shared.filename().string() + ".torrent"));
    QUID_CHECK(check_torrent_output(output, shared));
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(job, daemon.call("torrent-create", request));
    QUID_TRY(made, wait_for_creation(daemon, job));
    QUID_TRY(metainfo, from_base64(made["metainfo"].get<std::string>()));
    QUID_CHECK(write_file(output, metainfo, Readers::everyone));

    QUID_TRY(seeded, get_torrents(daemon, made["id"], {"price"}));
    auto const& price = seeded.at(0)["price"];
    say("Wrote {}. Seeding it as torrent {}, {}.", output.string(), made["id"].dump(),
        price.is_null() ? "for free" : fmt::format("at {} credits per GiB", price.dump()));
    if (!price.is_null() && node::describe(or_throw(node::parse_metainfo(metainfo)))["paid"] == false) {
        say("Nobody can buy it until this daemon has joined a community, with `quid join`.");
    }
    say("{}", made["magnetLink"].get<std::string>());
    return {};
}

void print_inspection(rpc::Json const& facts) {
    Table table({"", ""});
    table.add({"Name", facts["name"]});
    table.add({"Hash", facts["hash"]});
    if (facts.contains("pieces")) {
        table.add({"Size", fmt::format("{} in {} pieces of {}", format_size(facts["size"]), facts["pieces"].dump(),
                                       format_size(facts["piece_size"]))});
        table.add({"Private", facts["private"] == true ? "yes" : "no"});
        table.add({"Price", facts["paid"] == false ? "free"
                                                   : fmt::format("{} credits per GiB, {} in all", facts["price"].dump(),
                                                                 count(cost_of(facts["size"], facts["price"])))});
    }
    for (auto const* const key : {"Community", "Comment", "Magnet"}) {
        if (auto const text = facts.value(lower_case(key), ""); !text.empty()) {
            table.add({key, text});
        }
    }
    for (auto const& url : facts["trackers"]) {
        table.add({"Tracker", url});
    }
    table.print();

    Table files({">FILE", ">SIZE", "PATH"});
    int number = 0;
    for (auto const& file : facts["files"]) {
        files.add({std::to_string(++number), format_size(file["size"]), file["path"]});
    }
    if (number > 0) {
        say("");
        files.print();
    }
}

Result<> inspect_a_torrent(Arguments const& arguments) {
    QUID_TRY(source, local_source(*arguments.text("SOURCE")));
    auto const facts = node::describe(source);
    arguments.has("--json") ? print_json(facts) : print_inspection(facts);
    return {};
}

} // namespace

void add_adding_commands(Command& quid) {
    auto& add = quid.subcommand("add", "Download a torrent, or seed data that you have")
                    .argument("SOURCE", "A .torrent file, a URL of one, or a magnet link")
                    .with_dir()
                    .option("--save", "FOLDER", "Where the data goes or lies (default: the setting download-dir)")
                    .flag("--wait", "Show a progress bar, and return when the data is complete")
                    .flag("--paused", "Do not start it");
    takes_choices(add).runs(add_a_torrent);
    quid.subcommand("create", "Make a torrent of a file or folder, and seed it")
        .argument("PATH", "What to share")
        .with_dir()
        .option("-o,--output", "FILE", "The .torrent file to write (default: NAME.torrent)")
        .option("--price", "PER_GIB", "Credits to ask (default for a member: 1024)")
        .flag("--free", "Make an ordinary torrent, which any client can download")
        .option("--tracker", "URL", "A tracker", Given::repeated)
        .flag("--private", "Find peers only through the trackers")
        .option("--comment", "TEXT", "A comment for the .torrent file")
        .option("--label", "LABEL", "A label", Given::repeated)
        .option("--piece-size", "BYTES", "A power of two, such as 1M (default: by the size)")
        .flag("--v1", "BitTorrent v1 (default for a free torrent)")
        .flag("--v2", "BitTorrent v2")
        .flag("--hybrid", "Both v1 and v2 (default for a paid torrent)")
        .runs(create_a_torrent);
    quid.subcommand("inspect", "Show what a .torrent file or magnet link holds, without a daemon")
        .argument("SOURCE", "A .torrent file or a magnet link")
        .with_json()
        .runs(inspect_a_torrent);
}

} // namespace quid::cli
