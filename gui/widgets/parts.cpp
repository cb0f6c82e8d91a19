#include "quid/gui/widgets/parts.hpp"

#include <QClipboard>
#include <QEvent>
#include <QGuiApplication>
#include <QLineEdit>
#include <QPainter>
#include <QPainterPath>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QStyle>
#include <QTimer>

namespace quid::gui {
namespace {

QBoxLayout* box_of(QBoxLayout::Direction direction, std::initializer_list<Item> items, int spacing) {
    auto* const box = new QBoxLayout(direction);
    box->setContentsMargins({});
    box->setSpacing(spacing);
    for (auto const& item : items) {
        if (item.widget != nullptr) {
            box->addWidget(item.widget, item.weight);
        } else if (item.layout != nullptr) {
            box->addLayout(item.layout, item.weight);
        } else {
            box->addStretch(item.weight);
        }
    }
    return box;
}

class LegendDot : public QWidget {
public:
    explicit LegendDot(Tone tone) : tone_(tone) { setFixedSize(10, 10); }

private:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        draw_shares(painter, rect(), {{tone_, 1}}, 1);
    }

    Tone tone_;
};

} // namespace

QLabel* label(QString const& text, Tone tone) {
    auto* const made = new QLabel;
    made->setTextFormat(Qt::PlainText);
    made->setText(text);
    made->setProperty("tone", static_cast<int>(tone));
    return made;
}

QLabel* paragraph(QString const& text, Tone tone) {
    auto* const made = label(text, tone);
    made->setWordWrap(true);
    return made;
}

QLabel* heading(QString const& text, double scale, Tone tone) {
    auto* const made = label(text, tone);
    made->setFont(scaled_font(scale, QFont::DemiBold));
    return made;
}

void set_tone(QLabel* label, Tone tone) {
    if (label->property("tone") != static_cast<int>(tone)) {
        label->setProperty("tone", static_cast<int>(tone));
        label->style()->polish(label);
    }
}

QPushButton* button(QString const& text, std::function<void()> const& action, Emphasis emphasis) {
    auto* const made = new QPushButton(text);
    // Enter presses it while it has the keyboard.
    made->setAutoDefault(true);
    made->setFlat(emphasis == Emphasis::link);
    made->setProperty("primary", emphasis == Emphasis::primary);
    made->setProperty("danger", emphasis == Emphasis::danger);
    QObject::connect(made, &QPushButton::clicked, made, action);
    return made;
}

QPushButton* copy_button(QString const& text, std::function<QString()> const& contents) {
    auto* const made = button(text, [contents] { QGuiApplication::clipboard()->setText(contents()); });
    made->setIcon(icon(Glyph::copy));
    QObject::connect(made, &QPushButton::clicked, made, [made, text] {
        made->setMinimumWidth(made->width());
        made->setText(Words::tr("Copied"));
        QTimer::singleShot(1500, made, [made, text] { made->setText(text); });
    });
    return made;
}

QLineEdit* line_edit(QString const& name, QString const& placeholder) {
    auto* const made = new QLineEdit;
    made->setAccessibleName(name);
    made->setPlaceholderText(placeholder);
    return made;
}

QLineEdit* search_box(QString const& name) {
    auto* const made = line_edit(name, name);
    made->addAction(icon(Glyph::search, Tone::muted), QLineEdit::LeadingPosition)->setText(name);
    made->setClearButtonEnabled(true);
    made->setMaximumWidth(240);
    return made;
}

QPlainTextEdit* reading_area(QString const& name) {
    auto* const made = new QPlainTextEdit;
    made->setAccessibleName(name);
    made->setProperty("bare", true);
    made->setReadOnly(true);
    made->document()->setDocumentMargin(0);
    made->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    made->setMinimumHeight(made->fontMetrics().height() * 5);
    return made;
}

QBoxLayout* row(std::initializer_list<Item> items, int spacing) {
    return box_of(QBoxLayout::LeftToRight, items, spacing);
}

QBoxLayout* column(std::initializer_list<Item> items, int spacing) {
    return box_of(QBoxLayout::TopToBottom, items, spacing);
}

QWidget* panel(QLayout* contents, int margin) {
    auto* const made = new QWidget;
    contents->setContentsMargins(margin, margin, margin, margin);
    made->setLayout(contents);
    return made;
}

QWidget* card(QLayout* contents, int margin) {
    auto* const made = panel(contents, margin);
    made->setObjectName("card");
    return made;
}

QWidget* scrolling(QWidget* contents) {
    auto* const area = new QScrollArea;
    area->setWidgetResizable(true);
    area->setWidget(contents);
    area->setFocusPolicy(Qt::NoFocus);
    return area;
}

