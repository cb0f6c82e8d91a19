#pragma once

#include "quid/gui/widgets/parts.hpp"

namespace quid::gui {

/// Side by side while there is room, and one below the other when there is not. A part that wraps its text would
/// squeeze itself into any room, so `least_letters` can ask for more.
[[nodiscard]] QWidget* folding_row(std::initializer_list<Item> items, int spacing = 8, int least_letters = 0);

} // namespace quid::gui
