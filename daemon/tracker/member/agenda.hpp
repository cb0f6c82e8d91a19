#pragma once

#include "quid/daemon/tracker/messages.hpp"
#include "quid/daemon/tracker/pacing.hpp"

namespace quid::tracker {

/// What the tracker has yet to hear of a daemon's torrents, and when each asks for peers again. It does no I/O and
/// reads no clock.
class Agenda {
public:
    explicit Agenda(CommunityId const& community) : community_(community) {}

    /// Past `max_torrents`, those that want pieces come first.
    void update(Moment now, Presence const& presence);
    /// Whether an announce should leave now. Changes wait a moment for others that come with them.
    [[nodiscard]] bool is_due(Moment now) const;
    [[nodiscard]] bool has_changes() const { return changes_ > 0; }
    /// Whether the user, or a torrent, has asked for something since this was last called.
    [[nodiscard]] bool take_urgency() { return std::exchange(is_urgent_, false); }
    /// Counts the items as told. It is whole if that is asked for, or if the changes are too many.
    [[nodiscard]] Announce take(Moment now, bool whole);

    /// Ignores a swarm that is not ours, and a count older than the one that it has.
    void hear(Moment now, CensusRow const& row, std::uint64_t version);
    void forget_counts();
    [[nodiscard]] std::map<TorrentId, Headcount> counts() const;
    [[nodiscard]] std::optional<TorrentId> torrent_of(TagStart swarm) const;

private:
    struct Entry {
        SwarmTag tag;
        /// Nothing once it has stopped.
        std::optional<Role> role;
        std::optional<Role> told;
        bool is_lonely = false;
        bool seeks_seeders = false;
        bool is_asked_for = false;
        Moment last_ask;
        Duration pause{};
        std::optional<Headcount> count;
        std::uint64_t count_version = 0;
    };

    [[nodiscard]] static Moment next_ask(Entry const& entry);
    [[nodiscard]] static Need take_need(Moment now, Entry& entry, bool whole);

    CommunityId community_;
    std::map<TorrentId, Entry> entries_;
    std::map<TagStart, TorrentId> torrents_;
    std::uint64_t reannounces_ = 0;
    bool is_urgent_ = false;

    std::size_t changes_ = 0;
    Moment first_change_;
    Moment last_change_;
    Moment next_ask_ = Moment::max();
    Moment last_announce_;
};

} // namespace quid::tracker
