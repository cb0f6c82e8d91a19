#include "quid/gui/agents/seedbox_page.hpp"

#include "quid/gui/agents/agent_dialogs.hpp"

#include <QPushButton>

namespace quid::gui {
namespace {

/// A torrent that was dropped may be chosen again.
QString choice_key(api::SeedboxChoice const& choice) {
    return QString::fromStdString(choice.hash) + '/' + QString::number(choice.chosen);
}

Cell choice_state_cell(api::ChoiceState state) {
    switch (state) {
    case api::ChoiceState::buying:
        return {Words::tr("Buying"), 0, Tone::accent, Glyph::down};
    case api::ChoiceState::seeding:
        return {Words::tr("Seeding"), 1, Tone::earned, Glyph::up};
    case api::ChoiceState::yours:
        return {Words::tr("Now yours"), 2, Tone::muted, Glyph::done};
    case api::ChoiceState::dropped:
        return {Words::tr("Dropped"), 3, Tone::muted, Glyph::close};
    case api::ChoiceState::removed:
        return {Words::tr("Removed"), 4, Tone::muted, Glyph::trash};
    case api::ChoiceState::unknown:
        break;
    }
    return {Words::tr("Unknown"), 5, Tone::muted, Glyph::info};
}

Table::Row choice_row(api::SeedboxChoice const& choice) {
    auto const gain = choice.earned - choice.cost;
    return {choice_key(choice),
            {{one_line(choice.name), 0, choice.ended ? Tone::muted : Tone::text},
             choice_state_cell(choice.state),
             number_cell(choice.chosen, day_text, Tone::muted),
             number_cell(choice.size, size_text),
             number_cell(choice.price),
             number_cell(choice.cost, number_text, Tone::spent),
             number_cell(choice.earned, number_text, Tone::earned),
             number_cell(gain, signed_text,
                         gain > 0   ? Tone::earned
                         : gain < 0 ? Tone::spent
                                    : Tone::muted)}};
}

} // namespace

SeedboxPage::SeedboxPage(DaemonMirror& daemon, Preferences& preferences, std::function<void(int)> const& reveal)
    : AgentPage(daemon, preferences,
                {Glyph::sprout, tr("Seedbox"), tr("Let spare disk space earn credits"),
                 tr("Give the seedbox some space and a budget. It buys the torrents that members want most, sells "
                    "them, and drops those that no longer pay. It never touches your own."),
                 &api::Settings::seedbox, open_seedbox_limits}),
      table_(new Table(tr("The seedbox's choices"), {{tr("Name")},
                                                     {tr("Status"), 14},
                                                     {tr("Chosen"), 13, false, 1},
                                                     {tr("Size"), 10, true, 3},
                                                     {tr("Price per GiB"), 13, true, 2},
                                                     {tr("Spent"), 9, true},
                                                     {tr("Earned"), 9, true},
                                                     {tr("Gain"), 9, true, 4}})),
      reveal_(
          button(tr("Show in my torrents"),
                 [this, reveal] { reveal(static_cast<int>(chosen().value_or(api::SeedboxChoice()).id.value_or(0))); })),
      keep_(button(tr("Keep as mine"),
                   [this, &daemon] { daemon.change(api::KeepChoice{chosen().value_or(api::SeedboxChoice()).hash}); })),
      question_(daemon, *this, [this](auto const& report) { show_report(report); }) {
    keep_->setToolTip(tr("The seedbox then never drops it, and no longer sets its price"));
    table_->set_placeholder(tr("It has chosen nothing yet."));
    arrange({space_, budget_, cost_, earned_}, table_, row({reveal_, keep_}));
    connect(table_, &Table::itemSelectionChanged, this, &SeedboxPage::show_choice);
    show_choice();
}

void SeedboxPage::showEvent(QShowEvent* /*event*/) {
    question_.ask();
}

void SeedboxPage::show_report(Result<api::SeedboxReport> const& report) {
    if (!report) {
        show_state(!choices_.empty(), sentence(report.error()), Tone::danger);
        return;
    }
    choices_ = report->choices;
    show_state(!choices_.empty(), sentence(QString::fromStdString(report->status)), Tone::muted);
    space_->say(size_text(report->space_used), tr("of %1").arg(size_text(report->space)));
    space_->setToolTip(plain_tip(one_line(report->folder)));
    budget_->say(credits_text(report->budget_used),
                 tr("of %1 in %2").arg(number_text(report->budget), period_text(report->period_seconds)));
    cost_->say(credits_text(report->cost), tr("for all its choices"));
    auto const gain = report->earned - report->cost;
    earned_->say(
        credits_text(report->earned),
        (gain >= 0 ? tr("%1 more than they cost") : tr("%1 less than they cost")).arg(number_text(std::abs(gain))));
    std::vector<Table::Row> rows;
    std::ranges::transform(choices_, std::back_inserter(rows), choice_row);
    table_->show_rows(rows);
    show_choice();
}

std::optional<api::SeedboxChoice> SeedboxPage::chosen() const {
    auto const found = std::ranges::find(choices_, table_->selected_keys().value(0), choice_key);
    return found == choices_.end() ? std::nullopt : std::optional(*found);
}

void SeedboxPage::show_choice() {
    auto const choice = chosen();
    tell_story(choice ? sentence(QString::fromStdString(choice->reason)) + ' ' +
                            sentence(QString::fromStdString(choice->ending))
                      : tr("Select a torrent to see why it was chosen."));
    reveal_->setEnabled(choice && choice->id);
    keep_->setEnabled(choice && !choice->ended);
}

} // namespace quid::gui
