#include "quid/gui/window/main_window.hpp"

#include "quid/gui/agents/patron_page.hpp"
#include "quid/gui/agents/seedbox_page.hpp"
#include "quid/gui/bank/bank_window.hpp"
#include "quid/gui/browse/browse_page.hpp"
#include "quid/gui/desktop/sleep_guard.hpp"
#include "quid/gui/dialogs/import_dialog.hpp"
#include "quid/gui/dialogs/settings_dialog.hpp"
#include "quid/gui/dialogs/share_dialog.hpp"
#include "quid/gui/help/help_page.hpp"
#include "quid/gui/help/log_page.hpp"
#include "quid/gui/rss/rss_page.hpp"
#include "quid/gui/torrents/torrent_actions.hpp"
#include "quid/gui/torrents/torrents_page.hpp"
#include "quid/gui/wallet/wallet_page.hpp"
#include "quid/gui/widgets/dialog.hpp"
#include "quid/gui/window/import_offer.hpp"
#include "quid/gui/window/intake.hpp"
#include "quid/gui/window/sidebar.hpp"
#include "quid/gui/window/status_bar.hpp"
#include "quid/gui/window/tray.hpp"

#include <QClipboard>
#include <QDropEvent>
#include <QGuiApplication>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QPushButton>
#include <QScreen>
#include <QSplitter>
#include <QToolBar>

