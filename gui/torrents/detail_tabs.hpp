// The tabs below the list. Each says what to ask the daemon while it is in front, and shows the answer.
#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"
#include "quid/gui/widgets/file_tree.hpp"

#include <QWidget>

namespace quid::gui {

struct Detail {
    api::TorrentFields fields;
    /// Read by a worker, as there can be very many.
    std::vector<File> files;
};

class DetailTab : public QWidget {
public:
    [[nodiscard]] virtual api::FieldList fields() const = 0;
    /// `detail` is empty between the choice of another torrent and the daemon's answer.
    virtual void present(TorrentPtr const& torrent, Detail const& detail) = 0;
};

[[nodiscard]] DetailTab* overview_tab(DaemonMirror& daemon, Preferences& preferences);
[[nodiscard]] DetailTab* files_tab(DaemonMirror& daemon, Preferences& preferences);
[[nodiscard]] DetailTab* peers_tab(DaemonMirror& daemon);
[[nodiscard]] DetailTab* trackers_tab(DaemonMirror& daemon);
[[nodiscard]] DetailTab* speed_tab(DaemonMirror& daemon);
[[nodiscard]] DetailTab* events_tab();

} // namespace quid::gui
