// What programs made for Transmission are told is wrong with a torrent.
#pragma once

#include "quid/daemon/node/torrents/torrent.hpp"

namespace quid::node {

struct ShownError {
    api::ErrorSource source = api::ErrorSource::none;
    std::string message;
};

/// Sonarr and its like warn of a torrent that has one, and import nothing from it.
[[nodiscard]] ShownError shown_error(Torrent const& torrent);

} // namespace quid::node
