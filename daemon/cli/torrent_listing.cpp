// `quid list` and `quid show`.
#include "quid/daemon/cli/catalogue_commands.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/torrents.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cmath>

namespace quid::cli {
namespace {

/// A torrent as `quid list --json` prints it, under keys of its own.
struct ListedTorrent : api::TorrentFields {
    static constexpr void keys(auto& key) {
        key("id", &TorrentFields::id);
        key("hash", &TorrentFields::hash);
        key("name", &TorrentFields::name);
        key("progress", &TorrentFields::progress);
        key("state", &TorrentFields::state);
        key("wait_reason", &TorrentFields::wait_reason);
        key("wait_message", &TorrentFields::wait_message);
        key("wait_ends", &TorrentFields::wait_ends, api::nullable);
        key("remedies", &TorrentFields::remedies);
        key("error", &TorrentFields::error);
        key("size", &TorrentFields::wanted_size);
        key("folder", &TorrentFields::folder);
        key("current_folder", &TorrentFields::current_folder);
        key("labels", &TorrentFields::labels);
        key("queue_position", &TorrentFields::queue_position);
        key("download_rate", &TorrentFields::download_rate);
        key("upload_rate", &TorrentFields::upload_rate);
        key("eta", &TorrentFields::eta);
        key("peers", &TorrentFields::peers_connected);
        key("seeders_connected", &TorrentFields::seeds_connected);
        key("swarm_seeders", &TorrentFields::swarm_seeders, api::nullable);
        key("swarm_downloaders", &TorrentFields::swarm_leechers, api::nullable);
        key("availability", &TorrentFields::copies, api::nullable);
        key("tracker", &TorrentFields::tracker_host);
        key("priority", &TorrentFields::bandwidth_priority);
        key("downloaded_bytes", &TorrentFields::downloaded);
        key("uploaded_bytes", &TorrentFields::uploaded);
        key("ratio", &TorrentFields::ratio);
        key("free_bytes", &TorrentFields::free_bytes);
        key("bought_bytes", &TorrentFields::bought_bytes);
        key("bartered_bytes", &TorrentFields::bartered_bytes);
        key("sold_bytes", &TorrentFields::sold_bytes);
        key("mode", &TorrentFields::mode);
        key("price", &TorrentFields::price, api::nullable);
        key("max_price", &TorrentFields::max_price);
        key("budget", &TorrentFields::budget);
        key("spent", &TorrentFields::spent);
        key("earned", &TorrentFields::earned);
        key("earned_lately", &TorrentFields::earned_lately);
        key("seeders", &TorrentFields::member_seeders, api::nullable);
        key("seedbox", &TorrentFields::is_seedbox_choice);
    }
};

struct ShownFile {
    api::TorrentFile file;
    api::FileStats stats;

    static constexpr void keys(auto& key) {
        key.merge(&ShownFile::file);
        key.merge(&ShownFile::stats);
    }
};

/// As `quid show --json` prints it.
struct ShownTorrent : ListedTorrent {
    std::vector<ShownFile> files_with_stats;

