#include "quid/base/text.hpp"
#include "quid/daemon/node/methods/methods.hpp"

#include <set>

namespace quid::node {
namespace {

Torrent* torrent_named(TorrentList& all, api::TorrentName const& name) {
    if (auto const* const id = std::get_if<std::int64_t>(&name)) {
        return all.find(*id);
    }
    // A v2 hash goes by its first 40 digits.
    auto const hash = lower_case(trim(std::get<std::string>(name)));
    return all.find(hash.size() == 64 ? hash.substr(0, 40) : hash);
}

} // namespace

Library::Selection select_torrents(TorrentList& all, api::Selection const& selection) {
    auto const named = selection.names();
    if (!named) {
        return all.by_id();
    }
    if (named->recently_active) {
        auto torrents = all.by_id();
        std::erase_if(torrents, [now = wall_clock()](Torrent const* each) { return now - each->touched > recently; });
        return torrents;
    }
    Library::Selection torrents;
    std::set<Torrent*> seen{nullptr};
    for (auto const& name : named->names) {
        if (auto* const torrent = torrent_named(all, name); seen.insert(torrent).second) {
            torrents.push_back(torrent);
        }
    }
    return torrents;
}

Library::Select selecting(api::Selection const& selection) {
    return [&selection](TorrentList& all) { return select_torrents(all, selection); };
}

} // namespace quid::node
