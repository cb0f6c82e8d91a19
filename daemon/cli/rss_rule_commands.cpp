// `quid rss rule`
#include "quid/daemon/cli/rss.hpp"
#include "quid/daemon/cli/terminal.hpp"

#include <fmt/format.h>

namespace quid::cli {
namespace {

Result<api::RssRule> rss_rule_called(api::RssStatus const& status, std::string const& typed) {
    auto found = std::ranges::find(status.rules, trim(typed), &api::RssRule::name);
    if (found == status.rules.end()) {
        found = std::ranges::find(status.rules, parse_integer(typed, 1, api::rss_id_range.most).value_or(0),
                                  &api::RssRule::id);
    }
    if (found == status.rules.end()) {
        return fail("no rule is called {}: `quid rss` lists them", typed);
    }
    return *found;
}

bool is_given_as_none(Arguments const& arguments, std::string const& name) {
    return arguments.all(name).size() == 1 && lower_case(trim(arguments.text(name).value())) == "none";
}

void read_rss_switch(Arguments const& arguments, std::string const& name, bool& value) {
    value = arguments.has("--" + name) || (value && !arguments.has("--no-" + name));
}

Result<> read_rss_conditions(Arguments const& arguments, api::RssStatus const& status, api::RssRule& rule) {
    if (arguments.has("--feed")) {
        rule.feeds.clear();
    }
    for (auto const& typed : arguments.all("--feed")) {
        if (lower_case(typed) != "all") {
            QUID_TRY(feed, rss_feed_called(status, typed));
            rule.feeds.push_back(feed.id);
        }
    }
    rule.contains = arguments.text("--contains").value_or(rule.contains);
    rule.excludes = arguments.text("--excludes").value_or(rule.excludes);
    read_rss_switch(arguments, "regex", rule.is_regex);
    read_rss_switch(arguments, "episodes-once", rule.takes_episodes_once);
    for (auto const& [name, size] :
         {std::pair("--min-size", &rule.min_size), std::pair("--max-size", &rule.max_size)}) {
        if (arguments.has(name)) {
            *size = is_given_as_none(arguments, name) ? std::nullopt : arguments.size(name);
        }
    }
    return {};
}

void read_rss_terms(Arguments const& arguments, api::RssRule& rule) {
    if (arguments.has("--label")) {
        rule.labels = is_given_as_none(arguments, "--label") ? std::vector<std::string>() : arguments.all("--label");
    }
    if (arguments.has("--save")) {
        rule.folder = is_given_as_none(arguments, "--save") ? "" : arguments.path("--save").value().string();
    }
    read_rss_switch(arguments, "paused", rule.paused);
    rule.cap = arguments.integer("--cap", 0, api::credits_range.most).value_or(rule.cap);
    if (auto const period = arguments.duration("--every")) {
        rule.period_days = std::chrono::floor<std::chrono::days>(*period).count();
        if (std::chrono::days(rule.period_days) != *period || rule.period_days < 1 || rule.period_days > 365) {
            throw UsageError("--every must be whole days, from 1d to 365d");
        }
    }
    for (auto const& [name, amount, most] : {std::tuple("--max-price", &rule.max_price, api::price_range.most),
                                             std::tuple("--budget", &rule.budget, api::credits_range.most)}) {
        if (arguments.has(name)) {
            *amount = is_given_as_none(arguments, name) ? std::nullopt : arguments.integer(name, 0, most);
        }
    }
}

/// The rule that is named, or else a new one, with what the options say.
Result<api::RssRule> rss_rule_as_typed(rpc::Client const& daemon, Arguments const& arguments) {
    QUID_TRY(status, daemon.call(api::GetRss()));
    QUID_TRY(rule, arguments.has("RULE")
                       ? rss_rule_called(status, arguments.text("RULE").value())
                       : Result<api::RssRule>(api::RssRule{.name = arguments.text("NAME").value_or("")}));
    rule.name = arguments.text("--name").value_or(rule.name);
    rule.is_enabled = rss_switch(arguments).value_or(rule.is_enabled);
    QUID_CHECK(read_rss_conditions(arguments, status, rule));
    read_rss_terms(arguments, rule);
    return rule;
}

Result<> set_rss_rule(Arguments const& arguments) {
    // The name is easily taken for what is looked for, and the rule would then add everything.
    if (arguments.has("NAME") && !arguments.has("--contains")) {
        throw UsageError("say what titles must contain with --contains WORDS, or take every item with --contains '*'");
    }
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(typed, rss_rule_as_typed(daemon, arguments));
    QUID_TRY(rule, daemon.call(api::SetRssRule{typed, arguments.has("--existing")}));
    QUID_CHECK(await_rss_feeds(daemon));
    if (arguments.has("--json")) {
        print_json(rule);
        return {};
    }
    if (!rule.is_enabled) {
        say("The rule {} is off.", rule.name);
        return {};
    }
    say("The rule {} adds the matching items that appear from now on. {}", rule.name,
        rule.cap == 0 ? "It spends nothing, as it has no --cap."
                      : fmt::format("It spends at most {} credits in {}d.", rule.cap, rule.period_days));
    QUID_TRY(found, daemon.call(api::GetRssItems{.rule = rule, .limit = 20}));
    if (found.total > 0) {
        say("Items that match now: {}.{}", found.total,
            arguments.has("--existing") ? ""
                                        : fmt::format(" `quid rss rule set {} --existing` takes those too.", rule.id));
        print_rss_items(found);
    }
    return {};
}

Result<> preview_rss_rule(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(rule, rss_rule_as_typed(daemon, arguments));
    QUID_TRY(found, daemon.call(api::GetRssItems{.rule = rule}));
    arguments.has("--json") ? print_json(found.items) : print_rss_items(found);
    return {};
}

Result<> remove_rss_rule(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(rule, rss_rule_as_typed(daemon, arguments));
    QUID_CHECK(daemon.call(api::RemoveRssRule{rule.id}));
    say("Removed the rule {}. Its torrents stay.", rule.name);
    return {};
}

Command& with_rss_conditions(Command& command) {
    return command.option("--contains", "WORDS", "Words that a title must all have; | parts alternatives")
        .option("--excludes", "WORDS", "Words of which it must have none")
        .flag("--regex", "Both are regular expressions")
        .option("--feed", "FEED", "A feed's id or name; or all, as at first", Given::repeated)
        .option("--min-size", "SIZE", "The smallest torrent, such as 200M; or none")
        .option("--max-size", "SIZE", "The largest torrent, such as 4G; or none")
        .with_dir()
        .with_json();
}

Command& with_rss_terms(Command& command) {
    return command.flag("--episodes-once", "Add each episode of a series only once")
        .flag("--existing", "Also add the matching items that the feeds list already")
        .option("--label", "LABEL", "A label for its torrents; or none", Given::repeated)
        .option("--save", "FOLDER", "Where its torrents go; or none, for the usual folder")
        .flag("--paused", "Add them paused")
        .option("--cap", "CREDITS", "The most that it spends in one period (at first 0: only free torrents)")
        .option("--every", "TIME", "The cap's period (at first 7d)")
        .option("--max-price", "PRICE", "Its price limit, in credits per GiB; or none, for the daemon's")
        .option("--budget", "CREDITS", "The most that one torrent may cost; or none");
}

std::string rss_conditions_text(api::RssRule const& rule) {
    std::vector<std::string> parts{rule.contains.empty() ? "anything" : rule.contains};
    auto const add = [&](bool applies, std::string text) {
        if (applies) {
            parts.push_back(std::move(text));
        }
    };
    add(!rule.excludes.empty(), "not " + rule.excludes);
    add(rule.is_regex, "regular expression");
    add(rule.takes_episodes_once, "each episode once");
    add(rule.min_size.has_value(), "from " + format_size(rule.min_size.value_or(0)));
    add(rule.max_size.has_value(), "up to " + format_size(rule.max_size.value_or(0)));
    add(rule.max_price.has_value(), fmt::format("price limit {}", rule.max_price.value_or(0)));
    add(rule.budget.has_value(), fmt::format("budget {}", rule.budget.value_or(0)));
    add(rule.paused, "paused");
    add(!rule.folder.empty(), "into " + rule.folder);
    return fmt::format("{}", fmt::join(parts, "; "));
}

} // namespace

void print_rss_rules(api::RssStatus const& status) {
    if (status.rules.empty()) {
        say("There are no rules, so nothing is added by itself. `quid rss rule add NAME --contains WORDS` makes one.");
        return;
    }
    Table table({">ID", "RULE", "STATUS", "FEEDS", "LABELS", "SPENDING CAP", "ADDS"});
    for (auto const& rule : status.rules) {
        table.add(
            {std::to_string(rule.id), rule.name, rule.is_enabled ? "on" : "off",
             rule.feeds.empty() ? "all" : fmt::format("{}", fmt::join(rule.feeds, ",")),
             fmt::format("{}", fmt::join(rule.labels, ",")),
             rule.cap == 0 ? "only free" : fmt::format("{} of {} used in {}d", rule.used, rule.cap, rule.period_days),
             rss_conditions_text(rule)});
    }
    table.print();
}

void add_rss_rule_commands(Command& rss) {
    constexpr auto rule_help = "A rule's name or id";
    auto& rule = rss.subcommand("rule", "Make, change and try the rules that add items");
    with_rss_terms(with_rss_conditions(rule.subcommand("add", "Make a rule").argument("NAME", "What to call it")))
        .runs(set_rss_rule);
    with_rss_terms(with_rss_conditions(rule.subcommand("set", "Change a rule").argument("RULE", rule_help)))
        .option("--name", "NAME", "Its new name")
        .flag("--on", "Switch it on")
        .flag("--off", "Switch it off")
        .flag("--no-regex", "Look for words again")
        .flag("--no-episodes-once", "Add every release of an episode")
        .flag("--no-paused", "Start its torrents")
        .runs(set_rss_rule);
    with_rss_conditions(rule.subcommand("preview", "List the items that a rule matches, and add none")
                            .argument("RULE", rule_help, Given::optional))
        .runs(preview_rss_rule);
    rule.subcommand("remove", "Remove a rule").argument("RULE", rule_help).with_dir().runs(remove_rss_rule);
}

} // namespace quid::cli
