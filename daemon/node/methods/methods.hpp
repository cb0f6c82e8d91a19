// The control API's methods for torrents and settings. docs/control-api.md describes them.
#pragma once

#include "quid/daemon/node/torrents/library.hpp"
#include "quid/daemon/rpc/methods.hpp"
#include "quid/daemon/rpc/schema/torrents.hpp"

namespace quid::node {

class Creations;
class RecentEarnings;
class Steward;

void add_daemon_methods(rpc::Methods& methods, Library& library);
void add_listing_method(rpc::Methods& methods, Library& library, RecentEarnings const& earnings, catalogue::Copy& copy);
void add_adding_methods(rpc::Methods& methods, Library& library, http::Client& web, Creations& creations,
                        catalogue::Copy& catalogue);
void add_catalogue_methods(rpc::Methods& methods, Library& library, catalogue::Copy& copy, Steward& steward);
void add_action_methods(rpc::Methods& methods, Library& library);
void add_file_methods(rpc::Methods& methods, Library& library);
void add_ban_methods(rpc::Methods& methods, Library& library);

/// Adds a method that runs under the library's lock.
template <class Request>
void add_locked(rpc::Methods& methods, Library& library,
                Result<api::ReplyTo<Request>> (*method)(Library&, Request const&)) {
    methods.add<Request>([&library, method](Request const& request) {
        auto const lock = library.enter();
        return method(library, request);
    });
}

/// Each once. Unknown ones are skipped.
[[nodiscard]] Library::Selection select_torrents(TorrentList& all, api::Selection const& selection);
/// The same, for the library to call. `selection` must outlive it.
[[nodiscard]] Library::Select selecting(api::Selection const& selection);

/// Call it without the lock.
[[nodiscard]] Result<> move_torrents(Library& library, api::Selection const& torrents, std::string const& folder);

/// Checks what holds for any torrent, and puts labels, URLs and peers in their usual form. It may look up host names,
/// so call it without the lock. Throws rpc::BadArgument, as do the next four.
[[nodiscard]] api::Choices checked(api::Choices choices, http::Route const& route);
/// Writes choices that were `checked` into the record.
void apply_choices(api::Choices const& choices, Torrent const& torrent, Record& record);
void apply_file_choices(api::FileChoices const& choices, Torrent const& torrent, Record& record);
[[nodiscard]] std::vector<std::string> checked_labels(std::vector<std::string> const& texts);
/// A refusal names the argument `key`.
[[nodiscard]] std::string checked_tracker_url(std::string_view text, std::string_view key);

// The fields that need a question to libtorrent.
[[nodiscard]] std::vector<api::TorrentFile> files_field(Torrent const& torrent);
[[nodiscard]] std::vector<api::FileStats> file_stats_field(Torrent const& torrent);
[[nodiscard]] std::vector<api::Peer> peers_field(Torrent const& torrent, p2p::Trading& trading);
[[nodiscard]] api::PeerSources peers_from_field(Torrent const& torrent);
[[nodiscard]] std::optional<double> copies_field(Torrent const& torrent);
[[nodiscard]] std::string pieces_field(Torrent const& torrent);
[[nodiscard]] std::vector<api::TorrentEvent> events_field(Torrent const& torrent, p2p::Trading& trading);
[[nodiscard]] std::string piece_origins_field(Torrent const& torrent, p2p::Trading& trading);

struct PeerCounts {
    int sending = 0;
    int getting = 0;
    int web_seeds_sending = 0;
};
[[nodiscard]] PeerCounts count_peers(Torrent const& torrent);
[[nodiscard]] std::vector<int> piece_availability(Torrent const& torrent);
[[nodiscard]] lt::typed_bitfield<lt::piece_index_t> pieces_held(Torrent const& torrent);

/// A price or an amount of credits, as the schema has it.
template <class Amount>
[[nodiscard]] std::optional<std::int64_t> as_number(std::optional<Amount> const& amount) {
    return amount ? std::optional(static_cast<std::int64_t>(*amount)) : std::nullopt;
}

} // namespace quid::node
