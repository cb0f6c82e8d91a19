#include "quid/daemon/rpc/schema/books.hpp"
#include "quid/gui/bank/bank_tabs.hpp"
#include "quid/gui/widgets/folding_row.hpp"
#include "quid/gui/widgets/form.hpp"
#include "quid/gui/widgets/table.hpp"

#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace quid::gui {
namespace {

Cell account_state_cell(api::AccountState state) {
    switch (state) {
    case api::AccountState::active:
        return {Words::tr("Active"), 0, Tone::earned};
    case api::AccountState::frozen:
        return {Words::tr("Frozen"), 1, Tone::warning};
    case api::AccountState::revoked:
        return {Words::tr("Revoked"), 2, Tone::danger};
    case api::AccountState::closed:
        return {Words::tr("Closed"), 3, Tone::muted};
    case api::AccountState::unknown:
        break;
    }
    return {Words::tr("Unknown"), 4, Tone::muted};
}

Table::Row account_row(api::BankAccount const& account) {
    auto const key = QString::number(account.account);
    return {key,
            {{key, static_cast<double>(account.account)},
             {one_line(account.note)},
             account_state_cell(account.state),
             number_cell(account.last_seen, day_text, Tone::muted),
             number_cell(account.granted),
             number_cell(account.earned),
             number_cell(account.withdrawn),
             number_cell(account.returned),
             number_cell(account.balance),
             account.debt > 0 ? number_cell(account.debt, number_text, Tone::danger) : Cell()}};
}

class AccountsTab : public BankTab {
    Q_DECLARE_TR_FUNCTIONS(AccountsTab)

public:
    explicit AccountsTab(Office& office) : BankTab(office) {
        table_->setSortingEnabled(true);
        table_->sortByColumn(0, Qt::AscendingOrder);
        auto* const to_all = button(tr("Grant to all…"), [this] { grant({"all"}, tr("every active account")); });
        to_all->setIcon(icon(Glyph::gift));
        auto* const tools = column({folding_row(
            {{row({{search_, 1000}, stretch, to_all}), 1}, row({grant_, freeze_, pardon_, close_, reissue_, stretch})},
            8, 130)});
        setLayout(column({{card(tools_above(tools, table_), 4), 1},
                          paragraph(tr("“At the bank” is not what a member has. Wallets hold coins too, and the bank "
                                       "cannot tell which of those are spent."),
                                    Tone::muted)}));
        layout()->setContentsMargins(0, 12, 0, 0);
        connect(table_, &Table::itemSelectionChanged, this, [this] { offer_actions(); });
        connect(search_, &QLineEdit::textChanged, this, [this] { show_accounts(); });
        offer_actions();
    }

private:
    void load() override {
        read<std::vector<api::BankAccount>>({"accounts"}, [this](auto const& accounts) {
            accounts_ = accounts;
            show_accounts();
        });
    }

    void show_accounts() {
        auto const sought = search_key(search_->text().trimmed());
        std::vector<Table::Row> rows;
        for (auto const& account : accounts_) {
            if (QString::number(account.account) == sought || search_key(one_line(account.note)).contains(sought)) {
                rows.push_back(account_row(account));
            }
        }
        table_->set_placeholder(accounts_.empty() ? tr("Nobody has joined yet. Make an invite.")
                                                  : tr("No number or note matches your search."));
        table_->show_column(table_->columnCount() - 1, std::ranges::any_of(accounts_, &api::BankAccount::debt));
        table_->show_rows(rows);
        offer_actions();
    }

    /// Only if it is the one that is selected.
    [[nodiscard]] std::optional<api::BankAccount> chosen() const {
        auto const keys = table_->selected_keys();
        auto const found = std::ranges::find(accounts_, keys.value(0).toLongLong(), &api::BankAccount::account);
        return keys.size() == 1 && found != accounts_.end() ? std::optional(*found) : std::nullopt;
    }

    static QString account_title(api::BankAccount const& account) {
        return account.note.empty() ? tr("account %1").arg(account.account)
                                    : tr("account %1 (%2)").arg(account.account).arg(excerpt(account.note, 60));
    }

