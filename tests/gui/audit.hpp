// What must hold in every view. Each function returns what is wrong, in words.
#pragma once

#include <QWidget>

namespace quid::test {

constexpr int narrow_width = 760;

/// Of the view at its present size.
[[nodiscard]] QStringList cut_off_parts(QWidget& view);
/// A dialog highlights one button, which Enter presses. A page highlights one at most.
[[nodiscard]] QStringList misleading_buttons(QWidget& view);
/// Names and units that the glossary does not have for their ideas.
[[nodiscard]] QStringList stray_words(QWidget& view);

} // namespace quid::test
