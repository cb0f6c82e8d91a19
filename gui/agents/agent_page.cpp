#include "quid/gui/agents/agent_page.hpp"

#include "quid/gui/wallet/welcome_dialog.hpp"
#include "quid/gui/widgets/folding_row.hpp"

#include <QHeaderView>
#include <QPushButton>

namespace quid::gui {

AgentPage::AgentPage(DaemonMirror& daemon, Preferences& preferences, Description description)
    : daemon_(daemon), description_(std::move(description)) {
    auto const set_up = [this] { description_.set_up(window(), daemon_); };
    join_ = button(
        tr("Join a community…"), [this, &preferences] { open_welcome(window(), daemon_, preferences, Welcome::join); },
        Emphasis::primary);
    set_up_ = button(tr("Set it up…"), set_up, Emphasis::primary);
    settings_ = button(tr("Change the limits…"), set_up);
    settings_->setIcon(icon(Glyph::settings));
    switch_on_ = button(tr("Switch on…"), set_up, Emphasis::primary);
    switch_off_ =
        button(tr("Switch off"), [this] { daemon_.change(api::ChangeSettings().set(description_.its_switch, false)); });
    switch_off_->setIcon(icon(Glyph::pause));
    auto* const introduction = panel(column(
        {new EmptyState(description_.glyph, description_.promise, description_.explanation, row({join_, set_up_}))}));
    introduction->setObjectName("sheet");
    addWidget(introduction);
    connect(&daemon, &DaemonMirror::refreshed, this, &AgentPage::follow_daemon);
    connect(&daemon, &DaemonMirror::link_changed, this, &AgentPage::follow_daemon);
}

void AgentPage::arrange(std::initializer_list<Figure*> figures, Table* table, QLayout* actions) {
    std::array const halves{row({}, 18), row({}, 18)};
    for (std::size_t place = 0; auto* const figure : figures) {
        halves.at(place++ / 2)->addWidget(figure, 1);
    }
    auto* const summary = column({folding_row({{halves[0], 2}, {halves[1], halves[1]->count()}}, 18)});
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->header()->setSortIndicator(-1, Qt::AscendingOrder);
    table->setSortingEnabled(true);
    auto* const rule = new QWidget;
    rule->setObjectName("rule");
    rule->setFixedHeight(1);
    table->setMinimumHeight(fontMetrics().height() * 8);
    story_->setMinimumHeight(fontMetrics().height() * 2);
    addWidget(scrolling(panel(
        column({row({heading(description_.title, 1.4), state_, stretch, row({settings_, switch_off_, switch_on_})}, 14),
                status_,
                card(summary, 16),
                {card(column({{table, 1},
                              rule,
                              panel(column({folding_row({{story_, 1}, row({actions, stretch})}, 10, 100)}), 10)},
                             0),
                      4),
                 1}},
               12),
        16)));
    follow_daemon();
}

void AgentPage::show_state(bool has_history, QString const& status, Tone tone) {
    has_history_ = has_history;
    status_->say(status, tone);
    follow_daemon();
}

void AgentPage::tell_story(QString const& text) {
    story_->setText(text);
}

void AgentPage::follow_daemon() {
    bool const is_member = daemon_.wallet().member;
    bool const is_on = daemon_.settings().*description_.its_switch;
    setEnabled(daemon_.is_connected());
    setCurrentIndex(is_member && (is_on || has_history_) ? 1 : 0);
    join_->setVisible(!is_member);
    set_up_->setVisible(is_member);
    settings_->setVisible(is_on);
    switch_off_->setVisible(is_on);
    switch_on_->setVisible(!is_on);
    state_->setText(is_on ? tr("On") : tr("Off"));
    set_tone(state_, is_on ? Tone::earned : Tone::muted);
}

} // namespace quid::gui