    void offer_actions() {
        auto const account = chosen();
        grant_->setEnabled(!table_->selected_keys().isEmpty());
        freeze_->setEnabled(account && account->state == api::AccountState::active);
        pardon_->setEnabled(account && account->state != api::AccountState::active);
        close_->setEnabled(account && account->state != api::AccountState::closed);
        reissue_->setEnabled(account && account->state != api::AccountState::revoked && account->debt == 0);
    }

    void grant_to_selected() {
        auto const keys = table_->selected_keys();
        auto const account = chosen();
        grant(keys, account ? account_title(*account) : tr("each of %1 accounts").arg(number_text(keys.size())));
    }

    void grant(QStringList const& accounts, QString const& whom) {
        auto* const dialog = new Dialog(window(), tr("Grant credit"));
        auto* const credit = number_box({}, {1, credits_range().most, tr("credits")}, 1000);
        auto* const form = form_layout();
        add_field(form, tr("&Amount"), credit);
        dialog->set_width(64);
        dialog->arrange(
            column(
                {heading(tr("Grant credit"), 1.15),
                 paragraph(tr("New credit goes to %1. It cannot be taken back, and the ledger shows members its sum.")
                               .arg(whom)),
                 form, stretch}),
            tr("Grant"), [=, this] {
                office().submit(*dialog, QStringList("grant")
                                             << accounts << option("--credit", qRound64(credit->value())));
            });
        dialog->open();
        credit->selectAll();
    }

    /// `consequence` has %1 for the account.
    QPushButton* measure(QString const& command, QString const& action, QString const& consequence,
                         Emphasis emphasis = Emphasis::danger, Office::Output const& done = {}) {
        return button(action + "…", [=, this] {
            if (auto const account = chosen()) {
                confirm(
                    window(), tr("%1 account %2").arg(action).arg(account->account),
                    consequence.arg(account_title(*account)), action,
                    [=, this](Dialog& dialog) {
                        office().submit(dialog, {command, QString::number(account->account)}, done);
                    },
                    emphasis);
            }
        });
    }

    void show_reissued(std::string const& output) {
        show_secret_link(window(), Glyph::key, tr("The link to the new account"),
                         tr("It opens an account with the old one's balance. Give it only to the member who lost "
                            "the phrase."),
                         QString::fromStdString(output).trimmed().toStdString());
    }

    std::vector<api::BankAccount> accounts_;
    QLineEdit* search_ = search_box(tr("Search accounts"));
    Table* table_ = new Table(tr("Accounts"), {{tr("Account"), 9},
                                               {tr("Note")},
                                               {tr("Status"), 9},
                                               {tr("Last seen"), 13, false, 3},
                                               {tr("Granted"), 11, true},
                                               {tr("Earned"), 11, true, 4},
                                               {tr("Withdrawn"), 11, true, 2},
                                               {tr("Returned"), 11, true, 1},
                                               {tr("At the bank"), 12, true},
                                               {tr("Debt"), 7, true}});
    QPushButton* grant_ = button(tr("Grant…"), [this] { grant_to_selected(); });
    QPushButton* freeze_ =
        measure("freeze", tr("Freeze"), tr("The bank pays nothing more out of %1, until you pardon it."));
    QPushButton* pardon_ =
        measure("pardon", tr("Pardon"), tr("The bank serves %1 again. Any debt that it has stays."), Emphasis::primary);
    QPushButton* close_ =
        measure("close", tr("Close"), tr("The passes of %1 end, so it leaves every swarm. A pardon opens it again."));
    QPushButton* reissue_ = measure(
        "reissue", tr("Reissue"),
        tr("This is for a member who has lost the recovery phrase. It closes %1 for good, and makes a link that opens "
           "a new account with its balance at the bank. Be sure that it is the member who asks."),
        Emphasis::danger, [this](std::string const& output) { show_reissued(output); });
};

} // namespace

BankTab* accounts_tab(Office& office) {
    return new AccountsTab(office);
}

} // namespace quid::gui
