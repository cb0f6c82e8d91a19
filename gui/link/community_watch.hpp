// What the daemon knows of its community. It changes slowly, and is asked for less often than a snapshot.
#pragma once

#include "quid/daemon/rpc/schema/catalogue.hpp"
#include "quid/gui/link/daemon_mirror.hpp"

#include <set>

namespace quid::gui {

class CommunityWatch : public QObject {
    Q_OBJECT

public:
    CommunityWatch(DaemonMirror& daemon, QObject* parent);

    /// The most that seeding would earn comes first among the wanted torrents.
    [[nodiscard]] api::CommunityFacts const& facts() const { return facts_; }
    [[nodiscard]] int unread_notices() const;
    void mark_notices_read();
    void refresh_soon();

Q_SIGNALS:
    void changed();
    // Each of these comes once in a run of the window, for the first of the news that arrive together.
    void notice_posted(quid::api::OperatorNotice const& notice);
    void seed_wanted(quid::api::WantedTorrent const& torrent);

private:
    void poll();
    void accept(api::CommunityFacts facts);
    void announce_news();

    DaemonMirror& daemon_;
    std::string community_;
    api::CommunityFacts facts_;
    std::set<std::int64_t> announced_notices_;
    std::set<std::string> announced_wishes_;
    /// On the mirror's clock.
    float due_at_ = 0;
    /// The poll under way. A poll that outlives it is ignored.
    std::unique_ptr<QObject> poll_;
};

} // namespace quid::gui