    static constexpr void keys(auto& key) {
        ListedTorrent::keys(key);
        key("magnet", &TorrentFields::magnet_link);
        key("files", &ShownTorrent::files_with_stats);
        key("peer_list", &TorrentFields::peers);
        key("trackers", &TorrentFields::tracker_stats);
        key("events", &TorrentFields::events);
    }
};

api::FieldList listed_fields() {
    api::FieldList fields;
    auto const collect = [&](std::string_view /*key*/, auto member, api::Rule const& /*rule*/ = {}) {
        fields.emplace_back(member);
    };
    ListedTorrent::keys(collect);
    return fields;
}

/// Rounded down, so that 100% means complete.
std::string percent_of(double fraction) {
    return fmt::format("{}%", static_cast<int>(fraction * 100));
}

std::string rate_or_dash(std::int64_t rate) {
    return rate > 0 ? format_rate(rate) : "-";
}

std::string number_or_dash(std::int64_t number) {
    return number > 0 ? std::to_string(number) : "-";
}

std::string ratio_text(double ratio) {
    return ratio >= 0 ? fmt::format("{:.2f}", ratio) : "-";
}

std::string trouble_of(api::TorrentFields const& torrent) {
    auto trouble = torrent.wait_message.empty() ? torrent.error : torrent.wait_message;
    if (torrent.wait_ends) {
        auto const left = std::chrono::seconds(std::max<std::int64_t>(*torrent.wait_ends - std::time(nullptr), 1));
        trouble += fmt::format("; this ends within {}", format_duration(left));
    }
    std::vector<std::string> commands;
    commands.reserve(torrent.remedies.size());
    for (auto const remedy : torrent.remedies) {
        commands.push_back(fmt::format("`quid {} {}`", name_of(remedy), torrent.id));
    }
    return trouble.empty() || commands.empty() ? trouble : fmt::format("{} ({})", trouble, fmt::join(commands, " or "));
}

void print_listing(std::vector<ListedTorrent> const& torrents) {
    Table table({">ID", ">DONE", ">SIZE", "STATE", ">DOWN", ">UP", ">LEFT", ">RATIO", ">SPENT", ">EARNED", ">WEEK",
                 ">SEEDERS", "NAME"});
    std::map<std::string, std::vector<std::string>> troubles;
    for (auto const& torrent : torrents) {
        table.add(
            {std::to_string(torrent.id), percent_of(torrent.progress),
             torrent.wanted_size > 0 ? format_size(torrent.wanted_size) : "-", std::string(name_of(torrent.state)),
             rate_or_dash(torrent.download_rate), rate_or_dash(torrent.upload_rate),
             torrent.eta >= 0 ? format_duration(std::chrono::seconds(torrent.eta)) : "-", ratio_text(torrent.ratio),
             number_or_dash(torrent.spent), number_or_dash(torrent.earned), number_or_dash(torrent.earned_lately),
             torrent.member_seeders ? std::to_string(*torrent.member_seeders) : "-", torrent.name});
        if (torrent.is_seedbox_choice) {
            troubles["chosen by the seedbox (`quid seedbox`)"].push_back(std::to_string(torrent.id));
        }
        troubles[trouble_of(torrent)].push_back(std::to_string(torrent.id));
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
    QUID_TRY(torrents, get_torrents(rpc::Client(arguments.dir()), api::Selection::all(), listed_fields()));
    bool const none_at_all = torrents.empty();
    auto const label = arguments.text("--label");
    auto const state = arguments.text("--state");
    std::vector<ListedTorrent> rows;
    for (auto& torrent : torrents) {
        if ((!label || std::ranges::count(torrent.labels, *label) > 0) &&
            (!state || name_of(torrent.state) == lower_case(*state))) {
            rows.push_back({std::move(torrent)});
        }
    }
    if (arguments.has("--json")) {
        print_json(rows);
    } else if (rows.empty()) {
        say("{}", none_at_all ? "No torrents yet. `quid search` finds some, `quid add` downloads one, and `quid "
                                "create` shares your files."
                              : "No torrent matches.");
    } else {
        print_listing(rows);
    }
    if (!arguments.has("--json")) {
        print_community_news(rpc::Client(arguments.dir()));
    }
    return {};
}

/// A patron pays also for a torrent that is free.
std::string wages_text(api::TorrentFields const& torrent) {
    return torrent.earned > 0
               ? fmt::format("; earned {}, of which {} in the last 7 days", torrent.earned, torrent.earned_lately)
               : "";
}

void print_overview(api::TorrentFields const& torrent) {
    auto const trouble = trouble_of(torrent);
    Table table({"", ""});
    table.add({"Name", torrent.name});
    table.add({"Hash", torrent.hash});
    table.add({"State", std::string(name_of(torrent.state)) + (trouble.empty() ? "" : ": " + trouble)});
    table.add({"Done", fmt::format("{} of {}", percent_of(torrent.progress), format_size(torrent.wanted_size))});
    table.add({"Folder", torrent.folder});
    if (torrent.current_folder != torrent.folder) {
        table.add({"Until complete", torrent.current_folder});
    }
    if (!torrent.labels.empty()) {
        table.add({"Labels", fmt::to_string(fmt::join(torrent.labels, ", "))});
    }
    table.add({"Downloaded", fmt::format("{} free, {} bartered, {} bought", format_size(torrent.free_bytes),
                                         format_size(torrent.bartered_bytes), format_size(torrent.bought_bytes))});
    table.add({"Uploaded", fmt::format("{}, of which {} sold; ratio {}", format_size(torrent.uploaded),
                                       format_size(torrent.sold_bytes), ratio_text(torrent.ratio))});
    table.add({"Selling", !torrent.price ? "no, it is shared for free"
                          : *torrent.price == 0
                              ? fmt::format("no, it is shared with members only, for free{}", wages_text(torrent))
                              : fmt::format("{}at {} credits per GiB; earned {}, of which {} in the last 7 days",
                                            torrent.mode == api::SaleMode::priority ? "full speed " : "",
                                            *torrent.price, torrent.earned, torrent.earned_lately)});
    table.add({"Buying", fmt::format("at up to {} credits per GiB; spent {} of a budget of {}", torrent.max_price,
                                     torrent.spent, torrent.budget)});
    if (torrent.bandwidth_priority != 0) {
        table.add({"Bandwidth priority", std::string(priority_words.at(torrent.bandwidth_priority + 1))});
    }
    auto const counted = [](std::optional<std::int64_t> peers, std::string_view where) {
        return peers ? fmt::format(", {} {}", *peers, where) : "";
    };
    table.add({"Seeders", fmt::format("{} connected{}", torrent.seeds_connected,
                                      torrent.member_seeders ? counted(torrent.member_seeders, "among the members")
                                                             : counted(torrent.swarm_seeders, "in the swarm"))});
    table.add({"Downloaders", fmt::format("{} connected{}", torrent.peers_connected - torrent.seeds_connected,
                                          counted(torrent.swarm_leechers, "in the swarm"))});
    if (torrent.copies) {
        table.add({"Availability", fmt::format("{:.2f} copies", std::floor(*torrent.copies * 100) / 100)});
    }
    if (torrent.is_seedbox_choice) {
        table.add(
            {"Seedbox", fmt::format("it chose this torrent, and may delete it; `quid seedbox keep {}` makes it yours",
                                    torrent.id)});
    }
    table.add({"Magnet", torrent.magnet_link});
    table.print();
}

template <class Row, class Cells>
void print_section(std::vector<Row> const& rows, std::vector<std::string> const& headings, Cells const& cells) {
    if (rows.empty()) {
        return;
    }
    Table table(headings);
    std::ranges::for_each(rows, [&](Row const& row) { table.add(cells(row)); });
    say("");
    table.print();
}

std::string priority_word(api::FileStats const& file) {
    return !file.wanted                               ? "skipped"
           : file.priority == api::FilePriority::high ? "high"
           : file.priority == api::FilePriority::low  ? "low"
                                                      : "normal";
}

void print_details(ShownTorrent const& torrent) {
    using Cells = std::vector<std::string>;
    print_overview(torrent);
    int number = 0;
    print_section(torrent.files_with_stats, {">FILE", ">DONE", ">SIZE", "PRIORITY", "PATH"},
                  [&](ShownFile const& shown) -> Cells {
                      auto const& file = shown.file;
                      auto const length = static_cast<double>(file.length);
                      return {std::to_string(++number),
                              percent_of(length > 0 ? static_cast<double>(file.bytes_completed) / length : 1),
                              format_size(file.length), priority_word(shown.stats), file.name};
                  });
    print_section(torrent.peers,
                  {"PEER", "MEMBER", ">HAS", "TRADE", ">ASKS", ">DOWN", ">UP", ">SPENT", ">EARNED", "CLIENT"},
                  [](api::Peer const& peer) -> Cells {
                      return {fmt::format("{}:{}", peer.address, peer.port),
                              peer.member.empty() ? "-" : peer.member,
                              percent_of(peer.progress),
                              std::string(name_of(peer.trade)),
                              number_or_dash(peer.price.value_or(0)),
                              rate_or_dash(peer.download_rate),
                              rate_or_dash(peer.upload_rate),
                              number_or_dash(peer.spent),
                              number_or_dash(peer.earned),
                              peer.client_name};
                  });
    print_section(torrent.tracker_stats, {">TRACKER", ">SEEDERS", ">DOWNLOADERS", "URL", "LAST ANSWER"},
                  [](api::TrackerStats const& tracker) -> Cells {
                      auto const counted = [](std::int64_t peers) { return peers < 0 ? "-" : std::to_string(peers); };
                      return {tracker.is_member_tracker ? "members"
                              : tracker.is_default      ? "default"
                                                        : std::to_string(tracker.address.id),
                              counted(tracker.seeders), counted(tracker.leechers), tracker.address.announce,
                              tracker.announce_result.empty() ? tracker.scrape_result : tracker.announce_result};
                  });
    print_section(torrent.events, {"TIME", "WHAT HAPPENED"}, [](api::TorrentEvent const& event) -> Cells {
        return {fmt::format("{:%F %T}", fmt::localtime(event.time)),
                (event.is_warning ? "Warning: " : "") + event.text};
    });
}

Result<> show_one(Arguments const& arguments) {
    using Field = api::TorrentFields;
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(named, named_torrents(daemon, arguments));
    auto fields = listed_fields();
    fields.insert(fields.end(), {&Field::magnet_link, &Field::files, &Field::file_stats, &Field::peers,
                                 &Field::tracker_stats, &Field::events});
    QUID_TRY(torrents, get_torrents(daemon, named, fields));
    if (torrents.size() != 1) {
        return fail("name one torrent: `quid list` shows their ids");
    }
    ShownTorrent torrent{{std::move(torrents.front())}};
    for (std::size_t file = 0; file < torrent.files.size(); ++file) {
        torrent.files_with_stats.push_back({torrent.files[file], torrent.file_stats.at(file)});
    }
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
    takes_torrents(quid.subcommand("show", "Show a torrent's money, files, peers, trackers and recent events"),
                   Given::required)
        .with_json()
        .runs(show_one);
}

} // namespace quid::cli
