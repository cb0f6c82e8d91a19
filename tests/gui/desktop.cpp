#include "desktop.hpp"

#include "audit.hpp"
#include "quid/gui/bank/bank_window.hpp"
#include "quid/gui/look/theme.hpp"

#include <QAbstractButton>
#include <QAction>
#include <QClipboard>
#include <QDropEvent>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QPointer>
#include <QTabBar>
#include <QtTest/qtest_widgets.h>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>
#include <sys/wait.h>

namespace quid::test {
namespace {

template <class Widget>
Widget& await_widget(Desktop& desktop, QString const& wanted, std::function<bool(Widget const&)> const& fits) {
    Widget* found = nullptr;
    bool const appeared = soon([&] {
        for (auto* const widget : desktop.front().findChildren<Widget*>()) {
            found = widget->isVisible() && fits(*widget) ? widget : found;
        }
        return found != nullptr;
    });
    if (!appeared) {
        FAIL("there is no \"" << wanted << "\" beside:\n" << desktop.text());
    }
    return *found;
}

/// A button that has only just appeared may be too small to hit.
bool is_laid_out(QWidget const& button) {
    return button.width() > 8 && button.height() >= button.fontMetrics().height();
}

bool is_in_header(QWidget const* part) {
    return part != nullptr && (part->inherits("QHeaderView") || is_in_header(part->parentWidget()));
}

/// For looking through every view: with QUID_PICTURES=FOLDER, each that a test checks is saved there in both palettes.
void photograph(QWidget& view) {
    static int taken = 0;
    auto const folder = qEnvironmentVariable("QUID_PICTURES");
    if (folder.isEmpty()) {
        return;
    }
    ++taken;
    for (auto const* const theme : {"dark", "light"}) {
        gui::apply_theme(theme);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
        REQUIRE(view.grab().save(QString("%1/%2-%3.png").arg(folder, QString::number(taken), theme)));
    }
}

/// Rows fold as they learn their widths, which takes the layouts a few rounds.
void settle_layouts() {
    for (int round = 0; round < 8; ++round) {
        QCoreApplication::processEvents();
    }
}

void audit_narrowly(QWidget& view) {
    QPointer const alive(&view);
    auto const size = view.size();
    if (qobject_cast<QDialog*>(&view) == nullptr) {
        view.resize(narrow_width, 700);
    }
    QStringList faults;
    // News from the daemon may just have changed a text, which is laid out a moment later.
    std::ignore = soon([&] {
        settle_layouts();
        faults = alive ? cut_off_parts(view) + misleading_buttons(view) + stray_words(view) : QStringList();
        return faults.isEmpty();
    });
    REQUIRE(alive);
    INFO("in " << view.windowTitle());
    CHECK(faults.join('\n') == QString());
    if (qobject_cast<QDialog*>(&view) == nullptr) {
        photograph(view);
        view.resize(size);
        settle_layouts();
    }
}

} // namespace

Screen::Screen() {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // That platform warns of each thing that it lacks, such as a tray.
    qputenv("QT_LOGGING_RULES", "default.warning=false;qt.core.qobject.connect=false");
    qputenv("XDG_RUNTIME_DIR", runtime_.path().c_str());
    qputenv("XDG_CONFIG_HOME", runtime_.path().c_str());
    application_.emplace(count_, words_.data());
    QLocale::setDefault(QLocale(QLocale::English, QLocale::UnitedKingdom));
    // The sheet of an earlier application outlives it, and would keep this one from getting our style.
    application_->setStyleSheet({});
    gui::apply_theme("light");
}

bool soon(std::function<bool()> const& condition) {
    return QTest::qWaitFor(condition, static_cast<int>(patience / std::chrono::milliseconds(1)));
}

Desktop::Desktop(std::filesystem::path const& folder, Visit visit)
    : preferences_(folder), mirror_({quid_program(), folder, true}), window_(mirror_, preferences_) {
    if (visit == Visit::later) {
        preferences_.turn(gui::Preferences::welcomed, true);
    }
    mirror_.open(std::nullopt);
    window_.take({});
    window_.resize(1300, 800);
}

Desktop::~Desktop() {
    if (auto const process = mirror_.local_daemon().process()) {
        kill(*process, SIGKILL);
        waitpid(*process, nullptr, 0);
    }
}

void Desktop::await_daemon() {
    REQUIRE(soon([&] { return mirror_.is_connected(); }));
}

QWidget& Desktop::front() {
    if (auto* const dialog = QApplication::activeModalWidget()) {
        return *dialog;
    }
    for (auto* const each : QApplication::topLevelWidgets()) {
        if (each->isVisible() && dynamic_cast<gui::BankWindow*>(each) != nullptr) {
            return *each;
        }
    }
    return window_;
}

QString Desktop::text() {
    QStringList lines;
    for (auto const* const label : front().findChildren<QLabel*>()) {
        if (label->isVisible()) {
            lines.append(label->text());
        }
    }
    return lines.join('\n');
}

void Desktop::await_text(QString const& part) {
    await_widget<QLabel>(*this, part, [&](QLabel const& label) { return label.text().contains(part); });
}

QWidget& Desktop::widget(QString const& accessible_name) {
    return await_widget<QWidget>(*this, accessible_name, [&](QWidget const& each) {
        return each.accessibleName() == accessible_name && each.isEnabled();
    });
}

QAbstractItemView& Desktop::view(QString const& accessible_name) {
    return dynamic_cast<QAbstractItemView&>(widget(accessible_name));
}

QString Desktop::contents(QString const& accessible_name) {
    auto& field = widget(accessible_name);
    return field.metaObject()->userProperty().read(&field).toString();
}

void Desktop::click(QString const& button_text) {
    auto& button = await_widget<QAbstractButton>(*this, button_text, [&](QAbstractButton const& each) {
        return each.text().remove('&').startsWith(button_text) && each.isEnabled() && is_laid_out(each);
    });
    QTest::mouseClick(&button, Qt::LeftButton, {}, {8, button.height() / 2});
}

void Desktop::type(QString const& accessible_name, QString const& text) {
    auto& field = widget(accessible_name);
    QTest::keySequence(&field, QKeySequence::SelectAll);
    QTest::keyClick(&field, Qt::Key_Backspace);
    for (auto const letter : text) {
        QTest::sendKeyEvent(QTest::Click, &field, Qt::Key_unknown, QString(letter), {});
    }
}

void Desktop::open_tab(QString const& title) {
    int index = 0;
    auto& bar = await_widget<QTabBar>(*this, title, [&](QTabBar const& each) {
        for (int at = 0; at < each.count(); ++at) {
            if (each.tabText(at).startsWith(title)) {
                index = at;
                return true;
            }
        }
        return false;
    });
    QTest::mouseClick(&bar, Qt::LeftButton, {}, bar.tabRect(index).center());
}

void Desktop::choose(QString const& menu_item) {
    INFO(menu_item);
    REQUIRE(soon([&] {
        for (auto* const action : window_.findChildren<QAction*>()) {
            if (!has_dialog() && action->text().remove('&').remove("…") == menu_item && action->isEnabled()) {
                action->trigger();
                return true;
            }
        }
        return false;
    }));
}

void Desktop::pick_file(std::filesystem::path const& path) {
    REQUIRE(soon([&] { return qobject_cast<QFileDialog*>(&front()) != nullptr; }));
    auto& chooser = dynamic_cast<QDialog&>(front());
    chooser.findChild<QLineEdit*>("fileNameEdit")->setText(path.c_str());
    chooser.accept();
}

bool Desktop::offers(QString const& text) {
    auto const fits = [&](auto const* each) {
        return each->text().remove('&').startsWith(text) && each->isEnabled() && each->isVisible();
    };
    return std::ranges::any_of(front().findChildren<QAbstractButton*>(), fits) ||
           std::ranges::any_of(front().findChildren<QAction*>(), fits);
}

void Desktop::strike(Qt::Key key) {
    auto& view = front();
    view.activateWindow();
    REQUIRE(soon([&] { return view.isActiveWindow(); }));
    QTest::keyClick(view.windowHandle(), key);
}

void Desktop::double_click_row(QString const& view_name, QString const& first_cell) {
    click_row(view_name, first_cell);
    auto& table = view(view_name);
    QTest::mouseDClick(table.viewport(), Qt::LeftButton, {}, table.visualRect(table.currentIndex()).center());
}

void Desktop::press(QKeySequence const& keys) {
    REQUIRE(soon([&] { return !has_dialog(); }));
    window_.activateWindow();
    REQUIRE(soon([&] { return window_.isActiveWindow(); }));
    QTest::keySequence(&window_, keys);
}

void Desktop::paste(QString const& text) {
    QGuiApplication::clipboard()->setText(text);
    press(QKeySequence::Paste);
}

void Desktop::drop(std::filesystem::path const& file) {
    QMimeData dragged;
    dragged.setUrls({QUrl::fromLocalFile(file.c_str())});
    QDragEnterEvent entering({400, 300}, Qt::CopyAction | Qt::MoveAction, &dragged, Qt::LeftButton, Qt::ShiftModifier);
    QApplication::sendEvent(&window_, &entering);
    REQUIRE(entering.isAccepted());
    QDropEvent dropping({400, 300}, Qt::CopyAction | Qt::MoveAction, &dragged, Qt::LeftButton, Qt::ShiftModifier);
    QApplication::sendEvent(&window_, &dropping);
    REQUIRE(dropping.dropAction() == Qt::CopyAction);
}

void Desktop::click_row(QString const& view_name, QString const& first_cell, Qt::KeyboardModifiers modifiers) {
    INFO(first_cell);
    auto& table = view(view_name);
    QModelIndexList found;
    REQUIRE(soon([&] {
        found = table.model()->match(table.model()->index(0, 0), Qt::DisplayRole, first_cell, 1, Qt::MatchRecursive);
        return !found.isEmpty();
    }));
    table.scrollTo(found.front());
    QTest::mouseClick(table.viewport(), Qt::LeftButton, modifiers, table.visualRect(found.front()).center());
}

QStringList Desktop::column(QString const& view_name, QString const& title) {
    auto const& model = *view(view_name).model();
    QStringList cells;
    for (int section = 0; section < model.columnCount(); ++section) {
        for (int row = 0; model.headerData(section, Qt::Horizontal) == title && row < model.rowCount(); ++row) {
            cells.append(model.index(row, section).data().toString());
        }
    }
    return cells;
}

void Desktop::await_column(QString const& view_name, QString const& title, QStringList const& cells) {
    if (!soon([&] { return column(view_name, title) == cells; })) {
        FAIL(title << " has \"" << column(view_name, title).join('|') << "\" and not \"" << cells.join('|')
                   << "\" beside:\n"
                   << text());
    }
}

void Desktop::check_labels() {
    audit_narrowly(front());
    photograph(front());
    for (auto* const each : front().findChildren<QWidget*>()) {
        auto const* const parent = each->parentWidget();
        if (each->window() != &front() || parent->inherits("QAbstractSpinBox") || is_in_header(each)) {
            continue;
        }
        if (auto const* const label = qobject_cast<QLabel*>(each)) {
            INFO(label->text());
            REQUIRE(label->textFormat() == Qt::PlainText);
        }
        for (auto const* const kind :
             {"QLineEdit", "QAbstractSpinBox", "QComboBox", "QPlainTextEdit", "QAbstractItemView"}) {
            INFO(kind << " in " << front().windowTitle());
            REQUIRE((!each->inherits(kind) || !each->accessibleName().isEmpty()));
        }
    }
}

} // namespace quid::test
