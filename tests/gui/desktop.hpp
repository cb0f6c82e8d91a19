// The real window on Qt's offscreen platform, used as a person would: by the words on it, with clicks and keys.
#pragma once

#include "quid/gui/window/main_window.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

#include <QAbstractItemView>
#include <QApplication>

inline std::ostream& operator<<(std::ostream& out, QString const& text) {
    return out << text.toStdString();
}

namespace quid::test {

class Screen {
public:
    Screen();

private:
    TempFolder runtime_;
    int count_ = 1;
    std::array<char*, 2> words_{const_cast<char*>("test-gui")};
    std::optional<QApplication> application_;
};

/// Keeps the window alive while it waits.
[[nodiscard]] bool soon(std::function<bool()> const& condition);

class Desktop {
public:
    enum class Visit { first, later };

    /// Any daemon that the window starts in `folder` is isolated, and is killed when this goes.
    explicit Desktop(std::filesystem::path const& folder, Visit visit = Visit::later);
    ~Desktop();

    [[nodiscard]] gui::DaemonMirror& mirror() { return mirror_; }
    [[nodiscard]] gui::MainWindow& window() { return window_; }
    [[nodiscard]] gui::Preferences& preferences() { return preferences_; }
    void await_daemon();

    /// The dialog that is open, or else the operator's window, or else the main one.
    [[nodiscard]] QWidget& front();
    [[nodiscard]] bool has_dialog() { return QApplication::activeModalWidget() != nullptr; }
    /// All that the labels in front say.
    [[nodiscard]] QString text();

    // Each of these waits for its widget to appear in front, and fails the test if it does not.
    void await_text(QString const& part);
    void click(QString const& button_text);
    void type(QString const& accessible_name, QString const& text);
    void open_tab(QString const& title);
    void choose(QString const& menu_item);
    [[nodiscard]] QAbstractItemView& view(QString const& accessible_name);
    /// The text in a field.
    [[nodiscard]] QString contents(QString const& accessible_name);
    /// Answers the file dialog.
    void pick_file(std::filesystem::path const& path);

    /// Whether a button or a menu item that starts so can be used now.
    [[nodiscard]] bool offers(QString const& text);
    /// Sends a key to whatever has the keyboard in front.
    void strike(Qt::Key key);
    void press(QKeySequence const& keys);
    void paste(QString const& text);
    void drop(std::filesystem::path const& file);
    void double_click_row(QString const& view_name, QString const& first_cell);
    void click_row(QString const& view_name, QString const& first_cell, Qt::KeyboardModifiers modifiers = {});
    /// One column of a table, from the top.
    [[nodiscard]] QStringList column(QString const& view_name, QString const& title);
    void await_column(QString const& view_name, QString const& title, QStringList const& cells);

    /// Requires that what is in front can be read by a screen reader, that no label of it reads markup, and that
    /// it passes the audit in a narrow window.
    void check_labels();

private:
    QWidget& widget(QString const& accessible_name);

    Screen screen_;
    gui::Preferences preferences_;
    gui::DaemonMirror mirror_;
    gui::MainWindow window_;
};

} // namespace quid::test
