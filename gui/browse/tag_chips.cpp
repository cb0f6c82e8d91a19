#include "quid/gui/browse/tag_chips.hpp"

#include <QPushButton>

namespace quid::gui {

TagChips::TagChips(int line_width, bool closable, Handler clicked)
    : line_width_(line_width), closable_(closable), clicked_(std::move(clicked)) {
    setLayout(column({}));
    hide();
}

void TagChips::show_tags(std::vector<std::string> const& tags) {
    constexpr int gap = 5;
    if (std::exchange(shown_, tags) == tags) {
        return;
    }
    if (lines_ != nullptr) {
        // One of its chips may be handling its click.
        lines_->hide();
        lines_->deleteLater();
    }
    auto* const lines = column({}, gap);
    QBoxLayout* line = nullptr;
    int room = 0;
    for (auto const& tag : tags) {
        auto const text = fontMetrics().elidedText(one_line(tag), Qt::ElideRight, letters(30)).replace('&', "&&");
        auto* const chip = button(text, [this, tag] { clicked_(tag); });
        chip->setProperty("chip", true);
        chip->setToolTip(closable_ ? Words::tr("Stop filtering by this tag") : Words::tr("Show what has this tag"));
        if (closable_) {
            chip->setIcon(icon(Glyph::close, Tone::muted));
        }
        chip->setFixedHeight(fontMetrics().height() + 8);
        auto const width = chip->sizeHint().width();
        if (width > room || line == nullptr) {
            line = row({stretch}, gap);
            lines->addLayout(line);
            room = line_width_;
        }
        line->insertWidget(line->count() - 1, chip);
        room -= width + gap;
    }
    lines_ = panel(lines);
    layout()->addWidget(lines_);
    setVisible(!tags.empty());
}

} // namespace quid::gui