namespace quid::gui {
namespace {

void open_about(QWidget* parent) {
    auto* const dialog = new Dialog(parent, Words::tr("About Quid"));
    auto* const text =
        column({heading(Words::tr("Quid %1").arg(QUID_VERSION), 1.5),
                paragraph(Words::tr("A BitTorrent client in which seeding pays.")),
                paragraph(Words::tr("Free software under the MIT licence, built on libtorrent and Qt."), Tone::muted)});
    dialog->arrange(row({new Picture(application_icon(), 72), {text, 1}}, 18), Words::tr("Close"),
                    [dialog] { dialog->accept(); });
    dialog->cancel_button()->hide();
    dialog->open();
}

} // namespace

MainWindow::MainWindow(DaemonMirror& daemon, Preferences& preferences)
    : daemon_(daemon), preferences_(preferences), community_(new CommunityWatch(daemon, this)),
      intake_(new Intake(*this, daemon, preferences, [this](int id) { reveal(id); })),
      sidebar_(new Sidebar(daemon, *community_)), search_(search_box(tr("Search torrents"))), link_notice_(new Notice),
      refusal_(new Notice), import_offer_(import_offer(daemon, preferences)) {
    setWindowTitle(tr("Quid"));
    setWindowIcon(application_icon());
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    lay_out();
    add_actions();
    new SleepGuard(daemon, preferences, this);

    connect(sidebar_, &Sidebar::currentRowChanged, this, &MainWindow::show_view);
    connect(search_, &QLineEdit::textChanged, this,
            [this] { sidebar_->view() == View::torrents ? show_view() : sidebar_->show_group(StateGroup::all); });
    connect(&daemon, &DaemonMirror::joined, this, [this] { sidebar_->show_view(View::browse); });
    connect(&daemon, &DaemonMirror::refreshed, this, &MainWindow::greet_member);
    connect(&daemon, &DaemonMirror::link_changed, this, &MainWindow::show_link);
    connect(&daemon, &DaemonMirror::refreshed, this, &MainWindow::show_link);
    connect(&daemon, &DaemonMirror::refused, this, [this](QString const& reason) {
        refusal_->say(sentence(reason), Tone::warning, tr("Dismiss"), [this] {
            refusal_->hide();
            show_link();
        });
        show_link();
    });
    show_link();
}

MainWindow::~MainWindow() {
    preferences_.setValue("layout/window", saveGeometry());
    preferences_.setValue("layout/sidebar", splitter_->saveState());
    torrents_->save_layout();
    // Views that are taken apart still send signals, to members that are gone by then.
    for (auto* const child : findChildren<QObject*>()) {
        child->blockSignals(true);
    }
}

void MainWindow::lay_out() {
    auto* const ways_in = column(
        {row({stretch,
              button(
                  tr("Add a torrent file…"), [this] { intake_->ask_for_files(); }, Emphasis::primary),
              button(tr("Add a link…"), [this] { intake_->ask_for_link(); }), stretch}),
         row({button(
                  tr("Share your own files…"), [this] { open_sharing(this, daemon_); }, Emphasis::link),
              button(tr("Import from another client…"), [this] { open_import(this, daemon_); }, Emphasis::link)})});
    torrents_ = new TorrentsPage(daemon_, preferences_, ways_in);
    pages_ = new QStackedWidget;
    pages_->addWidget(torrents_);
    pages_->addWidget(new WalletPage(daemon_, preferences_));
    auto* const browse = new BrowsePage(daemon_, *community_, preferences_);
    pages_->addWidget(browse);
    pages_->addWidget(new SeedboxPage(daemon_, preferences_, [this](int id) { reveal(id); }));
    pages_->addWidget(new PatronPage(daemon_, preferences_));
    pages_->addWidget(rss_page(daemon_, [this](QString const& link) { intake_->take({link}); }));
    pages_->addWidget(log_page(daemon_));
    help_ = new HelpPage;
    pages_->addWidget(help_);
    connect(browse, &BrowsePage::download_wanted, this,
            [this](QString const& link) { intake_->take(sources_in(link)); });
    connect(browse, &BrowsePage::torrent_wanted, this, &MainWindow::reveal);
    notices_ = panel(column({link_notice_, refusal_, import_offer_}), 8);
    notices_->setObjectName("sheet");

    splitter_ = new QSplitter;
    splitter_->addWidget(sidebar_);
    splitter_->addWidget(panel(column({notices_, {pages_, 1}}, 0)));
    splitter_->setHandleWidth(1);
    splitter_->setChildrenCollapsible(false);
    splitter_->setStretchFactor(1, 1);

    splitter_->setSizes({letters(27), letters(150)});
    splitter_->restoreState(preferences_.value("layout/sidebar").toByteArray());
    setCentralWidget(splitter_);
    if (!restoreGeometry(preferences_.value("layout/window").toByteArray())) {
        resize(QSize(letters(186), fontMetrics().height() * 50).boundedTo(screen()->availableSize() * 0.96));
    }
}

void MainWindow::add_actions() {
    auto* const file = menuBar()->addMenu(tr("&File"));
    auto* const add = file->addAction(icon(Glyph::add), tr("&Add Torrent File…"), QKeySequence::Open, intake_,
                                      &Intake::ask_for_files);
    auto* const link =
        file->addAction(icon(Glyph::link), tr("Add &Link…"), tr("Ctrl+L"), intake_, &Intake::ask_for_link);
    auto* const pasting = file->addAction(tr("Add from &Clipboard"), QKeySequence::Paste, this, &MainWindow::paste);
    auto* const share = file->addAction(icon(Glyph::share), tr("&Share Files…"), QKeySequence::New, this,
                                        [this] { open_sharing(this, daemon_); });
    auto* const importing =
        file->addAction(tr("&Import from Another Client…"), this, [this] { open_import(this, daemon_); });
    file->addSeparator();
    auto* const resume_all = file->addAction(tr("&Resume All"), tr("Ctrl+Shift+S"), this, [this] {
        daemon_.change(api::Act<api::Action::start>{api::Selection::all()});
    });
    auto* const pause_all = file->addAction(tr("&Pause All"), tr("Ctrl+Shift+P"), this, [this] {
        daemon_.change(api::Act<api::Action::stop>{api::Selection::all()});
    });
    auto* const slow = file->addAction(icon(Glyph::gauge), tr("Slow &Mode"), this, [this](bool on) {
        daemon_.change(api::ChangeSettings().set(&api::Settings::alt_speed_enabled, on));
    });
    slow->setCheckable(true);
    slow->setToolTip(tr("Slow mode: use the lower speed limits of the settings"));
    connect(&daemon_, &DaemonMirror::refreshed, slow,
            [this, slow] { slow->setChecked(daemon_.facts().alt_speed_active); });
    file->addSeparator();
    file->addAction(tr("Connect to a &Daemon…"), this, [this] { open_daemon_choice(this, daemon_, preferences_); });
    file->addAction(icon(Glyph::bank), tr("Manage a &Bank…"), this, &MainWindow::manage_bank);
    auto* const settings = file->addAction(icon(Glyph::settings), tr("S&ettings…"), tr("Ctrl+,"), this, [this] {
        open_settings(this, daemon_, preferences_, SettingsPage::desktop);
    });
    file->addSeparator();
    auto* const leave = file->addAction(tr("&Quit"), tr("Ctrl+Q"), this, &MainWindow::quit);
    online_actions_ = {add, link, pasting, share, importing, resume_all, pause_all, slow};

    auto const* const selection =
        new TorrentActions(daemon_, preferences_, torrents_->list(), *menuBar()->addMenu(tr("&Torrent")));
    add_view_menu();
    add_help_menu();

    add->setIconText(tr("Add file"));
    link->setIconText(tr("Add link"));
    share->setIconText(tr("Share"));
    slow->setIconText(tr("Slow mode"));
    tools_ = addToolBar(tr("Tools"));
    tools_->setMovable(false);
    tools_->setIconSize({18, 18});
    tools_->addActions({add, link, share});
    tools_->addSeparator();
    tools_->addActions(selection->main_actions());
    auto* const searching = panel(row({stretch, {search_, 1000}}));
    searching->layout()->setContentsMargins(8, 0, 8, 0);
    searching->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    tools_->addWidget(searching);
    tools_->addAction(settings);
    setStatusBar(new StatusBar(daemon_, preferences_, slow));

    auto* const come_back = new QAction(tr("Show Quid"), this);
    connect(come_back, &QAction::triggered, this, [this] { take({}); });
    new Tray(*this, daemon_, *community_, preferences_, {come_back, resume_all, pause_all, slow, leave});
}

void MainWindow::add_view_menu() {
    auto* const view = menuBar()->addMenu(tr("&View"));
    view->addAction(icon(Glyph::list), tr("&Torrents"), tr("Ctrl+1"), this, [this] {
        sidebar_->show_group(StateGroup::all);
        torrents_->list().setFocus();
    });
    auto const add_view = [&](Glyph glyph, QString const& title, QKeySequence const& keys, View shown) {
        view->addAction(icon(glyph), title, keys, this, [this, shown] { sidebar_->show_view(shown); });
    };
    add_view(Glyph::wallet, tr("&Wallet"), tr("Ctrl+2"), View::wallet);
    add_view(Glyph::compass, tr("&Browse"), tr("Ctrl+3"), View::browse);
    add_view(Glyph::sprout, tr("S&eedbox"), tr("Ctrl+4"), View::seedbox);
    add_view(Glyph::heart, tr("&Patron"), tr("Ctrl+5"), View::patron);
    add_view(Glyph::feed, tr("&RSS"), tr("Ctrl+6"), View::rss);
    add_view(Glyph::text, tr("&Log"), tr("Ctrl+7"), View::log);
    view->addAction(icon(Glyph::search), tr("&Search"), QKeySequence::Find, this, [this] {
        auto* const own = pages_->currentWidget()->findChild<QLineEdit*>();
        auto* const box = sidebar_->view() == View::torrents || own == nullptr ? search_ : own;
        box->setFocus();
        box->selectAll();
    });
    view->addSeparator();
    static constexpr Switch details_shown{"layout/details-shown", true};
    auto* const details = view->addAction(tr("&Details"), tr("Ctrl+I"), this, [this](bool shown) {
        preferences_.turn(details_shown, shown);
        torrents_->show_details(shown);
    });
    details->setCheckable(true);
    details->setChecked(preferences_.is_on(details_shown));
    torrents_->show_details(details->isChecked());
    torrents_->list().offer_columns(*view->addMenu(tr("&Columns")));
}

void MainWindow::add_help_menu() {
    auto* const help = menuBar()->addMenu(tr("&Help"));
    auto const add_topic = [&](QString const& title, char const* link) {
        return help->addAction(title, this, [this, link] {
            sidebar_->show_view(View::help);
            help_->follow(QUrl(link));
        });
    };
    auto* const manual = add_topic(tr("&Manual"), "desktop.md");
    manual->setShortcut(Qt::Key_F1);
    manual->setIcon(icon(Glyph::help));
    add_topic(tr("&Keys"), "desktop.md#keys");
    add_topic(tr("&Troubleshooting"), "troubleshooting.md");
    help->addSeparator();
    help->addAction(tr("&About Quid"), this, [this] { open_about(this); });
}

void MainWindow::stay_in_background() {
    if (!QSystemTrayIcon::isSystemTrayAvailable()) {
        showMinimized();
    }
}

void MainWindow::take(QStringList const& sources) {
    setWindowState(windowState() & ~Qt::WindowMinimized);
    show();
    raise();
    activateWindow();
    intake_->take(sources);
}

void MainWindow::reveal(int id) {
    search_->clear();
    sidebar_->show_group(StateGroup::all);
    torrents_->reveal(id);
}

/// A member without torrents starts at the catalogue, and not at an empty list.
void MainWindow::greet_member() {
    bool const is_member = daemon_.wallet().member;
    if (!std::exchange(has_greeted_, is_member) && is_member && daemon_.torrents().empty() &&
        sidebar_->view() == View::torrents) {
        sidebar_->show_view(View::browse);
    }
}

void MainWindow::show_view() {
    auto const view = sidebar_->view();
    if (view != View::torrents) {
        // Keys and buttons must not act on torrents that are out of sight.
        torrents_->list().clearSelection();
        sidebar_->setFocus();
    }
    // These have a search of their own.
    search_->setVisible(view != View::browse && view != View::rss && view != View::log && view != View::help);
    pages_->setCurrentIndex(static_cast<int>(view));
    if (view != View::torrents) {
        return;
    }
    auto filter = sidebar_->filter();
    filter.words = search_key(search_->text()).split(' ', Qt::SkipEmptyParts);
    torrents_->set_filter(filter);
}

void MainWindow::show_link() {
    auto const cause = sentence(daemon_.problem());
    if (daemon_.can_start_daemon()) {
        link_notice_->say(tr("The daemon is not running, so nothing is downloaded or shared. %1").arg(cause),
                          Tone::danger, tr("Start it"), [this] { daemon_.start_daemon(); });
    } else if (daemon_.link() == LinkState::lost) {
        link_notice_->say(tr("The daemon cannot be reached, and Quid keeps trying. %1").arg(cause), Tone::danger,
                          tr("Choose another…"), [this] { open_daemon_choice(this, daemon_, preferences_); });
    } else {
        auto const store_error = QString::fromStdString(daemon_.facts().store_error);
        link_notice_->say(store_error.isEmpty() ? QString()
                                                : tr("Changes cannot be saved. %1").arg(sentence(store_error)),
                          Tone::danger);
    }
    notices_->setVisible(!link_notice_->isHidden() || !refusal_->isHidden() || !import_offer_->isHidden());
    for (auto* const action : std::as_const(online_actions_)) {
        action->setEnabled(daemon_.is_connected());
    }
}

void MainWindow::manage_bank() {
    choose_folder(this, tr("Choose the bank's folder"), preferences_.value("bank-folder").toString(),
                  [this](QString const& folder) {
                      preferences_.setValue("bank-folder", folder);
                      auto* const bank = new BankWindow(this, daemon_.local_daemon().program(), folder);
                      bank->setAttribute(Qt::WA_DeleteOnClose);
                      bank->show();
                  });
}

void MainWindow::paste() {
    auto const* const contents = QGuiApplication::clipboard()->mimeData();
    auto const sources = contents != nullptr ? sources_in(*contents) : QStringList();
    if (sources.isEmpty()) {
        Q_EMIT daemon_.refused(tr("The clipboard holds no magnet link, torrent file, invite or gift."));
    }
    intake_->take(sources);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!sources_in(*event->mimeData()).isEmpty()) {
        // A file manager would delete a file whose move we accepted.
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    intake_->take(sources_in(*event->mimeData()));
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
    // A table and a search have their own use for Enter, and yet pass it on.
    bool const is_taken =
        qobject_cast<QTreeView*>(focusWidget()) != nullptr || qobject_cast<QLineEdit*>(focusWidget()) != nullptr;
    if (!is_taken && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)) {
        for (auto* const each : pages_->currentWidget()->findChildren<QPushButton*>()) {
            if (each->isVisible() && each->property("primary").toBool()) {
                each->click();
                return;
            }
        }
    }
    QMainWindow::keyPressEvent(event);
}

