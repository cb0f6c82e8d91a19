#pragma once

#include "quid/daemon/rpc/schema/adding.hpp"
#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/widgets/parts.hpp"

namespace quid::gui {

/// The folder and the labels of new torrents, and whether the disk has room. The folder follows the labels until the
/// user changes it.
class Destination : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(Destination)

public:
    explicit Destination(DaemonMirror& daemon);

    void expect_size(qint64 bytes);
    void add_to(api::AddTorrent& request) const;

private:
    [[nodiscard]] std::string folder() const;
    void follow_labels();
    void ask_free_space();
    void show_space();

    DaemonMirror& daemon_;
    /// Where the daemon would put them by itself.
    std::string usual_folder_;
    qint64 wanted_bytes_ = 0;
    qint64 free_bytes_ = -1;
    QLineEdit* folder_ = line_edit({});
    QLineEdit* labels_ = line_edit({}, tr("Optional, with commas between them"));
    QLabel* space_ = label({}, Tone::muted);
};

} // namespace quid::gui
