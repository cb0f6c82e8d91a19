#include "quid/gui/wallet/account_dialogs.hpp"

#include "quid/gui/wallet/welcome_dialog.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QCoreApplication>
#include <QLineEdit>

namespace quid::gui {
namespace {

struct AccountDialogs {
    Q_DECLARE_TR_FUNCTIONS(AccountDialogs)
};

void open_unlock(QWidget* parent, DaemonMirror& daemon) {
    ask_text(parent, AccountDialogs::tr("Unlock the wallet"), AccountDialogs::tr("Your recovery phrase"),
             AccountDialogs::tr("Unlock"), [&daemon](Dialog& dialog, QString const& phrase) {
                 dialog.submit(daemon, api::UnlockWallet{phrase.toStdString()});
             });
}

void open_take_over(QWidget* parent, DaemonMirror& daemon) {
    confirm(parent, AccountDialogs::tr("Use the account here"),
            AccountDialogs::tr("The computer that has the account now will stop paying. Your coins go back to the "
                               "bank, which holds their credits for a few hours. To use both computers, link this "
                               "one in the other's Machines tab instead."),
            AccountDialogs::tr("Take over"),
            [&daemon](Dialog& dialog) { dialog.submit(daemon, api::TakeOverAccount()); });
}

} // namespace

QList<Notice::Offer> wallet_remedies(QWidget* parent, DaemonMirror& daemon) {
    if (daemon.wallet().locked) {
        return {{AccountDialogs::tr("Type the phrase…"), [parent, &daemon] { open_unlock(parent, daemon); }}};
    }
    if (daemon.wallet().superseded) {
        return {{AccountDialogs::tr("Use the account here…"), [parent, &daemon] { open_take_over(parent, daemon); }}};
    }
    return {};
}

void open_new_phrase(QWidget* parent, DaemonMirror& daemon, Preferences& preferences) {
    auto* const dialog = new Dialog(parent, AccountDialogs::tr("Get a new recovery phrase"));
    dialog->set_width(64);
    dialog->arrange(
        column({paragraph(AccountDialogs::tr(
            "Do this if somebody else may have seen your phrase. The old one will no longer open your "
            "account. The bank holds your credits for a few hours, and allows this once in 30 days."))}),
        AccountDialogs::tr("Replace the phrase"),
        [dialog, &daemon, &preferences] {
            // Set first, so that the wallet reminds a user who loses the reply.
            preferences.turn(Preferences::phrase_unsaved, true);
            dialog->submit(daemon, api::ReplacePhrase());
        },
        Emphasis::danger);
    QObject::connect(dialog, &QDialog::accepted, parent,
                     [parent, &daemon, &preferences] { open_welcome(parent, daemon, preferences, Welcome::phrase); });
    dialog->open();
}

} // namespace quid::gui
