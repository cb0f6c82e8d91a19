#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QDialog>

namespace quid::gui {

/// Opens without blocking, and deletes itself when it closes. A refusal appears inside it, so nothing typed is lost.
class Dialog : public QDialog {
public:
    Dialog(QWidget* parent, QString const& title);
    ~Dialog() override;

    /// Lays out `body` above the refusal, a Cancel button and the button that runs `action`.
    void arrange(QLayout* body, QString const& action_text, std::function<void()> const& action,
                 Emphasis emphasis = Emphasis::primary);
    /// Chooses the button that Enter presses, which is the only one that is highlighted. Tab takes both along.
    void prefer(QPushButton* chosen);
    void complain(QString const& text);
    void set_busy(bool busy);
    /// Sends a change. Once the daemon has made it, the dialog closes and `done` gets the reply.
    template <api::Request Request>
    void submit(DaemonMirror& daemon, Request const& request,
                std::function<void(api::ReplyTo<Request> const&)> const& done = {}) {
        set_busy(true);
        daemon.connection().order(request, this, [this, &daemon, done](auto const& reply) {
            set_busy(false);
            daemon.refresh_soon();
            reply ? accept() : complain(sentence(reply.error()));
            if (reply && done) {
                done(*reply);
            }
        });
    }

    [[nodiscard]] QPushButton* action_button() const { return action_; }
    [[nodiscard]] QPushButton* cancel_button() const { return cancel_; }
    /// In letters.
    void set_width(int count);
    enum class Fit : std::uint8_t { at_least, exactly };
    /// Makes room for wrapped text, which Qt does not do by itself.
    void fit_height(Fit fit = Fit::at_least);

private:
    void showEvent(QShowEvent* event) override;
    void keyReleaseEvent(QKeyEvent* event) override;
    void highlight(QPushButton const* chosen);

    Notice* refusal_;
    QWidget* busy_;
    QPushButton* action_ = nullptr;
    QPushButton* cancel_ = nullptr;
    QPushButton* preferred_ = nullptr;
    QMetaObject::Connection focus_watch_;
};

/// Asks for one line. `entered` gets it without the spaces around it, and closes the dialog or complains.
QLineEdit* ask_text(QWidget* parent, QString const& title, QString const& question, QString const& action_text,
                    std::function<void(Dialog&, QString const&)> const& entered);

/// Says what an action will do. `agreed` closes the dialog or complains.
Dialog* confirm(QWidget* parent, QString const& title, QString const& consequence, QString const& action_text,
                std::function<void(Dialog&)> const& agreed, Emphasis emphasis = Emphasis::danger);
/// Shows a link that is worth money, for the user to copy.
Dialog* show_secret_link(QWidget* parent, Glyph glyph, QString const& title, QString const& advice,
                         std::string const& link);

using PathsHandler = std::function<void(QStringList const&)>;
using PathHandler = std::function<void(QString const&)>;

void choose_files(QWidget* parent, QString const& title, QString const& filter, PathsHandler const& chosen);
void choose_file(QWidget* parent, QString const& title, PathHandler const& chosen);
void choose_folder(QWidget* parent, QString const& title, QString const& start, PathHandler const& chosen);
/// Suggests `name` in the home folder, and asks before a file is replaced.
void choose_new_file(QWidget* parent, QString const& title, QString const& name, PathHandler const& chosen);

/// Writes the file whole or not at all.
[[nodiscard]] Result<> save_file(QString const& path, QByteArray const& contents, Readers readers);

/// `field` with a button that chooses a folder, which a remote daemon's folders cannot have.
[[nodiscard]] QLayout* folder_row(DaemonMirror const& daemon, QLineEdit* field);

} // namespace quid::gui
