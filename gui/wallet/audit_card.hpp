#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/widgets/parts.hpp"

namespace quid::gui {

/// Whether the bank's books add up, and how much money they show.
class AuditCard : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(AuditCard)

public:
    explicit AuditCard(DaemonMirror& daemon);
    void show_audit(api::AuditReport const& audit);

private:
    /// Sends the request, and shows the progress on the button until the audit has ended.
    void follow_audit(api::GetAudit const& request);

    DaemonMirror& daemon_;
    QPushButton* check_all_;
    QPushButton* measures_;
    Picture* picture_ = new Picture({}, 24);
    QLabel* verdict_ = heading();
    QLabel* detail_ = paragraph({}, Tone::muted);
    QLabel* supply_ = heading();
    QLabel* supply_detail_ = label({}, Tone::muted);
};

} // namespace quid::gui
