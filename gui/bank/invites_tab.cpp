#include "quid/daemon/rpc/schema/books.hpp"
#include "quid/gui/bank/bank_tabs.hpp"
#include "quid/gui/widgets/form.hpp"
#include "quid/gui/widgets/table.hpp"

#include <QPushButton>

namespace quid::gui {
namespace {

Table::Row invite_row(api::BankInvite const& invite) {
    auto const key = QString::number(invite.invite);
    auto const state = invite.account ? Cell{Words::tr("Opened account %1").arg(*invite.account), 1, Tone::earned}
                       : invite.state == api::InviteState::open      ? Cell{Words::tr("Not used yet"), 0, Tone::accent}
                       : invite.state == api::InviteState::withdrawn ? Cell{Words::tr("Withdrawn"), 2, Tone::muted}
                                                                     : Cell{Words::tr("Expired"), 3, Tone::muted};
    return {key,
            {{key, static_cast<double>(invite.invite)},
             {one_line(invite.note)},
             state,
             invite.account ? Cell() : number_cell(invite.expires, date_text, Tone::muted),
             number_cell(invite.credit)}};
}

class InvitesTab : public BankTab {
    Q_DECLARE_TR_FUNCTIONS(InvitesTab)

public:
    explicit InvitesTab(Office& office) : BankTab(office) {
        table_->setSortingEnabled(true);
        table_->sortByColumn(0, Qt::DescendingOrder);
        auto* const make = button(tr("New invite…"), [this] { make_invite(); });
        make->setIcon(icon(Glyph::add));
        auto* const hint = paragraph(tr("Each invite opens one account. Its link is shown only once."), Tone::muted);
        setLayout(column({card(tools_above(row({{hint, 1}, withdraw_, make}), table_), 4)}));
        layout()->setContentsMargins(0, 12, 0, 0);
        table_->setSelectionMode(QAbstractItemView::SingleSelection);
        connect(table_, &Table::itemSelectionChanged, this, [this] { offer_actions(); });
        offer_actions();
    }

private:
    void load() override {
        read<std::vector<api::BankInvite>>({"invites"}, [this](auto const& invites) {
            invites_ = invites;
            std::vector<Table::Row> rows;
            std::ranges::transform(invites_, std::back_inserter(rows), invite_row);
            table_->set_placeholder(tr("You have made no invite yet."));
            table_->show_rows(rows);
            offer_actions();
        });
    }

    void offer_actions() {
        auto const found =
            std::ranges::find(invites_, table_->selected_keys().value(0).toLongLong(), &api::BankInvite::invite);
        withdraw_->setEnabled(found != invites_.end() && found->state == api::InviteState::open);
    }

    void make_invite() {
        struct Draft {
            std::string note;
            std::optional<std::int64_t> credit;
            std::int64_t days = 30;
        };
        auto const draft = std::make_shared<Draft>();
        auto const form = std::make_shared<Form>();
        auto* const page = form->begin_dialog(tr("New invite"));
        form->text(editable(draft->note), tr("&Note"), tr("Whom it is for. Only you see this."));
        form->number(editable(draft->days), tr("&Works for"), {1, 3650, tr("days")});
        form->optional_number(editable(draft->credit), tr("Open the account with"), credits_range(), 1000);
        form->hint(tr("Without the tick, it gets the usual first credit."));
        auto* const dialog = new Dialog(window(), tr("New invite"));
        dialog->arrange(column({page}), tr("Make the link"), [=, this] {
            *draft = Draft();
            form->commit();
            QStringList words{"invite", option("--expires", std::chrono::days(draft->days))};
            if (draft->credit) {
                words << option("--credit", *draft->credit);
            }
            if (!draft->note.empty()) {
                words << option("--note", QString::fromStdString(draft->note));
            }
            office().submit(*dialog, words, [this](std::string const& link) {
                show_secret_link(
                    window(), Glyph::key, tr("The invite is ready"),
                    tr("It opens one account, so pass it on privately. Copy it now: it is not shown again."),
                    QString::fromStdString(link).trimmed().toStdString());
            });
        });
        dialog->open();
    }

    void withdraw() {
        auto const number = table_->selected_keys().value(0);
        confirm(window(), tr("Withdraw invite %1").arg(number), tr("Its link stops working."), tr("Withdraw"),
                [this, number](Dialog& dialog) { office().submit(dialog, {"uninvite", number}); });
    }

    std::vector<api::BankInvite> invites_;
    Table* table_ = new Table(tr("Invites"), {{tr("Invite"), 9},
                                              {tr("Note")},
                                              {tr("Status"), 24},
                                              {tr("Expires"), 20, false, 1},
                                              {tr("Credits"), 11, true}});
    QPushButton* withdraw_ = button(tr("Withdraw…"), [this] { withdraw(); });
};

} // namespace

BankTab* invites_tab(Office& office) {
    return new InvitesTab(office);
}

} // namespace quid::gui
