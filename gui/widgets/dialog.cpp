#include "quid/gui/widgets/dialog.hpp"

#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QShowEvent>
#include <QStyle>

namespace quid::gui {
namespace {

QFileDialog* file_chooser(QWidget* parent, QString const& title, QFileDialog::FileMode mode,
                          PathsHandler const& chosen) {
    auto* const chooser = new QFileDialog(parent, title, QDir::homePath());
    chooser->setAttribute(Qt::WA_DeleteOnClose);
    chooser->setFileMode(mode);
    QObject::connect(chooser, &QDialog::accepted, parent, [chooser, chosen] { chosen(chooser->selectedFiles()); });
    return chooser;
}

PathsHandler first_path(PathHandler const& chosen) {
    return [chosen](QStringList const& paths) { chosen(paths.value(0)); };
}

QWidget* busy_bar() {
    auto* const bar = new QProgressBar;
    bar->setRange(0, 0);
    bar->setTextVisible(false);
    bar->setFixedWidth(110);
    bar->setAccessibleName(Words::tr("Working"));
    bar->hide();
    return bar;
}

} // namespace

Dialog::~Dialog() {
    // Closing moves the focus, when this is only a widget any more.
    disconnect(focus_watch_);
}

Dialog::Dialog(QWidget* parent, QString const& title) : QDialog(parent), refusal_(new Notice), busy_(busy_bar()) {
    setWindowTitle(title);
    setAttribute(Qt::WA_DeleteOnClose);
    set_width(76);
}

void Dialog::set_width(int count) {
    constexpr int narrowest_window = 760;
    setMinimumWidth(std::min(letters(count), narrowest_window));
}

void Dialog::arrange(QLayout* body, QString const& action_text, std::function<void()> const& action,
                     Emphasis emphasis) {
    cancel_ = button(Words::tr("Cancel"), [this] { reject(); });
    action_ = button(action_text, action, emphasis);
    setLayout(column({{body, 1}, refusal_, row({busy_, stretch, cancel_, action_})}, 14));
    layout()->setContentsMargins(20, 18, 20, 16);
    prefer(emphasis == Emphasis::danger ? cancel_ : action_);
    focus_watch_ = connect(qApp, &QApplication::focusChanged, this, [this] { highlight(preferred_); });
}

void Dialog::prefer(QPushButton* chosen) {
    preferred_ = chosen;
    highlight(chosen);
}

void Dialog::highlight(QPushButton const* chosen) {
    for (auto* const each : findChildren<QPushButton*>()) {
        if (each->window() != this) {
            continue;
        }
        // Qt would move the default whenever the focus moves, also when that only leaves a field that was greyed out.
        each->setAutoDefault(false);
        each->setDefault(each == chosen);
        if (each->property("primary") != (each == chosen)) {
            each->setProperty("primary", each == chosen);
            each->style()->polish(each);
        }
    }
}

void Dialog::keyReleaseEvent(QKeyEvent* event) {
    auto const* const focused = qobject_cast<QPushButton*>(focusWidget());
    constexpr std::array moving_keys{Qt::Key_Tab,   Qt::Key_Backtab, Qt::Key_Left,
                                     Qt::Key_Right, Qt::Key_Up,      Qt::Key_Down};
    if (focused != nullptr && std::ranges::count(moving_keys, event->key()) > 0) {
        highlight(focused);
    }
    QDialog::keyReleaseEvent(event);
}

void Dialog::complain(QString const& text) {
    refusal_->say(text, Tone::danger);
    fit_height();
}

void Dialog::fit_height(Fit fit) {
    if (isVisible()) {
        layout()->activate();
        auto const needed = layout()->totalHeightForWidth(width());
        resize(width(), fit == Fit::exactly ? needed : std::max(height(), needed));
    }
}

void Dialog::showEvent(QShowEvent* event) {
    // Qt worked the first height out for a narrower window than `set_width` allows.
    if (!event->spontaneous() && layout()->hasHeightForWidth()) {
        resize(width(), layout()->totalHeightForWidth(width()));
    }
    QDialog::showEvent(event);
}

void Dialog::set_busy(bool busy) {
    busy_->setVisible(busy);
    action_->setEnabled(!busy);
    if (busy) {
        complain({});
    }
}

QLineEdit* ask_text(QWidget* parent, QString const& title, QString const& question, QString const& action_text,
                    std::function<void(Dialog&, QString const&)> const& entered) {
    auto* const dialog = new Dialog(parent, title);
    auto* const field = line_edit(title);
    dialog->arrange(column({paragraph(question), field, stretch}), action_text, [=] {
        if (auto const text = field->text().trimmed(); !text.isEmpty()) {
            entered(*dialog, text);
        }
    });
    dialog->open();
    return field;
}

Dialog* confirm(QWidget* parent, QString const& title, QString const& consequence, QString const& action_text,
                std::function<void(Dialog&)> const& agreed, Emphasis emphasis) {
    auto* const dialog = new Dialog(parent, title);
    dialog->set_width(64);
    dialog->arrange(
        column({heading(title, 1.15), paragraph(consequence), stretch}), action_text,
        [dialog, agreed] { agreed(*dialog); }, emphasis);
    dialog->open();
    return dialog;
}

Dialog* show_secret_link(QWidget* parent, Glyph glyph, QString const& title, QString const& advice,
                         std::string const& link) {
    auto* const dialog = new Dialog(parent, title);
    auto* const field = line_edit(Words::tr("Link"));
    field->setReadOnly(true);
    field->setText(one_line(link));
    field->setCursorPosition(0);
    auto* const story = row({column({new Picture(icon(glyph, Tone::accent), 44), stretch}),
                             {column({heading(title, 1.3), paragraph(advice, Tone::muted), stretch}, 4), 1}},
                            16);
    auto* const copy = copy_button(Words::tr("Copy"), [field] { return field->text(); });
    dialog->arrange(column({story, row({{field, 1}, copy})}, 14), Words::tr("Done"), [dialog] { dialog->accept(); });
    dialog->cancel_button()->hide();
    copy->setIcon({});
    dialog->prefer(copy);
    copy->setFocus();
    dialog->open();
    return dialog;
}

void choose_files(QWidget* parent, QString const& title, QString const& filter, PathsHandler const& chosen) {
    auto* const chooser = file_chooser(parent, title, QFileDialog::ExistingFiles, chosen);
    chooser->setNameFilter(filter);
    chooser->open();
}

void choose_file(QWidget* parent, QString const& title, PathHandler const& chosen) {
    file_chooser(parent, title, QFileDialog::ExistingFile, first_path(chosen))->open();
}

void choose_folder(QWidget* parent, QString const& title, QString const& start, PathHandler const& chosen) {
    auto* const chooser = file_chooser(parent, title, QFileDialog::Directory, first_path(chosen));
    chooser->setOption(QFileDialog::ShowDirsOnly);
    if (!start.isEmpty()) {
        chooser->setDirectory(start);
    }
    chooser->open();
}

void choose_new_file(QWidget* parent, QString const& title, QString const& name, PathHandler const& chosen) {
    auto* const chooser = file_chooser(parent, title, QFileDialog::AnyFile, first_path(chosen));
    chooser->setAcceptMode(QFileDialog::AcceptSave);
    chooser->setDefaultSuffix(name.section('.', -1));
    chooser->selectFile(name);
    chooser->open();
}

Result<> save_file(QString const& path, QByteArray const& contents, Readers readers) {
    return write_file(path.toStdString(), as_bytes(std::string_view(contents.constData(), contents.size())), readers);
}

QLayout* folder_row(DaemonMirror const& daemon, QLineEdit* field) {
    auto* const contents = row({{field, 1}});
    if (!daemon.remote()) {
        contents->addWidget(button(Words::tr("Choose…"), [field] {
            choose_folder(field->window(), field->accessibleName(), field->text(), [field](QString const& path) {
                field->setText(path);
                Q_EMIT field->editingFinished();
            });
        }));
    }
    return contents;
}

} // namespace quid::gui
