// The forms in which users name a torrent: a .torrent file, a URL of one, or a magnet link.
#pragma once

#include "quid/daemon/node/torrents/record.hpp"

#include <libtorrent/fwd.hpp>

#include <filesystem>

namespace quid::http {
class Client;
}

namespace quid::node {

/// In base64 it still fits a request to the control API.
constexpr std::size_t max_metainfo_size = 40 << 20;
constexpr int max_metainfo_tokens = 10'000'000;

/// What a .torrent file says outside its info dictionary.
struct Imprint {
    std::string comment;
    std::string creator;
    std::int64_t created = 0;
};

struct Source {
    /// With its hashes, trackers and peers. Its placement has the names that the author meant, where `info` has others.
    Record record;
    /// These are empty for a magnet link. `info` lists no tracker, web seed or DHT node, which libtorrent would
    /// contact whatever the route.
    Bytes metainfo;
    std::shared_ptr<lt::torrent_info> info;
    Imprint imprint;
};

/// Refuses a list of files that is past the limits.
[[nodiscard]] Result<Source> parse_metainfo(Bytes metainfo);
/// The same for the metadata of a magnet link, which is an info dictionary and nothing else.
[[nodiscard]] Result<Source> parse_metadata(std::string_view metadata);
/// For a torrent that was added before, whatever the limits were then. Its names stay as libtorrent gives them.
[[nodiscard]] Result<Source> parse_stored_metainfo(Bytes metainfo);
/// Whether the text is meant as a magnet link or a bare info hash.
[[nodiscard]] bool is_magnet(std::string_view text);
[[nodiscard]] Result<Source> parse_magnet(std::string_view text);
[[nodiscard]] bool is_web_address(std::string_view text);
/// Follows redirects, also to a magnet link. A URL that a stranger gave must not be `may_be_local`.
[[nodiscard]] Result<Source> fetch_source(http::Client& client, std::string const& url, std::string const& cookies,
                                          bool may_be_local = true);
/// A .torrent file, or a text file that holds a magnet link.
[[nodiscard]] Result<Source> read_source(std::filesystem::path const& file);

/// A .torrent file with nothing but the info dictionary.
[[nodiscard]] Bytes bare_metainfo(lt::torrent_info const& info);
[[nodiscard]] std::string magnet_link(Record const& record, std::string const& name, p2p::OuterMark const& mark);
/// A link that names nothing but the torrent, its community and a price.
[[nodiscard]] std::string community_link(InfoHashes const& hashes, std::string const& name, p2p::PaidMark const& mark);
/// libtorrent's indices of the files that are not padding.
[[nodiscard]] std::vector<int> real_files(lt::torrent_info const& info);
[[nodiscard]] std::int64_t real_size(lt::torrent_info const& info);

} // namespace quid::node
