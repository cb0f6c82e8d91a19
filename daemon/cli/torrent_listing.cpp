// `quid list` and `quid show`.
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/torrents.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace quid::cli {
namespace {

/// The keys of `quid list --json`, and the fields of torrent-get behind them.
constexpr auto listed_fields = std::to_array<std::pair<char const*, char const*>>({
    {"id", "id"},
    {"hash", "hashString"},
    {"name", "name"},
    {"progress", "percentDone"},
    {"state", "state"},
    {"wait_reason", "waitReason"},
    {"wait_message", "waitMessage"},
    {"error", "errorString"},
    {"size", "sizeWhenDone"},
    {"folder", "downloadDir"},
    {"labels", "labels"},
    {"queue_position", "queuePosition"},
    {"download_rate", "rateDownload"},
    {"upload_rate", "rateUpload"},
    {"eta", "eta"},
    {"peers", "peersConnected"},
    {"downloaded_bytes", "downloadedEver"},
    {"uploaded_bytes", "uploadedEver"},
    {"ratio", "uploadRatio"},
    {"free_bytes", "freeBytes"},
    {"bought_bytes", "boughtBytes"},
    {"bartered_bytes", "barteredBytes"},
    {"sold_bytes", "soldBytes"},
    {"mode", "mode"},
    {"price", "price"},
    {"max_price", "maxPrice"},
    {"budget", "budget"},
    {"spent", "spent"},
    {"earned", "earned"},
});

Result<rpc::Json> listing_of(rpc::Client const& daemon, rpc::Json const& ids) {
    std::vector<std::string> fields;
    std::ranges::transform(listed_fields, std::back_inserter(fields), [](auto const& field) { return field.second; });
    QUID_TRY(torrents, get_torrents(daemon, ids, fields));
    for (auto& torrent : torrents) {
        rpc::Json renamed;
        for (auto const& [key, field] : listed_fields) {
            renamed[key] = std::move(torrent[field]);
        }
        torrent = std::move(renamed);
    }
    return std::move(torrents);
}

/// Rounded down, so that 100% means complete.
std::string percent_of(double fraction) {
    return fmt::format("{}%", static_cast<int>(fraction * 100));
}

std::string rate_or_dash(rpc::Json const& rate) {
    return rate > 0 ? format_rate(rate) : "-";
}

std::string number_or_dash(rpc::Json const& number) {
    return number > 0 ? number.dump() : "-";
}

std::string ratio_text(rpc::Json const& ratio) {
    return ratio >= 0 ? fmt::format("{:.2f}", ratio.get<double>()) : "-";
}

std::string trouble_of(rpc::Json const& torrent) {
    return torrent[torrent["wait_message"].get<std::string>().empty() ? "error" : "wait_message"];
}

void print_listing(rpc::Json const& torrents) {
    Table table({">ID", ">DONE", ">SIZE", "STATE", ">DOWN", ">UP", ">LEFT", ">RATIO", ">SPENT", ">EARNED", "NAME"});
    std::map<std::string, std::vector<std::string>> troubles;
    for (auto const& torrent : torrents) {
        table.add(
            {torrent["id"].dump(), percent_of(torrent["progress"]),
             torrent["size"] > 0 ? format_size(torrent["size"]) : "-", torrent["state"],
             rate_or_dash(torrent["download_rate"]), rate_or_dash(torrent["upload_rate"]),
             torrent["eta"] >= 0 ? format_duration(std::chrono::seconds(torrent["eta"].get<std::int64_t>())) : "-",
             ratio_text(torrent["ratio"]), number_or_dash(torrent["spent"]), number_or_dash(torrent["earned"]),
             torrent["name"]});
        troubles[trouble_of(torrent)].push_back(torrent["id"].dump());
    }
    table.print();
    troubles.erase("");
    if (!troubles.empty()) {
        say("");
    }
    for (auto const& [trouble, ids] : troubles) {
        say("{}: {}", fmt::join(ids, ", "), trouble);
    }
}

Result<> list_all(Arguments const& arguments) {
    QUID_TRY(torrents, listing_of(rpc::Client(arguments.dir()), nullptr));
    auto& rows = torrents.get_ref<rpc::Json::array_t&>();
    bool const none_at_all = rows.empty();
    if (auto const label = arguments.text("--label")) {
        std::erase_if(rows,
                      [&](rpc::Json const& row) { return std::ranges::count(row["labels"], rpc::Json(*label)) == 0; });
    }
    if (auto const state = arguments.text("--state")) {
        std::erase_if(rows, [&](rpc::Json const& row) { return row["state"] != lower_case(*state); });
    }
    if (arguments.has("--json")) {
        print_json(torrents);
    } else if (rows.empty()) {
        say("{}", none_at_all ? "No torrents yet. `quid add` downloads one, and `quid create` shares your files."
                              : "No torrent matches.");
    } else {
        print_listing(torrents);
    }
    return {};
}

void print_overview(rpc::Json const& torrent) {
    auto const trouble = trouble_of(torrent);
    Table table({"", ""});
    table.add({"Name", torrent["name"]});
    table.add({"Hash", torrent["hash"]});
    table.add({"State", torrent["state"].get<std::string>() + (trouble.empty() ? "" : ": " + trouble)});
    table.add({"Done", fmt::format("{} of {}", percent_of(torrent["progress"]), format_size(torrent["size"]))});
    table.add({"Folder", torrent["folder"]});
    if (!torrent["labels"].empty()) {
        table.add({"Labels", fmt::to_string(fmt::join(torrent["labels"].get<std::vector<std::string>>(), ", "))});
    }
    table.add(
        {"Downloaded", fmt::format("{} free, {} bartered, {} bought", format_size(torrent["free_bytes"]),
                                   format_size(torrent["bartered_bytes"]), format_size(torrent["bought_bytes"]))});
    table.add({"Uploaded", fmt::format("{}, of which {} sold; ratio {}", format_size(torrent["uploaded_bytes"]),
                                       format_size(torrent["sold_bytes"]), ratio_text(torrent["ratio"]))});
    table.add({"Selling", torrent["price"].is_null() ? "no, it is shared for free"
                                                     : fmt::format("{}at {} credits per GiB; earned {}",
                                                                   torrent["mode"] == "priority" ? "full speed " : "",
                                                                   torrent["price"].dump(), torrent["earned"].dump())});
    table.add({"Buying", fmt::format("at up to {} credits per GiB; spent {} of a budget of {}",
                                     torrent["max_price"].dump(), torrent["spent"].dump(), torrent["budget"].dump())});
    table.add({"Magnet", torrent["magnet"]});
    table.print();
}

void print_section(rpc::Json const& rows, std::vector<std::string> const& headings,
                   std::function<std::vector<std::string>(rpc::Json const&)> const& cells) {
    if (rows.empty()) {
        return;
    }
    Table table(headings);
    std::ranges::for_each(rows, [&](rpc::Json const& row) { table.add(cells(row)); });
    say("");
    table.print();
}

void print_details(rpc::Json const& torrent) {
    using Cells = std::vector<std::string>;
    print_overview(torrent);
    int number = 0;
    print_section(torrent["files"], {">FILE", ">DONE", ">SIZE", "PRIORITY", "PATH"},
                  [&](rpc::Json const& file) -> Cells {
                      auto const* const priority = file["wanted"] == false ? "skipped"
                                                   : file["priority"] > 0  ? "high"
                                                   : file["priority"] < 0  ? "low"
                                                                           : "normal";
                      double const length = file["length"];
                      return {std::to_string(++number),
                              percent_of(length > 0 ? file["bytesCompleted"].get<double>() / length : 1),
                              format_size(file["length"]), priority, file["name"]};
                  });
    print_section(torrent["peer_list"],
                  {"PEER", ">HAS", "TRADE", ">ASKS", ">DOWN", ">UP", ">SPENT", ">EARNED", "CLIENT"},
                  [](rpc::Json const& peer) -> Cells {
                      return {peer["address"].get<std::string>() + ':' + peer["port"].dump(),
                              percent_of(peer["progress"]),
                              peer["trade"],
                              number_or_dash(peer["price"]),
                              rate_or_dash(peer["rateToClient"]),
                              rate_or_dash(peer["rateToPeer"]),
                              number_or_dash(peer["spent"]),
                              number_or_dash(peer["earned"]),
                              peer["clientName"]};
                  });
    print_section(torrent["trackers"], {">TRACKER", ">SEEDS", ">LEECHERS", "URL", "LAST ANSWER"},
                  [](rpc::Json const& tracker) -> Cells {
                      return {tracker["id"].dump(), number_or_dash(tracker["seederCount"]),
                              number_or_dash(tracker["leecherCount"]), tracker["announce"],
                              tracker["lastAnnounceResult"]};
                  });
}

Result<> show_one(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(ids, named_torrents(daemon, arguments));
    QUID_TRY(listing, listing_of(daemon, ids));
    QUID_TRY(details, get_torrents(daemon, ids, {"magnetLink", "files", "fileStats", "peers", "trackerStats"}));
    if (listing.size() != 1 || details.size() != 1) {
        return fail("name one torrent: `quid list` shows their ids");
    }
    auto& torrent = listing.front();
    auto& more = details.front();
    for (std::size_t file = 0; file < more["files"].size(); ++file) {
        more["files"][file].update(more["fileStats"][file]);
    }
    torrent.update({{"magnet", more["magnetLink"]},
                    {"files", more["files"]},
                    {"peer_list", more["peers"]},
                    {"trackers", more["trackerStats"]}});
    arguments.has("--json") ? print_json(torrent) : print_details(torrent);
    return {};
}

} // namespace

void add_listing_commands(Command& quid) {
    quid.subcommand("list", "List the torrents, and why any of them waits")
        .with_dir()
        .option("--label", "LABEL", "Only those with this label")
        .option("--state", "STATE", "Only those in this state, such as waiting")
        .with_json()
        .runs(list_all);
    takes_torrents(quid.subcommand("show", "Show a torrent's money, files, peers and trackers"), Given::required)
        .with_json()
        .runs(show_one);
}

} // namespace quid::cli
