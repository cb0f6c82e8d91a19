#include "quid/daemon/node/torrents/file_priorities.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::node {

std::vector<lt::download_priority_t> file_priorities(Torrent const& torrent) {
    std::vector priorities(torrent.info->num_files(), lt::dont_download);
    std::size_t index = 0;
    for (auto const file : real_files(*torrent.info)) {
        auto const [wanted, priority] = torrent.file_choice(index++);
        auto const level = priority < 0 ? lt::low_priority : priority > 0 ? lt::top_priority : lt::default_priority;
        priorities[file] = wanted ? level : lt::dont_download;
    }
    return priorities;
}

} // namespace quid::node
