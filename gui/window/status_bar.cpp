#include "quid/gui/window/status_bar.hpp"

#include "quid/gui/dialogs/settings_dialog.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QPushButton>
#include <QToolButton>
#include <QUrl>

namespace quid::gui {
namespace {

Status reach_status(api::DaemonStats const& stats) {
    auto const advice = sentence(QString::fromStdString(stats.reach_message));
    if (!stats.member_tracker_error.empty()) {
        return {Words::tr("No tracker"), Glyph::alert, Tone::warning,
                Words::tr("Quid cannot use your community's tracker. %1 Trades go on with the members that it knows.")
                    .arg(sentence(QString::fromStdString(stats.member_tracker_error)))};
    }
    switch (stats.reach) {
    case api::Reach::direct:
        return {Words::tr("Reachable"), Glyph::done, Tone::earned, advice};
    case api::Reach::through_nat:
        return {Words::tr("Behind a router"), Glyph::info, Tone::accent, advice};
    case api::Reach::outgoing_only:
        return {Words::tr("Not reachable"), Glyph::alert, Tone::warning, advice};
    case api::Reach::unknown:
        break;
    }
    return {Words::tr("Port not tested"), Glyph::clock, Tone::muted, advice};
}

} // namespace

StatusBar::StatusBar(DaemonMirror& daemon, Preferences& preferences, QAction* slow_mode)
    : daemon_(daemon), preferences_(preferences), reach_(new QToolButton), slow_(new QToolButton),
      light_(new Picture({}, 20)), whereabouts_(label({}, Tone::muted)), spent_(label({}, Tone::muted)), down_(label()),
      up_(label()) {
    setSizeGripEnabled(false);
    setContentsMargins(8, 0, 4, 0);
    // It leaves things out when it is narrow, and so never widens the window.
    setMinimumWidth(1);
    slow_->setDefaultAction(slow_mode);
    for (auto* const speed : {down_, up_}) {
        speed->setMinimumWidth(fontMetrics().horizontalAdvance(rate_text(88'800'000)) + 8);
    }
    spent_->setContentsMargins(0, 0, 18, 0);
    whereabouts_->setContentsMargins(0, 0, 10, 0);
    reach_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    reach_->hide();
    connect(reach_, &QToolButton::clicked, this, &StatusBar::explain_reach);
    addWidget(panel(row({light_, whereabouts_, reach_}, 2)));
    addPermanentWidget(panel(row({spent_, new Picture(icon(Glyph::down, Tone::accent), 14), down_,
                                  new Picture(icon(Glyph::up, Tone::earned), 14), up_, slow_},
                                 4)));
    connect(&daemon, &DaemonMirror::refreshed, this, &StatusBar::refresh);
    connect(&daemon, &DaemonMirror::link_changed, this, &StatusBar::refresh);
}

void StatusBar::resizeEvent(QResizeEvent* event) {
    refresh();
    QStatusBar::resizeEvent(event);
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
    bool const is_wide = width() >= letters(150);
    light_->setToolTip(plain_tip(whereabouts_->text()));
    whereabouts_->setVisible(is_wide || !connected || !daemon_.wallet().member);
    slow_->setToolButtonStyle(is_wide ? Qt::ToolButtonTextBesideIcon : Qt::ToolButtonIconOnly);
    auto const stats = connected ? daemon_.stats() : api::DaemonStats();
    auto const reach = reach_status(stats);
    reach_->setText(reach.text);
    reach_->setIcon(icon(reach.glyph, reach.tone));
    reach_->setToolTip(plain_tip(reach.explanation));
    reach_->setVisible(connected && daemon_.wallet().member);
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

void StatusBar::explain_reach() {
    auto const reach = reach_status(daemon_.stats());
    auto* const dialog = new Dialog(window(), tr("Can members reach you?"));
    auto* const settings = button(
        tr("Network settings…"),
        [this, dialog] {
            dialog->accept();
            open_settings(window(), daemon_, preferences_, SettingsPage::network);
        },
        Emphasis::link);
    dialog->arrange(column({row({new Picture(icon(reach.glyph, reach.tone), 24), {heading(reach.text, 1.2), 1}}),
                            paragraph(reach.explanation), row({settings, stretch})},
                           10),
                    tr("Close"), [dialog] { dialog->accept(); });
    dialog->cancel_button()->hide();
    dialog->open();
}

} // namespace quid::gui
