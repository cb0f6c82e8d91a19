#pragma once

#include "quid/zkp/program.hpp"

#include <list>

namespace quid::ecash::cl {

/// Work that was done ahead for proofs, by what it is for. It is never stored, so no crash can make it serve twice.
class PreparedPool {
public:
    void add(Digest const& purpose, zkp::Prepared prepared) {
        std::scoped_lock const lock(mutex_);
        entries_.emplace_back(purpose, std::move(prepared));
        if (entries_.size() > capacity) {
            entries_.pop_front();
        }
    }

    /// An empty one if there is none.
    [[nodiscard]] zkp::Prepared take(Digest const& purpose) {
        std::scoped_lock const lock(mutex_);
        zkp::Prepared taken;
        if (auto const found = std::ranges::find(entries_, purpose, &Entry::first); found != entries_.end()) {
            taken = std::move(found->second);
            entries_.erase(found);
        }
        return taken;
    }

private:
    using Entry = std::pair<Digest, zkp::Prepared>;
    /// Four coins of each denomination. The oldest entries are for coins that went another way.
    static constexpr std::size_t capacity = 128;

    std::mutex mutex_;
    std::list<Entry> entries_;
};

} // namespace quid::ecash::cl
