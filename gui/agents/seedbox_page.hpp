#pragma once

#include "quid/daemon/rpc/schema/seedbox.hpp"
#include "quid/gui/agents/agent_page.hpp"
#include "quid/gui/link/standing_question.hpp"

namespace quid::gui {

/// What the seedbox has chosen, why, and what each choice cost and earned.
class SeedboxPage : public AgentPage {
    Q_DECLARE_TR_FUNCTIONS(SeedboxPage)

public:
    /// `reveal` shows a torrent in the list.
    SeedboxPage(DaemonMirror& daemon, Preferences& preferences, std::function<void(int)> const& reveal);

private:
    void showEvent(QShowEvent* event) override;
    void show_report(Result<api::SeedboxReport> const& report);
    void show_choice();
    [[nodiscard]] std::optional<api::SeedboxChoice> chosen() const;

    std::vector<api::SeedboxChoice> choices_;
    Figure* space_ = new Figure(tr("Disk space"));
    Figure* budget_ = new Figure(tr("Budget used"));
    Figure* cost_ = new Figure(tr("Cost"), Tone::spent);
    Figure* earned_ = new Figure(tr("Earned"), Tone::earned);
    Table* table_;
    QPushButton* reveal_;
    QPushButton* keep_;
    StandingQuestion<api::GetSeedbox> question_;
};

} // namespace quid::gui
