#include "quid/gui/window/status_bar.hpp"

#include <QToolButton>
#include <QUrl>

namespace quid::gui {

StatusBar::StatusBar(DaemonMirror const& daemon, QAction* slow_mode)
    : daemon_(daemon), light_(new Picture({}, 20)), whereabouts_(label({}, Tone::muted)),
      spent_(label({}, Tone::muted)), down_(label()), up_(label()) {
    setSizeGripEnabled(false);
    setContentsMargins(8, 0, 4, 0);
    auto* const slow = new QToolButton;
    slow->setDefaultAction(slow_mode);
    slow->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    for (auto* const speed : {down_, up_}) {
        speed->setMinimumWidth(fontMetrics().horizontalAdvance(rate_text(888 << 20)) + 8);
    }
    spent_->setContentsMargins(0, 0, 18, 0);
    addWidget(panel(row({light_, whereabouts_}, 2)));
    addPermanentWidget(panel(row({spent_, new Picture(icon(Glyph::down, Tone::accent), 14), down_,
                                  new Picture(icon(Glyph::up, Tone::earned), 14), up_, slow},
                                 4)));
    connect(&daemon, &DaemonMirror::refreshed, this, &StatusBar::refresh);
    connect(&daemon, &DaemonMirror::link_changed, this, &StatusBar::refresh);
}

void StatusBar::refresh() {
    bool const connected = daemon_.is_connected();
    auto const& remote = daemon_.remote();
    light_->set_icon(icon(Glyph::dot, connected                           ? Tone::earned
                                      : daemon_.link() == LinkState::lost ? Tone::danger
                                                                          : Tone::muted));
    whereabouts_->setText(!connected ? (daemon_.link() == LinkState::lost ? tr("Not connected") : tr("Connecting…"))
                          : remote   ? tr("Connected to %1").arg(QUrl(QString::fromStdString(remote->url)).host())
                          : daemon_.facts().isolated ? tr("Running on this computer, isolated")
                                                     : tr("Running on this computer"));
    auto const stats = connected ? daemon_.stats() : api::DaemonStats();
    auto const spent = stats.spent_today;
    auto const cap = daemon_.settings().daily_cap;
    spent_->setText(!connected || !daemon_.wallet().member ? QString()
                    : cap ? tr("Spent today: %1 of %2").arg(number_text(spent), credits_text(*cap))
                          : tr("Spent today: %1").arg(credits_text(spent)));
    down_->setText(rate_text(stats.download_rate));
    up_->setText(rate_text(stats.upload_rate));
    down_->setAccessibleName(tr("Downloading at %1").arg(down_->text()));
    up_->setAccessibleName(tr("Uploading at %1").arg(up_->text()));
}

} // namespace quid::gui
