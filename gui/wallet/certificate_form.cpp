#include "quid/gui/wallet/certificate_form.hpp"

#include "quid/daemon/admission/joining.hpp"

#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace quid::gui {
namespace {

cert::AskSecret answering_with(QString const& password) {
    auto const bytes = password.toUtf8();
    return [secret = SecretBytes(bytes.begin(), bytes.end())](std::string const& what) -> Result<SecretBytes> {
        return secret.empty() ? fail("{} is needed", what) : Result<SecretBytes>(secret);
    };
}

std::string place_in(QLineEdit const* field) {
    return field->text().trimmed().toStdString();
}

} // namespace

CertificateForm::CertificateForm(Dialog& dialog, DaemonMirror& daemon,
                                 std::function<void(api::NewAccount const&)> joined)
    : dialog_(dialog), daemon_(daemon), joined_(std::move(joined)) {
    password_->setEchoMode(QLineEdit::Password);
    auto* const form = new QFormLayout;
    form->addRow(label(tr("Community's link")), link_);
    form->addRow(label(tr("Certificate")), file_row(certificate_));
    form->addRow(label(tr("Private key")), file_row(key_));
    form->addRow(label(tr("Password or PIN")), password_);
    setLayout(column({form, learns_}, 12));
    layout()->setContentsMargins({});
    for (auto* const field : {link_, certificate_}) {
        connect(field, &QLineEdit::textChanged, this, [this] { start_over(); });
    }
}

QLayout* CertificateForm::file_row(QLineEdit* field) {
    auto* const choose = button(tr("Choose…"), [this, field] {
        choose_file(this, field->accessibleName(), [field](QString const& path) { field->setText(path); });
    });
    return row({{field, 1}, choose});
}

void CertificateForm::begin(QString const& link) {
    link_->setText(link);
    (link.isEmpty() ? link_ : certificate_)->setFocus();
    start_over();
}

void CertificateForm::start_over() {
    joining_.reset();
    learns_->say({}, Tone::muted);
    dialog_.action_button()->setText(tr("Check"));
}

void CertificateForm::set_busy(bool is_busy) {
    dialog_.set_busy(is_busy);
    parentWidget()->setEnabled(!is_busy);
}

void CertificateForm::go_on() {
    dialog_.complain({});
    if (place_in(certificate_).empty()) {
        return dialog_.complain(tr("Choose your certificate."));
    }
    set_busy(true);
    joining_ ? prove() : check();
}

void CertificateForm::check() {
    daemon_.connection().run(this, [this, link = place_in(link_), place = place_in(certificate_),
                                    ask = answering_with(password_->text())](rpc::Client const& client) {
        auto begun = attempt([&] {
            return cert::read_certificates(place, ask).and_then([&](auto const& chain) {
                return admission::Joining::begin(client, link, chain);
            });
        });
        return [this, begun = std::move(begun)] {
            set_busy(false);
            if (!begun) {
                return dialog_.complain(sentence(begun.error()));
            }
            joining_ = std::make_shared<admission::Joining const>(*begun);
            learns_->say(QString::fromStdString(begun->what_the_bank_learns()),
                         begun->needs_consent() ? Tone::warning : Tone::accent);
            dialog_.action_button()->setText(begun->is_linkable() ? tr("Ask for an invite") : tr("Join"));
            dialog_.fit_height();
        };
    });
}

void CertificateForm::prove() {
    auto const place = place_in(place_in(key_).empty() ? certificate_ : key_);
    daemon_.connection().run(this, [this, place, joining = joining_, stop = stop_.get_token(),
                                    ask = answering_with(password_->text())](rpc::Client const& client) {
        auto outcome = attempt([&] {
            return cert::open_key(place, ask).and_then([&](auto const& key) {
                return joining->finish(client, *key, stop);
            });
        });
        return [this, outcome = std::move(outcome)] {
            set_busy(false);
            daemon_.refresh_soon();
            if (!outcome) {
                // The bank's terms or its time may be why.
                start_over();
                return dialog_.complain(sentence(outcome.error()));
            }
            password_->clear();
            if (auto const* const account = std::get_if<api::NewAccount>(&*outcome)) {
                return joined_(*account);
            }
            auto* const owner = dialog_.parentWidget();
            dialog_.reject();
            show_secret_link(owner, Glyph::key, tr("Your invite"),
                             QString::fromUtf8(admission::advice_on_blind_invite.data()),
                             std::get<api::BlindInvite>(*outcome).link);
        };
    });
}

} // namespace quid::gui
