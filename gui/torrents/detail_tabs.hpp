// The tabs below the list. Each says what to ask the daemon while it is in front, and shows the answer.
#pragma once

#include "quid/gui/link/preferences.hpp"
#include "quid/gui/link/session.hpp"
#include "quid/gui/widgets/file_tree.hpp"

#include <QWidget>

namespace quid::gui {

struct Detail {
    QJsonObject fields;
    /// Read by a worker, as there can be very many.
    std::vector<File> files;
};

class DetailTab : public QWidget {
public:
    /// Of torrent-get.
    [[nodiscard]] virtual QStringList fields() const = 0;
    /// `detail` is empty between the choice of another torrent and the daemon's answer.
    virtual void present(TorrentPtr const& torrent, Detail const& detail) = 0;
};

[[nodiscard]] DetailTab* overview_tab(Session& session, Preferences& preferences);
[[nodiscard]] DetailTab* files_tab(Session& session);
[[nodiscard]] DetailTab* peers_tab(Session& session);
[[nodiscard]] DetailTab* trackers_tab(Session& session);
[[nodiscard]] DetailTab* speed_tab(Session& session);

} // namespace quid::gui
