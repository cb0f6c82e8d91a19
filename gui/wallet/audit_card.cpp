#include "quid/gui/wallet/audit_card.hpp"

#include "quid/gui/wallet/measures_dialog.hpp"
#include "quid/gui/widgets/folding_row.hpp"

#include <QPushButton>

namespace quid::gui {

AuditCard::AuditCard(DaemonMirror& daemon)
    : daemon_(daemon), check_all_(button(tr("Check all"), [this] { follow_audit({.all = true}); })),
      measures_(button(tr("Grants and prices…"),
                       [this] { open_measures(window(), daemon_.wallet().audit.newest.value_or(api::LedgerRow())); })) {
    check_all_->setToolTip(tr("Check all of the bank's books again, also those from before you joined"));
    for (auto* const text : {verdict_, supply_detail_}) {
        text->setWordWrap(true);
    }
    auto* const contents =
        folding_row({{row({picture_, {column({verdict_, detail_}, 0), 1}}, 12), 1},
                     {row({{column({supply_, supply_detail_}, 0), 1}, row({measures_, check_all_})}, 12), 1}},
                    12, 140);
    setLayout(column({card(column({contents}), 12)}));
}

void AuditCard::follow_audit(api::GetAudit const& request) {
    check_all_->setEnabled(false);
    daemon_.connection().order(request, this, [this](Result<api::AuditStatus> const& status) {
        if (status && status->progress) {
            check_all_->setText(tr("Checking… %1%").arg(static_cast<int>(*status->progress * 100)));
            QTimer::singleShot(250, this, [this] { follow_audit({}); });
            return;
        }
        check_all_->setText(tr("Check all"));
        check_all_->setEnabled(true);
        if (!status) {
            Q_EMIT daemon_.refused(QString::fromStdString(status.error().message));
        }
        daemon_.refresh_soon();
    });
}

void AuditCard::show_audit(api::AuditReport const& audit) {
    auto const newest = audit.newest.value_or(api::LedgerRow());
    auto const reason = sentence(QString::fromStdString(audit.reason.value_or("")));
    auto const say = [&](Glyph glyph, Tone tone, QString const& verdict, QString const& detail) {
        picture_->set_icon(icon(glyph, tone));
        verdict_->setText(verdict);
        detail_->setText(detail);
    };
    if (audit.verdict == api::AuditVerdict::sound) {
        say(Glyph::done, Tone::earned, tr("The bank's books add up"),
            (audit.first_row > 1 ? tr("Checked against your history, from when you joined up to %1.")
                                 : tr("Checked against your history, from the start up to %1."))
                .arg(date_text(newest.time)));
    } else if (audit.verdict == api::AuditVerdict::faulty) {
        say(Glyph::alert, Tone::danger, tr("The bank's books are wrong"),
            audit.faults.size() > 1
                ? tr("%1 This is the first of %2 faults. Tell the bank's operator and the other members.")
                      .arg(reason, QString::number(audit.faults.size()))
                : tr("%1 Tell the bank's operator and the other members.").arg(reason));
    } else if (audit.verdict != api::AuditVerdict::none) {
        say(Glyph::clock, Tone::warning, tr("The bank's books could not be checked"), reason);
    } else {
        say(Glyph::clock, Tone::muted, tr("The bank has not published its books yet"),
            tr("Quid checks them by itself as soon as it does."));
    }
    measures_->setVisible(audit.newest.has_value());
    supply_->setText(audit.newest ? tr("Money supply: %1").arg(credits_text(newest.granted)) : QString());
    auto const members = newest.accounts == 1 ? tr("1 member") : tr("%1 members").arg(number_text(newest.accounts));
    supply_detail_->setText(
        audit.newest ? tr("%1. Of these credits, %2 are withdrawn as coins.").arg(members, number_text(newest.in_coins))
                     : QString());
}

} // namespace quid::gui
