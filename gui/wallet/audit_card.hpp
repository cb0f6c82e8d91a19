#pragma once

#include "quid/gui/widgets/parts.hpp"

namespace quid::gui {

/// Whether the bank's books add up, and how much money they show.
class AuditCard : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(AuditCard)

public:
    AuditCard();
    void show_audit(api::AuditReport const& audit);

private:
    Picture* picture_ = new Picture({}, 24);
    QLabel* verdict_ = heading();
    QLabel* detail_ = paragraph({}, Tone::muted);
    QLabel* supply_ = heading();
    QLabel* supply_detail_ = label({}, Tone::muted);
};

} // namespace quid::gui
