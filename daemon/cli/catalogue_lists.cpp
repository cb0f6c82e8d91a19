#include "quid/daemon/cli/catalogue_lists.hpp"

#include "quid/daemon/cli/terminal.hpp"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

namespace quid::cli {
namespace {

using catalogue::server::Keeper;

std::time_t stored_seconds(Instant date) {
    return std::chrono::system_clock::to_time_t(date);
}

std::string stored_day(Instant date) {
    return fmt::format("{:%F}", fmt::localtime(stored_seconds(date)));
}

/// Long enough that nobody can make a torrent whose hash begins like another's.
std::string torrent_label(TorrentId const& torrent) {
    return to_hex(torrent).substr(0, 20);
}

Result<Price> standard_price_at_bank(Arguments const& arguments) {
    QUID_TRY(folder, services::ServerFolder::open(arguments.dir(), services::ServerRole::bank));
    QUID_TRY(stores, folder.open_stores());
    return stores.bank->parameters().standard_price;
}

nlohmann::json published_json(catalogue::server::Published const& published, Price standard) {
    auto const& listing = published.entry.listing;
    return {{"hash", to_hex(listing.torrent)},
            {"name", listing.name},
            {"description", listing.description},
            {"tags", std::vector<std::string>(listing.tags)},
            {"size", listing.size},
            {"price", count(at_standard(listing.price, standard))},
            {"date", stored_seconds(published.entry.date)},
            {"publisher", to_hex(published.publisher)}};
}

/// Each line of a description is marked, so that none can pass for a line of ours.
void print_published(catalogue::server::Published const& published, Price standard) {
    auto const& listing = published.entry.listing;
    say("{}", to_hex(listing.torrent));
    say("  Name:       {}", listing.name);
    say("  Publisher:  {}", publisher_label(published.publisher));
    say("  Date:       {}", stored_day(published.entry.date));
    say("  Size:       {}, at {} credits a GiB", format_size(listing.size),
        count(at_standard(listing.price, standard)));
    if (!listing.tags.empty()) {
        say("  Tags:       {}", fmt::join(listing.tags, ", "));
    }
    if (!listing.description.empty()) {
        for (auto const& line : split(listing.description, '\n')) {
            say("  | {}", line);
        }
    }
}

void print_operator_list(Arguments const& arguments, nlohmann::json const& listed, Table const& table,
                         std::string_view if_empty) {
    if (arguments.has("--json")) {
        print_json(listed);
    } else {
        listed.empty() ? print_line(if_empty) : table.print();
    }
}

Result<> list_published(Keeper& keeper, Arguments const& arguments) {
    QUID_TRY(standard, standard_price_at_bank(arguments));
    auto entries = keeper.entries();
    if (auto const typed = arguments.text("--publisher")) {
        QUID_TRY(publisher, keeper.find_publisher(*typed));
        std::erase_if(entries, [&](auto const& published) { return published.publisher != publisher; });
    }
    auto listed = nlohmann::json::array();
    Table table({"Hash", "Date", "Publisher", ">Size", "Name"});
    for (auto const& published : entries) {
        auto const& listing = published.entry.listing;
        listed.push_back(published_json(published, standard));
        table.add({torrent_label(listing.torrent), stored_day(published.entry.date),
                   publisher_label(published.publisher), format_size(listing.size), listing.name});
    }
    print_operator_list(arguments, listed, table, "No entries are listed.");
    return {};
}

Result<> show_published(Keeper& keeper, Arguments const& arguments) {
    QUID_TRY(standard, standard_price_at_bank(arguments));
    QUID_TRY(torrent, keeper.find_torrent(arguments.text("HASH").value()));
    auto const published = keeper.entry(torrent);
    if (!published) {
        return fail("{} is not listed: it awaits approval, or was withdrawn, rejected or removed", to_hex(torrent));
    }
    arguments.has("--json") ? print_json(published_json(*published, standard)) : print_published(*published, standard);
    return {};
}

Result<> list_submissions(Keeper& keeper, Arguments const& arguments) {
    QUID_TRY(standard, standard_price_at_bank(arguments));
    auto const waiting = keeper.show_submissions();
    if (arguments.has("--json")) {
        auto listed = nlohmann::json::array();
        for (auto const& submission : waiting) {
            listed.push_back(published_json(submission.words, standard));
            listed.back().update({{"edit", submission.is_edit}, {"changed", submission.was_swapped}});
        }
        print_json(listed);
        return {};
    }
    for (auto const& submission : waiting) {
        print_published(submission.words, standard);
        if (submission.is_edit) {
            say("  These words would replace those of a listed entry.");
        }
        if (submission.was_swapped) {
            say("  The publisher has changed the words after you first saw them.");
        }
        say("");
    }
    say("Entries that await approval: {}", waiting.size());
    return {};
}

Result<> list_open_reports(Keeper& keeper, Arguments const& arguments) {
    QUID_TRY(standard, standard_price_at_bank(arguments));
    auto listed = nlohmann::json::array();
    for (auto const& report : keeper.reports()) {
        auto const& then = report.words;
        auto const now = keeper.entry(then.entry.listing.torrent);
        // Another member may have published the torrent since.
        bool const is_listed = now && now->publisher == then.publisher;
        auto const* const fate = !is_listed                                 ? "withdrawn"
                                 : now->entry.listing != then.entry.listing ? "changed"
                                                                            : "listed";
        listed.push_back(published_json(then, standard));
        listed.back().update({{"date", stored_seconds(report.date)}, {"reason", report.reason}, {"entry", fate}});
        if (!arguments.has("--json")) {
            print_published(then, standard);
            if (fate != std::string_view("listed")) {
                say("  Its publisher has {} the entry since.", fate);
            }
            say("  Reported:   {}", stored_day(report.date));
            say("  Reason:     {}", report.reason);
            say("");
        }
    }
    arguments.has("--json") ? print_json(listed) : say("Open reports: {}", listed.size());
    return {};
}

Result<> list_barred(Keeper& keeper, Arguments const& arguments) {
    auto listed = nlohmann::json::array();
    Table table({"Hash", "Removed", "Barred for", "Also as"});
    for (auto const& bar : keeper.bars()) {
        listed.push_back({{"hash", to_hex(bar.torrent)},
                          {"second_hash", to_hex(bar.second_name)},
                          {"date", stored_seconds(bar.date)},
                          {"publisher", bar.publisher ? nlohmann::json(to_hex(*bar.publisher)) : nlohmann::json()}});
        table.add({to_hex(bar.torrent), stored_day(bar.date),
                   bar.publisher ? publisher_label(*bar.publisher) : "everyone",
                   bar.second_name == bar.torrent ? "" : to_hex(bar.second_name)});
    }
    print_operator_list(arguments, listed, table, "No torrent is barred.");
    return {};
}

Result<> list_publishers(Keeper& keeper, Arguments const& arguments) {
    auto listed = nlohmann::json::array();
    Table table({"Publisher", ">Entries", "State"});
    for (auto const& [publisher, entries, is_stopped] : keeper.publishers()) {
        auto const* const state = is_stopped ? "stopped" : "active";
        listed.push_back({{"publisher", to_hex(publisher)}, {"entries", entries}, {"state", state}});
        table.add({publisher_label(publisher), std::to_string(entries), state});
    }
    print_operator_list(arguments, listed, table, "Nobody has published anything.");
    return {};
}

} // namespace

std::string publisher_label(Pseudonym const& publisher) {
    return to_hex(publisher).substr(0, 16);
}

void add_catalogue_lists(Command& group) {
    auto const add = [&](std::string name, std::string summary) -> Command& {
        return group.subcommand(std::move(name), std::move(summary)).with_dir().with_json();
    };
    group.with_dir().with_json().runs(on_catalogue(list_published));
    add("list", "List the entries")
        .option("--publisher", "PUBLISHER", "Only those of this publisher")
        .runs(on_catalogue(list_published));
    add("show", "Show all of one entry")
        .argument("HASH", "The torrent's hash, or its first digits")
        .runs(on_catalogue(show_published));
    add("pending", "Show the entries that await approval").runs(on_catalogue(list_submissions));
    add("reports", "Show what members have reported").runs(on_catalogue(list_open_reports));
    add("barred", "List the torrents that were removed").runs(on_catalogue(list_barred));
    add("publishers", "List the publishers, by their pseudonyms").runs(on_catalogue(list_publishers));
}

} // namespace quid::cli
