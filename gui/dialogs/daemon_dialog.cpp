#include "quid/gui/dialogs/settings_dialog.hpp"
#include "quid/gui/widgets/form.hpp"

#include <QFormLayout>
#include <QLineEdit>
#include <QRadioButton>

namespace quid::gui {
namespace {

class DaemonDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(DaemonDialog)

public:
    DaemonDialog(QWidget* parent, DaemonMirror& daemon, Preferences& preferences)
        : Dialog(parent, tr("Connect to a daemon")), daemon_(daemon), preferences_(preferences) {
        auto const last = preferences.remote().value_or(rpc::Access{.user = "quid"});
        url_->setText(QString::fromStdString(last.url));
        user_->setText(QString::fromStdString(last.user));
        password_->setText(QString::fromStdString(last.password));
        password_->setEchoMode(QLineEdit::Password);
        pin_->setText(last.pin ? QString::fromStdString(to_hex(*last.pin)) : QString());

        auto* const form = form_layout();
        add_field(form, tr("&Address"), url_);
        add_field(form, tr("&User"), user_);
        add_field(form, tr("&Password"), password_);
        add_field(form, tr("P&in"), pin_);
        form->addRow(paragraph(tr("The command “quid remote” prints these on the other machine."), Tone::muted));
        auto* const fields = panel(form);
        form->setContentsMargins(24, 0, 0, 0);
        auto* const local = new QRadioButton(tr("On &this computer"));
        arrange(column({local, remote_, fields, stretch}, 10), tr("Connect"),
                [this] { remote_->isChecked() ? try_remote() : choose(std::nullopt); });
        connect(remote_, &QRadioButton::toggled, fields, &QWidget::setEnabled);
        fields->setEnabled(false);
        (daemon.remote() ? remote_ : local)->setChecked(true);
    }

private:
    [[nodiscard]] Result<rpc::Access> typed_access() const {
        auto const url = url_->text().trimmed();
        rpc::Access access{(url.contains("://") ? url : "https://" + url).toStdString(),
                           user_->text().trimmed().toStdString(), password_->text().toStdString()};
        if (!pin_->text().trimmed().isEmpty()) {
            QUID_TRY(pin, rpc::parse_pin(pin_->text().toStdString()));
            access.pin = pin;
        }
        return access;
    }

    /// The window keeps its daemon until the new one has answered.
    void try_remote() {
        auto const access = typed_access();
        if (!access) {
            complain(sentence(access.error()));
            return;
        }
        set_busy(true);
        trial_ = std::make_unique<Connection>(*access);
        trial_->ask(api::GetWallet(), this, [this, access = *access](Result<api::WalletStatus> const& reply) {
            set_busy(false);
            auto const saved =
                reply.and_then([&](api::WalletStatus const&) { return preferences_.save_remote(access); });
            saved ? choose(access) : complain(sentence(saved.error()));
        });
    }

    void choose(std::optional<rpc::Access> const& remote) {
        preferences_.turn(Preferences::use_remote, remote.has_value());
        daemon_.open(remote);
        accept();
    }

    DaemonMirror& daemon_;
    Preferences& preferences_;
    std::unique_ptr<Connection> trial_;
    QRadioButton* remote_ = new QRadioButton(tr("On a&nother machine, such as a home server or a seedbox"));
    QLineEdit* url_ = line_edit({}, "https://seedbox.example.org:9091");
    QLineEdit* user_ = new QLineEdit;
    QLineEdit* password_ = new QLineEdit;
    QLineEdit* pin_ = line_edit({}, tr("Only for a self-signed certificate"));
};

} // namespace

void open_daemon_choice(QWidget* parent, DaemonMirror& daemon, Preferences& preferences) {
    (new DaemonDialog(parent, daemon, preferences))->open();
}

} // namespace quid::gui
