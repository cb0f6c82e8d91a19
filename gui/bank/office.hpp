// The operator's way to a bank on this machine.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

#include <QObject>
#include <QStringList>

#include <functional>

namespace quid::gui {

class Dialog;

/// Runs `quid bank ...` on one folder, with no shell and without waiting. A handler runs only if its `receiver` still
/// exists, and a command goes on without it.
class Office : public QObject {
    Q_OBJECT

public:
    using Output = std::function<void(std::string const&)>;

    Office(QString program, QString folder) : program_(std::move(program)), folder_(std::move(folder)) {}

    [[nodiscard]] QString const& folder() const { return folder_; }

    /// `handler` gets what the command printed, or its complaint.
    void run(QStringList const& words, QObject* receiver,
             std::function<void(Result<std::string> const&)> const& handler);

    /// Adds --json. A failure is signalled.
    template <class Reply>
    void read(QStringList words, QObject* receiver, std::function<void(Reply const&)> const& handler) {
        run(words << "--json", receiver, [this, handler](Result<std::string> const& output) {
            auto const reply = output.and_then(api::parse_output<Reply>);
            if (reply) {
                handler(*reply);
            } else {
                Q_EMIT failed(QString::fromStdString(reply.error().message));
            }
        });
    }

    /// Makes a dialog's change, and closes it or shows the refusal in it. Without `done`, the output is announced.
    void submit(Dialog& dialog, QStringList const& words, Output const& done = {});

Q_SIGNALS:
    void changed();
    void announced(QString const& news);
    void failed(QString const& reason);

private:
    QString program_;
    QString folder_;
};

/// One word, so that a value which starts with a dash is not taken for another option.
[[nodiscard]] QString option(char const* name, QString const& value);
[[nodiscard]] QString option(char const* name, std::int64_t value);
[[nodiscard]] QString option(char const* name, std::chrono::seconds value);

} // namespace quid::gui
