#pragma once

#include "quid/daemon/rpc/schema/patron.hpp"
#include "quid/gui/agents/agent_page.hpp"
#include "quid/gui/link/standing_question.hpp"

namespace quid::gui {

/// The torrents that the patron looks after, and what it has paid their seeders.
class PatronPage : public AgentPage {
    Q_DECLARE_TR_FUNCTIONS(PatronPage)

public:
    PatronPage(DaemonMirror& daemon, Preferences& preferences);

private:
    void showEvent(QShowEvent* event) override;
    void show_status(Result<api::PatronStatus> const& status);
    void show_torrent();
    [[nodiscard]] std::optional<api::PatronTorrent> chosen() const;
    void add_torrent();

    api::PatronStatus status_;
    Figure* budget_ = new Figure(tr("Budget used"));
    Figure* paid_ = new Figure(tr("Wages paid"), Tone::spent);
    Figure* count_ = new Figure(tr("Looked after"));
    Table* table_;
    QPushButton* round_;
    QPushButton* remove_;
    StandingQuestion<api::GetPatron> question_;
};

} // namespace quid::gui
