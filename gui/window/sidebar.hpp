#pragma once

#include "quid/gui/link/community_watch.hpp"
#include "quid/gui/look/words.hpp"
#include "quid/gui/torrents/filter.hpp"

#include <QListWidget>

namespace quid::gui {

/// In the order of the window's pages.
enum class View : std::uint8_t { torrents, wallet, browse, seedbox, patron, rss, log, help };

/// The balance, which leads to the wallet, the community's pages, and the filters by state and label with their
/// counts.
class Sidebar : public QListWidget {
    Q_DECLARE_TR_FUNCTIONS(Sidebar)

public:
    Sidebar(DaemonMirror const& daemon, CommunityWatch const& community);

    [[nodiscard]] View view() const;
    [[nodiscard]] Filter filter() const;
    /// Any but the torrents, which are shown by their group.
    void show_view(View view);
    void show_group(StateGroup group);

private:
    void refresh();
    void show_balance();
    void show_news(CommunityWatch const& community);
    void show_labels(std::map<QString, int> const& counts);

    DaemonMirror const& daemon_;
};

} // namespace quid::gui
