#include "quid/gui/wallet/bans_tab.hpp"

#include "quid/gui/widgets/parts.hpp"

#include <QDateTime>
#include <QPushButton>
#include <QScrollArea>

namespace quid::gui {

BansTab::BansTab(DaemonMirror& daemon) : daemon_(daemon), list_(new QScrollArea) {
    addWidget(new EmptyState(Glyph::scales, Words::tr("No peer is banned"),
                             Words::tr("Quid bans a member that cheats: for five minutes at first, and twice as long "
                                       "each time after. Going offline is no offence.")));
    list_->setWidgetResizable(true);
    list_->setFrameShape(QFrame::NoFrame);
    addWidget(list_);
}

void BansTab::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void BansTab::refresh() {
    if (isVisible()) {
        daemon_.connection().ask(api::GetBans(), this, [this](Result<api::BanList> const& reply) {
            if (reply && reply->bans != shown_) {
                show_bans(reply->bans);
            }
        });
    }
}

void BansTab::show_bans(std::vector<api::Ban> const& bans) {
    constexpr std::size_t most_shown = 100;
    shown_ = bans;
    auto* const entries = column({}, 16);
    for (auto const& ban : std::span(bans).first(std::min(bans.size(), most_shown))) {
        auto const until = QLocale().toString(QDateTime::fromSecsSinceEpoch(ban.until), QLocale::ShortFormat);
        auto* const story = paragraph(Words::tr("Banned until %1: %2.").arg(until, one_line(ban.reason)), Tone::muted);
        auto* const lift =
            button(Words::tr("Lift the ban"), [this, peer = ban.peer] { daemon_.change(api::LiftBans{{peer}}); });
        auto const member = ban.address.empty()
                                ? Words::tr("Member %1").arg(one_line(ban.peer))
                                : Words::tr("Member %1, at %2").arg(one_line(ban.peer), one_line(ban.address));
        entries->addLayout(row({{column({heading(member), story}, 3), 1}, lift}, 12));
    }
    if (bans.size() > most_shown) {
        entries->addWidget(
            label(Words::tr("And %1 more.").arg(number_text(std::ssize(bans) - qint64{most_shown})), Tone::muted));
    }
    auto* const sheet = panel(column({entries, stretch}), 16);
    sheet->setObjectName("sheet");
    list_->setWidget(sheet);
    setCurrentIndex(bans.empty() ? 0 : 1);
}

} // namespace quid::gui
