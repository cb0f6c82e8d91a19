// `quid add`, `quid create`, `quid export` and `quid inspect`.
#include "quid/daemon/cli/catalogue_commands.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/torrents.hpp"
#include "quid/daemon/node/catalogue/links.hpp"
#include "quid/daemon/node/inspection.hpp"
#include "quid/daemon/rpc/schema/catalogue.hpp"

#include <unistd.h>

#include <thread>

namespace quid::cli {
namespace {

constexpr auto progress_interval = std::chrono::milliseconds(100);

/// A file's name may look like a hash.
Result<node::Source> local_source(std::string const& typed) {
    std::error_code absent;
    return node::is_magnet(typed) && !std::filesystem::exists(typed, absent) ? node::parse_magnet(typed)
                                                                             : node::read_source(typed);
}

/// A file is read here, since the daemon may be another user's.
Result<api::TorrentSource> source_argument(std::string const& typed) {
    if (std::error_code absent;
        node::is_web_address(typed) ||
        (node::is_link_or_hash(typed) && !node::is_magnet(typed) && !std::filesystem::exists(typed, absent))) {
        return api::TorrentSource{.filename = typed};
    }
    QUID_TRY(source, local_source(typed));
    if (source.info) {
        return api::TorrentSource{.metainfo = to_base64(source.metainfo)};
    }
    if (std::error_code absent; std::filesystem::exists(typed, absent)) {
        return api::TorrentSource{.filename = std::filesystem::absolute(typed).string()};
    }
    return api::TorrentSource{.filename = typed};
}

std::string download_detail(api::TorrentFields const& torrent) {
    auto detail = fmt::format("{} of {}", format_size(torrent.wanted_size - torrent.bytes_left),
                              format_size(torrent.wanted_size));
    detail += torrent.download_rate > 0 ? ", " + format_rate(torrent.download_rate) : "";
    return detail + (torrent.spent > 0 ? fmt::format(", {} credits", torrent.spent) : "");
}

/// It outlasts a restart of the daemon.
Result<> wait_for_download(rpc::Client const& daemon, api::TorrentSummary const& added) {
    using Clock = std::chrono::steady_clock;
    using Field = api::TorrentFields;
    using State = api::TorrentState;
    ProgressBar bar(added.name);
    auto const began = Clock::now();
    for (auto answered = began;; std::this_thread::sleep_for(progress_interval)) {
        auto const torrents =
            get_torrents(daemon, added.hash,
                         {&Field::state, &Field::progress, &Field::wanted_size, &Field::bytes_left,
                          &Field::download_rate, &Field::spent, &Field::wait_reason, &Field::wait_message});
        if (!torrents && torrents.error().is_transient() && Clock::now() - answered < std::chrono::seconds(30)) {
            continue;
        }
        QUID_CHECK(torrents);
        if (torrents->empty()) {
            return fail("the torrent was removed before it was complete");
        }
        answered = Clock::now();
        auto const& torrent = torrents->front();
        if (torrent.wait_reason == api::WaitReason::refused) {
            return fail("{}", torrent.wait_message);
        }
        // Every download has no peers for its first moments.
        if (torrent.state == State::waiting &&
            (torrent.wait_reason != api::WaitReason::no_peers || answered - began > std::chrono::seconds(3))) {
            bar.note("Waiting: " + torrent.wait_message);
        } else if (torrent.state == State::paused || torrent.state == State::queued) {
            bar.note(fmt::format("Waiting: it is {}", name_of(torrent.state)));
        }
        bar.show(torrent.progress, download_detail(torrent));
        if (torrent.progress == 1 && torrent.state != State::checking &&
            torrent.wait_reason != api::WaitReason::data_missing) {
            return {};
        }
    }
}

void print_cost(rpc::Client const& daemon, api::TorrentSummary const& added) {
    using Field = api::TorrentFields;
    auto const torrents = get_torrents(daemon, added.id, {&Field::progress, &Field::max_price, &Field::own_budget});
    auto const whole = daemon.call(api::GetCost{.torrents = added.id});
    // Of a link that is not listed, only the price is known.
    auto const cost = whole ? whole : daemon.call(api::GetCost{.torrents = added.id, .size = gibibyte});
    if (!torrents || torrents->empty() || torrents->front().progress == 1 || !cost) {
        return;
    }
    auto const limit = torrents->front().max_price;
    auto const budget = credits_in_words(torrents->front().own_budget.value_or(cost->budget));
    auto const found = daemon.call(api::SearchCatalogue{.words = added.hash}).value_or(api::SearchResults()).entries;
    auto const entry = std::ranges::find(found, added.hash, &api::CatalogueEntry::hash);
    bool const may_pay_much_more = cost->price && limit > *cost->price + *cost->price / 4;
    if (entry != found.end() && !cost->price) {
        say("Members also offer it, for {}. To buy it from them, remove it and add its hash alone.",
            credits_in_words(entry->cost));
    } else if (entry != found.end()) {
        say("It is from the community's catalogue, and costs {}. It may spend {}.", credits_in_words(entry->cost),
            budget);
    } else if (may_pay_much_more) {
        if (whole) {
            say("It costs {} at the suggested price, but sellers may ask more. It may spend {}.",
                credits_in_words(cost->cost), budget);
        }
        say("The suggested price is {0} per GiB, and it may pay up to {1}. `quid set {2} --max-price {0}` holds it to "
            "the suggestion.",
            *cost->price, limit, added.id);
    }
}

Result<api::TorrentSummary> add_one_torrent(rpc::Client const& daemon, api::AddTorrent request,
                                            std::string const& typed) {
    QUID_TRY(source, source_argument(typed));
    request.source = std::move(source);
    QUID_TRY(reply, daemon.call(request));
    auto torrent = reply.torrent();
    if (reply.added) {
        say("Added {} as torrent {}", torrent.name, torrent.id);
    } else {
        QUID_CHECK(daemon.call(api::SetTorrents{torrent.id, request.choices}));
        QUID_TRY(known, get_torrents(daemon, torrent.id, {&api::TorrentFields::folder}));
        say("{} is already torrent {}, in {}", torrent.name, torrent.id, known.at(0).folder);
    }
    print_cost(daemon, torrent);
    return torrent;
}

/// Among many sources, a complaint must say which one it is about.
void warn_of_source(std::string const& typed, Error const& error) {
    constexpr std::size_t longest = 100;
    warn_user(error.message.find(typed) != std::string::npos
                  ? error.message
                  : fmt::format("{}: {}", typed.substr(0, longest), error.message));
}

Result<> add_torrents(Arguments const& arguments) {
    api::AddTorrent request{{}, chosen_options(arguments), arguments.path("--save")};
    if (arguments.has("--paused") || arguments.has("--wait")) {
        request.paused = arguments.has("--paused");
    }
    rpc::Client const daemon(arguments.dir());
    auto const sources = arguments.all("SOURCE");
    if (sources.size() == 1) {
        QUID_TRY(torrent, add_one_torrent(daemon, request, sources.front()));
        return arguments.has("--wait") ? wait_for_download(daemon, torrent) : Result<>();
    }

    QUID_CHECK(get_torrents(daemon, api::Selection(), {&api::TorrentFields::id}));
    std::size_t failures = 0;
    std::vector<api::TorrentSummary> awaited;
    for (auto const& typed : sources) {
        if (auto const torrent = add_one_torrent(daemon, request, typed); !torrent) {
            warn_of_source(typed, torrent.error());
            ++failures;
        } else if (arguments.has("--wait")) {
            awaited.push_back(*torrent);
        }
    }
    for (auto const& torrent : awaited) {
        if (auto const outcome = wait_for_download(daemon, torrent); !outcome) {
            warn_of_source(torrent.name, outcome.error());
            ++failures;
        }
    }
    return failures == 0 ? Result<>() : fail("{} of the {} torrents failed", failures, sources.size());
}

api::CreateTorrent creation_request(Arguments const& arguments) {
    api::CreateTorrent request{.path = *arguments.path("PATH"),
                               .piece_size = arguments.size("--piece-size"),
                               .trackers = arguments.all("--tracker"),
                               .labels = arguments.all("--label"),
                               .comment = arguments.text("--comment").value_or(""),
                               .is_private = arguments.has("--private"),
                               .free = arguments.has("--free"),
                               .price = arguments.integer("--price", api::price_range.least, api::price_range.most)};
    for (auto const& [format, name] : names_of(api::TorrentFormat())) {
        if (arguments.has(fmt::format("--{}", name)) && std::exchange(request.format, format)) {
            throw UsageError("choose one of --v1, --v2 and --hybrid");
        }
    }
    if (request.price && request.free) {
        throw UsageError("choose one of --price and --free");
    }
    return request;
}

bool lies_in(std::filesystem::path const& file, std::filesystem::path const& shared) {
    return *weakly_canonical(file).lexically_relative(weakly_canonical(shared)).begin() != "..";
}

/// Only another .torrent file gives way to one.
bool may_replace(std::filesystem::path const& file) {
    return !exists(file) || (is_regular_file(file) && (file_size(file) == 0 || node::read_source(file)));
}

Result<> check_torrent_output(std::filesystem::path const& output, std::filesystem::path const& shared) {
    if (access(output.parent_path().c_str(), W_OK) != 0) {
        return file_error("write", output);
    }
    if (exists(output) && (lies_in(output, shared) || !may_replace(output))) {
        return fail("{} exists, and is part of what you share or no .torrent file: choose another name",
                    output.string());
    }
    return {};
}

Result<api::CreatedTorrent> wait_for_creation(rpc::Client const& daemon, api::CreationJob job) {
    ProgressBar bar("Hashing");
    for (Duration pause(5);; pause = std::min(pause * 2, progress_interval)) {
        std::this_thread::sleep_for(pause);
        QUID_TRY(status, daemon.call(api::GetCreation{job}));
        // Until then it may yet fail to find the files.
        if (status.progress > 0 || status.torrent) {
            bar.show(status.progress);
        }
        if (status.torrent) {
            return std::move(*status.torrent);
        }
    }
}

void print_left_out(std::span<api::LeftOut const> left_out) {
    constexpr std::size_t most_shown = 50;
    for (auto const& [path, reason] : left_out.first(std::min(left_out.size(), most_shown))) {
        say("Left out {}: {}.", path, reason);
    }
    if (left_out.size() > most_shown) {
        say("Left out {} more.", left_out.size() - most_shown);
    }
}

/// Nobody has asked for the default file, so a folder that cannot take it is no reason to fail.
std::optional<std::filesystem::path> creation_output(Arguments const& arguments) {
    auto named = arguments.path("--output");
    if (named || access(".", W_OK) != 0) {
        return named;
    }
    auto const shared = *arguments.path("PATH");
    auto const usual = std::filesystem::absolute(shared.filename().string() + ".torrent");
    return lies_in(usual, shared) ? std::nullopt : std::optional(usual);
}

std::string asking_text(std::optional<std::int64_t> price) {
    if (!price) {
        return "for free";
    }
    return *price == 0 ? "for members only, for free" : fmt::format("at {} credits per GiB", *price);
}

Result<> create_a_torrent(Arguments const& arguments) {
    auto const request = creation_request(arguments);
    auto const output = creation_output(arguments);
    if (output) {
        QUID_CHECK(check_torrent_output(*output, request.path));
    }
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(job, daemon.call(request));
    QUID_TRY(made, wait_for_creation(daemon, job));
    if (output) {
        QUID_TRY(metainfo, from_base64(made.metainfo));
        QUID_CHECK(write_file(*output, metainfo, Readers::everyone));
    }
    print_left_out(made.left_out);

    QUID_TRY(seeded, get_torrents(daemon, made.summary.id, {&api::TorrentFields::price}));
    auto const& price = seeded.at(0).price;
    say("{}Seeding it as torrent {}, {}.", output ? fmt::format("Wrote {}. ", output->string()) : "", made.summary.id,
        asking_text(price));
    if (made.notice) {
        say("{}", *made.notice);
    }
    if (price && request.is_private && !request.trackers.empty()) {
        say("Only members can download it. Do not upload it to a private tracker: for that, create it with --free.");
    }
    if (price && !request.free) {
        say("To list it in your community's catalogue, run `quid publish {}`. Or give members this link:",
            made.summary.id);
    }
    say("{}", made.magnet_link);
    return {};
}

Result<> export_a_torrent(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(named, named_torrents(daemon, arguments));
    QUID_TRY(exported, daemon.call(api::ExportTorrent{named}));
    QUID_TRY(metainfo, from_base64(exported.metainfo));
    auto const output =
        arguments.path("--output")
            .value_or(std::filesystem::current_path() / std::filesystem::path(exported.name + ".torrent").filename());
    if (!may_replace(output)) {
        return fail("{} exists, and is no .torrent file: choose another name", output.string());
    }
    QUID_CHECK(write_file(output, metainfo, Readers::everyone));
    say("Wrote {}.", output.string());
    return {};
}

void print_inspection(api::Inspection const& torrent) {
    Table table({"", ""});
    table.add({"Name", torrent.name});
    table.add({"Hash", torrent.hash});
    if (auto const& facts = torrent.facts) {
        auto const& sale = facts->sale;
        table.add({"Size", fmt::format("{} in {} pieces of {}", format_size(torrent.size), facts->pieces,
                                       format_size(facts->piece_size))});
        table.add({"Private", facts->is_private ? "yes" : "no"});
        table.add({"Price", !sale ? "free"
                            : sale->price == 0
                                ? "free for members"
                                : fmt::format("{} credits per GiB, {} in all", sale->price, sale->cost)});
        if (sale) {
            table.add({"Community", sale->community});
        }
        if (!facts->comment.empty()) {
            table.add({"Comment", facts->comment});
        }
    }
    if (auto const& terms = torrent.link_terms) {
        table.add({"Price", terms->price == 0 ? "free for members" : fmt::format("{} credits per GiB", terms->price)});
        table.add({"Community", terms->community});
    }
    table.add({"Magnet", torrent.magnet});
    for (auto const& url : torrent.trackers) {
        table.add({"Tracker", url});
    }
    table.print();
    if ((torrent.link_terms && torrent.link_terms->price > 0) ||
        (torrent.facts && torrent.facts->sale && torrent.facts->sale->price > 0)) {
        say("The price is for a standard price of {}, and moves with the community's.", count(Price::standard));
    }

    Table files({">FILE", ">SIZE", "PATH"});
    int number = 0;
    for (auto const& file : torrent.files) {
        files.add({std::to_string(++number), format_size(file.size), file.path});
    }
    if (number > 0) {
        say("");
        files.print();
    }
}

Result<> inspect_a_torrent(Arguments const& arguments) {
    QUID_TRY(source, local_source(*arguments.text("SOURCE")));
    auto const facts = node::inspect(source);
    arguments.has("--json") ? print_json(facts) : print_inspection(facts);
    return {};
}

} // namespace

void add_adding_commands(Command& quid) {
    auto& add = quid.subcommand("add", "Download torrents, or seed data that you have")
                    .argument("SOURCE", "A hash from the catalogue, a magnet link, or a .torrent file or its URL",
                              Given::at_least_once)
                    .with_dir()
                    .option("--save", "FOLDER", "Where the data goes or lies (default: the setting download-dir)")
                    .flag("--wait", "Show a progress bar, and return when the data is complete")
                    .flag("--paused", "Do not start it");
    takes_choices(add).runs(add_torrents);
    quid.subcommand("create", "Make a torrent of a file or folder, and seed it")
        .argument("PATH", "What to share")
        .with_dir()
        .option("-o,--output", "FILE", "The .torrent file to write (default: NAME.torrent)")
        .option("--price", "PER_GIB", "Credits to ask; 0 is free for members only (default: the standard price)")
        .flag("--free", "Make an ordinary torrent, which any client can download")
        .option("--tracker", "URL", "A tracker", Given::repeated)
        .flag("--private", "Find peers only through trackers, such as your community's")
        .option("--comment", "TEXT", "A comment for the .torrent file")
        .option("--label", "LABEL", "A label", Given::repeated)
        .option("--piece-size", "BYTES", "A power of two, such as 1M (default: by the size)")
        .flag("--v1", "BitTorrent v1 (default for a free torrent)")
        .flag("--v2", "BitTorrent v2")
        .flag("--hybrid", "Both v1 and v2 (default for a paid torrent)")
        .runs(create_a_torrent);
    takes_torrents(quid.subcommand("export", "Save a .torrent file, with the trackers and price as they are now"),
                   Given::required)
        .option("-o,--output", "FILE", "The file to write (default: NAME.torrent)")
        .runs(export_a_torrent);
    quid.subcommand("inspect", "Show what a .torrent file or magnet link holds, without a daemon")
        .argument("SOURCE", "A .torrent file or a magnet link")
        .with_json()
        .runs(inspect_a_torrent);
}

} // namespace quid::cli
