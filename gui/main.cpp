#include "quid/gui/bank/bank_window.hpp"
#include "quid/gui/look/words.hpp"
#include "quid/gui/window/intake.hpp"
#include "quid/gui/window/main_window.hpp"
#include "quid/gui/window/single_instance.hpp"

#include <QApplication>
#include <QCommandLineParser>
#include <QFileInfo>
#include <QLibraryInfo>
#include <QStandardPaths>
#include <QTranslator>

#include <iostream>

namespace quid::gui {
namespace {

void install_translations() {
    auto const ours = QStandardPaths::locate(QStandardPaths::GenericDataLocation, "quid/translations",
                                             QStandardPaths::LocateDirectory);
    for (auto const& [name, folder] :
         {std::pair("qtbase", QLibraryInfo::path(QLibraryInfo::TranslationsPath)), {"quid", ours}}) {
        auto* const translator = new QTranslator(qApp);
        if (!folder.isEmpty() && translator->load(QLocale(), name, "_", folder)) {
            QCoreApplication::installTranslator(translator);
        }
    }
}

/// Paths become absolute, because the window that takes them may run in another folder.
QStringList sources_of(QStringList const& arguments) {
    QStringList sources;
    for (auto const& argument : arguments) {
        auto const links = QFileInfo::exists(argument) ? QStringList() : sources_in(argument);
        sources.append(links.isEmpty() ? QStringList(QFileInfo(argument).absoluteFilePath()) : links);
    }
    return sources;
}

int run_window(Launch const& launch, QStringList const& sources, bool in_background) {
    if (auto const made = make_private_folder(launch.folder); !made) {
        std::cerr << "quid-gui: " << made.error().message << '\n';
        return 1;
    }
    if (hand_over(launch.folder, sources)) {
        return 0;
    }
    Preferences preferences(launch.folder);
    apply_theme(preferences.value("theme").toString());
    DaemonMirror daemon(launch);
    MainWindow window(daemon, preferences);
    listen_for_handovers(launch.folder, window, [&](QStringList const& more) { window.take(more); });
    daemon.open(preferences.is_on(Preferences::use_remote) ? preferences.remote() : std::nullopt);
    in_background&& sources.isEmpty() ? window.stay_in_background() : window.take(sources);
    return QApplication::exec();
}

int run_bank_window(Launch const& launch, QString const& folder) {
    // Qt would make a missing folder one that others can read, and a wallet may come to live in it.
    apply_theme(QFileInfo::exists(launch.folder.c_str()) ? Preferences(launch.folder).value("theme").toString()
                                                         : QString());
    BankWindow window(nullptr, launch.program, folder);
    QApplication::setQuitOnLastWindowClosed(true);
    window.show();
    return QApplication::exec();
}

int run_program(int argc, char** argv) {
    QCommandLineParser parser;
    parser.setApplicationDescription("The desktop client of Quid, a BitTorrent client in which seeding pays.");
    parser.addOptions({{{"h", "help"}, "Show this help."},
                       {"version", "Show the version."},
                       {"dir", "The folder of the daemon and its wallet.", "folder", rpc::default_folder().c_str()},
                       {"bank", "Open only the operator's window, on the bank in this folder.", "folder"},
                       {"background", "Start in the tray, as at login."},
                       {"isolated", "If a daemon has to be started, keep it to loopback."}});
    parser.addPositionalArgument("torrents", "Torrent files, magnet links, or an invite or gift link.",
                                 "[torrents...]");

    // Help needs no display.
    parser.parse({argv, argv + argc});
    if (parser.isSet("help") || parser.isSet("version")) {
        QCoreApplication const console(argc, argv);
        std::cout << (parser.isSet("help") ? parser.helpText().toStdString() : "quid-gui " QUID_VERSION "\n");
        return 0;
    }
    QApplication const application(argc, argv);
    QApplication::setDesktopFileName("quid-gui");
    QApplication::setQuitOnLastWindowClosed(false);
    install_translations();
    if (!parser.parse(QApplication::arguments())) {
        std::cerr << "quid-gui: " << parser.errorText().toStdString() << " See quid-gui --help.\n";
        return 2;
    }
    Launch const launch{(QApplication::applicationDirPath() + "/quid").toStdString(),
                        std::filesystem::absolute(parser.value("dir").toStdString()), parser.isSet("isolated")};
    return parser.isSet("bank")
               ? run_bank_window(launch, parser.value("bank"))
               : run_window(launch, sources_of(parser.positionalArguments()), parser.isSet("background"));
}

} // namespace
} // namespace quid::gui

int main(int argc, char** argv) {
    return quid::gui::run_program(argc, argv);
}
