#pragma once

#include "quid/daemon/tracker/messages.hpp"

#include <map>
#include <unordered_map>

namespace quid::tracker {

/// Members choose their tags, so a table that holds them needs a hash that they cannot predict.
struct TagHash {
    std::uint64_t key = 0;

    std::size_t operator()(TagStart start) const noexcept;
    std::size_t operator()(SwarmTag const& tag) const noexcept;
};

/// The tracker's side of the census. A page takes time in its length, however many swarms there are.
class Tallies {
public:
    struct Tally {
        Headcount count;
        /// Of its last change.
        std::uint64_t version = 0;
    };

    Tallies(std::uint64_t run, TagHash hash) : run_(run | 1U), tallies_(0, hash) {}

    /// One member, who counted as `before`, now counts as `after`.
    void shift(TagStart swarm, Headcount before, Headcount after);

    [[nodiscard]] Tally of(TagStart swarm) const;
    [[nodiscard]] std::uint64_t version() const { return version_; }
    /// The most rows that `read` would look at.
    [[nodiscard]] std::size_t cost_of(Bookmark const& from) const;
    [[nodiscard]] CensusPage read(Bookmark const& from) const;

private:
    /// By version.
    using Changes = std::map<std::uint64_t, TagStart>;

    [[nodiscard]] bool can_continue(Bookmark const& from) const;

    std::uint64_t run_;
    std::uint64_t version_ = 0;
    std::unordered_map<TagStart, Tally, TagHash> tallies_;
    Changes peopled_;
    /// Kept for a while, so that readers hear of it.
    Changes emptied_;
    /// The newest of those that are no longer kept.
    std::uint64_t forgotten_ = 0;
};

} // namespace quid::tracker
