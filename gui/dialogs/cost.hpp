// What a paid torrent can cost, before anything is bought.
#pragma once

#include "quid/gui/widgets/file_tree.hpp"

namespace quid::gui {

/// Rounded up.
[[nodiscard]] qint64 cost_at(qint64 bytes, qint64 price);

/// The most bytes that the wanted files can need. Pieces are sold whole, and may reach into unwanted neighbours.
[[nodiscard]] qint64 bytes_to_buy(std::vector<File> const& files, qint64 piece_size);

/// Enough for `bytes` at `price`, when each of several sellers rounds up.
[[nodiscard]] qint64 suggested_budget(qint64 bytes, qint64 piece_size, qint64 price);

} // namespace quid::gui