QLayout* tools_above(QLayout* tools, QWidget* table) {
    tools->setContentsMargins(10, 10, 10, 4);
    return column({tools, {table, 1}}, 0);
}

Picture::Picture(QIcon picture, int size) : icon_(std::move(picture)) {
    setFixedSize(size, size);
}

void Picture::set_icon(QIcon const& picture) {
    icon_ = picture;
    update();
}

void Picture::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    icon_.paint(&painter, rect());
}

ElidedLabel::ElidedLabel(QString const& text) {
    setTextFormat(Qt::PlainText);
    setText(text);
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        setToolTip(QLabel::sizeHint().width() > width() ? plain_tip(text()) : QString());
    }
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).drawText(rect(), static_cast<int>(alignment()),
                            fontMetrics().elidedText(text(), Qt::ElideMiddle, width()));
}

Figure::Figure(QString const& caption, Tone tone)
    : amount_(heading({}, 1.35, tone)), note_(paragraph({}, Tone::muted)) {
    note_->setFont(scaled_font(0.9));
    setLayout(column({label(caption, Tone::muted), amount_, note_, stretch}, 2));
}

void Figure::say(QString const& amount, QString const& note) {
    amount_->setText(amount);
    note_->setText(note);
    note_->setVisible(!note.isEmpty());
}

// The button runs a copy of its action, because the action may make the notice say something else.
Notice::Notice() : picture_(new Picture({}, 18)), text_(paragraph()) {
    for (qsizetype place = 0; auto*& each : buttons_) {
        each = button({}, [this, offer = place++] { offers_.value(offer).action(); });
    }
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long URL in a message must not widen the window.
    text_->setMinimumWidth(120);
    setLayout(row({picture_, {text_, 1}, buttons_[0], buttons_[1]}, 10));
    layout()->setContentsMargins(12, 8, 10, 8);
    hide();
}

void Notice::say(QString const& text, Tone tone, QString const& action_text, std::function<void()> action) {
    say(text, tone, action_text.isEmpty() ? QList<Offer>() : QList<Offer>{{action_text, std::move(action)}});
}

void Notice::say(QString const& text, Tone tone, QList<Offer> offers) {
    tone_ = tone;
    offers_ = std::move(offers);
    bool const alarming = tone == Tone::warning || tone == Tone::danger;
    picture_->set_icon(icon(alarming ? Glyph::alert : Glyph::info, tone));
    text_->setText(text);
    for (qsizetype place = 0; auto* const each : buttons_) {
        each->setText(offers_.value(place).text);
        each->setVisible(place++ < offers_.size());
    }
    // Without a parent yet, showing would open a window.
    setVisible(!text.isEmpty() && parent() != nullptr);
    update();
}

void Notice::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(wash(tone_, 0.35F));
    painter.setBrush(wash(tone_, 0.1F));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

EmptyState::EmptyState(Glyph glyph, QString const& title, QString const& text, QLayout* buttons)
    : picture_(new Picture({}, 44)), title_(heading({}, 1.2)), text_(paragraph({}, Tone::muted)) {
    title_->setAlignment(Qt::AlignCenter);
    text_->setAlignment(Qt::AlignCenter);
    text_->setFixedWidth(letters(64));
    auto* const contents = column({stretch, row({stretch, picture_, stretch}), title_, row({stretch, text_, stretch})});
    if (buttons != nullptr) {
        contents->addSpacing(8);
        contents->addLayout(row({stretch, buttons, stretch}));
    }
    contents->addStretch(1);
    setLayout(contents);
    say(glyph, title, text);
}

void EmptyState::say(Glyph glyph, QString const& title, QString const& text) {
    picture_->set_icon(icon(glyph, Tone::muted));
    title_->setText(title);
    text_->setText(text);
}

void draw_shares(QPainter& painter, QRectF const& box, std::vector<Share> const& shares, double whole) {
    QPainterPath outline;
    outline.addRoundedRect(box, box.height() / 2, box.height() / 2);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillPath(outline, wash(Tone::muted, 0.22F));
    auto left = box.left();
    for (auto const& share : shares) {
        auto const width = whole > 0 ? box.width() * std::max(share.amount, 0.0) / whole : 0;
        if (width > 0) {
            painter.save();
            painter.setClipRect(QRectF(left, box.top() - 1, width, box.height() + 2), Qt::IntersectClip);
            painter.fillPath(outline, colour(share.tone));
            painter.restore();
        }
        left += width;
    }
    painter.restore();
}

QWidget* legend_dot(Tone tone) {
    return new LegendDot(tone);
}

} // namespace quid::gui
