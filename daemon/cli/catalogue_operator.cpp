// The operator's decisions about the catalogue.
#include "quid/daemon/cli/catalogue_lists.hpp"
#include "quid/daemon/cli/terminal.hpp"

namespace quid::cli {
namespace {

using catalogue::server::Barred;
using catalogue::server::Keeper;

bool names_all_entries(Arguments const& arguments) {
    return lower_case(trim(arguments.text("HASH").value())) == "all";
}

Result<TorrentId> named_entry(Keeper& keeper, Arguments const& arguments) {
    return keeper.find_torrent(arguments.text("HASH").value());
}

Barred chosen_bar(Arguments const& arguments) {
    return arguments.has("--allow-others") ? Barred::its_publisher : Barred::everyone;
}

/// Returns what to tell the operator, once it is stored.
std::string stop_as_chosen(Keeper& keeper, Pseudonym const& publisher, Arguments const& arguments) {
    keeper.stop(publisher);
    auto const stopped = fmt::format("The publisher {} is stopped", publisher_label(publisher));
    return arguments.has("--all-entries")
               ? fmt::format("{}. Entries removed with that: {}", stopped,
                             keeper.remove_all_of(wall_clock(), publisher, chosen_bar(arguments)))
               : fmt::format("{0}. `quid bank catalogue stop {1} --all-entries` also removes all that it has listed.",
                             stopped, publisher_label(publisher));
}

Result<> remove_entry(Keeper& keeper, Arguments const& arguments) {
    if (arguments.has("--all-entries") && !arguments.has("--stop-publisher")) {
        throw UsageError("--all-entries needs --stop-publisher");
    }
    QUID_TRY(torrent, named_entry(keeper, arguments));
    QUID_TRY(more, keeper.at_once([&]() -> Result<std::string> {
        QUID_TRY(publisher, keeper.remove(wall_clock(), torrent, chosen_bar(arguments)));
        return arguments.has("--stop-publisher") ? stop_as_chosen(keeper, publisher, arguments) : "";
    }));
    say("Removed {}. {} can publish it again.", to_hex(torrent),
        chosen_bar(arguments) == Barred::everyone ? "Nobody" : "Only other members");
    if (!more.empty()) {
        print_line(more);
    }
    return {};
}

Result<> unbar_torrent(Keeper& keeper, Arguments const& arguments) {
    QUID_TRY(torrent, named_entry(keeper, arguments));
    QUID_CHECK(keeper.unbar(torrent));
    say("{} can be published again.", to_hex(torrent));
    return {};
}

Result<> dismiss_reports(Keeper& keeper, Arguments const& arguments) {
    std::optional<TorrentId> chosen;
    if (!names_all_entries(arguments)) {
        QUID_TRY(torrent, named_entry(keeper, arguments));
        chosen = torrent;
    }
    say("Reports dismissed: {}", keeper.dismiss(chosen));
    return {};
}

Result<> approve_entries(Keeper& keeper, Arguments const& arguments) {
    if (!names_all_entries(arguments)) {
        QUID_TRY(torrent, named_entry(keeper, arguments));
        QUID_CHECK(keeper.approve(wall_clock(), torrent));
        say("Approved {}.", to_hex(torrent));
        return {};
    }
    auto const approved = keeper.approve_shown(wall_clock());
    auto const unread = keeper.totals().submissions;
    if (approved == 0 && unread > 0) {
        return fail("all that awaits approval is new or has changed: read it with `quid bank catalogue pending` first");
    }
    say("Entries approved: {}", approved);
    if (unread > 0) {
        say("Still waiting, because they are new or have changed since `quid bank catalogue pending`: {}", unread);
    }
    return {};
}

Result<> reject_entry(Keeper& keeper, Arguments const& arguments) {
    QUID_TRY(torrent, named_entry(keeper, arguments));
    QUID_CHECK(keeper.reject(torrent));
    say("Rejected {}. Its publisher can try again with other words.", to_hex(torrent));
    return {};
}

Result<> stop_publisher(Keeper& keeper, Arguments const& arguments) {
    if (arguments.has("--allow-others") && !arguments.has("--all-entries")) {
        throw UsageError("--allow-others needs --all-entries");
    }
    QUID_TRY(publisher, keeper.find_publisher(arguments.text("PUBLISHER").value()));
    print_line(keeper.at_once([&] { return stop_as_chosen(keeper, publisher, arguments); }));
    return {};
}

Result<> reinstate_publisher(Keeper& keeper, Arguments const& arguments) {
    QUID_TRY(publisher, keeper.find_publisher(arguments.text("PUBLISHER").value()));
    QUID_CHECK(keeper.reinstate(publisher));
    say("The publisher {} can publish again. What you removed stays barred.", publisher_label(publisher));
    return {};
}

Result<> choose_approve_first(Keeper& keeper, Arguments const& arguments) {
    if (auto const typed = arguments.text("STATE")) {
        auto const state = lower_case(trim(*typed));
        if (state != "on" && state != "off") {
            throw UsageError("STATE must be on or off");
        }
        QUID_CHECK(keeper.change_profile([&](catalogue::Profile& profile) {
            profile.approves_first = state == "on";
            return Result<>();
        }));
    }
    print_line(keeper.profile().approves_first ? "On: new entries and edits await your approval."
                                               : "Off: new entries and edits are listed at once.");
    if (auto const waiting = keeper.totals().submissions; waiting > 0) {
        say("Entries that still await it, which `quid bank catalogue pending` shows: {}", waiting);
    }
    return {};
}

Result<> choose_publishing_quota(Keeper& keeper, Arguments const& arguments) {
    if (auto const entries = arguments.integer("N", 0, 1'000'000)) {
        keeper.set_daily_entries(*entries);
    }
    say("Entries that a member can publish or change in a day: {}", keeper.daily_entries());
    return {};
}

Result<> start_catalogue_anew(Arguments const& arguments) {
    QUID_TRY(folder, services::ServerFolder::open(arguments.dir(), services::ServerRole::bank));
    QUID_CHECK(services::ServerCatalogue(folder).start_anew());
    say("The catalogue is new and empty. Members' daemons will publish their entries again.");
    say("The community's name, contact, notices and separate tracker are forgotten, and so are your decisions.");
    return {};
}

} // namespace

void add_moderation_commands(Command& bank) {
    auto& group = bank.subcommand("catalogue", "List and moderate what members have published");
    add_catalogue_lists(group);
    auto const add = [&](std::string name, std::string summary) -> Command& {
        return group.subcommand(std::move(name), std::move(summary)).with_dir();
    };
    std::string const hash = "The torrent's hash, or its first digits";
    std::string const hash_or_all = "The torrent's hash, its first digits, or `all`";
    std::string const publisher = "The publisher, as the lists show it";
    std::string const allow_others = "Let other members publish what is removed";
    add("remove", "Take an entry down, and bar its torrent")
        .argument("HASH", hash)
        .flag("--allow-others", allow_others)
        .flag("--stop-publisher", "Let its publisher publish nothing more")
        .flag("--all-entries", "With --stop-publisher, remove the publisher's other entries too")
        .runs(on_catalogue(remove_entry));
    add("unbar", "Let a removed or rejected torrent be published again")
        .argument("HASH", hash)
        .runs(on_catalogue(unbar_torrent));
    add("dismiss", "Erase an entry's reports, and leave it listed")
        .argument("HASH", hash_or_all)
        .runs(on_catalogue(dismiss_reports));
    add("approve", "List an entry as `pending` last showed it")
        .argument("HASH", hash_or_all)
        .runs(on_catalogue(approve_entries));
    add("reject", "Refuse an entry that awaits approval").argument("HASH", hash).runs(on_catalogue(reject_entry));
    add("stop", "Let a publisher publish nothing more")
        .argument("PUBLISHER", publisher)
        .flag("--all-entries", "Remove all its entries too")
        .flag("--allow-others", allow_others)
        .runs(on_catalogue(stop_publisher));
    add("reinstate", "Let a stopped publisher publish again")
        .argument("PUBLISHER", publisher)
        .runs(on_catalogue(reinstate_publisher));
    add("approve-first", "Show or choose whether entries await your approval")
        .argument("STATE", "on or off", Given::optional)
        .runs(on_catalogue(choose_approve_first));
    add("quota", "Show or choose how many entries a member can publish or change in a day")
        .argument("N", "0 closes the catalogue to new entries", Given::optional)
        .runs(on_catalogue(choose_publishing_quota));
    add("start-anew", "Begin an empty catalogue in place of one that is lost").runs(start_catalogue_anew);
}

} // namespace quid::cli
