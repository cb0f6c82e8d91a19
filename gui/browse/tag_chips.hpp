#pragma once

#include "quid/gui/widgets/parts.hpp"

namespace quid::gui {

/// A small button for each tag, in as many lines as they need. Without tags it is hidden.
class TagChips : public QWidget {
public:
    using Handler = std::function<void(std::string const& tag)>;

    /// Chips that are `closable` show a cross.
    TagChips(int line_width, bool closable, Handler clicked);

    void show_tags(std::vector<std::string> const& tags);

private:
    int line_width_;
    bool closable_;
    Handler clicked_;
    std::vector<std::string> shown_;
    QWidget* lines_ = nullptr;
};

} // namespace quid::gui
