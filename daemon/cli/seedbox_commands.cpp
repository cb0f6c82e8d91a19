// `quid seedbox`
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/torrents.hpp"
#include "quid/daemon/rpc/schema/daemon.hpp"
#include "quid/daemon/rpc/schema/seedbox.hpp"

#include <fmt/chrono.h>

namespace quid::cli {
namespace {

constexpr std::array seedbox_options{"--space", "--budget", "--every", "--trial", "--lowest", "--highest", "--folder"};

std::int64_t minutes_of_option(Arguments const& arguments, std::string const& name) {
    auto const time = arguments.duration(name).value();
    if (time < std::chrono::minutes(1) || time > std::chrono::days(365)) {
        throw UsageError(name + " must be from 1m to 365d");
    }
    return std::chrono::ceil<std::chrono::minutes>(time).count();
}

std::optional<std::int64_t> price_of_option(Arguments const& arguments, std::string const& name) {
    return lower_case(trim(arguments.text(name).value())) == "none" ? std::nullopt
                                                                    : arguments.integer(name, 0, api::price_range.most);
}

api::ChangeSettings seedbox_changes(Arguments const& arguments) {
    using api::Settings;
    api::ChangeSettings change;
    if (auto const space = arguments.size("--space")) {
        constexpr std::int64_t unit = 1 << 20;
        if (*space < unit) {
            throw UsageError("--space must be at least 1M. Give its unit, as in 500G");
        }
        change.set(&Settings::seedbox_space, *space / unit);
    }
    if (auto const budget = arguments.integer("--budget", 0, api::credits_range.most)) {
        change.set(&Settings::seedbox_budget, *budget);
    }
    if (arguments.has("--every")) {
        change.set(&Settings::seedbox_period_minutes, minutes_of_option(arguments, "--every"));
    }
    if (arguments.has("--trial")) {
        change.set(&Settings::seedbox_trial_minutes, minutes_of_option(arguments, "--trial"));
    }
    if (arguments.has("--lowest")) {
        change.set(&Settings::seedbox_lowest_price, price_of_option(arguments, "--lowest"));
    }
    if (arguments.has("--highest")) {
        change.set(&Settings::seedbox_highest_price, price_of_option(arguments, "--highest"));
    }
    if (auto const folder = arguments.path("--folder")) {
        change.set(&Settings::seedbox_dir, folder->string());
    }
    return change;
}

void print_seedbox(api::SeedboxReport const& report) {
    say("The seedbox is {}. {}", report.is_on ? "on" : "off", report.status);
    if (!report.is_on && report.choices.empty()) {
        say("`quid seedbox on --space 500G --budget 20000` lets it buy wanted torrents and sell them again.");
        return;
    }
    Table facts({"", ""});
    facts.add({"Space", fmt::format("{} of {} used, in {}", format_size(report.space_used), format_size(report.space),
                                    report.folder)});
    facts.add({"Budget", fmt::format("{} of {} credits used in the last {}", report.budget_used, report.budget,
                                     format_duration(std::chrono::seconds(report.period_seconds)))});
    facts.add({"So far", fmt::format("it has spent {} credits and earned {}", report.cost, report.earned)});
    facts.print();
    if (report.choices.empty()) {
        return;
    }
    Table table({">ID", "CHOSEN", "STATE", ">SIZE", ">COST", ">EARNED", ">ASKS", "NAME", "WHY"});
    for (auto const& choice : report.choices) {
        table.add({choice.id ? std::to_string(*choice.id) : "-", fmt::format("{:%F}", fmt::localtime(choice.chosen)),
                   std::string(name_of(choice.state)), format_size(choice.size), std::to_string(choice.cost),
                   std::to_string(choice.earned), choice.id ? std::to_string(choice.price) : "-", choice.name,
                   choice.ending.empty() ? choice.reason : choice.ending});
    }
    say("");
    table.print();
}

Result<> keep_from_seedbox(rpc::Client const& daemon, Arguments const& arguments) {
    QUID_TRY(named, named_torrents(daemon, arguments));
    QUID_TRY(torrents, get_torrents(daemon, named, {&api::TorrentFields::hash}));
    for (auto const& torrent : torrents) {
        QUID_CHECK(daemon.call(api::KeepChoice{torrent.hash}));
    }
    return {};
}

Result<> run_seedbox_command(Arguments const& arguments) {
    auto const word = lower_case(arguments.text("ACTION").value_or(""));
    if (!word.empty() && word != "on" && word != "off" && word != "keep") {
        throw UsageError("ACTION must be on, off or keep");
    }
    if ((word == "keep") != arguments.has("TORRENT")) {
        throw UsageError(word == "keep" ? "name the torrent to keep" : "only `keep` takes a torrent");
    }
    auto change = seedbox_changes(arguments);
    bool const switches = word == "on" || word == "off";
    if (switches) {
        change.set(&api::Settings::seedbox, word == "on");
    }
    rpc::Client const daemon(arguments.dir());
    if (switches || std::ranges::any_of(seedbox_options, [&](char const* name) { return arguments.has(name); })) {
        QUID_CHECK(daemon.call(change));
    }
    if (word == "keep") {
        QUID_CHECK(keep_from_seedbox(daemon, arguments));
    }
    QUID_TRY(report, daemon.call(api::GetSeedbox()));
    arguments.has("--json") ? print_json(report) : print_seedbox(report);
    return {};
}

} // namespace

void add_seedbox_command(Command& quid) {
    quid.subcommand("seedbox", "Let the daemon buy wanted torrents and sell them, or show what that cost and earned")
        .argument("ACTION", "on, off, or keep, which makes one of its torrents yours", Given::optional)
        .argument("TORRENT", "For keep: an id, or the start of a hash", Given::repeated)
        .option("--space", "SIZE", "The disk space that it may fill, such as 500G")
        .option("--budget", "CREDITS", "The most that it spends in one period. With 0 it takes only free torrents")
        .option("--every", "TIME", "The budget's period (at first 7d)")
        .option("--trial", "TIME", "How long a torrent may earn nothing before it is dropped (at first 7d)")
        .option("--lowest", "PRICE", "The fewest credits per GiB to ask; or none, for half of the usual price")
        .option("--highest", "PRICE", "The most credits per GiB to ask; or none, for the usual price")
        .option("--folder", "FOLDER", "Where its torrents go (at first `Quid seedbox` in the download folder)")
        .with_dir()
        .with_json()
        .runs(run_seedbox_command);
}

} // namespace quid::cli
