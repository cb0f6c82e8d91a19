// The control API's methods for torrents and settings. docs/control-api.md describes them.
#pragma once

#include "quid/daemon/node/torrents/library.hpp"

namespace quid::node {

class Creations;

void add_session_methods(rpc::Methods& methods, Library& library);
void add_listing_method(rpc::Methods& methods, Library& library);
void add_adding_methods(rpc::Methods& methods, Library& library, http::Client& web, Creations& creations);
void add_action_methods(rpc::Methods& methods, Library& library);

/// A method that runs under the library's lock.
[[nodiscard]] rpc::Method locked(Library& library, Result<rpc::Json> (*method)(Library&, rpc::Value const&));

/// The torrents that the argument `ids` names, each once. Unknown ones are skipped.
[[nodiscard]] Library::Selection select_torrents(Library& library, rpc::Value const& arguments);
[[nodiscard]] bool asks_for_recent(rpc::Value const& arguments);

/// Writes the choices among `arguments` into the record. Any other argument is refused, unless it is in `others`.
void read_choices(rpc::Value const& arguments, std::initializer_list<std::string_view> others, Torrent const& torrent,
                  Record& record);
/// The arguments, with the host names in `peers` looked up. That may block, so call it without the lock.
[[nodiscard]] rpc::Json with_peers_resolved(rpc::Json arguments, http::Route const& route);
[[nodiscard]] std::vector<std::string> read_labels(rpc::Value const& value);
[[nodiscard]] std::string read_tracker_url(rpc::Value const& value);
[[nodiscard]] Price read_price(rpc::Value const& value);

// The fields that need a question to libtorrent.
[[nodiscard]] rpc::Json files_field(Torrent const& torrent);
[[nodiscard]] rpc::Json file_stats_field(Torrent const& torrent);
[[nodiscard]] rpc::Json peers_field(Torrent const& torrent, p2p::Trading& trading);
[[nodiscard]] rpc::Json peers_from_field(Torrent const& torrent);
[[nodiscard]] rpc::Json trackers_field(Torrent const& torrent);
[[nodiscard]] rpc::Json tracker_stats_field(Torrent const& torrent, http::Route const& route);
[[nodiscard]] std::string pieces_field(Torrent const& torrent);
[[nodiscard]] std::string piece_origins_field(Torrent const& torrent, p2p::Trading& trading);

struct PeerCounts {
    int sending = 0;
    int getting = 0;
    int web_seeds_sending = 0;
};
[[nodiscard]] PeerCounts count_peers(Torrent const& torrent);
[[nodiscard]] std::vector<int> piece_availability(Torrent const& torrent);

} // namespace quid::node
