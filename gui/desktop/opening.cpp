#include "quid/gui/desktop/opening.hpp"

#include "quid/gui/widgets/dialog.hpp"

#include <QDesktopServices>
#include <QFileInfo>
#include <QMimeDatabase>
#include <QRegularExpression>
#include <QUrl>

namespace quid::gui {
namespace {

bool is_only_shown(QMimeType const& type) {
    // An SVG picture can hold a script.
    static QRegularExpression const shown(QRegularExpression::anchoredPattern(
        R"((video|audio)/.*|image/(?!svg).*|text/(plain|vtt|x-nfo|x-ssa)|)"
        R"(application/(pdf|epub\+zip|ogg|zip|vnd\.rar|x-7z-compressed|x-matroska|x-subrip|vnd\.comicbook.*))"));
    return shown.match(type.name()).hasMatch();
}

bool is_harmless(QFileInfo const& file) {
    QMimeDatabase const types;
    auto const contents = types.mimeTypeForFile(file, QMimeDatabase::MatchContent);
    // Being executable says nothing, as every file on an NTFS drive is. A program is told by its first bytes.
    return is_only_shown(types.mimeTypeForFile(file, QMimeDatabase::MatchExtension)) &&
           (contents.isDefault() || is_only_shown(contents));
}

} // namespace

void open_download(QWidget* parent, DaemonMirror& daemon, QString const& path) {
    QFileInfo const file(path);
    auto const name = excerpt(file.fileName().toStdString(), 120);
    auto const hand_over = [&daemon, path, name] {
        if (!QDesktopServices::openUrl(QUrl::fromLocalFile(path))) {
            Q_EMIT daemon.refused(Words::tr("No program was found to open “%1”.").arg(name));
        }
    };
    if (!file.exists()) {
        Q_EMIT daemon.refused(Words::tr("“%1” is not on the disk.").arg(name));
    } else if (file.isDir() || is_harmless(file)) {
        hand_over();
    } else {
        confirm(parent, Words::tr("This may be a program"),
                Words::tr("Opening “%1” may run it, and it could then do anything that you can, such as spend your "
                          "credits. Open it only if you trust whoever made it.")
                    .arg(name),
                Words::tr("Open anyway"), [hand_over](Dialog& dialog) {
                    dialog.accept();
                    hand_over();
                });
    }
}

} // namespace quid::gui
