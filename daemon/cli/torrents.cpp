#include "quid/daemon/cli/torrents.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/url.hpp"

#include <charconv>

namespace quid::cli {
namespace {

Result<std::int64_t> id_named(std::vector<api::TorrentFields> const& torrents, std::string const& typed) {
    auto const word = lower_case(trim(typed));
    auto const hash_start = word.size() == 64 ? word.substr(0, 40) : word;
    std::vector<std::int64_t> matches;
    for (auto const& torrent : torrents) {
        if (std::to_string(torrent.id) == word) {
            return torrent.id;
        }
        // A mistyped id must not pass for the start of a hash.
        if (torrent.name == typed || (word.size() >= 6 && torrent.hash.starts_with(hash_start))) {
            matches.push_back(torrent.id);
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

/// "1,3-5" gives 0, 2, 3 and 4.
Result<api::FileSet> parse_file_numbers(std::string const& text) {
    constexpr std::int64_t most = 1 << 22;
    if (lower_case(trim(text)) == "all") {
        return api::FileSet{.is_all = true};
    }
    std::vector<std::int64_t> indices;
    for (auto const& range : split(text, ',')) {
        QUID_TRY(first, parse_integer(range.substr(0, range.find('-')), 1, most));
        QUID_TRY(last, parse_integer(range.substr(range.find('-') + 1), first, most));
        for (auto number = first; number <= last && std::ssize(indices) < most; ++number) {
            indices.push_back(number - 1);
        }
    }
    return api::FileSet{indices};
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

Result<std::int64_t> parse_priority(std::string const& text) {
    auto const level = std::ranges::find(priority_words, lower_case(trim(text)));
    if (level == priority_words.end()) {
        return fail("'{}' is not low, normal or high", text);
    }
    return level - priority_words.begin() - 1;
}

Result<std::int64_t> parse_minutes(std::string const& text) {
    return parse_duration(text).map(
        [](Duration time) { return std::chrono::ceil<std::chrono::minutes>(time).count(); });
}

template <class Limit, class Parse>
void choose_seeding_limit(Arguments const& arguments, std::string const& option, Parse parse,
                          std::optional<Limit>& limit, std::optional<api::SeedLimitMode>& mode) {
    if (lower_case(arguments.text(option).value_or("")) == "default") {
        mode = api::SeedLimitMode::as_settings;
    } else if (says_none(arguments, option)) {
        mode = api::SeedLimitMode::unlimited;
    } else {
        limit = arguments.parsed(option, parse);
    }
}

void choose_speed(Arguments const& arguments, std::string const& option, std::optional<std::int64_t>& limit,
                  std::optional<bool>& is_on) {
    if (says_none(arguments, option)) {
        is_on = false;
    } else {
        limit = arguments.integer(option, api::speed_range.least, api::speed_range.most);
    }
}

api::Resettable<std::int64_t> chosen_amount(Arguments const& arguments, std::string const& option,
                                            api::Rule const& range) {
    api::Resettable<std::int64_t> amount;
    if (arguments.has(option)) {
        amount.emplace(says_none(arguments, option) ? std::nullopt
                                                    : arguments.integer(option, range.least, range.most));
    }
    return amount;
}

api::FileChoices chosen_files(Arguments const& arguments) {
    bool const only = arguments.has("--only");
    if (only && (arguments.has("--skip") || arguments.has("--get"))) {
        throw UsageError("--only cannot go with --skip or --get");
    }
    auto const files = [&](char const* option) { return arguments.parsed(option, parse_file_numbers); };
    return {.unwanted = only ? api::FileSet{.is_all = true} : files("--skip"),
            .wanted = files(only ? "--only" : "--get"),
            .normal_priority = files("--normal"),
            .low_priority = files("--low"),
            .high_priority = files("--high")};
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

Result<api::Selection> named_torrents(rpc::Client const& daemon, Arguments const& arguments) {
    using Field = api::TorrentFields;
    QUID_TRY(torrents, get_torrents(daemon, api::Selection::all(), {&Field::id, &Field::name, &Field::hash}));
    std::vector<api::TorrentName> ids;
    for (auto const& typed : arguments.all("TORRENT")) {
        if (typed == "all") {
            std::ranges::transform(torrents, std::back_inserter(ids), &Field::id);
        } else {
            QUID_TRY(id, id_named(torrents, typed));
            ids.emplace_back(id);
        }
    }
    return api::Selection(ids);
}

Result<std::vector<api::TorrentFields>> get_torrents(rpc::Client const& daemon, api::Selection const& torrents,
                                                     api::FieldList const& fields) {
    QUID_TRY(reply, daemon.call(api::GetTorrents{torrents, fields}));
    return std::move(reply.torrents);
}

Command& takes_choices(Command& command) {
    return command.option("--peer", "HOST:PORT", "A peer to connect to", Given::repeated)
        .option("--tracker", "URL", "A further tracker", Given::repeated)
        .option("--label", "LABEL", "Its labels, in place of the old ones; none clears them", Given::repeated)
        .option("--price", "PER_GIB", "Credits to ask, which makes the torrent paid here; or none")
        .option("--max-price", "PER_GIB", "The most credits to pay (default: the setting max-price); or none")
        .option("--budget", "CREDITS",
                "The most credits to spend on it. With none, the default, a paid torrent may spend its full price and "
                "an ordinary one nothing")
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
        .option("--priority", "LEVEL", "Its share of the daemon's speed limits: low, normal or high")
        .option("--ratio", "RATIO", "Stop seeding at this ratio; or none, or default")
        .option("--seed-time", "TIME", "Stop after seeding this long, as in 48h; or none, or default")
        .option("--idle-time", "TIME", "Stop seeding after this long without a transfer; or none, or default");
}

api::Choices chosen_options(Arguments const& arguments) {
    api::Choices choices{.files = chosen_files(arguments),
                         .price = chosen_amount(arguments, "--price", api::price_range),
                         .max_price = chosen_amount(arguments, "--max-price", api::price_range),
                         .budget = chosen_amount(arguments, "--budget", api::credits_range),
                         .free_rate = chosen_amount(arguments, "--free-rate", api::free_rate_range)};
    for (auto const& peer : arguments.all("--peer")) {
        if (auto const endpoint = http::Endpoint::parse(peer); !endpoint) {
            throw UsageError("--peer: " + endpoint.error().message);
        }
    }
    if (arguments.has("--peer")) {
        choices.peers = arguments.all("--peer");
    }
    if (arguments.has("--tracker")) {
        choices.add_trackers = arguments.all("--tracker");
    }
    if (arguments.has("--label")) {
        choices.labels = says_none(arguments, "--label") ? std::vector<std::string>() : arguments.all("--label");
    }
    if (arguments.has("--sequential") || arguments.has("--rarest-first")) {
        choices.sequential = arguments.has("--sequential");
    }
    choices.bandwidth_priority = arguments.parsed("--priority", parse_priority);
    choose_speed(arguments, "--down", choices.download_limit, choices.download_limited);
    choose_speed(arguments, "--up", choices.upload_limit, choices.upload_limited);
    choose_seeding_limit(arguments, "--ratio", parse_ratio, choices.ratio_limit, choices.ratio_mode);
    choose_seeding_limit(arguments, "--seed-time", parse_minutes, choices.time_limit, choices.time_mode);
    choose_seeding_limit(arguments, "--idle-time", parse_minutes, choices.idle_limit, choices.idle_mode);
    return choices;
}

std::string format_rate(std::int64_t bytes_per_second) {
    // In the unit in which limits are given.
    auto const kilobytes = static_cast<double>(bytes_per_second) / api::bytes_per_kb;
    return kilobytes < 999.95 ? fmt::format("{:.1f} kB/s", kilobytes) : fmt::format("{:.1f} MB/s", kilobytes / 1000);
}

} // namespace quid::cli
