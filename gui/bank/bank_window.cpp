#include "quid/gui/bank/bank_window.hpp"

#include "quid/gui/bank/bank_tabs.hpp"

#include <QDir>
#include <QPushButton>
#include <QScreen>
#include <QTabWidget>
#include <QTimer>

namespace quid::gui {

BankWindow::BankWindow(QWidget* parent, std::filesystem::path const& program, QString const& folder)
    : QWidget(parent, Qt::Window), office_(program.c_str(), QDir(folder).absolutePath()), tabs_(new QTabWidget) {
    setWindowTitle(tr("Bank – Quid"));
    setWindowIcon(application_icon());
    tabs_->setAccessibleName(tr("The bank's views"));
    tabs_->addTab(economy_tab(office_), tr("Economy"));
    tabs_->addTab(accounts_tab(office_), tr("Accounts"));
    tabs_->addTab(invites_tab(office_), tr("Invites"));
    tabs_->addTab(rules_tab(office_), tr("Rules"));
    auto const start_afresh = [this] {
        news_->hide();
        reload();
    };
    auto* const refresh = button(tr("Refresh"), start_afresh);
    refresh->setIcon(icon(Glyph::recheck));
    refresh->setShortcut(QKeySequence::Refresh);
    auto* const place = new ElidedLabel(one_line(office_.folder()));
    set_tone(place, Tone::muted);
    setLayout(column(
        {row({new Picture(icon(Glyph::bank, Tone::accent), 24), heading(tr("Your bank"), 1.4), {place, 1}, refresh},
             12),
         news_,
         {tabs_, 1}},
        10));
    layout()->setContentsMargins(16, 16, 16, 16);
    resize(QSize(letters(160), fontMetrics().height() * 44).boundedTo(screen()->availableSize() * 0.96));

    connect(tabs_, &QTabWidget::currentChanged, this, start_afresh);
    connect(&office_, &Office::changed, this, start_afresh);
    connect(&office_, &Office::announced, this, [this](QString const& news) { tell(one_line(news), Tone::earned); });
    connect(&office_, &Office::failed, this, [this](QString const& reason) { tell(sentence(reason), Tone::danger); });
    auto* const timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &BankWindow::reload);
    timer->start(std::chrono::minutes(1));
    reload();
}

void BankWindow::reload() {
    static_cast<BankTab*>(tabs_->currentWidget())->reload();
}

void BankWindow::tell(QString const& text, Tone tone) {
    news_->say(text, tone, tr("Dismiss"), [this] { news_->hide(); });
}

} // namespace quid::gui
