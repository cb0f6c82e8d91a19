// torrent-add, torrent-inspect, torrent-cost, torrent-create and torrent-export.
#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/cashlib/exchange/lot.hpp"
#include "quid/daemon/node/catalogue/links.hpp"
#include "quid/daemon/node/creation.hpp"
#include "quid/daemon/node/inspection.hpp"
#include "quid/daemon/node/methods/methods.hpp"
#include "quid/daemon/node/sharing.hpp"
#include "quid/p2p/plugin/paid_mark.hpp"

#include <bit>

namespace quid::node {
namespace {

/// Where a source that is only named comes from.
struct Origins {
    http::Client& web;
    catalogue::Copy& catalogue;
};

Result<Source> source_named(api::TorrentSource const& named, Origins const& origins) {
    if (named.metainfo) {
        auto bytes = from_base64(*named.metainfo);
        if (!bytes) {
            api::refuse(&api::TorrentSource::metainfo, "must be a .torrent file in base64");
        }
        return parse_metainfo(std::move(*bytes));
    }
    if (!named.filename) {
        api::refuse(&api::TorrentSource::filename, "is missing");
    }
    auto const& filename = *named.filename;
    if (is_link_or_hash(filename)) {
        return source_as_listed(origins.catalogue, filename);
    }
    if (is_web_address(filename)) {
        return fetch_source(origins.web, filename, named.cookies.value_or(""));
    }
    std::error_code absent;
    if (!filename.starts_with('/') || !std::filesystem::is_regular_file(filename, absent)) {
        return fail("{} is not a magnet link, a URL or the absolute path of a file", filename.substr(0, 200));
    }
    return read_source(filename);
}

api::TorrentSummary summary_of(Torrent const& torrent) {
    return {torrent.id, torrent.name(), torrent.hash()};
}

bool is_offered_for_free(Source const& source) {
    auto const mark =
        combined(source.info ? p2p::read_paid_mark(*source.info) : std::nullopt, source.record.outer_mark);
    return mark && mark->price == Price::free;
}

/// Whoever takes what a link or a file offers for free has not agreed to the price that is listed.
std::optional<p2p::ListedTerms> bound_for(Source const& source, std::optional<p2p::ListedTerms> listed) {
    if (listed && is_offered_for_free(source)) {
        listed->price = Price::free;
    }
    return listed;
}

Result<api::AddedTorrent> add_torrent(Library& library, Origins const& origins, api::AddTorrent const& request) {
    auto const choices = checked(request.choices, library.route());
    QUID_TRY(source, source_named(request.source, origins));
    auto const listed = listed_terms(origins.catalogue, source.record.hashes);
    auto const bound = bound_for(source, listed);
    source.record.listed = bound;
    // A client that has not asked its user sends a budget of 0.
    bool const may_spend = !choices.budget || *choices.budget != 0;
    bool const agrees_to_pay = may_spend && !is_offered_for_free(source) && !(bound && bound->price == Price::free);
    auto const choose = [&](Torrent const& torrent, Record& record) {
        apply_choices(choices, torrent, record);
        if (request.folder && !request.folder->empty()) {
            record.placement.folder = api::absolute_path(*request.folder, api::key_of(&api::AddTorrent::folder));
        }
        if (request.paused) {
            record.run = *request.paused ? RunChoice::paused : RunChoice::queued;
        }
    };
    QUID_TRY(added, library.add(std::move(source), choose));
    // By now it has its name on the disk.
    auto const lock = library.enter();
    auto* const torrent = library.torrents().find(added.id);
    if (torrent == nullptr) {
        return fail("the new torrent has been removed");
    }
    api::AddedTorrent reply;
    (added.is_new ? reply.added : reply.duplicate) = summary_of(*torrent);
    if (!added.is_new && may_spend && listed && bound && bound->price == listed->price) {
        library.change({torrent}, [&](Torrent const&, Record& record) { record.listed = listed; });
    }
    // Whoever adds a torrent again agrees to today's prices. After a fall, the budget must still cover what is spent.
    if (auto const standard = library.standard_price();
        !added.is_new && agrees_to_pay && torrent->record.past_standards.agreed < standard) {
        library.change({torrent}, [&](Torrent const&, Record& record) { record.past_standards.agreed = standard; });
    }
    return reply;
}

Result<api::Inspection> inspect_torrent(Library& library, Origins const& origins, api::TorrentSource const& named) {
    QUID_TRY(source, source_named(named, origins));
    auto found = inspect(source, library.standard_price());
    if (!source.info && source.record.outer_mark.community) {
        found.size = listed_terms(origins.catalogue, source.record.hashes).value_or(p2p::ListedTerms()).bytes;
    }
    if (source.info && !named.metainfo && is_web_address(*named.filename)) {
        found.metainfo = to_base64(source.metainfo);
    }
    auto const lock = library.enter();
    found.duplicate = std::ranges::any_of(source.record.hashes.names(),
                                          [&](auto const& hash) { return library.torrents().find(hash) != nullptr; });
    return found;
}

Result<api::Cost> cost_with_choices(Torrent const& torrent, api::GetCost const& request, Settings const& settings) {
    auto terms = torrent.terms(settings);
    terms.max_price = request.max_price ? Price{*request.max_price} : terms.max_price;
    if (!torrent.info) {
        if (request.size || terms.listed) {
            return cost_of_link(request.size ? *request.size : terms.listed->bytes, terms);
        }
        return fail("the cost is known only once a peer has sent the torrent's list of files");
    }
    auto record = torrent.record;
    apply_file_choices(request.files, torrent, record);
    return cost_to_finish(*torrent.info, record.files, pieces_held(torrent), terms);
}

Result<api::Cost> get_cost(Library& library, Origins const& origins, api::GetCost const& request) {
    if (request.source.filename || request.source.metainfo) {
        QUID_TRY(source, source_named(request.source, origins));
        Torrent draft;
        draft.standard_price = library.standard_price();
        draft.record.past_standards = {draft.standard_price, draft.standard_price};
        draft.record.hashes = source.record.hashes;
        draft.record.outer_mark = source.record.outer_mark;
        if (source.info) {
            draft.set_info(source.info);
        }
        auto const settings = [&] {
            auto const lock = library.enter();
            return library.settings();
        }();
        draft.record.listed = bound_for(source, listed_terms(origins.catalogue, source.record.hashes));
        return cost_with_choices(draft, request, settings);
    }
    auto const lock = library.enter();
    auto const torrents = select_torrents(library.torrents(), request.torrents);
    if (torrents.size() != 1) {
        return fail("{} needs exactly one torrent", api::GetCost::method.name);
    }
    return cost_with_choices(*torrents.front(), request, library.settings());
}

int checked_piece_size(std::int64_t size) {
    constexpr std::int64_t smallest = 16 << 10;
    if (size < smallest || std::cmp_greater(size, max_piece_bytes) ||
        !std::has_single_bit(static_cast<std::uint64_t>(size))) {
        throw rpc::BadArgument(fmt::format("the piece size must be a power of two from {} to {}", format_size(smallest),
                                           format_size(max_piece_bytes)));
    }
    return static_cast<int>(size);
}

Result<api::CreationJob> start_creation(Creations& creations, api::CreateTorrent const& request) {
    if (request.free && request.price) {
        return fail("a torrent cannot both be free and have a price");
    }
    Recipe recipe{.path = api::absolute_path(request.path, api::key_of(&api::CreateTorrent::path)),
                  .format = request.format,
                  .piece_size = request.piece_size ? checked_piece_size(*request.piece_size) : 0,
                  .labels = checked_labels(request.labels),
                  .comment = request.comment,
                  .is_private = request.is_private,
                  .free = request.free,
                  .price = request.price ? std::optional(Price{*request.price}) : std::nullopt};
    for (auto const& url : request.trackers) {
        recipe.trackers.push_back(checked_tracker_url(url, api::key_of(&api::CreateTorrent::trackers)));
    }
    QUID_TRY(job, creations.start(std::move(recipe)));
    return api::CreationJob{job};
}

Result<api::CreationStatus> creation_status(Library& library, Creations& creations, api::CreationJob job) {
    QUID_TRY(creation, creations.status(job.number));
    api::CreationStatus reply{creation.progress, creation.outcome.has_value()};
    if (!creation.outcome) {
        return reply;
    }
    QUID_TRY(id, *creation.outcome);
    QUID_TRY(made, parse_stored_metainfo(std::move(creation.metainfo)));
    auto const lock = library.enter();
    auto const* const torrent = library.torrents().find(id);
    if (torrent == nullptr) {
        return fail("the new torrent has been removed");
    }
    reply.torrent = {summary_of(*torrent), torrent->link(), to_base64(brought_up_to_date(made, *torrent))};
    reply.torrent->notice = reach_notice(*torrent, library.settings());
    for (auto const& [path, reason] : creation.left_out) {
        reply.torrent->left_out.push_back({path, reason});
    }
    return reply;
}

Result<api::ExportedTorrent> export_torrent(Library& library, api::ExportTorrent const& request) {
    auto const torrents = library.snapshot(selecting(request.torrents)).torrents;
    if (torrents.size() != 1) {
        return fail("name exactly one torrent to export");
    }
    auto const& torrent = torrents.front();
    if (!torrent.info) {
        return fail("there is no .torrent file until a peer has sent the list of files of {}", torrent.name());
    }
    QUID_TRY(stored, read_file(library.metainfo_file(torrent), max_metainfo_size).and_then(parse_stored_metainfo));
    return api::ExportedTorrent{torrent.name(), to_base64(brought_up_to_date(stored, torrent))};
}

} // namespace

void add_adding_methods(rpc::Methods& methods, Library& library, http::Client& web, Creations& creations,
                        catalogue::Copy& catalogue) {
    Origins const origins{web, catalogue};
    methods.add<api::AddTorrent>([&, origins](auto const& request) { return add_torrent(library, origins, request); });
    methods.add<api::InspectTorrent>(
        [&, origins](auto const& request) { return inspect_torrent(library, origins, request.source); });
    methods.add<api::GetCost>([&, origins](auto const& request) { return get_cost(library, origins, request); });
    methods.add<api::CreateTorrent>([&](auto const& request) { return start_creation(creations, request); });
    methods.add<api::GetCreation>(
        [&](auto const& request) { return creation_status(library, creations, request.job); });
    methods.add<api::ExportTorrent>([&](auto const& request) { return export_torrent(library, request); });
    methods.add<api::CancelCreation>([&](auto const& request) {
        creations.cancel(request.job.number);
        return api::Nothing();
    });
}

} // namespace quid::node
