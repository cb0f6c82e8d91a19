#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QStackedWidget>

class QTabWidget;

namespace quid::gui {

class AuditCard;
class BalanceCard;
class BansTab;
class DisputesTab;
class HistoryTab;
class TurnoverCard;

class WalletPage : public QStackedWidget {
    Q_DECLARE_TR_FUNCTIONS(WalletPage)

public:
    WalletPage(DaemonMirror& daemon, Preferences& preferences);

private:
    void showEvent(QShowEvent* event) override;
    void refresh();

    DaemonMirror& daemon_;
    Preferences& preferences_;
    QLabel* bank_;
    QPushButton* send_;
    QPushButton* receive_;
    QPushButton* phrase_ = nullptr;
    Notice* trouble_;
    Notice* reminder_;
    BalanceCard* balance_;
    TurnoverCard* turnover_;
    AuditCard* audit_;
    QTabWidget* tabs_;
    HistoryTab* history_;
    DisputesTab* disputes_;
    BansTab* bans_;
    /// The wallet as it was when the history was last asked for, and when that was on the mirror's clock.
    WalletSummary fetched_;
    float fetched_at_ = 0;
};

} // namespace quid::gui
