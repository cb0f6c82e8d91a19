#include "quid/gui/wallet/audit_card.hpp"

namespace quid::gui {

AuditCard::AuditCard() {
    supply_->setAlignment(Qt::AlignRight);
    supply_detail_->setAlignment(Qt::AlignRight);
    setLayout(column(
        {card(row({picture_, {column({verdict_, detail_}, 0), 1}, column({supply_, supply_detail_}, 0)}, 12), 12)}));
}

void AuditCard::show_audit(Audit const& audit) {
    auto const say = [&](Glyph glyph, Tone tone, QString const& verdict, QString const& detail) {
        picture_->set_icon(icon(glyph, tone));
        verdict_->setText(verdict);
        detail_->setText(detail);
    };
    if (audit.verdict == "sound") {
        say(Glyph::done, Tone::earned, tr("The bank's books add up"),
            tr("Checked against your history, up to %1.").arg(date_text(audit.time)));
    } else if (audit.verdict == "faulty") {
        say(Glyph::alert, Tone::danger, tr("The bank's books are wrong"),
            tr("%1 Tell the bank's operator and the other members.").arg(sentence(audit.reason)));
    } else if (audit.verdict == "incomplete") {
        say(Glyph::clock, Tone::warning, tr("The bank's books could not be checked"), sentence(audit.reason));
    } else {
        say(Glyph::clock, Tone::muted, tr("The bank has not published its books yet"),
            tr("Quid checks them by itself as soon as it does."));
    }
    supply_->setText(audit.time == 0 ? QString() : tr("Money supply: %1").arg(credits_text(audit.granted)));
    supply_detail_->setText(
        audit.time == 0
            ? QString()
            : tr("Members: %1. In their wallets: %2").arg(number_text(audit.accounts), number_text(audit.in_coins)));
}

} // namespace quid::gui
