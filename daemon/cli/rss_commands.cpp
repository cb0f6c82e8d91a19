// `quid rss`: feeds and their items.
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/rss.hpp"
#include "quid/daemon/cli/terminal.hpp"

#include <fmt/chrono.h>

#include <thread>

namespace quid::cli {
namespace {

std::string rss_date(api::UnixTime time) {
    return fmt::format("{:%F %R}", fmt::localtime(time));
}

void print_rss_feeds(std::vector<api::RssFeed> const& feeds) {
    Table table({">ID", "FEED", ">ITEMS", "LAST READ", "STATUS"});
    for (auto const& feed : feeds) {
        table.add({std::to_string(feed.id), feed.name, std::to_string(feed.items),
                   feed.last_read ? rss_date(*feed.last_read) : "never",
                   !feed.is_enabled       ? "off"
                   : feed.is_busy         ? "being read"
                   : feed.problem.empty() ? "on"
                                          : feed.problem});
    }
    table.print();
}

Result<> show_rss(Arguments const& arguments) {
    QUID_TRY(status, rpc::Client(arguments.dir()).call(api::GetRss()));
    if (arguments.has("--json")) {
        print_json(status);
        return {};
    }
    status.feeds.empty() ? say("There are no RSS feeds. `quid rss add URL` adds one.") : print_rss_feeds(status.feeds);
    say("");
    print_rss_rules(status);
    return {};
}

Result<std::optional<std::int64_t>> rss_feed_argument(rpc::Client const& daemon, Arguments const& arguments) {
    if (!arguments.has("FEED")) {
        return std::nullopt;
    }
    QUID_TRY(status, daemon.call(api::GetRss()));
    QUID_TRY(feed, rss_feed_called(status, arguments.text("FEED").value()));
    return feed.id;
}

/// Fails if one of them could not be read.
Result<> report_rss_reading(rpc::Client const& daemon, Arguments const& arguments, std::optional<std::int64_t> id) {
    QUID_TRY(status, await_rss_feeds(daemon, id));
    std::erase_if(status.feeds, [&](auto const& feed) { return feed.id != id.value_or(feed.id); });
    arguments.has("--json") ? print_json(status.feeds) : print_rss_feeds(status.feeds);
    for (auto const& feed : status.feeds) {
        if (feed.is_enabled && !feed.problem.empty()) {
            return fail("the feed {} is kept, but cannot be read now: {}", feed.name, feed.problem);
        }
    }
    return {};
}

Result<> set_rss_feed(Arguments const& arguments) {
    auto const is_enabled = rss_switch(arguments);
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(id, rss_feed_argument(daemon, arguments));
    QUID_TRY(feed, daemon.call(api::SetRssFeed{id.value_or(0), arguments.text(id ? "--url" : "URL"),
                                               arguments.text("--name"), arguments.text("--cookies"), is_enabled}));
    return report_rss_reading(daemon, arguments, feed.id);
}

Result<> remove_rss_feed(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(status, daemon.call(api::GetRss()));
    QUID_TRY(feed, rss_feed_called(status, arguments.text("FEED").value()));
    QUID_CHECK(daemon.call(api::RemoveRssFeed{feed.id}));
    say("Removed the feed {}. Its torrents stay.", feed.name);
    for (auto const& rule : status.rules) {
        if (rule.is_enabled && rule.feeds == std::vector{feed.id}) {
            say("The rule {} had no other feed, and is off now.", rule.name);
        }
    }
    return {};
}

Result<> refresh_rss(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(id, rss_feed_argument(daemon, arguments));
    QUID_CHECK(daemon.call(api::RefreshRss{id}));
    return report_rss_reading(daemon, arguments, id);
}

Result<> list_rss_items(Arguments const& arguments) {
    api::GetRssItems request;
    request.limit = arguments.integer("--limit", 1, 10'000).value_or(request.limit);
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(id, rss_feed_argument(daemon, arguments));
    request.feed = id;
    QUID_TRY(found, daemon.call(request));
    arguments.has("--json") ? print_json(found.items) : print_rss_items(found);
    return {};
}

Result<> take_rss_item(Arguments const& arguments) {
    api::AddRssItem const request{arguments.integer("ITEM", 1, api::rss_id_range.most).value(),
                                  arguments.integer("--budget", 0, api::credits_range.most).value_or(0)};
    QUID_TRY(reply, rpc::Client(arguments.dir()).call(request));
    say("{} {} as torrent {}.", reply.added ? "Added" : "You already have", reply.torrent().name, reply.torrent().id);
    return {};
}

} // namespace

Result<api::RssFeed> rss_feed_called(api::RssStatus const& status, std::string const& typed) {
    auto const id = parse_integer(typed, 1, api::rss_id_range.most).value_or(0);
    if (auto const found = std::ranges::find(status.feeds, id, &api::RssFeed::id); found != status.feeds.end()) {
        return *found;
    }
    auto named = status.feeds;
    std::erase_if(named, [&](auto const& feed) { return lower_case(feed.name) != lower_case(trim(typed)); });
    if (named.size() != 1) {
        return fail("{} called {}: `quid rss` lists them with their ids",
                    named.empty() ? "no feed is" : "several feeds are", typed);
    }
    return named.front();
}

Result<api::RssStatus> await_rss_feeds(rpc::Client const& daemon, std::optional<std::int64_t> id) {
    auto const is_awaited = [&](api::RssFeed const& feed) { return feed.is_busy && feed.id == id.value_or(feed.id); };
    auto status = daemon.call(api::GetRss());
    while (status && std::ranges::any_of(status->feeds, is_awaited)) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        status = daemon.call(api::GetRss());
    }
    return status;
}

void print_rss_items(api::RssItems const& found) {
    if (found.items.empty()) {
        say("There are no such items.");
        return;
    }
    Table table({">ITEM", "DATE", ">SIZE", "STATUS", "TITLE", "NOTE"});
    for (auto const& item : found.items) {
        table.add({std::to_string(item.id), rss_date(item.date), item.size ? format_size(*item.size) : "-",
                   std::string(name_of(item.state)), item.title, item.note});
    }
    table.print();
    if (found.total > std::ssize(found.items)) {
        say("These are the newest {} of {}.", found.items.size(), found.total);
    }
}

std::optional<bool> rss_switch(Arguments const& arguments) {
    if (arguments.has("--on") && arguments.has("--off")) {
        throw UsageError("--on and --off do not go together");
    }
    return arguments.has("--on") || arguments.has("--off") ? std::optional(arguments.has("--on")) : std::nullopt;
}

void add_rss_commands(Command& quid) {
    constexpr auto feed_help = "A feed's id or name";
    constexpr auto name_help = "What to call it (default: the feed's own title)";
    constexpr auto cookies_help = "For a site that wants a login, as in 'uid=7; pass=abc'";
    auto& rss = quid.subcommand("rss", "Follow RSS feeds, and add their torrents by rules")
                    .with_dir()
                    .with_json()
                    .runs(show_rss);
    rss.subcommand("add", "Follow an RSS or Atom feed")
        .argument("URL", "Its address")
        .option("--name", "NAME", name_help)
        .option("--cookies", "COOKIES", cookies_help)
        .with_dir()
        .with_json()
        .runs(set_rss_feed);
    rss.subcommand("set", "Change a feed")
        .argument("FEED", feed_help)
        .option("--url", "URL", "Its new address")
        .option("--name", "NAME", name_help)
        .option("--cookies", "COOKIES", cookies_help)
        .flag("--on", "Read it again")
        .flag("--off", "Stop reading it")
        .with_dir()
        .with_json()
        .runs(set_rss_feed);
    rss.subcommand("remove", "Stop following a feed").argument("FEED", feed_help).with_dir().runs(remove_rss_feed);
    rss.subcommand("refresh", "Read the feeds now")
        .argument("FEED", feed_help, Given::optional)
        .with_dir()
        .with_json()
        .runs(refresh_rss);
    rss.subcommand("items", "List the feeds' items, and what became of each")
        .argument("FEED", feed_help, Given::optional)
        .option("--limit", "COUNT", "How many to list (default: 200)")
        .with_dir()
        .with_json()
        .runs(list_rss_items);
    rss.subcommand("take", "Add one item's torrent yourself")
        .argument("ITEM", "Its number in `quid rss items`")
        .option("--budget", "CREDITS", "The most to spend on it (default: nothing)")
        .with_dir()
        .runs(take_rss_item);
    add_rss_rule_commands(rss);
}

} // namespace quid::cli
