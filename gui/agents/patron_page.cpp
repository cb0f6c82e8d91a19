#include "quid/gui/agents/patron_page.hpp"

#include "quid/gui/agents/agent_dialogs.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QPushButton>

namespace quid::gui {
namespace {

Cell last_round_cell(api::PatronTorrent const& torrent) {
    if (torrent.is_in_round) {
        return {Words::tr("Under way"), std::numeric_limits<double>::max(), Tone::accent};
    }
    return torrent.last_round ? number_cell(*torrent.last_round, date_text, Tone::muted)
                              : Cell{Words::tr("None yet"), 0, Tone::muted};
}

Table::Row ward_row(api::PatronTorrent const& torrent) {
    bool const is_well = torrent.problem.empty();
    return {QString::fromStdString(torrent.hash),
            {{one_line(torrent.name.empty() ? torrent.hash : torrent.name), 0, is_well ? Tone::text : Tone::warning,
              !is_well           ? Glyph::alert
              : torrent.is_named ? Glyph::heart
                                 : Glyph::compass},
             last_round_cell(torrent),
             torrent.size > 0 ? number_cell(torrent.size, size_text) : Cell(),
             torrent.seeders ? number_cell(*torrent.seeders) : Cell{"?", -1, Tone::muted},
             number_cell(torrent.rounds),
             number_cell(torrent.paid, number_text, Tone::spent)}};
}

QString patron_story(api::PatronTorrent const& torrent) {
    QStringList sentences{torrent.is_named ? Words::tr("You named it.") : Words::tr("It is rare in the catalogue.")};
    if (torrent.purse > 0) {
        sentences.append(Words::tr("Its seeders share %1 in each round, on average every %2.")
                             .arg(credits_text(torrent.purse), duration_text(torrent.gap_seconds)));
    }
    if (torrent.keepers > 0) {
        sentences.append(torrent.keepers == 1
                             ? Words::tr("1 seeder delivered in the last round.")
                             : Words::tr("%1 seeders delivered in the last round.").arg(number_text(torrent.keepers)));
    }
    sentences.append(sentence(QString::fromStdString(torrent.problem)));
    return sentences.join(' ');
}

} // namespace

PatronPage::PatronPage(DaemonMirror& daemon, Preferences& preferences)
    : AgentPage(
          daemon, preferences,
          {Glyph::heart, tr("Patron"), tr("Pay members to keep rare torrents"),
           tr("At random times, the patron buys a piece of a rare torrent from each of its seeders, at a premium. "
              "Only those who have the data earn it. You store none of it."),
           &api::Settings::patron, open_patron_limits}),
      table_(new Table(tr("The patron's torrents"), {{tr("Name")},
                                                     {tr("Last round"), 20, false, 3},
                                                     {tr("Size"), 10, true, 1},
                                                     {tr("Seeders"), 9, true},
                                                     {tr("Rounds"), 9, true, 2},
                                                     {tr("Spent"), 9, true}})),
      round_(button(
          tr("Hold a round now"),
          [this, &daemon] { daemon.change(api::HoldPatronRound{table_->selected_keys().value(0).toStdString()}); })),
      remove_(button(
          tr("Leave alone"),
          [this, &daemon] { daemon.change(api::RemoveFromPatron{table_->selected_keys().value(0).toStdString()}); })),
      question_(daemon, *this, [this](auto const& status) { show_status(status); }) {
    round_->setToolTip(tr("An extra round, which is paid from the budget"));
    remove_->setToolTip(tr("Its seeders get no more wages from you, until you name it again"));
    table_->set_placeholder(tr("It looks after no torrent yet. Name one, or let it find the catalogue's rare ones."));
    auto* const add = button(tr("Name a torrent…"), [this] { add_torrent(); });
    add->setIcon(icon(Glyph::add));
    arrange({budget_, paid_, count_}, table_, row({round_, remove_, add}));
    connect(table_, &Table::itemSelectionChanged, this, &PatronPage::show_torrent);
    show_torrent();
}

void PatronPage::showEvent(QShowEvent* /*event*/) {
    question_.ask();
}

void PatronPage::show_status(Result<api::PatronStatus> const& status) {
    status_ = status.value_or(status_);
    show_state(!status_.torrents.empty() || status_.paid > 0,
               status ? sentence(QString::fromStdString(status_.problem)) : sentence(status.error()),
               !status              ? Tone::danger
               : status_.is_enabled ? Tone::warning
                                    : Tone::muted);
    budget_->say(credits_text(status_.spent),
                 tr("of %1 in %2").arg(number_text(status_.budget), period_text(status_.period_seconds)));
    paid_->say(credits_text(status_.paid), tr("since the start"));
    auto const torrents = std::ssize(status_.torrents);
    count_->say(torrents_text(torrents), !status_.follows_catalogue ? tr("only those that you name")
                                         : status_.too_new > 0
                                             ? tr("and %1 more when they are older").arg(number_text(status_.too_new))
                                             : tr("with the catalogue's rare ones"));
    std::vector<Table::Row> rows;
    std::ranges::transform(status_.torrents, std::back_inserter(rows), ward_row);
    table_->show_rows(rows);
    show_torrent();
}

std::optional<api::PatronTorrent> PatronPage::chosen() const {
    auto const found =
        std::ranges::find(status_.torrents, table_->selected_keys().value(0).toStdString(), &api::PatronTorrent::hash);
    return found == status_.torrents.end() ? std::nullopt : std::optional(*found);
}

void PatronPage::show_torrent() {
    auto const torrent = chosen();
    tell_story(torrent ? patron_story(*torrent) : tr("Select a torrent to see what its seeders earn."));
    round_->setEnabled(torrent && status_.is_enabled && !torrent->is_in_round &&
                       torrent->purse <= status_.budget - status_.spent);
    remove_->setEnabled(torrent.has_value());
}

void PatronPage::add_torrent() {
    ask_text(window(), tr("Name a torrent"),
             tr("Its magnet link or its hash. In Browse, “Copy magnet link” gives you one."), tr("Look after it"),
             [this](Dialog& dialog, QString const& torrent) {
                 dialog.submit(daemon(), api::AddToPatron{torrent.toStdString()},
                               [this](api::PatronTorrent const&) { question_.ask(); });
             });
}

} // namespace quid::gui
