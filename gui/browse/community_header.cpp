#include "quid/gui/browse/community_header.hpp"

#include "quid/gui/browse/pending_entries.hpp"
#include "quid/gui/dialogs/torrent_dialogs.hpp"
#include "quid/gui/widgets/dialog.hpp"
#include "quid/gui/widgets/table.hpp"

#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace quid::gui {
namespace {

QWidget* notice_board(std::vector<api::OperatorNotice> const& notices) {
    auto* const board = reading_area(Words::tr("Notices"));
    board->setPlaceholderText(Words::tr("The operator has posted no notices."));
    QTextCharFormat dated;
    dated.setForeground(colour(Tone::muted));
    QTextCursor cursor(board->document());
    for (auto const& notice : notices) {
        cursor.insertText((cursor.atStart() ? "" : "\n\n") + date_text(notice.date) + '\n', dated);
        cursor.insertText(many_lines(notice.text), {});
    }
    board->moveCursor(QTextCursor::Start);
    return board;
}

} // namespace

CommunityHeader::CommunityHeader(DaemonMirror& daemon, CommunityWatch& community)
    : daemon_(daemon), community_(community), about_(button(tr("Contact and notices…"), [this] { open_notices(); })) {
    name_->setFont(scaled_font(1.4, QFont::DemiBold));
    set_tone(contact_, Tone::muted);
    about_->setIcon(icon(Glyph::info));
    setLayout(column({row({{column({name_, contact_}, 2), 1}, about_}, 14), notice_, wishes_, pending_}, 10));
    connect(&community, &CommunityWatch::changed, this, &CommunityHeader::refresh);
    connect(&daemon, &DaemonMirror::refreshed, this, &CommunityHeader::show_wishes);
    refresh();
}

void CommunityHeader::refresh() {
    auto const& facts = community_.facts();
    name_->setText(facts.name.empty() ? tr("Your community") : one_line(facts.name));
    contact_->setText(tr("Contact: %1").arg(one_line(facts.contact)));
    contact_->setVisible(!facts.contact.empty());
    auto const unread = community_.unread_notices();
    auto const newest = std::ranges::find_if(facts.notices, &api::OperatorNotice::is_new);
    notice_->say(unread > 0 ? tr("From the operator: %1").arg(excerpt(newest->text, 220)) : QString(), Tone::accent,
                 {{unread > 1 ? tr("Read all %1…").arg(unread) : tr("Read…"), [this] { open_notices(); }},
                  {tr("Dismiss"), [this] { community_.mark_notices_read(); }}});
    auto const pending = std::ssize(facts.pending);
    pending_->say(
        pending == 0 ? QString()
        : pending == 1
            ? tr("Your entry “%1” awaits the operator's approval.").arg(excerpt(facts.pending.front().name, 80))
            : tr("%1 of your entries await the operator's approval.").arg(number_text(pending)),
        Tone::muted, tr("Review…"), [this] { open_pending_entries(window(), daemon_, community_); });
    show_wishes();
}

void CommunityHeader::show_wishes() {
    auto const& wanted = community_.facts().wanted;
    if (wanted.empty()) {
        wishes_->say({}, Tone::muted);
        return;
    }
    auto const& best = wanted.front();
    auto const torrent = daemon_.torrent(static_cast<int>(best.id));
    auto text = tr("You have “%1”. %2").arg(excerpt(best.name, 80), wish_text(best.requests, best.earnings));
    QList<Notice::Offer> offers;
    if (torrent && !torrent->paid) {
        text += ' ' + tr("Members find it once it has a price, which may be 0.");
        offers.append({tr("Set a price…"), [this, torrent] { open_options(window(), daemon_, {torrent}); }});
    } else if (torrent && (torrent->is_stopped() || torrent->state == TorrentState::queued)) {
        offers.append({tr("Seed it"), [this, torrent] { seed(torrent->selection()); }});
    } else {
        text += ' ' + sentence(QString::fromStdString(best.advice));
    }
    if (wanted.size() > 1) {
        offers.append({tr("See all %1…").arg(number_text(std::ssize(wanted))), [this] { open_wishes(); }});
    }
    wishes_->say(text, Tone::earned, offers);
}

void CommunityHeader::seed(api::Selection const& torrents) {
    daemon_.change(api::Act<api::Action::start_now>{torrents});
    community_.refresh_soon();
}

void CommunityHeader::open_notices() {
    auto const& facts = community_.facts();
    auto* const dialog = new Dialog(window(), tr("Your community"));
    auto* const name = new ElidedLabel(name_->text());
    name->setFont(scaled_font(1.2, QFont::DemiBold));
    auto* const body = column({name}, 12);
    if (!facts.contact.empty()) {
        // Never a link: the desktop would hand a stranger's address to whatever program claims its scheme.
        auto* const contact = line_edit(tr("Contact"));
        contact->setReadOnly(true);
        contact->setText(one_line(facts.contact));
        contact->setCursorPosition(0);
        body->addLayout(row({label(tr("Contact"), Tone::muted), {contact, 1}, copy_button(tr("Copy"), [contact] {
                                 return contact->text();
                             })}));
    }
    body->addWidget(card(column({notice_board(facts.notices)})), 1);
    dialog->arrange(body, tr("Close"), [dialog] { dialog->accept(); });
    dialog->cancel_button()->hide();
    dialog->action_button()->setFocus();
    dialog->open();
    community_.mark_notices_read();
}

void CommunityHeader::open_wishes() {
    auto* const table =
        new Table(tr("Wanted torrents"), {{tr("Name")}, {tr("Requests"), 10, true}, {tr("Would earn"), 12, true}});
    std::vector<Table::Row> rows;
    rows.reserve(community_.facts().wanted.size());
    for (auto const& torrent : community_.facts().wanted) {
        rows.push_back({QString::fromStdString(torrent.hash),
                        {{one_line(torrent.name)},
                         {number_text(torrent.requests)},
                         {number_text(torrent.earnings), 0, Tone::earned}}});
    }
    table->setProperty("framed", true);
    table->show_rows(rows);
    table->selectAll();
    auto* const dialog = new Dialog(window(), tr("Members have asked for these"));
    dialog->arrange(column({paragraph(tr("You have them, and are not seeding them. The credits are what you would earn "
                                         "if each request ended in a purchase from you.")),
                            {table, 1}},
                           12),
                    tr("Seed the selected"), [this, dialog, table] {
                        auto const hashes = std_strings(table->selected_keys());
                        seed(std::vector<api::TorrentName>(hashes.begin(), hashes.end()));
                        dialog->accept();
                    });
    dialog->open();
}

} // namespace quid::gui
