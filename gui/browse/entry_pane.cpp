#include "quid/gui/browse/entry_pane.hpp"

#include "quid/gui/dialogs/publish_dialog.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QPlainTextEdit>
#include <QPushButton>

namespace quid::gui {
namespace {

constexpr int pane_letters = 48;
constexpr int pane_margin = 16;

} // namespace

EntryPane::EntryPane(DaemonMirror& daemon)
    : daemon_(daemon), name_(heading({}, 1.2)), facts_(paragraph({}, Tone::muted)),
      tags_(
          new TagChips(letters(pane_letters - 16), false, [this](std::string const& tag) { Q_EMIT tag_chosen(tag); })),
      description_(reading_area(tr("Description"))), cost_(heading({}, 1.35)), balance_(paragraph({}, Tone::muted)),
      swarm_(paragraph()), orphaned_(new Notice), outcome_(new Notice),
      open_(button(
          {}, [this] { open_entry(); }, Emphasis::primary)),
      ask_(button(tr("Ask for it"), [this] { ask_for_seed(); })),
      report_(button(
          tr("Report…"), [this] { report(); }, Emphasis::link)),
      edit_(button(
          tr("Edit…"),
          [this] {
              connect(open_entry_editor(window(), daemon_, entry_), &QDialog::accepted, this, &EntryPane::acted);
          },
          Emphasis::link)),
      withdraw_(button(
          tr("Withdraw…"),
          [this] { connect(open_withdrawal(window(), daemon_, entry_), &QDialog::accepted, this, &EntryPane::acted); },
          Emphasis::link)) {
    name_->setWordWrap(true);
    description_->setPlaceholderText(tr("Its publisher wrote no description."));
    ask_->setToolTip(tr("Members who still have it are told, and what they would earn"));
    auto* const copy = copy_button(tr("Copy magnet link"), [this] { return QString::fromStdString(entry_.magnet); });
    copy->setFlat(true);
    copy->setIcon({});
    auto* const offer = card(column({column({cost_, balance_}, 2), swarm_, row({{open_, 1}, {ask_, 1}})}, 10), 12);
    // A long name or many tags scroll, and never push the buttons out of sight.
    auto* const story = panel(column({column({name_, facts_}, 3), tags_, {description_, 1}}, 10));
    story->setObjectName("sheet");
    description_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    halves_ = column({{scrolling(story), 1},
                      column({orphaned_, outcome_, offer, row({copy, stretch, edit_, withdraw_, report_}, 0)}, 10)},
                     10);
    contents_ = panel(halves_, pane_margin);
    setLayout(column({contents_}));
    set_flat(false);
    contents_->hide();
    connect(&daemon, &DaemonMirror::refreshed, this, &EntryPane::show_cost);
}

void EntryPane::set_flat(bool flat) {
    halves_->setDirection(flat ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    halves_->setContentsMargins(pane_margin, flat ? 8 : pane_margin, pane_margin, flat ? 4 : pane_margin);
    auto const width = letters(pane_letters) + 2 * pane_margin;
    setMinimumWidth(width);
    setMaximumWidth(flat ? QWIDGETSIZE_MAX : width);
    setSizePolicy(QSizePolicy::Preferred, flat ? QSizePolicy::Maximum : QSizePolicy::Preferred);
}

void EntryPane::show_entry(api::CatalogueEntry const* entry, bool knows_seeders) {
    contents_->setVisible(entry != nullptr);
    if (entry == nullptr) {
        return;
    }
    if (entry->hash != entry_.hash) {
        outcome_->say({}, Tone::muted);
        ask_->setEnabled(true);
    }
    // Setting it again would lose the reader's place.
    if (entry->description != entry_.description) {
        description_->setPlainText(many_lines(entry->description));
    }
    entry_ = *entry;
    name_->setText(excerpt(entry_.name, 120));
    name_->setToolTip(plain_tip(one_line(entry_.name)));
    facts_->setText((entry_.is_ours ? tr("%1, published by you on %2") : tr("%1, published on %2"))
                        .arg(size_text(entry_.size), day_text(entry_.date)));
    tags_->show_tags(entry_.tags);
    open_->setText(entry_.is_added ? tr("Show in my torrents") : tr("Download…"));
    auto const torrent = own_torrent();
    bool const is_let_in = !daemon_.wallet().closed && !daemon_.wallet().removed;
    report_->setVisible(!entry_.is_ours && is_let_in);
    edit_->setVisible(entry_.is_ours && entry_.is_added);
    edit_->setEnabled(torrent && can_publish(daemon_, *torrent));
    edit_->setToolTip(edit_->isEnabled() ? QString() : tr("An entry can be changed while you seed its torrent"));
    withdraw_->setVisible(entry_.is_ours && is_let_in);
    orphaned_->say(entry_.is_ours && !entry_.is_added
                       ? tr("You have removed its torrent, but the entry stays until you withdraw it.")
                       : QString(),
                   Tone::muted);
    show_cost();
    show_swarm(knows_seeders);
}

void EntryPane::show_cost() {
    auto const balance = daemon_.wallet().total;
    bool const is_short = !entry_.is_added && entry_.cost > balance;
    cost_->setText(entry_.price == 0 ? tr("Free for members") : credits_text(entry_.cost));
    set_tone(cost_, entry_.price == 0 ? Tone::earned : Tone::spent);
    balance_->setText(entry_.price == 0 ? tr("It spends none of your credits.")
                      : entry_.is_added ? tr("At %1").arg(price_text(entry_.price))
                      : is_short        ? tr("You have %1, which is not enough.").arg(credits_text(balance))
                                        : tr("You have %1.").arg(credits_text(balance)));
    set_tone(balance_, is_short ? Tone::warning : Tone::muted);
}

void EntryPane::show_swarm(bool knows_seeders) {
    bool const is_dead = knows_seeders && entry_.seeders == 0;
    QStringList sentences{!knows_seeders        ? tr("The number of seeders is not known.")
                          : is_dead             ? tr("Nobody is seeding it now.")
                          : entry_.seeders == 1 ? tr("1 member is seeding it.")
                                                : tr("%1 members are seeding it.").arg(number_text(entry_.seeders))};
    if (entry_.downloaders > 0) {
        sentences.append(entry_.downloaders == 1 ? tr("1 is downloading it.")
                                                 : tr("%1 are downloading it.").arg(number_text(entry_.downloaders)));
    }
    if (entry_.requests > 0) {
        sentences.append(entry_.requests == 1
                             ? tr("It has been asked for once.")
                             : tr("It has been asked for %1 times.").arg(number_text(entry_.requests)));
    }
    swarm_->setText(sentences.join(' '));
    set_tone(swarm_, is_dead ? Tone::warning : Tone::text);
    auto const torrent = own_torrent();
    ask_->setVisible(is_dead && !(torrent && torrent->is_complete()));
}

void EntryPane::open_entry() {
    if (contents_->isHidden()) {
        return;
    }
    if (auto const torrent = own_torrent()) {
        Q_EMIT torrent_wanted(torrent->id);
    } else {
        Q_EMIT download_wanted(QString::fromStdString(entry_.magnet));
    }
}

TorrentPtr EntryPane::own_torrent() const {
    auto const& torrents = daemon_.torrents();
    auto const hash = QString::fromStdString(entry_.hash);
    auto const found = std::ranges::find_if(torrents, [&](auto const& each) { return each.second->hash == hash; });
    return found == torrents.end() ? nullptr : found->second;
}

void EntryPane::ask_for_seed() {
    ask_->setEnabled(false);
    daemon_.connection().ask(api::RequestSeed{entry_.hash}, this, [this, hash = entry_.hash](auto const& reply) {
        if (!reply) {
            ask_->setEnabled(true);
            Q_EMIT daemon_.refused(sentence(reply.error()));
        } else if (hash == entry_.hash) {
            outcome_->say(tr("Members who have it are being told. Add it now, and it starts when one of them seeds."),
                          Tone::earned);
        }
        Q_EMIT acted();
    });
}

void EntryPane::report() {
    connect(open_report(window(), daemon_, entry_), &QDialog::accepted, this, [this, hash = entry_.hash] {
        if (hash == entry_.hash) {
            outcome_->say(tr("Your report has gone to the operator."), Tone::earned);
        }
    });
}

} // namespace quid::gui

#include "moc_entry_pane.cpp"
