#include "quid/gui/torrents/filter.hpp"

namespace quid::gui {

bool is_in(StateGroup group, Torrent const& torrent) {
    switch (group) {
    case StateGroup::all:
        break;
    case StateGroup::downloading:
        return !torrent.is_complete() && !torrent.is_stopped();
    case StateGroup::seeding:
        return torrent.state == TorrentState::seeding;
    case StateGroup::completed:
        return torrent.is_complete();
    case StateGroup::waiting:
        return torrent.state == TorrentState::waiting || torrent.state == TorrentState::queued;
    case StateGroup::paused:
        return torrent.is_stopped();
    case StateGroup::trouble:
        return torrent.needs_attention() || !torrent.error.isEmpty();
    }
    return true;
}

bool Filter::admits(Torrent const& torrent) const {
    // Shorter words would match hashes by chance.
    constexpr qsizetype least_hash_digits = 6;
    auto const mentions = [&](QString const& word) {
        return torrent.search_name.contains(word) ||
               (word.size() >= least_hash_digits && torrent.hash.startsWith(word)) ||
               std::ranges::any_of(torrent.labels, [&](auto const& each) { return search_key(each).contains(word); });
    };
    return is_in(group, torrent) && (label.isEmpty() || torrent.labels.contains(label)) &&
           std::ranges::all_of(words, mentions);
}

} // namespace quid::gui
