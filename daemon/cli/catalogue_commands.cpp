// `quid search`, `publish`, `unpublish`, `report`, `request` and `community`.
#include "quid/daemon/cli/catalogue_commands.hpp"

#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/torrents.hpp"
#include "quid/daemon/node/catalogue/links.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <set>
#include <thread>

namespace quid::cli {
namespace {

/// Among a million entries, hardly two share them.
constexpr std::size_t shown_hash_digits = 12;

std::string day_of(api::UnixTime time) {
    return fmt::format("{:%F}", fmt::localtime(time));
}

/// Waits for the first reading for as long as that makes progress.
Result<> refresh_for_search(rpc::Client const& daemon) {
    using Clock = std::chrono::steady_clock;
    // A new member's first readings fail if the pass is slow to come.
    constexpr auto longest_failing = std::chrono::seconds(4);
    auto const began = Clock::now();
    for (bool has_told = false;; std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
        QUID_TRY(state, daemon.call(api::RefreshCatalogue()));
        bool const is_late = Clock::now() > began + longest_failing;
        if (!state.problem.empty() && (state.is_whole || is_late)) {
            if (!state.is_whole && state.entries == 0) {
                return fail("the catalogue cannot be read: {}", state.problem);
            }
            warn_user(fmt::format("This copy of the catalogue may be out of date: {}", state.problem));
            return {};
        }
        if (state.is_whole) {
            return {};
        }
        if (is_late && !std::exchange(has_told, true)) {
            warn_user("Reading the catalogue for the first time...");
        }
    }
}

Result<api::CatalogueOrder> parse_order(std::string const& text) {
    for (auto const& [order, name] : names_of(api::CatalogueOrder())) {
        if (name == lower_case(trim(text))) {
            return order;
        }
    }
    return fail("choose best, newest, seeders, demand, size, cost or name");
}

Result<api::SearchResults> all_results(rpc::Client const& daemon, api::SearchCatalogue request, std::int64_t most) {
    constexpr std::int64_t largest_page = 2000;
    api::SearchResults all;
    // An entry that arrives meanwhile moves the others on.
    std::set<std::string> seen;
    for (bool has_more = true; has_more; request.offset += request.limit) {
        request.limit = std::min(largest_page, most - request.offset);
        QUID_TRY(page, daemon.call(request));
        has_more = request.offset + request.limit < std::min(most, page.total);
        all.total = page.total;
        all.catalogue = page.catalogue;
        for (auto& entry : page.entries) {
            if (seen.insert(entry.hash).second) {
                all.entries.push_back(std::move(entry));
            }
        }
    }
    return all;
}

void print_results(api::SearchResults const& results) {
    // A publisher can choose a hash that starts like another.
    std::multiset<std::string> starts;
    for (auto const& entry : results.entries) {
        starts.insert(entry.hash.substr(0, shown_hash_digits));
    }
    Table table({"HASH", ">SIZE", ">COST", ">SEEDERS", ">WANTED", "DATE", "NAME"});
    for (auto const& entry : results.entries) {
        auto const start = entry.hash.substr(0, shown_hash_digits);
        bool const is_alone = std::next(starts.lower_bound(start)) == starts.upper_bound(start);
        table.add({is_alone ? start : entry.hash, format_size(entry.size), std::to_string(entry.cost),
                   results.catalogue.knows_seeders ? std::to_string(entry.seeders) : "?",
                   std::to_string(entry.downloaders + entry.requests), day_of(entry.date), entry.name});
    }
    table.print();
    if (auto const& entry = results.entries.front(); results.total == 1) {
        auto lines = entry.description.empty() ? std::vector<std::string>() : split(entry.description, '\n');
        if (!entry.tags.empty()) {
            lines.push_back(fmt::format("Tags: {}", fmt::join(entry.tags, ", ")));
        }
        std::ranges::for_each(lines, [](std::string const& line) { say("  {}", line); });
    }
    if (auto const more = results.total - std::ssize(results.entries); more > 0) {
        say("and {} more", more);
    }
}

Result<> search_the_catalogue(Arguments const& arguments) {
    constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
    api::SearchCatalogue const request{.words = fmt::format("{}", fmt::join(arguments.all("WORDS"), " ")),
                                       .tags = arguments.all("--tag"),
                                       .only_ours = arguments.has("--mine"),
                                       .order =
                                           arguments.parsed("--sort", parse_order).value_or(api::CatalogueOrder::best),
                                       .reversed = arguments.has("--reverse")};
    auto const limit = arguments.integer("--limit", 1, most).value_or(most);
    rpc::Client const daemon(arguments.dir());
    QUID_CHECK(refresh_for_search(daemon));
    QUID_TRY(results, all_results(daemon, request, limit));
    if (arguments.has("--json")) {
        print_json(results.entries);
        return {};
    }
    if (results.entries.empty()) {
        say("{}", results.catalogue.entries == 0 ? "The catalogue is empty. `quid publish` lists one of your torrents."
                                                 : "No entry matches.");
    } else {
        print_results(results);
    }
    print_community_news(daemon);
    return {};
}

/// Of the one torrent in the daemon's list that the text names, also as a .torrent file or a magnet link.
Result<std::string> hash_of_torrent(rpc::Client const& daemon, std::string const& typed) {
    auto const named = named_torrents(daemon, Arguments({{"TORRENT", {typed}}}));
    if (!named) {
        auto const source = node::is_magnet(typed) ? node::parse_magnet(typed) : node::read_source(typed);
        return source ? Result<std::string>(source->record.hashes.names().front()) : tl::unexpected(named.error());
    }
    QUID_TRY(torrents, get_torrents(daemon, *named, {&api::TorrentFields::hash}));
    if (typed == "all" || torrents.size() != 1) {
        return fail("name one torrent");
    }
    return torrents.front().hash;
}

Result<std::string> hash_argument(rpc::Client const& daemon, Arguments const& arguments) {
    auto const typed = *arguments.text("HASH");
    return node::is_link_or_hash(typed) ? typed : hash_of_torrent(daemon, typed);
}

Result<> publish_a_torrent(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(hash, hash_of_torrent(daemon, *arguments.text("TORRENT")));
    api::PublishTorrent request{hash, arguments.text("--name"), arguments.text("--description")};
    if (arguments.has("--tag")) {
        request.tags = arguments.all("--tag");
    }
    QUID_TRY(published, daemon.call(request));
    if (published.awaits_approval) {
        say("Sent {} to the operator. Members see it once it is approved, under the hash {}", published.name,
            published.hash);
    } else if (published.notice) {
        say("Published {}, under the hash {}", published.name, published.hash);
    } else {
        say("Published {}. Members get it with `quid add {}`", published.name, published.hash);
    }
    if (published.notice) {
        warn_user(*published.notice);
    }
    return {};
}

Result<> unpublish_an_entry(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(hash, hash_argument(daemon, arguments));
    QUID_CHECK(daemon.call(api::WithdrawEntry{hash}));
    say("It is no longer in the catalogue. Members who know its hash can still fetch it from whoever seeds it.");
    return {};
}

Result<> report_an_entry(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(hash, hash_argument(daemon, arguments));
    QUID_CHECK(daemon.call(api::ReportEntry{hash, fmt::format("{}", fmt::join(arguments.all("REASON"), " "))}));
    say("Reported it to the operator.");
    return {};
}

Result<> request_a_seed(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(hash, hash_argument(daemon, arguments));
    QUID_CHECK(daemon.call(api::RequestSeed{hash}));
    say("Members who still have it will be told. Once you have added it, it starts as soon as one of them seeds.");
    return {};
}

void print_notice(api::OperatorNotice const& notice) {
    say("");
    say("From the community's operator, {}:", day_of(notice.date));
    std::ranges::for_each(split(notice.text, '\n'), [](std::string const& line) { say("  {}", line); });
}

void print_stale(api::StaleEntry const& entry) {
    say("{}: {}.", entry.name, entry.problem);
}

/// The notices count as read from then on.
void print_facts(rpc::Client const& daemon, api::CommunityFacts const& facts) {
    if (!facts.wanted.empty() || !facts.stale.empty()) {
        say("");
    }
    for (auto const& torrent : facts.wanted) {
        say("Nobody seeds {}, and it has {} {}. Seeding it would earn you up to {}, but {}.", torrent.name,
            torrent.requests, torrent.requests == 1 ? "request" : "requests", credits_in_words(torrent.earnings),
            torrent.advice);
    }
    std::ranges::for_each(facts.stale, print_stale);
    api::MarkNoticesRead shown;
    for (auto const& notice : facts.notices) {
        print_notice(notice);
        if (notice.is_new) {
            shown.numbers.push_back(notice.number);
        }
    }
    if (!shown.numbers.empty()) {
        std::ignore = daemon.call(shown); // at worst they are shown again
    }
}

Result<> show_the_community(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_CHECK(daemon.call(api::RefreshCatalogue()));
    if (!daemon.call(api::GetCommunity()).value_or(api::CommunityFacts()).catalogue.is_whole) {
        std::ignore = refresh_for_search(daemon); // the facts name the problem
    }
    QUID_TRY(facts, daemon.call(api::GetCommunity()));
    if (arguments.has("--json")) {
        print_json(facts);
        return {};
    }
    Table table({"", ""});
    table.add({"Community", facts.name});
    if (!facts.contact.empty()) {
        table.add({"Contact", facts.contact});
    }
    table.add({"Entries", fmt::format("{}{}", facts.catalogue.entries,
                                      facts.approves_first ? ", each approved by the operator first" : "")});
    for (auto const& entry : facts.pending) {
        table.add({"Awaits approval", entry.name});
    }
    if (!facts.catalogue.problem.empty()) {
        table.add({"Problem", facts.catalogue.problem});
    }
    table.print();
    print_facts(daemon, facts);
    return {};
}

} // namespace

void print_community_news(rpc::Client const& daemon) {
    auto facts = daemon.call(api::GetCommunity()).value_or(api::CommunityFacts());
    std::erase_if(facts.notices, [](api::OperatorNotice const& notice) { return !notice.is_new; });
    std::erase_if(facts.stale, [](api::StaleEntry const& entry) { return !entry.id; });
    print_facts(daemon, facts);
}

std::string credits_in_words(std::int64_t credits) {
    return fmt::format("{} {}", credits, credits == 1 ? "credit" : "credits");
}

std::vector<api::StaleEntry> stale_entries(rpc::Client const& daemon) {
    return daemon.call(api::GetCommunity()).value_or(api::CommunityFacts()).stale;
}

void print_newly_stale(rpc::Client const& daemon, std::vector<api::StaleEntry> const& before) {
    for (auto const& entry : stale_entries(daemon)) {
        if (std::ranges::count(before, entry) == 0) {
            print_stale(entry);
        }
    }
}

void add_catalogue_commands(Command& quid) {
    constexpr auto const* hash_help = "The entry's hash, or its first digits as `quid search` prints them";
    quid.subcommand("search", "Search the community's catalogue, on this machine")
        .argument("WORDS", "In the name, description or tags, or a hash (default: everything)", Given::repeated)
        .with_dir()
        .with_json()
        .option("--tag", "TAG", "Only entries with this tag", Given::repeated)
        .flag("--mine", "Only what was published from this daemon")
        .option("--sort", "ORDER", "best, newest, seeders, demand, size, cost or name")
        .flag("--reverse", "Turn the order round")
        .option("--limit", "N", "Show only the first entries")
        .runs(search_the_catalogue);
    quid.subcommand("publish", "List a torrent that you seed in the community's catalogue, or change its entry")
        .argument("TORRENT", "An id, a name, or the start of a hash")
        .with_dir()
        .option("--description", "TEXT", "What it is")
        .option("--tag", "TAG", "A tag, such as movie, tv, music or book", Given::repeated)
        .option("--name", "NAME", "Its name in the catalogue (default: the torrent's)")
        .runs(publish_a_torrent);
    quid.subcommand("unpublish", "Take an entry of yours out of the catalogue")
        .argument("HASH", hash_help)
        .with_dir()
        .runs(unpublish_an_entry);
    quid.subcommand("report", "Tell the operator what is wrong with an entry")
        .argument("HASH", hash_help)
        .argument("REASON", "Only the operator reads it", Given::at_least_once)
        .with_dir()
        .runs(report_an_entry);
    quid.subcommand("request", "Ask whoever still has a torrent to seed it")
        .argument("HASH", hash_help)
        .with_dir()
        .runs(request_a_seed);
    quid.subcommand("community", "Show the community's name, contact and notices, and what members ask of you")
        .with_dir()
        .with_json()
        .runs(show_the_community);
}

} // namespace quid::cli
