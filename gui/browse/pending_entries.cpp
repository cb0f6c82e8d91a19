#include "quid/gui/browse/pending_entries.hpp"

#include "quid/gui/dialogs/publish_dialog.hpp"
#include "quid/gui/widgets/table.hpp"

#include <QPushButton>

namespace quid::gui {
namespace {

class PendingDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(PendingDialog)

public:
    PendingDialog(QWidget* parent, DaemonMirror& daemon, CommunityWatch& community)
        : Dialog(parent, tr("Awaiting approval")), daemon_(daemon), community_(community),
          edit_(button(tr("Edit…"), [this] { act(open_entry_editor); })),
          withdraw_(button(tr("Withdraw…"), [this] { act(open_withdrawal); })) {
        set_width(96);
        table_->setProperty("framed", true);
        table_->setSelectionMode(QAbstractItemView::SingleSelection);
        table_->set_placeholder(tr("Nothing awaits approval."));
        arrange(column({paragraph(tr("Members see these entries, or your changes to them, once the operator approves. "
                                     "Quid learns of a rejection within a day.")),
                        {table_, 1},
                        row({edit_, withdraw_, stretch})},
                       12),
                tr("Close"), [this] { accept(); });
        cancel_button()->hide();
        connect(table_, &Table::itemSelectionChanged, this, [this] { offer_actions(); });
        connect(&community, &CommunityWatch::changed, this, [this] { show_entries(); });
        show_entries();
        table_->setCurrentItem(table_->topLevelItem(0));
    }

private:
    void show_entries() {
        std::vector<Table::Row> rows;
        std::ranges::transform(community_.facts().pending, std::back_inserter(rows), [](auto const& entry) {
            return Table::Row{QString::fromStdString(entry.hash),
                              {{one_line(entry.name)},
                               {many_lines(entry.description).simplified(), 0, Tone::muted},
                               {size_text(entry.size)},
                               {number_text(entry.cost), 0, Tone::spent}}};
        });
        table_->show_rows(rows);
        offer_actions();
    }

    [[nodiscard]] std::optional<api::CatalogueEntry> chosen() const {
        auto const& entries = community_.facts().pending;
        auto const found =
            std::ranges::find(entries, table_->selected_keys().value(0).toStdString(), &api::CatalogueEntry::hash);
        return found == entries.end() ? std::nullopt : std::optional(*found);
    }

    void offer_actions() {
        edit_->setEnabled(chosen().has_value());
        withdraw_->setEnabled(chosen().has_value());
    }

    void act(QDialog* (*open_dialog)(QWidget*, DaemonMirror&, api::CatalogueEntry const&)) {
        if (auto const entry = chosen()) {
            connect(open_dialog(this, daemon_, *entry), &QDialog::finished, &community_, &CommunityWatch::refresh_soon);
        }
    }

    DaemonMirror& daemon_;
    CommunityWatch& community_;
    Table* table_ = new Table(tr("Entries that await approval"),
                              {{tr("Name")}, {tr("Description")}, {tr("Size"), 10, true}, {tr("Cost"), 8, true}});
    QPushButton* edit_;
    QPushButton* withdraw_;
};

} // namespace

void open_pending_entries(QWidget* parent, DaemonMirror& daemon, CommunityWatch& community) {
    (new PendingDialog(parent, daemon, community))->open();
}

} // namespace quid::gui
