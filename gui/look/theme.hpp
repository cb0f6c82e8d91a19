// The light and the dark palette. A colour has one meaning everywhere.
#pragma once

#include <QColor>
#include <QFont>

namespace quid::gui {

enum class Tone : std::uint8_t {
    window,
    card,
    line,
    selection,
    text,
    muted,
    accent,
    on_accent,
    free,
    bartered,
    /// One amber for areas, and a darker one for text.
    bought,
    spent,
    earned,
    warning,
    danger,
    last = danger,
};

/// "light", "dark", or anything else to follow the desktop.
void apply_theme(QString const& name);

[[nodiscard]] QColor colour(Tone tone);
/// Much fainter, as a background.
[[nodiscard]] QColor wash(Tone tone, float strength = 0.14F);
/// The application's font, in another size or weight.
[[nodiscard]] QFont scaled_font(double scale, QFont::Weight weight = QFont::Normal);

/// The width of that many usual letters, so that sizes follow the font and the screen.
[[nodiscard]] int letters(int count);

} // namespace quid::gui
