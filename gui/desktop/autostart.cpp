#include "quid/gui/desktop/autostart.hpp"

#include "quid/gui/widgets/dialog.hpp"

#include <QDir>
#include <QFile>
#include <QRegularExpression>
#include <QStandardPaths>

namespace quid::gui {
namespace {

QString autostart_entry() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/autostart/quid-gui.desktop";
}

/// A word of an Exec line is escaped twice: as an argument, and then as the value of a key.
QString exec_word(std::filesystem::path const& path) {
    auto word = QString::fromStdString(path).replace(QRegularExpression(R"((["`$\\]))"), R"(\\1)");
    return '"' + word.replace('\\', R"(\\)").replace('\n', R"(\n)").replace('%', "%%") + '"';
}

QString folder_option(LocalDaemon const& daemon) {
    return " --dir " + exec_word(daemon.folder());
}

} // namespace

bool starts_at_login(LocalDaemon const& daemon) {
    // The desktop's own settings switch an entry off by adding a line to it.
    static QRegularExpression const switched_off(R"(^(Hidden\s*=\s*true|X-GNOME-Autostart-enabled\s*=\s*false))",
                                                 QRegularExpression::MultilineOption);
    QFile file(autostart_entry());
    auto const entry = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    return entry.contains(folder_option(daemon)) && !entry.contains(switched_off);
}

Result<> set_start_at_login(LocalDaemon const& daemon, bool on) {
    auto const path = autostart_entry();
    if (!on) {
        return QFile::remove(path) || !QFile::exists(path) ? Result<>() : file_error("remove", path.toStdString());
    }
    auto const program = daemon.program().parent_path() / "quid-gui";
    auto const command =
        exec_word(program) + " --background" + folder_option(daemon) + (daemon.is_isolated() ? " --isolated" : "");
    QDir().mkpath(QFileInfo(path).path());
    auto const entry = "[Desktop Entry]\nType=Application\nName=Quid\nIcon=quid\nExec=" + command + '\n';
    return save_file(path, entry.toUtf8(), Readers::everyone);
}

} // namespace quid::gui
