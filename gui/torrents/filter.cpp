#include "quid/gui/torrents/filter.hpp"

namespace quid::gui {

bool is_in(Group group, Torrent const& torrent) {
    switch (group) {
    case Group::all:
        break;
    case Group::downloading:
        return !torrent.is_complete() && !torrent.is_stopped();
    case Group::seeding:
        return torrent.state == State::seeding;
    case Group::completed:
        return torrent.is_complete();
    case Group::waiting:
        return torrent.state == State::waiting || torrent.state == State::queued;
    case Group::paused:
        return torrent.is_stopped();
    case Group::trouble:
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
