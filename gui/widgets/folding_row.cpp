#include "quid/gui/widgets/folding_row.hpp"

#include <QEvent>

namespace quid::gui {
namespace {

class FoldingRow : public QWidget {
public:
    FoldingRow(QBoxLayout* box, int least_letters) : box_(box), least_letters_(least_letters) { setLayout(box); }

    [[nodiscard]] QSize minimumSizeHint() const override {
        int widest = 0;
        for (int index = 0; index < box_->count(); ++index) {
            widest = std::max(widest, box_->itemAt(index)->minimumSize().width());
        }
        return {widest, QWidget::minimumSizeHint().height()};
    }

private:
    bool event(QEvent* event) override {
        if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest) {
            auto const direction = width() >= unfolded_width() ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom;
            if (direction != box_->direction()) {
                box_->setDirection(direction);
            }
        }
        return QWidget::event(event);
    }

    [[nodiscard]] int unfolded_width() const {
        int sum = -box_->spacing();
        for (int index = 0; index < box_->count(); ++index) {
            sum += box_->itemAt(index)->minimumSize().width() + box_->spacing();
        }
        return std::max(sum, letters(least_letters_));
    }

    QBoxLayout* box_;
    int least_letters_;
};

} // namespace

QWidget* folding_row(std::initializer_list<Item> items, int spacing, int least_letters) {
    return new FoldingRow(row(items, spacing), least_letters);
}

} // namespace quid::gui
