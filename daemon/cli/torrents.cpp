#include "quid/daemon/cli/torrents.hpp"

#include "quid/base/text.hpp"
#include "quid/cashlib/exchange/price.hpp"
#include "quid/daemon/node/settings/settings.hpp"

#include <nlohmann/json.hpp>

#include <charconv>

namespace quid::cli {
namespace {

Result<rpc::Json> id_named(rpc::Json const& torrents, std::string const& typed) {
    auto const word = lower_case(trim(typed));
    auto const hash_start = word.size() == 64 ? word.substr(0, 40) : word;
    auto matches = rpc::Json::array();
    for (auto const& torrent : torrents) {
        if (torrent["id"].dump() == word) {
            return torrent["id"];
        }
        // A mistyped id must not pass for the start of a hash.
        if (torrent["name"] == typed ||
            (word.size() >= 6 && torrent["hashString"].get<std::string>().starts_with(hash_start))) {
            matches.push_back(torrent["id"]);
        }
    }
    if (matches.size() != 1) {
        return fail("{} torrent goes by '{}': use its id, which `quid list` shows",
                    matches.empty() ? "no" : "more than one", typed);
    }
    return matches.front();
}

bool says_none(Arguments const& arguments, std::string const& name) {
    return lower_case(trim(arguments.text(name).value_or(""))) == "none";
}

/// "1,3-5" gives 0, 2, 3 and 4. "all" gives none.
Result<std::vector<std::int64_t>> parse_file_numbers(std::string const& text) {
    constexpr std::int64_t most = 1 << 22;
    std::vector<std::int64_t> indices;
    for (auto const& range : lower_case(trim(text)) == "all" ? std::vector<std::string>() : split(text, ',')) {
        QUID_TRY(first, parse_integer(range.substr(0, range.find('-')), 1, most));
        QUID_TRY(last, parse_integer(range.substr(range.find('-') + 1), first, most));
        for (auto number = first; number <= last && std::ssize(indices) < most; ++number) {
            indices.push_back(number - 1);
        }
    }
    return indices;
}

Result<double> parse_ratio(std::string const& text) {
    auto const digits = trim(text);
    double ratio = 0;
    if (auto const [end, error] = std::from_chars(digits.begin(), digits.end(), ratio);
        error != std::errc() || end != digits.end() || !(ratio >= 0 && ratio <= 1e6)) {
        return fail("'{}' is not a ratio, such as 1.5", text);
    }
    return ratio;
}

Result<std::int64_t> parse_minutes(std::string const& text) {
    return parse_duration(text).map(
        [](Duration time) { return std::chrono::ceil<std::chrono::minutes>(time).count(); });
}

template <class Parse>
void choose_seeding_limit(rpc::Json& choices, Arguments const& arguments, std::string const& option,
                          std::string const& prefix, Parse parse) {
    if (lower_case(arguments.text(option).value_or("")) == "default") {
        choices[prefix + "Mode"] = 0;
    } else if (says_none(arguments, option)) {
        choices[prefix + "Mode"] = 2;
    } else if (auto const limit = arguments.parsed(option, parse)) {
        choices.update({{prefix + "Mode", 1}, {prefix + "Limit", *limit}});
    }
}

void choose_speed(rpc::Json& choices, Arguments const& arguments, std::string const& option, std::string const& key) {
    if (says_none(arguments, option)) {
        choices[key + "ed"] = false;
    } else if (auto const limit = arguments.integer(option, 0, node::max_speed_limit)) {
        choices.update({{key + "ed", true}, {key, *limit}});
    }
}

void choose_amount(rpc::Json& choices, Arguments const& arguments, std::string const& option, std::string const& key,
                   std::int64_t least, std::int64_t most) {
    if (arguments.has(option)) {
        choices[key] = says_none(arguments, option) ? rpc::Json() : rpc::Json(*arguments.integer(option, least, most));
    }
}

void choose_files(rpc::Json& choices, Arguments const& arguments) {
    if (arguments.has("--only") && (arguments.has("--skip") || arguments.has("--get"))) {
        throw UsageError("--only cannot go with --skip or --get");
    }
    for (auto const& [option, key] : {std::pair{"--only", "files-wanted"},
                                      {"--get", "files-wanted"},
                                      {"--skip", "files-unwanted"},
                                      {"--high", "priority-high"},
                                      {"--normal", "priority-normal"},
                                      {"--low", "priority-low"}}) {
        if (auto const files = arguments.parsed(option, parse_file_numbers)) {
            choices[key] = files->empty() ? rpc::Json("all") : rpc::Json(*files);
        }
    }
    if (arguments.has("--only")) {
        choices["files-unwanted"] = "all";
    }
}

} // namespace

Command& takes_torrents(Command& command, Given given) {
    return command
        .argument("TORRENT",
                  given == Given::required ? "An id, a name, or the start of a hash"
                                           : "An id, a name, the start of a hash, or all",
                  given)
        .with_dir();
}

Result<rpc::Json> named_torrents(rpc::Client const& daemon, Arguments const& arguments) {
    QUID_TRY(listing, daemon.call("torrent-get", {{"fields", {"id", "name", "hashString"}}}));
    auto const& torrents = listing["torrents"];
    auto ids = rpc::Json::array();
    for (auto const& typed : arguments.all("TORRENT")) {
        if (typed == "all") {
            std::ranges::for_each(torrents, [&](rpc::Json const& torrent) { ids.push_back(torrent["id"]); });
        } else {
            QUID_TRY(id, id_named(torrents, typed));
            ids.push_back(id);
        }
    }
    return ids;
}

Result<rpc::Json> get_torrents(rpc::Client const& daemon, rpc::Json const& ids,
                               std::vector<std::string> const& fields) {
    rpc::Json request{{"fields", fields}};
    if (!ids.is_null()) {
        request["ids"] = ids;
    }
    QUID_TRY(reply, daemon.call("torrent-get", request));
    return std::move(reply["torrents"]);
}

Command& takes_choices(Command& command) {
    return command.option("--peer", "HOST:PORT", "A peer to connect to", Given::repeated)
        .option("--tracker", "URL", "A further tracker", Given::repeated)
        .option("--label", "LABEL", "Its labels, in place of the old ones; none clears them", Given::repeated)
        .option("--price", "PER_GIB", "Credits to ask, which makes the torrent paid here; or none")
        .option("--max-price", "PER_GIB", "The most credits to pay (default: the setting max-price); or none")
        .option("--budget", "CREDITS", "The most to spend; none is the default: all of a paid torrent, or else 0")
        .option("--free-rate", "KB/S", "Priority mode: serve everyone at this rate, and sell full speed; or none")
        .option("--only", "FILES", "Download just these files, by number, as in 1,3-5")
        .option("--skip", "FILES", "Do not download these files")
        .option("--get", "FILES", "Download these files after all")
        .option("--high", "FILES", "Download these files first")
        .option("--normal", "FILES", "Give these files normal priority")
        .option("--low", "FILES", "Download these files last")
        .flag("--sequential", "Download the pieces in order")
        .option("--down", "KB/S", "A download limit, or none")
        .option("--up", "KB/S", "An upload limit, or none")
        .option("--ratio", "RATIO", "Stop seeding at this ratio; or none, or default")
        .option("--seed-time", "TIME", "Stop after seeding this long, as in 48h; or none, or default")
        .option("--idle-time", "TIME", "Stop seeding after this long without a transfer; or none, or default");
}

rpc::Json chosen_options(Arguments const& arguments) {
    auto choices = rpc::Json::object();
    for (auto const& peer : arguments.all("--peer")) {
        if (auto const endpoint = http::Endpoint::parse(peer); !endpoint) {
            throw UsageError("--peer: " + endpoint.error().message);
        }
        choices["peers"].push_back(peer);
    }
    for (auto const& url : arguments.all("--tracker")) {
        choices["trackerAdd"].push_back(url);
    }
    if (arguments.has("--label")) {
        choices["labels"] = says_none(arguments, "--label") ? std::vector<std::string>() : arguments.all("--label");
    }
    if (arguments.has("--sequential") || arguments.has("--rarest-first")) {
        choices["sequentialDownload"] = arguments.has("--sequential");
    }
    choose_amount(choices, arguments, "--price", "price", 1, count(Price::last));
    choose_amount(choices, arguments, "--max-price", "maxPrice", 1, count(Price::last));
    choose_amount(choices, arguments, "--budget", "budget", 0, count(Credits::last));
    choose_amount(choices, arguments, "--free-rate", "freeRate", 1, node::max_speed_limit);
    choose_files(choices, arguments);
    choose_speed(choices, arguments, "--down", "downloadLimit");
    choose_speed(choices, arguments, "--up", "uploadLimit");
    choose_seeding_limit(choices, arguments, "--ratio", "seedRatio", parse_ratio);
    choose_seeding_limit(choices, arguments, "--seed-time", "seedTime", parse_minutes);
    choose_seeding_limit(choices, arguments, "--idle-time", "seedIdle", parse_minutes);
    return choices;
}

std::string format_rate(std::int64_t bytes_per_second) {
    return format_size(bytes_per_second) + "/s";
}

} // namespace quid::cli
