#include "quid/base/text.hpp"
#include "quid/daemon/node/methods/methods.hpp"

#include <set>

namespace quid::node {
namespace {

Torrent* torrent_named(Library& library, api::TorrentName const& name) {
    if (auto const* const id = std::get_if<std::int64_t>(&name)) {
        return library.find(*id);
    }
    // A v2 hash goes by its first 40 digits.
    auto const hash = lower_case(trim(std::get<std::string>(name)));
    return library.find(hash.size() == 64 ? hash.substr(0, 40) : hash);
}

} // namespace

Library::Selection select_torrents(Library& library, api::Selection const& selection) {
    auto const named = selection.names();
    if (!named) {
        return library.by_id();
    }
    if (named->recently_active) {
        auto torrents = library.by_id();
        std::erase_if(torrents, [now = wall_clock()](Torrent const* each) { return now - each->touched > recently; });
        return torrents;
    }
    Library::Selection torrents;
    std::set<Torrent*> seen{nullptr};
    for (auto const& name : named->names) {
        if (auto* const torrent = torrent_named(library, name); seen.insert(torrent).second) {
            torrents.push_back(torrent);
        }
    }
    return torrents;
}

} // namespace quid::node
