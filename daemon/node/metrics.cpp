#include "quid/daemon/node/metrics.hpp"

#include "quid/daemon/http/metrics.hpp"
#include "quid/daemon/node/torrents/library.hpp"
#include "quid/p2p/plugin/trading.hpp"

namespace quid::node {

std::string metrics_of(Library& library) {
    using http::metric;
    auto const snapshot = library.snapshot(&TorrentList::queue);
    std::map<std::string_view, std::int64_t> states;
    for (auto const& state : names_of(api::TorrentState())) {
        states[state.name] = 0;
    }
    std::map<std::string_view, std::int64_t> reasons;
    std::int64_t down = 0;
    std::int64_t up = 0;
    std::int64_t peers = 0;
    for (auto const& torrent : snapshot.torrents) {
        ++states[name_of(torrent.state())];
        ++reasons[name_of(torrent.wait().reason)];
        down += torrent.download_rate();
        up += torrent.upload_rate();
        peers += torrent.status.num_peers;
    }
    reasons.erase(name_of(api::WaitReason::none));
    auto const& lifetime = snapshot.lifetime;
    return metric("torrents", "Torrents by state.", "state", states) +
           metric("waiting_torrents", "Waiting torrents by reason.", "reason", reasons) +
           metric("peers", "Connected peers.", peers) +
           metric("download_bytes_per_second", "Free, bought and bartered.", down) +
           metric("upload_bytes_per_second", "Free, sold and bartered.", up) +
           metric("downloaded_bytes_total", "Free, bought and bartered.", lifetime.downloaded) +
           metric("uploaded_bytes_total", "Free, sold and bartered.", lifetime.uploaded) +
           metric("spent_credits_total", "Paid for pieces.", count(lifetime.spent)) +
           metric("earned_credits_total", "Received for pieces.", count(lifetime.earned)) +
           metric("spent_today_credits", "Paid since midnight UTC.", count(library.trading().spent_today())) +
           metric("disputes", "Contracts in dispute.", std::ssize(library.trading().disputes())) +
           metric("store_failing", "1 while the torrent store cannot be written.",
                  snapshot.store_error.empty() ? 0 : 1);
}

} // namespace quid::node