void MainWindow::resizeEvent(QResizeEvent* event) {
    tools_->setToolButtonStyle(width() >= letters(140) ? Qt::ToolButtonTextBesideIcon : Qt::ToolButtonIconOnly);
    QMainWindow::resizeEvent(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (qGuiApp->isSavingSession()) {
        return;
    }
    event->ignore();
    preferences_.is_on(Preferences::close_to_tray) && QSystemTrayIcon::isSystemTrayAvailable() ? hide() : quit();
}

void MainWindow::quit() {
    auto const leave = [this](bool stop_daemon) {
        if (stop_daemon) {
            daemon_.local_daemon().stop();
        }
        hide();
        QCoreApplication::exit();
    };
    bool const stops = daemon_.local_daemon().process() && !preferences_.is_on(Preferences::keep_daemon);
    if (!stops || daemon_.remote() || std::ranges::none_of(daemon_.wallet().disputes, needs_daemon)) {
        leave(stops);
        return;
    }
    take({});
    auto* const dialog = new Dialog(this, tr("Quit"));
    auto* const anyway = button(tr("Stop everything anyway"), [leave] { leave(true); }, Emphasis::link);
    dialog->arrange(
        column({heading(tr("A dispute is still open"), 1.2),
                paragraph(tr("Quid has to answer the arbiter in time, or you can lose the credits at stake. "
                             "It can go on in the background, without this window.")),
                row({anyway, stretch})}),
        tr("Go on in the background"), [leave] { leave(false); });
    dialog->open();
}

} // namespace quid::gui
