#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/widgets/table.hpp"

class QCheckBox;
class QLabel;
class QLineEdit;

namespace quid::gui {

/// The wallet's history, newest first. A day's payments for one torrent are one row, unless the user wants each.
class HistoryTab : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(HistoryTab)

public:
    explicit HistoryTab(DaemonMirror& daemon);
    /// Does nothing while an earlier question is open.
    void refresh();

private:
    void fetch();
    void export_csv();

    DaemonMirror& daemon_;
    QLineEdit* search_;
    QCheckBox* itemised_;
    Table* table_;
    QLabel* extent_;
    QWidget* footer_;
    QTimer typing_;
    int limit_;
    std::unique_ptr<QObject> question_;
};

} // namespace quid::gui
