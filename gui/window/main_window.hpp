#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"

#include <QCoreApplication>
#include <QMainWindow>

class QLineEdit;
class QSplitter;
class QStackedWidget;
class QToolBar;

namespace quid::gui {

class CommunityWatch;
class HelpPage;
class Intake;
class Notice;
class Sidebar;
class TorrentsPage;

class MainWindow : public QMainWindow {
    Q_DECLARE_TR_FUNCTIONS(MainWindow)

public:
    /// Both must outlive the window.
    MainWindow(DaemonMirror& daemon, Preferences& preferences);
    ~MainWindow() override;

    /// Comes to the front, and deals with files and links as Intake does.
    void take(QStringList const& sources);
    /// For a start at login: in the tray, or minimised if there is none.
    void stay_in_background();

private:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

    void lay_out();
    void add_actions();
    void add_view_menu();
    void add_help_menu();
    void reveal(int id);
    void greet_member();
    void show_view();
    void show_link();
    void manage_bank();
    void paste();
    void quit();

    DaemonMirror& daemon_;
    Preferences& preferences_;
    CommunityWatch* community_;
    Intake* intake_;
    Sidebar* sidebar_;
    QLineEdit* search_;
    Notice* link_notice_;
    Notice* refusal_;
    Notice* import_offer_;
    QToolBar* tools_ = nullptr;
    HelpPage* help_ = nullptr;
    QWidget* notices_ = nullptr;
    QSplitter* splitter_ = nullptr;
    QStackedWidget* pages_ = nullptr;
    TorrentsPage* torrents_ = nullptr;
    bool has_greeted_ = false;
    /// They are greyed out without a daemon.
    QList<QAction*> online_actions_;
};

} // namespace quid::gui
