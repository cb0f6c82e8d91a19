#include "quid/gui/dialogs/cost.hpp"

#include <cmath>

namespace quid::gui {

qint64 cost_at(qint64 bytes, qint64 price) {
    // A stranger's torrent can name a size and a price whose product fits no integer.
    constexpr long double most = 1e15;
    return std::llround(std::min(std::ceil(static_cast<long double>(bytes) * price / bytes_per_gib), most));
}

qint64 bytes_to_buy(std::vector<File> const& files, qint64 piece_size) {
    qint64 bytes = 0;
    qint64 skipped = 0;
    bool after_wanted = false;
    auto const cross_gap = [&](int wanted_ends) {
        bytes += std::min(std::exchange(skipped, 0), wanted_ends * piece_size);
    };
    for (auto const& file : files) {
        if (file.wanted) {
            cross_gap(after_wanted ? 2 : 1);
            after_wanted = true;
            bytes += file.size - file.done;
        } else {
            skipped += file.size;
        }
    }
    cross_gap(after_wanted ? 1 : 0);
    return bytes;
}

qint64 suggested_budget(qint64 bytes, qint64 piece_size, qint64 price) {
    // The daemon's own allowance: a credit for each session with a seller, which buys a piece at least.
    constexpr qint64 usual_sessions = 16;
    auto const cost = cost_at(bytes, price);
    auto const pieces = piece_size > 0 ? (bytes + piece_size - 1) / piece_size : 0;
    return cost + std::min(pieces, usual_sessions + cost / 50);
}

} // namespace quid::gui
