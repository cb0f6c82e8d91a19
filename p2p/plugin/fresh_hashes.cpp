#include "quid/p2p/plugin/fresh_hashes.hpp"

#include <algorithm>

namespace quid::p2p {

void FreshHashes::note(Instant read, int piece) {
    std::scoped_lock const lock(mutex_);
    if (read > last_change_) {
        hashed_.resize(std::max<std::size_t>(hashed_.size(), piece + 1));
        hashed_[piece] = read;
    }
}

void FreshHashes::forget(int piece) {
    std::scoped_lock const lock(mutex_);
    if (piece < std::ssize(hashed_)) {
        hashed_[piece] = {};
    }
}

void FreshHashes::forget(Instant now, int first_piece, int last_piece) {
    std::scoped_lock const lock(mutex_);
    last_change_ = now;
    for (int piece = first_piece; piece <= last_piece && piece < std::ssize(hashed_); ++piece) {
        hashed_[piece] = {};
    }
}

bool FreshHashes::vouches_for(Instant now, int piece) const {
    std::scoped_lock const lock(mutex_);
    return piece < std::ssize(hashed_) && now < hashed_[piece] + std::chrono::hours(1);
}

} // namespace quid::p2p
