// A dialect as it stands in the extension handshake, where a peer that does not know the entry passes over it.
#pragma once

#include "quid/p2p/trader/dialect.hpp"

#include <libtorrent/fwd.hpp>

namespace quid::p2p {

void write_dialect(Dialect const& dialect, lt::entry& handshake);
/// Skips the keys and features that it does not know.
[[nodiscard]] Dialect read_dialect(lt::bdecode_node const& handshake);

} // namespace quid::p2p
