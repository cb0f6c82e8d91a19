// torrent-add, torrent-inspect and torrent-create.
#include "quid/base/text.hpp"
#include "quid/cashlib/exchange/lot.hpp"
#include "quid/daemon/node/creation.hpp"
#include "quid/daemon/node/methods/methods.hpp"

#include <nlohmann/json.hpp>

#include <bit>

namespace quid::node {
namespace {

Result<Source> source_named(rpc::Value const& arguments, http::Client& web) {
    if (auto const metainfo = arguments.find("metainfo"); metainfo && !metainfo->is_null()) {
        auto bytes = from_base64(metainfo->text());
        if (!bytes) {
            return fail("metainfo must be a .torrent file in base64");
        }
        return parse_metainfo(std::move(*bytes));
    }
    auto const filename = arguments["filename"];
    if (is_magnet(filename.text())) {
        return parse_magnet(filename.text());
    }
    if (is_web_address(filename.text())) {
        auto const cookies = arguments.find("cookies");
        return fetch_source(web, filename.text(), cookies ? cookies->text() : "");
    }
    std::error_code absent;
    if (!filename.text().starts_with('/') || !std::filesystem::is_regular_file(filename.text(), absent)) {
        return fail("{} is not a magnet link, a URL or the absolute path of a file", filename.text().substr(0, 200));
    }
    return read_source(filename.text());
}

rpc::Json summary_of(Torrent const& torrent) {
    return {{"id", torrent.id}, {"name", torrent.name()}, {"hashString", torrent.hash()}};
}

Result<rpc::Json> add_torrent(Library& library, http::Client& web, rpc::Json const& request) {
    auto const resolved = with_peers_resolved(request, library.route());
    rpc::Value const arguments(resolved);
    QUID_TRY(source, source_named(arguments, web));
    auto const choose = [&](Torrent const& torrent, Record& record) {
        read_choices(arguments, {"filename", "metainfo", "cookies", "download-dir", "paused"}, torrent, record);
        if (auto const folder = arguments.find("download-dir");
            folder && !folder->is_null() && !folder->text().empty()) {
            record.placement.folder = absolute_path(*folder);
        }
        if (auto const paused = arguments.find("paused")) {
            record.run = paused->flag() ? RunChoice::paused : RunChoice::queued;
        }
    };
    auto const lock = library.enter();
    QUID_TRY(added, library.add(std::move(source), choose));
    return rpc::Json{{added.is_new ? "torrent-added" : "torrent-duplicate", summary_of(added.torrent)}};
}

Result<rpc::Json> inspect_torrent(Library& library, http::Client& web, rpc::Json const& request) {
    QUID_TRY(source, source_named(rpc::Value(request), web));
    auto facts = describe(source);
    auto const lock = library.enter();
    facts["duplicate"] = std::ranges::any_of(source.record.hashes.names(),
                                             [&](auto const& hash) { return library.find(hash) != nullptr; });
    return facts;
}

Format read_format(rpc::Value const& value) {
    auto const name = lower_case(value.text());
    if (name != "v1" && name != "v2" && name != "hybrid") {
        value.refuse("must be v1, v2 or hybrid");
    }
    return name == "v1" ? Format::v1 : name == "v2" ? Format::v2 : Format::hybrid;
}

int read_piece_size(rpc::Value const& value) {
    constexpr std::int64_t smallest = 16 << 10;
    auto const size = value.integer(0, std::numeric_limits<std::int64_t>::max());
    if (size < smallest || std::cmp_greater(size, max_piece_bytes) ||
        !std::has_single_bit(static_cast<std::uint64_t>(size))) {
        throw rpc::BadArgument(fmt::format("the piece size must be a power of two from {} to {}", format_size(smallest),
                                           format_size(max_piece_bytes)));
    }
    return static_cast<int>(size);
}

Recipe read_recipe(rpc::Value const& arguments) {
    Recipe recipe{.path = absolute_path(arguments["path"])};
    for (auto const& value : arguments.members()) {
        auto const& name = value.name();
        if (name == "format") {
            recipe.format = read_format(value);
        } else if (name == "pieceSize") {
            recipe.piece_size = read_piece_size(value);
        } else if (name == "trackers") {
            std::ranges::transform(value.items(), std::back_inserter(recipe.trackers), read_tracker_url);
        } else if (name == "labels") {
            recipe.labels = read_labels(value);
        } else if (name == "comment") {
            recipe.comment = value.text();
        } else if (name == "private") {
            recipe.is_private = value.flag();
        } else if (name == "free") {
            recipe.free = value.flag();
        } else if (name == "price") {
            recipe.price = read_price(value);
        } else if (name != "path") {
            value.refuse("is not supported by Quid");
        }
    }
    if (recipe.free && recipe.price) {
        throw rpc::BadArgument("a torrent cannot both be free and have a price");
    }
    return recipe;
}

Result<rpc::Json> creation_status(Library& library, Creations& creations, rpc::Json const& request) {
    QUID_TRY(creation, creations.status(rpc::Value(request)["job"].integer()));
    rpc::Json reply{{"progress", creation.progress}, {"done", creation.outcome.has_value()}};
    if (!creation.outcome) {
        return reply;
    }
    QUID_TRY(id, *creation.outcome);
    auto const lock = library.enter();
    auto const* const torrent = library.find(id);
    if (torrent == nullptr) {
        return fail("the new torrent has been removed");
    }
    reply.update(summary_of(*torrent));
    reply["magnetLink"] = magnet_link(torrent->record, torrent->name());
    reply["metainfo"] = to_base64(creation.metainfo);
    return reply;
}

} // namespace

void add_adding_methods(rpc::Methods& methods, Library& library, http::Client& web, Creations& creations) {
    methods.add("torrent-add", [&](rpc::Json const& request) { return add_torrent(library, web, request); });
    methods.add("torrent-inspect", [&](rpc::Json const& request) { return inspect_torrent(library, web, request); });
    methods.add("torrent-create", [&](rpc::Json const& request) -> Result<rpc::Json> {
        QUID_TRY(job, creations.start(read_recipe(rpc::Value(request))));
        return rpc::Json{{"job", job}};
    });
    methods.add("torrent-create-status",
                [&](rpc::Json const& request) { return creation_status(library, creations, request); });
    methods.add("torrent-create-cancel", [&](rpc::Json const& request) -> Result<rpc::Json> {
        creations.cancel(rpc::Value(request)["job"].integer());
        return rpc::Json();
    });
}

} // namespace quid::node
