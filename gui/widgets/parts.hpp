// Small pieces that every view is made of.
#pragma once

#include "quid/gui/look/words.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QLabel>

class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace quid::gui {

/// Every label is made here or by `paragraph`, and so never reads markup.
[[nodiscard]] QLabel* label(QString const& text = {}, Tone tone = Tone::text);
[[nodiscard]] QLabel* paragraph(QString const& text = {}, Tone tone = Tone::text);
[[nodiscard]] QLabel* heading(QString const& text = {}, double scale = 1, Tone tone = Tone::text);
void set_tone(QLabel* label, Tone tone);

enum class Emphasis : std::uint8_t { plain, primary, danger, link };

[[nodiscard]] QPushButton* button(QString const& text, std::function<void()> const& action,
                                  Emphasis emphasis = Emphasis::plain);
/// Says so on its face for a moment.
[[nodiscard]] QPushButton* copy_button(QString const& text, std::function<QString()> const& contents);
[[nodiscard]] QLineEdit* line_edit(QString const& name, QString const& placeholder = {});
[[nodiscard]] QLineEdit* search_box(QString const& name);
/// For long plain text, which can be scrolled and copied.
[[nodiscard]] QPlainTextEdit* reading_area(QString const& name);

/// A widget, a layout, or `stretch`.
struct Item {
    Item() = default;
    Item(QWidget* content, int share = 0) : widget(content), weight(share) {}
    Item(QLayout* content, int share = 0) : layout(content), weight(share) {}

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int weight = 1;
};

inline Item const stretch;

QBoxLayout* row(std::initializer_list<Item> items, int spacing = 8);
QBoxLayout* column(std::initializer_list<Item> items, int spacing = 8);
[[nodiscard]] QWidget* panel(QLayout* contents, int margin = 0);
[[nodiscard]] QWidget* card(QLayout* contents, int margin = 14);
[[nodiscard]] QWidget* scrolling(QWidget* contents);
/// A row of buttons above a table, which reaches to the edges.
[[nodiscard]] QLayout* tools_above(QLayout* tools, QWidget* table);

class Picture : public QWidget {
public:
    Picture(QIcon picture, int size);
    void set_icon(QIcon const& picture);

private:
    void paintEvent(QPaintEvent* event) override;

    QIcon icon_;
};

/// One line that never widens its window. If it is cut short, its tool tip has the rest.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(QString const& text = {});
    [[nodiscard]] QSize minimumSizeHint() const override { return {40, QLabel::minimumSizeHint().height()}; }
    [[nodiscard]] QSize sizeHint() const override { return QLabel::sizeHint().boundedTo({260, 100}); }

private:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

/// A large number between its caption and a remark.
class Figure : public QWidget {
public:
    explicit Figure(QString const& caption, Tone tone = Tone::text);
    void say(QString const& amount, QString const& note);

private:
    QLabel* amount_;
    QLabel* note_;
};

/// A tinted message with at most two buttons. It is hidden while it has nothing to say.
class Notice : public QWidget {
public:
    struct Offer {
        QString text;
        std::function<void()> action;
    };

    Notice();
    void say(QString const& text, Tone tone, QList<Offer> offers);
    void say(QString const& text, Tone tone, QString const& action_text = {}, std::function<void()> action = {});

private:
    void paintEvent(QPaintEvent* event) override;

    Picture* picture_;
    QLabel* text_;
    std::array<QPushButton*, 2> buttons_{};
    Tone tone_ = Tone::muted;
    QList<Offer> offers_;
};

/// What a view shows in place of contents.
class EmptyState : public QWidget {
public:
    EmptyState(Glyph glyph, QString const& title, QString const& text, QLayout* buttons = nullptr);
    void say(Glyph glyph, QString const& title, QString const& text);

private:
    Picture* picture_;
    QLabel* title_;
    QLabel* text_;
};

struct Share {
    Tone tone;
    double amount;
};

/// A rounded bar, filled from the left. Amounts are parts of `whole`.
void draw_shares(QPainter& painter, QRectF const& box, std::vector<Share> const& shares, double whole);
/// The dot that stands for a colour in a legend.
[[nodiscard]] QWidget* legend_dot(Tone tone);

} // namespace quid::gui
