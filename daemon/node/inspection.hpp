// What a torrent holds and costs, before anything of it is fetched.
#pragma once

#include "quid/daemon/node/source.hpp"
#include "quid/daemon/rpc/schema/adding.hpp"
#include "quid/p2p/policy/torrent_terms.hpp"

#include <libtorrent/bitfield.hpp>
#include <libtorrent/units.hpp>

namespace quid::node {

[[nodiscard]] api::Inspection inspect(Source const& source, Price standard_price = Price::standard);

/// Of the pieces that the wanted `files` need and that are not `held`. Empty `files` are all wanted, and an empty
/// `held` is none. The budget is the default one, whatever `terms` has chosen.
[[nodiscard]] api::Cost cost_to_finish(lt::torrent_info const& info, std::span<FileChoice const> files,
                                       lt::typed_bitfield<lt::piece_index_t> const& held, p2p::TorrentTerms terms);
/// The same for a magnet link of that size.
[[nodiscard]] api::Cost cost_of_link(std::int64_t size, p2p::TorrentTerms terms);

} // namespace quid::node
