#include "quid/gui/window/status_bar.hpp"

#include <QToolButton>
#include <QUrl>

namespace quid::gui {

StatusBar::StatusBar(Session const& session, QAction* slow_mode)
    : session_(session), light_(new Picture({}, 20)), daemon_(label({}, Tone::muted)), spent_(label({}, Tone::muted)),
      down_(label()), up_(label()) {
    setSizeGripEnabled(false);
    setContentsMargins(8, 0, 4, 0);
    auto* const slow = new QToolButton;
    slow->setDefaultAction(slow_mode);
    slow->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    for (auto* const speed : {down_, up_}) {
        speed->setMinimumWidth(fontMetrics().horizontalAdvance(rate_text(888 << 20)) + 8);
    }
    spent_->setContentsMargins(0, 0, 18, 0);
    addWidget(panel(row({light_, daemon_}, 2)));
    addPermanentWidget(panel(row({spent_, new Picture(icon(Glyph::down, Tone::accent), 14), down_,
                                  new Picture(icon(Glyph::up, Tone::earned), 14), up_, slow},
                                 4)));
    connect(&session, &Session::refreshed, this, &StatusBar::refresh);
    connect(&session, &Session::link_changed, this, &StatusBar::refresh);
}

void StatusBar::refresh() {
    bool const connected = session_.is_connected();
    auto const& remote = session_.remote();
    light_->set_icon(icon(Glyph::dot, connected                            ? Tone::earned
                                      : session_.link() == LinkState::lost ? Tone::danger
                                                                           : Tone::muted));
    daemon_->setText(!connected ? (session_.link() == LinkState::lost ? tr("Not connected") : tr("Connecting…"))
                     : remote   ? tr("Connected to %1").arg(QUrl(QString::fromStdString(remote->url)).host())
                     : session_.settings()[u"isolated"].toBool() ? tr("Running on this computer, isolated")
                                                                 : tr("Running on this computer"));
    auto const stats = connected ? session_.stats() : QJsonObject();
    auto const spent = stats[u"spentToday"].toInteger();
    auto const cap = session_.settings()[u"daily-cap"];
    spent_->setText(!connected || !session_.wallet().member ? QString()
                    : cap.isDouble()
                        ? tr("Spent today: %1 of %2").arg(number_text(spent), credits_text(cap.toInteger()))
                        : tr("Spent today: %1").arg(credits_text(spent)));
    down_->setText(rate_text(stats[u"downloadSpeed"].toInteger()));
    up_->setText(rate_text(stats[u"uploadSpeed"].toInteger()));
    down_->setAccessibleName(tr("Downloading at %1").arg(down_->text()));
    up_->setAccessibleName(tr("Uploading at %1").arg(up_->text()));
}

} // namespace quid::gui
