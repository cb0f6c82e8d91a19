#include "quid/gui/bank/office.hpp"

#include "quid/gui/widgets/dialog.hpp"

#include <QPointer>
#include <QProcess>
#include <QPushButton>
#include <QRegularExpression>

namespace quid::gui {
namespace {

Result<std::string> outcome_of(QProcess& process) {
    if (process.exitStatus() == QProcess::CrashExit) {
        return fail("the command was cut off, so check whether it took effect");
    }
    if (process.exitCode() == 0) {
        return process.readAllStandardOutput().toStdString();
    }
    // The log may come before the complaint. What is said of the command line means nothing in a window.
    static QRegularExpression const of_command_line("^quid: (--[a-z-]+: )?| \\(see `quid [^`]*`\\)$");
    auto complaint = QString::fromUtf8(process.readAllStandardError()).trimmed().section('\n', -1);
    return fail("{}", complaint.remove(of_command_line).toStdString());
}

} // namespace

void Office::run(QStringList const& words, QObject* receiver,
                 std::function<void(Result<std::string> const&)> const& handler) {
    auto* const process = new QProcess(QCoreApplication::instance());
    process->setStandardInputFile(QProcess::nullDevice());
    connect(process, &QProcess::finished, receiver, [process, handler] { handler(outcome_of(*process)); });
    connect(process, &QProcess::finished, process, &QObject::deleteLater);
    connect(process, &QProcess::errorOccurred, receiver, [process, handler](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            process->deleteLater();
            handler(fail("cannot run {}: {}", process->program().toStdString(), process->errorString().toStdString()));
        }
    });
    process->start(program_, QStringList("bank") << words << option("--dir", folder_));
}

void Office::submit(Dialog& dialog, QStringList const& words, Output const& done) {
    dialog.set_busy(true);
    // Closing the dialog does not stop the command, so its outcome is told all the same.
    dialog.cancel_button()->setEnabled(false);
    run(words, this, [this, asker = QPointer(&dialog), done](Result<std::string> const& output) {
        if (asker && asker->isVisible()) {
            asker->set_busy(false);
            asker->cancel_button()->setEnabled(true);
            output ? asker->accept() : asker->complain(sentence(output.error()));
        } else if (!output) {
            Q_EMIT failed(QString::fromStdString(output.error().message));
        }
        if (output) {
            Q_EMIT changed();
            done ? done(*output) : Q_EMIT announced(QString::fromStdString(*output).simplified());
        }
    });
}

QString option(char const* name, QString const& value) {
    return name + ('=' + value);
}

QString option(char const* name, std::int64_t value) {
    return option(name, QString::number(value));
}

QString option(char const* name, std::chrono::seconds value) {
    return option(name, QString::number(value.count()) + 's');
}

} // namespace quid::gui

#include "moc_office.cpp"
