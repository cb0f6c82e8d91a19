// `quid patron`.
#include "quid/daemon/cli/catalogue_commands.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/torrents.hpp"
#include "quid/daemon/node/source.hpp"
#include "quid/daemon/rpc/schema/daemon.hpp"
#include "quid/daemon/rpc/schema/patron.hpp"

#include <libtorrent/torrent_info.hpp>

#include <thread>

namespace quid::cli {
namespace {

std::string ward_label(api::PatronTorrent const& torrent) {
    return torrent.name.empty() ? torrent.hash : torrent.name;
}

void print_wards(std::vector<api::PatronTorrent> const& torrents) {
    constexpr std::size_t hash_digits = 12;
    Table table({"HASH", ">SIZE", ">SEEDERS", ">PURSE", ">EVERY", ">ROUNDS", ">PAID", "CHOSEN", "NAME"});
    for (auto const& torrent : torrents) {
        bool const is_planned = torrent.purse > 0;
        table.add({torrent.hash.substr(0, hash_digits), torrent.size > 0 ? format_size(torrent.size) : "?",
                   torrent.seeders ? std::to_string(*torrent.seeders) : "?",
                   is_planned ? std::to_string(torrent.purse) : "-",
                   is_planned ? format_duration(std::chrono::seconds(torrent.gap_seconds)) : "-",
                   std::to_string(torrent.rounds), std::to_string(torrent.paid),
                   torrent.is_named ? "by you" : "as rare", torrent.name});
    }
    table.print();
    for (auto const& torrent : torrents) {
        if (!torrent.problem.empty()) {
            say("{}: {}", ward_label(torrent), torrent.problem);
        }
    }
}

void print_patron(api::PatronStatus const& status) {
    auto const period = format_duration(std::chrono::seconds(status.period_seconds));
    if (status.is_enabled) {
        say("The patron is on. It has spent {} of {} within the last {}, and has paid {} in all.", status.spent,
            credits_in_words(status.budget), period, status.paid);
    } else {
        say("The patron is off. `quid patron on --budget CREDITS` makes it pay members who keep rare torrents.");
    }
    if (!status.problem.empty()) {
        say("It holds no rounds now: {}", status.problem);
    }
    if (!status.torrents.empty()) {
        print_wards(status.torrents);
    } else if (status.is_enabled) {
        say("It looks after no torrent yet. `quid patron add TORRENT` names one{}.",
            status.follows_catalogue ? ", and it watches the catalogue for rare ones"
                                     : ", and `quid patron on --catalogue` adds the catalogue's rare ones");
    }
    if (status.too_new > 0) {
        say("Rare torrents that are too new in the catalogue: {}. `quid patron on --least-age DAYS` sets the limit.",
            status.too_new);
    }
}

Result<> show_the_patron(Arguments const& arguments) {
    QUID_TRY(status, rpc::Client(arguments.dir()).call(api::GetPatron()));
    arguments.has("--json") ? print_json(status) : print_patron(status);
    return {};
}

/// Of the setting that the option gives, within that setting's range.
void choose_patron_number(api::ChangeSettings& change, std::int64_t api::Settings::* member, Arguments const& arguments,
                          std::string const& option) {
    auto const& setting = api::setting_of(member);
    if (auto const number = arguments.integer(option, setting.least, setting.most)) {
        change.set(member, *number);
    }
}

Result<> switch_patron_on(Arguments const& arguments) {
    using api::Settings;
    api::ChangeSettings change;
    change.set(&Settings::patron, true);
    choose_patron_number(change, &Settings::patron_budget, arguments, "--budget");
    choose_patron_number(change, &Settings::patron_most_seeders, arguments, "--most-seeders");
    choose_patron_number(change, &Settings::patron_least_age_days, arguments, "--least-age");
    if (auto const period = arguments.duration("--every")) {
        auto const minutes = std::chrono::ceil<std::chrono::minutes>(*period).count();
        if (*period < std::chrono::minutes(1) || minutes > api::setting_of(&Settings::patron_period_minutes).most) {
            throw UsageError("--every must be from a minute to a year");
        }
        change.set(&Settings::patron_period_minutes, minutes);
    }
    if (arguments.has("--catalogue") && arguments.has("--named-only")) {
        throw UsageError("--catalogue cannot go with --named-only");
    }
    if (arguments.has("--catalogue") || arguments.has("--named-only")) {
        change.set(&Settings::patron_catalogue, arguments.has("--catalogue"));
    }
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(facts, daemon.call(api::GetSettings()));
    change.apply_to(facts.settings);
    if (facts.settings.patron_budget == 0) {
        throw UsageError("give the patron a budget above 0, as in --budget 100");
    }
    QUID_CHECK(daemon.call(change));
    return show_the_patron(arguments);
}

Result<> switch_patron_off(Arguments const& arguments) {
    QUID_CHECK(rpc::Client(arguments.dir()).call(api::ChangeSettings().set(&api::Settings::patron, false)));
    return show_the_patron(arguments);
}

/// A link, a hash or a name stays as it is. A .torrent file and a torrent of the daemon become their hash.
Result<std::string> ward_named(rpc::Client const& daemon, std::string const& typed) {
    if (node::is_magnet(typed)) {
        return typed;
    }
    std::map<std::string, std::vector<std::string>> const only{{"TORRENT", {typed}}};
    if (auto const own = named_torrents(daemon, Arguments(only))) {
        QUID_TRY(torrents, get_torrents(daemon, *own, {&api::TorrentFields::hash}));
        if (torrents.size() == 1) {
            return torrents.front().hash;
        }
    }
    if (std::error_code ignored; std::filesystem::is_regular_file(typed, ignored)) {
        QUID_TRY(source, node::read_source(typed));
        return node::magnet_link(source.record, source.info ? source.info->name() : source.record.link_name,
                                 source.record.outer_mark);
    }
    return typed;
}

Result<> add_to_the_patron(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    for (auto const& typed : arguments.all("TORRENT")) {
        QUID_TRY(torrent, ward_named(daemon, typed));
        QUID_TRY(added, daemon.call(api::AddToPatron{torrent}));
        say("The patron looks after {}", ward_label(added));
    }
    if (!daemon.call(api::GetPatron()).value_or(api::PatronStatus()).is_enabled) {
        say("It is off, and pays nobody until you run `quid patron on --budget CREDITS`.");
    }
    return {};
}

/// The patron knows its torrents by their hashes.
Result<std::string> ward_hash(rpc::Client const& daemon, std::string const& typed) {
    QUID_TRY(named, ward_named(daemon, typed));
    auto const link =
        lower_case(trim(named)).starts_with("magnet:") ? node::parse_magnet(named) : fail("it is no link");
    return link ? link->record.hashes.names().front() : named;
}

Result<> remove_from_the_patron(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    for (auto const& typed : arguments.all("TORRENT")) {
        QUID_TRY(hash, ward_hash(daemon, typed));
        QUID_TRY(removed, daemon.call(api::RemoveFromPatron{hash}));
        say("The patron no longer looks after {}", ward_label(removed));
    }
    return {};
}

Result<> hold_a_patron_round(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(hash, ward_hash(daemon, arguments.text("TORRENT").value()));
    QUID_TRY(before, daemon.call(api::HoldPatronRound{hash}));
    auto after = before;
    while (after.is_in_round && after.rounds == before.rounds) {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        QUID_TRY(status, daemon.call(api::GetPatron()));
        auto const found = std::ranges::find(status.torrents, before.hash, &api::PatronTorrent::hash);
        if (found == status.torrents.end()) {
            break;
        }
        after = *found;
    }
    if (after.rounds == before.rounds) {
        return fail("the round was called off");
    }
    if (after.keepers == 0) {
        return fail("nobody was paid for {}: {}", ward_label(after), after.problem);
    }
    say("Paid {} for {}, to {} {}", credits_in_words(after.paid - before.paid), ward_label(after), after.keepers,
        after.keepers == 1 ? "seeder" : "seeders");
    return {};
}

} // namespace

void add_patron_commands(Command& quid) {
    constexpr auto const* torrent_help = "A hash or its start, a magnet link, a .torrent file, or a torrent's id";
    auto& patron = quid.subcommand("patron", "Pay members a wage for keeping rare torrents, or show what it has paid")
                       .with_dir()
                       .with_json()
                       .runs(show_the_patron);
    patron.subcommand("on", "Start the patron, or change its choices")
        .with_dir()
        .with_json()
        .option("--budget", "CREDITS", "The most that it spends in a period")
        .option("--every", "TIME", "That period, such as 7d (default: 1d)")
        .flag("--catalogue", "Also look after the catalogue's rare torrents")
        .flag("--named-only", "Look after only the torrents that you name (the default)")
        .option("--most-seeders", "N", "A torrent in the catalogue is rare with so many seeders or fewer (default: 3)")
        .option("--least-age", "DAYS", "Leave newer entries of the catalogue alone (default: 7)")
        .runs(switch_patron_on);
    patron.subcommand("off", "Stop the patron").with_dir().with_json().runs(switch_patron_off);
    patron.subcommand("add", "Name torrents for the patron to look after")
        .argument("TORRENT", torrent_help, Given::at_least_once)
        .with_dir()
        .runs(add_to_the_patron);
    patron.subcommand("remove", "Have the patron leave torrents alone, also if they are rare")
        .argument("TORRENT", torrent_help, Given::at_least_once)
        .with_dir()
        .runs(remove_from_the_patron);
    patron.subcommand("round", "Check and pay a torrent's seeders now, within the budget")
        .argument("TORRENT", torrent_help)
        .with_dir()
        .runs(hold_a_patron_round);
}

} // namespace quid::cli
