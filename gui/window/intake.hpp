// Everything that is handed to the window: by a dialog, the clipboard, a drop or the command line.
#pragma once

#include "quid/gui/dialogs/add_dialog.hpp"
#include "quid/gui/link/preferences.hpp"
#include "quid/gui/look/words.hpp"

class QMimeData;

namespace quid::gui {

/// The files, links and invites in what was pasted or dropped. Other text is left out.
[[nodiscard]] QStringList sources_in(QMimeData const& data);
[[nodiscard]] QStringList sources_in(QString const& text);

/// Shows one dialog at a time, and waits for the daemon if it must.
class Intake : public QObject {
    Q_DECLARE_TR_FUNCTIONS(Intake)

public:
    /// `reveal` shows a torrent in the list.
    Intake(QWidget& window, DaemonMirror& daemon, Preferences& preferences, std::function<void(int id)> reveal);

    /// Each is a torrent file's path or URL, a magnet link, an info hash, an invite link, or a folder to share.
    void take(QStringList const& sources);
    void ask_for_files();
    void ask_for_link();

private:
    void next();
    void wait_for(QDialog* dialog);
    void carry_on();
    void inspect(QString const& source);
    void offer(QString const& source, Result<Candidate> const& outcome);
    void follow(Addition const& addition);
    void merge_duplicate(Candidate const& duplicate);
    void review_magnets();

    QWidget& window_;
    DaemonMirror& daemon_;
    Preferences& preferences_;
    std::function<void(int)> reveal_;
    QStringList queue_;
    /// Magnet links whose files and cost have not arrived yet.
    std::vector<Addition> blind_;
    bool busy_ = false;
};

} // namespace quid::gui
