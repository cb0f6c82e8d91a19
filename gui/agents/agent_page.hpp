#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"
#include "quid/gui/widgets/parts.hpp"
#include "quid/gui/widgets/table.hpp"

#include <QStackedWidget>

namespace quid::gui {

/// The page of a part of the daemon that spends credits by itself, as the seedbox and the patron do.
class AgentPage : public QStackedWidget {
    Q_DECLARE_TR_FUNCTIONS(AgentPage)

public:
    struct Description {
        Glyph glyph;
        QString title;
        /// These two are all that the page shows until the agent is first switched on.
        QString promise;
        QString explanation;
        bool api::Settings::* its_switch;
        /// Opens the agent's settings. Saving them switches it on.
        void (*set_up)(QWidget* parent, DaemonMirror& daemon);
    };

    AgentPage(DaemonMirror& daemon, Preferences& preferences, Description description);

protected:
    /// `actions` stand beside the story of the table's selected row.
    void arrange(std::initializer_list<Figure*> figures, Table* table, QLayout* actions);
    void show_state(bool has_history, QString const& status, Tone tone);
    void tell_story(QString const& text);
    [[nodiscard]] DaemonMirror& daemon() const { return daemon_; }

private:
    void follow_daemon();

    DaemonMirror& daemon_;
    Description description_;
    bool has_history_ = false;
    QPushButton* join_;
    QPushButton* set_up_;
    QPushButton* settings_;
    QPushButton* switch_off_;
    QPushButton* switch_on_;
    QLabel* state_ = heading();
    Notice* status_ = new Notice;
    QLabel* story_ = paragraph({}, Tone::muted);
};

} // namespace quid::gui
