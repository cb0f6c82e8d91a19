#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/look/words.hpp"
#include "quid/gui/torrents/filter.hpp"

#include <QListWidget>

namespace quid::gui {

/// The balance, which leads to the wallet, and the filters by state and label with their counts.
class Sidebar : public QListWidget {
    Q_DECLARE_TR_FUNCTIONS(Sidebar)

public:
    explicit Sidebar(DaemonMirror const& daemon);

    [[nodiscard]] bool shows_wallet() const;
    [[nodiscard]] Filter filter() const;
    void show_wallet();
    void show_group(StateGroup group);

private:
    void refresh();
    void show_balance();
    void show_labels(std::map<QString, int> const& counts);

    DaemonMirror const& daemon_;
};

} // namespace quid::gui
