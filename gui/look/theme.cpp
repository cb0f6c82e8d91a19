#include "quid/gui/look/theme.hpp"

#include "quid/gui/look/icons.hpp"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

#include <array>

namespace quid::gui {
namespace {

struct Swatch {
    char const* name;
    QRgb light;
    QRgb dark;
};

/// In the order of Tone.
constexpr auto swatches = std::to_array<Swatch>({
    {"window", 0xf4f5f8, 0x191c22},
    {"card", 0xffffff, 0x22262e},
    {"line", 0xd9dde5, 0x373d49},
    {"selection", 0xdfe9fd, 0x2b3c5c},
    {"text", 0x1b2230, 0xe6e9ef},
    {"muted", 0x5d677a, 0x9ba5b6},
    {"accent", 0x2460dd, 0x6ea1ff},
    {"on_accent", 0xffffff, 0x0e1726},
    {"free", 0x2f8fd6, 0x4aa8ec},
    {"bartered", 0x8250d8, 0xb18cf5},
    {"bought", 0xeda11f, 0xf0b43c},
    {"spent", 0x9c5d00, 0xf0b43c},
    {"earned", 0x0d7d4b, 0x4ccb8d},
    {"warning", 0xb8490b, 0xff9d5c},
    {"danger", 0xc92a2a, 0xff7b7b},
});
static_assert(swatches.size() == static_cast<std::size_t>(Tone::last) + 1);

bool dark_theme = false;

constexpr char const* style_sheet = R"(
QToolBar { background: @window; border: 0; border-bottom: 1px solid @line; padding: 6px 8px; spacing: 2px; }
QToolBar::separator { background: @line; width: 1px; margin: 6px; }
QToolButton { border: 0; border-radius: 6px; padding: 5px 7px; }
QToolButton:hover, QToolButton:focus { background: @line; }
QToolButton:pressed, QToolButton:checked { background: @selection; }
QMenuBar { background: @window; }
QMenuBar::item { padding: 4px 10px; border-radius: 4px; }
QMenuBar::item:selected { background: @line; }
QStatusBar { border-top: 1px solid @line; }
QMenu { background: @card; border: 1px solid @line; padding: 4px; }
QMenu::item { padding: 5px 18px 5px 8px; border-radius: 4px; }
QMenu::item:selected { background: @selection; }
QMenu::icon, QMenu::indicator { margin-left: 6px; }
QMenu::separator { background: @line; height: 1px; margin: 4px 6px; }
QStatusBar::item { border: 0; }
QStatusBar QToolButton { padding: 2px 6px; }
QPushButton { background: @card; border: 1px solid @line; border-radius: 6px; padding: 6px 14px; outline: 0; }
QPushButton:hover, QPushButton:focus { border-color: @accent; }
QPushButton:pressed { background: @selection; }
QPushButton[danger=true]:enabled { border-color: @danger; color: @danger; }
QPushButton:flat { background: transparent; border-color: transparent; color: @accent; padding: 6px 8px; }
QPushButton:flat:hover, QPushButton:flat:focus { background: @selection; }
QPushButton[chip=true] { background: @selection; border-color: @selection; border-radius: 10px; padding: 2px 9px; }
QPushButton[chip=true]:hover, QPushButton[chip=true]:focus { border-color: @accent; }
QPushButton[primary=true]:enabled { background: @accent; border-color: @accent; color: @on_accent; }
QPushButton[primary=true][danger=true]:enabled { background: @danger; border-color: @danger; color: @on_accent; }
QPushButton[primary=true]:enabled:focus { border-color: @text; }
QPushButton:disabled { background: @window; border-color: @line; color: @muted; }
QPushButton:flat:disabled { background: transparent; border-color: transparent; }
QLineEdit, QPlainTextEdit, QAbstractSpinBox {
    background: @card; border: 1px solid @line; border-radius: 6px; padding: 5px 6px; }
QAbstractSpinBox { padding: 4px; }
QLineEdit:focus, QPlainTextEdit:focus, QAbstractSpinBox:focus { border-color: @accent; }
QLineEdit:disabled, QAbstractSpinBox:disabled { background: @window; }
QPlainTextEdit[bare=true] { background: transparent; border: 0; padding: 0; }
QTreeView, QListView, QTextBrowser { background: @card; border: 0; outline: 0; }
QTreeView[framed=true] { border: 1px solid @line; }
QHeaderView { background: @card; }
QHeaderView::section { background: @card; color: @muted; border: 0; border-bottom: 1px solid @line; padding: 6px; }
QHeaderView::section:hover { color: @text; border-right: 1px solid @line; }
QTabWidget::pane { border: 0; border-top: 1px solid @line; top: -1px; }
QTabBar { outline: 0; }
QTabBar::tab { color: @muted; padding: 8px 11px; border: 0; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: @text; }
QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
QTabBar::tab:selected:focus { color: @accent; }
QSplitter::handle { background: @line; }
QScrollArea { border: 0; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: @line; border-radius: 3px; margin: 2px; min-width: 7px; min-height: 7px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:hover { background: @muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QProgressBar { background: @line; border: 0; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: @accent; border-radius: 3px; }
QToolTip { background: @card; color: @text; border: 1px solid @line; padding: 4px; }
QBalloonTip QLabel { color: black; }
#card { background: @card; border: 1px solid @line; border-radius: 8px; }
#rule { background: @line; }
#sheet { background: @card; }
#sidebar { background: @window; padding: 6px; }
)";

/// Fusion with flat controls, which stay legible on the dark palette and need no icon theme.
class FlatStyle : public QProxyStyle {
public:
    FlatStyle() : QProxyStyle("fusion") {}

    void drawPrimitive(PrimitiveElement element, QStyleOption const* option, QPainter* painter,
                       QWidget const* widget) const override {
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        QRectF const box = QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5);
        if (element == PE_IndicatorCheckBox || element == PE_IndicatorItemViewItemCheck ||
            element == PE_IndicatorRadioButton) {
            draw_indicator(*painter, box, option->state, element == PE_IndicatorRadioButton);
        } else if (element == PE_FrameFocusRect) {
            painter->setPen(option->state.testFlag(State_KeyboardFocusChange) ? wash(Tone::accent, 0.6F)
                                                                              : Qt::transparent);
            painter->setBrush(Qt::NoBrush);
            painter->drawRoundedRect(box, 2, 2);
        } else if (element == PE_IndicatorHeaderArrow) {
            draw_sort_mark(*painter, *option);
        } else if (element == PE_PanelButtonCommand) {
            painter->setPen(colour(option->state.testFlag(State_HasFocus) ? Tone::accent : Tone::line));
            painter->setBrush(colour(Tone::card));
            painter->drawRoundedRect(box, 6, 6);
        } else {
            painter->setRenderHint(QPainter::Antialiasing, false);
            QProxyStyle::drawPrimitive(element, option, painter, widget);
        }
        painter->restore();
    }

    QSize sizeFromContents(ContentsType type, QStyleOption const* option, QSize const& size,
                           QWidget const* widget) const override {
        QSize const room = type == CT_ItemViewItem ? QSize(6, 10) : type == CT_ComboBox ? QSize(12, 6) : QSize(0, 0);
        return QProxyStyle::sizeFromContents(type, option, size, widget) + room;
    }

    QRect subControlRect(ComplexControl control, QStyleOptionComplex const* option, SubControl part,
                         QWidget const* widget) const override {
        bool const is_text = control == CC_ComboBox && part == SC_ComboBoxEditField;
        return QProxyStyle::subControlRect(control, option, part, widget).adjusted(is_text ? 5 : 0, 0, 0, 0);
    }

    int pixelMetric(PixelMetric metric, QStyleOption const* option, QWidget const* widget) const override {
        bool const in_table = widget != nullptr && widget->inherits("QTreeView");
        return metric == PM_FocusFrameHMargin && in_table ? 5 : QProxyStyle::pixelMetric(metric, option, widget);
    }

    int styleHint(StyleHint hint, QStyleOption const* option, QWidget const* widget,
                  QStyleHintReturn* data) const override {
        bool const off = hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_ItemView_ActivateItemOnSingleClick;
        return off ? 0 : QProxyStyle::styleHint(hint, option, widget, data);
    }

    QIcon standardIcon(StandardPixmap which, QStyleOption const* option, QWidget const* widget) const override {
        return which == SP_LineEditClearButton ? icon(Glyph::close, Tone::muted)
                                               : QProxyStyle::standardIcon(which, option, widget);
    }

private:
    /// At the top edge, where it cannot cover a title that stands at the right.
    static void draw_sort_mark(QPainter& painter, QStyleOption const& option) {
        auto const* const header = qstyleoption_cast<QStyleOptionHeader const*>(&option);
        double const rise = header != nullptr && header->sortIndicator == QStyleOptionHeader::SortDown ? 1.5 : -1.5;
        QPointF const middle(option.rect.center().x() - 4, 3.5);
        painter.setPen(QPen(colour(Tone::accent), 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.drawPolyline(QPolygonF({{-3.5, rise}, {0, -rise}, {3.5, rise}}).translated(middle));
    }

    static void draw_indicator(QPainter& painter, QRectF const& box, State state, bool round) {
        bool const marked = state.testAnyFlags(State_On | State_NoChange);
        auto const ink = colour(marked && state.testFlag(State_Enabled) ? Tone::accent : Tone::muted);
        double const radius = round ? box.width() / 2 : 3;
        painter.setPen(ink);
        painter.setBrush(marked ? ink : colour(Tone::card));
        painter.drawRoundedRect(box, radius, radius);
        if (marked) {
            auto const mark = round ? Glyph::dot : state.testFlag(State_On) ? Glyph::tick : Glyph::dash;
            draw_glyph(painter, mark, box, colour(Tone::on_accent), 3);
        }
    }
};

QPalette make_palette() {
    QPalette palette(colour(Tone::window), colour(Tone::window));
    for (auto const role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText,
                            QPalette::ToolTipText}) {
        palette.setColor(role, colour(Tone::text));
        palette.setColor(QPalette::Disabled, role, wash(Tone::muted, 0.7F));
    }
    palette.setColor(QPalette::Base, colour(Tone::card));
    palette.setColor(QPalette::AlternateBase, colour(Tone::window));
    palette.setColor(QPalette::ToolTipBase, colour(Tone::card));
    palette.setColor(QPalette::Highlight, colour(Tone::selection));
    palette.setColor(QPalette::PlaceholderText, colour(Tone::muted));
    palette.setColor(QPalette::Link, colour(Tone::accent));
    return palette;
}

QString make_style_sheet() {
    QString sheet = style_sheet;
    for (std::size_t index = 0; index < swatches.size(); ++index) {
        auto const value = colour(static_cast<Tone>(index)).name();
        sheet.replace(QString("@") + swatches[index].name, value);
        sheet += QString("QLabel[tone=\"%1\"] { color: %2; }\n").arg(index).arg(value);
    }
    return sheet;
}

} // namespace

void apply_theme(QString const& name) {
    // Our own palette hides the desktop's from the first call on.
    static bool const desktop_is_dark = QApplication::palette().window().color().lightness() < 128;
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle(new FlatStyle);
    }
    dark_theme = name == "dark" || (name != "light" && desktop_is_dark);
    QApplication::setPalette(make_palette());
    qApp->setStyleSheet(make_style_sheet());
}

QColor colour(Tone tone) {
    auto const& swatch = swatches.at(static_cast<std::size_t>(tone));
    return QColor::fromRgb(dark_theme ? swatch.dark : swatch.light);
}

QColor wash(Tone tone, float strength) {
    auto faint = colour(tone);
    faint.setAlphaF(strength);
    return faint;
}

int letters(int count) {
    // Fonts' own averages take in letters of every script, and differ widely.
    return qRound(QFontMetricsF(QApplication::font()).horizontalAdvance('0') * 0.9 * count);
}

QFont scaled_font(double scale, QFont::Weight weight) {
    auto font = QApplication::font();
    font.setPointSizeF(QFontInfo(font).pointSizeF() * scale);
    font.setWeight(weight);
    return font;
}

} // namespace quid::gui
