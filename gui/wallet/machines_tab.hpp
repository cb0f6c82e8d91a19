#pragma once

#include "quid/daemon/rpc/schema/machines.hpp"
#include "quid/gui/link/standing_question.hpp"
#include "quid/gui/widgets/table.hpp"

class QLabel;
class QPushButton;

namespace quid::gui {

/// The machines that share the account, with ways to add and remove one.
class MachinesTab : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(MachinesTab)

public:
    explicit MachinesTab(DaemonMirror& daemon);

private:
    void showEvent(QShowEvent* event) override;
    void show_machines(Result<api::MachineList> const& reply);
    /// Only one that this machine may remove.
    [[nodiscard]] std::optional<api::Machine> chosen() const;
    void offer_actions();
    void link_machine();
    void remove_machine();

    DaemonMirror& daemon_;
    std::vector<api::Machine> machines_;
    Table* table_;
    QLabel* hint_;
    QPushButton* link_;
    QPushButton* remove_;
    StandingQuestion<api::GetMachines> question_;
};

} // namespace quid::gui
