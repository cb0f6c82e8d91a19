#pragma once

#include "quid/daemon/rpc/schema/wallet.hpp"
#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QCoreApplication>

#include <stop_token>

namespace quid::admission {
class Joining;
}

namespace quid::gui {

/// Joining with a certificate. It takes two steps, so that the user reads what the bank will learn before anything is
/// sent.
class CertificateForm : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(CertificateForm)

public:
    CertificateForm(Dialog& dialog, DaemonMirror& daemon, std::function<void(api::NewAccount const&)> joined);
    ~CertificateForm() override { stop_.request_stop(); }

    void begin(QString const& link);
    /// What the dialog's button does.
    void go_on();

private:
    void start_over();
    void set_busy(bool is_busy);
    void check();
    void prove();
    [[nodiscard]] QLayout* file_row(QLineEdit* field);

    Dialog& dialog_;
    DaemonMirror& daemon_;
    std::function<void(api::NewAccount const&)> joined_;
    std::shared_ptr<admission::Joining const> joining_;
    std::stop_source stop_;

    QLineEdit* link_ = line_edit(tr("Public link"), "quid://…");
    QLineEdit* certificate_ = line_edit(tr("Certificate"), tr("A PEM or PKCS #12 file, or pkcs11: for a card"));
    QLineEdit* key_ = line_edit(tr("Private key"), tr("Only if it is in another place"));
    QLineEdit* password_ = line_edit(tr("Password or PIN"), tr("Only if it has one"));
    Notice* learns_ = new Notice;
};

} // namespace quid::gui
