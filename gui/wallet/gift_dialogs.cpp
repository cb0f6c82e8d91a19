#include "quid/gui/wallet/gift_dialogs.hpp"

#include "quid/gui/widgets/form.hpp"

#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>

namespace quid::gui {
namespace {

class SendingDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(SendingDialog)

public:
    SendingDialog(QWidget* parent, DaemonMirror& daemon) : Dialog(parent, tr("Send a gift")), daemon_(daemon) {
        auto* const form = form_layout();
        add_field(form, tr("&Amount"), amount_, row({amount_, balance_, stretch}, 14));
        auto* const for_member = new QRadioButton(tr("For a &member"));
        for_member->setChecked(true);
        questions_ = panel(
            column({heading(windowTitle(), 1.15), form, column({for_member, for_newcomer_}), terms_, stretch}, 12));
        arrange(column({questions_}), tr("Make the link"), [this] { send(); });
        connect(amount_, &QDoubleSpinBox::valueChanged, this, [this] { explain(); });
        connect(for_newcomer_, &QRadioButton::toggled, this, [this](bool is_invite) {
            auto const least = is_invite ? daemon_.wallet().invite_least.value_or(1) : 1;
            amount_->setMinimum(static_cast<double>(std::max<qint64>(least, 1)));
            explain();
            fit_height();
        });
        connect(&daemon, &DaemonMirror::refreshed, this, [this] { explain(); });
        explain();
        amount_->setFocus();
        amount_->selectAll();
    }

private:
    [[nodiscard]] qint64 amount() const { return qRound64(amount_->value()); }

    void explain() {
        // The balance falls while the gift is being paid.
        if (!questions_->isEnabled()) {
            return;
        }
        auto const& wallet = daemon_.wallet();
        auto const within_reach = wallet.ready + wallet.elsewhere;
        balance_->setText(tr("You can spend %1").arg(credits_text(within_reach)));
        set_tone(balance_, amount() > within_reach ? Tone::warning : Tone::muted);
        action_button()->setEnabled(amount() <= within_reach);
        for_newcomer_->setEnabled(wallet.invite_least.has_value());
        for_newcomer_->setText(wallet.invite_least ? tr("For a &newcomer, as an invite")
                                                   : tr("For a &newcomer (your community does not allow this)"));
        auto const fee = wallet.invite_fee.value_or(0);
        auto const opening = fee > 0 ? tr("The link opens an account with %1, since the community keeps %2.")
                                           .arg(credits_text(amount() - fee), number_text(fee))
                                     : tr("The link opens an account with %1.").arg(credits_text(amount()));
        terms_->setText((for_newcomer_->isChecked() ? opening : tr("Any member who has the link can receive it.")) +
                        ' ' + tr("It works once, and you can take it back until then."));
    }

    void send() {
        set_busy(true);
        questions_->setEnabled(false);
        // Closing does not stop the payment, and the link is then in the list of gifts.
        cancel_button()->setText(tr("Close"));
        // As an order it would hold up all others for minutes.
        daemon_.connection().ask(api::SendGift{amount(), for_newcomer_->isChecked()}, this,
                                 [this](Result<api::Gift> const& gift) {
                                     set_busy(false);
                                     questions_->setEnabled(true);
                                     cancel_button()->setText(tr("Cancel"));
                                     daemon_.refresh_soon();
                                     gift ? hand_over(*gift) : complain(sentence(gift.error()));
                                 });
    }

    void hand_over(api::Gift const& gift) {
        if (!gift.link && gift.state != api::GiftState::sending) {
            complain(tr("The gift could not be completed, and goes back to your account."));
            return;
        }
        accept();
        if (!gift.link) {
            Q_EMIT daemon_.refused(tr("The gift still waits for coins or for the bank. Its link will be in the "
                                      "wallet's Gifts tab, where you can also take it back."));
            return;
        }
        auto const title = gift.is_invite ? tr("An invite worth %1") : tr("A gift of %1");
        auto const privacy = gift.is_traceable ? tr("Your wallet had to fetch coins for it in your name, so the bank "
                                                    "can guess who gave it.")
                                               : tr("The bank is not told who gave it.");
        show_secret_link(parentWidget(), Glyph::gift, title.arg(credits_text(gift.amount)),
                         tr("Whoever has this link can use it, so pass it on privately. %1").arg(privacy), *gift.link);
    }

    DaemonMirror& daemon_;
    QDoubleSpinBox* amount_ = number_box({}, {1, api::largest_gift, tr("credits")}, 100);
    QLabel* balance_ = label();
    QRadioButton* for_newcomer_ = new QRadioButton;
    QLabel* terms_ = paragraph({}, Tone::muted);
    QWidget* questions_;
};

class ReceivingDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(ReceivingDialog)

public:
    ReceivingDialog(QWidget* parent, DaemonMirror& daemon, QString const& link)
        : Dialog(parent, tr("Receive a gift")), daemon_(daemon) {
        link_->setText(link);
        link_->setCursorPosition(0);
        questions_ = panel(column({paragraph(tr("The link that you were given")), link_}));
        arrange(column({questions_, outcome_, stretch}), tr("Receive"),
                [this] { outcome_->isHidden() ? receive() : accept(); });
    }

private:
    void receive() {
        set_busy(true);
        daemon_.connection().ask(api::ReceiveGift{link_->text().trimmed().toStdString()}, this,
                                 [this](Result<api::GiftReceipt> const& receipt) {
                                     set_busy(false);
                                     daemon_.refresh_soon();
                                     receipt ? conclude(receipt->amount) : complain(sentence(receipt.error()));
                                 });
    }

    void conclude(qint64 amount) {
        questions_->hide();
        cancel_button()->hide();
        action_button()->setText(tr("Done"));
        outcome_->say(tr("You have received %1.").arg(credits_text(amount)), Tone::earned);
        fit_height(Fit::exactly);
    }

    DaemonMirror& daemon_;
    QLineEdit* link_ = line_edit(tr("Gift link"), "quid://…");
    QWidget* questions_;
    Notice* outcome_ = new Notice;
};

} // namespace

QDialog* open_sending(QWidget* parent, DaemonMirror& daemon) {
    auto* const dialog = new SendingDialog(parent, daemon);
    dialog->open();
    return dialog;
}

QDialog* open_receiving(QWidget* parent, DaemonMirror& daemon, QString const& link) {
    auto* const dialog = new ReceivingDialog(parent, daemon, link);
    dialog->open();
    return dialog;
}

QDialog* open_taking_back(QWidget* parent, DaemonMirror& daemon, api::Gift const& gift) {
    return confirm(parent, Words::tr("Take the gift back"),
                   Words::tr("Its link stops working, and you get back %1.").arg(credits_text(gift.amount)),
                   Words::tr("Take it back"),
                   [&daemon, id = gift.id](Dialog& dialog) { dialog.submit(daemon, api::TakeBackGift{id}); });
}

} // namespace quid::gui
