#include "quid/gui/wallet/turnover_card.hpp"

#include "quid/gui/widgets/parts.hpp"
#include "quid/gui/widgets/plot_frame.hpp"

#include <QComboBox>
#include <QDateTime>
#include <QHelpEvent>
#include <QToolTip>

namespace quid::gui {

struct Period {
    QString name;
    qint64 earned = 0;
    qint64 spent = 0;
};

namespace {

struct Span {
    char const* name;
    qint64 step;
    int steps;
    char const* date_format;
};

constexpr qint64 day_seconds = 86'400;
constexpr std::array spans{
    Span{QT_TRANSLATE_NOOP("Words", "Last 30 minutes"), 60, 30, QT_TRANSLATE_NOOP("Words", "HH:mm")},
    Span{QT_TRANSLATE_NOOP("Words", "Last 24 hours"), 3600, 24, QT_TRANSLATE_NOOP("Words", "HH:mm")},
    Span{QT_TRANSLATE_NOOP("Words", "Last 30 days"), day_seconds, 30, QT_TRANSLATE_NOOP("Words", "d MMM")},
    Span{QT_TRANSLATE_NOOP("Words", "Last 26 weeks"), 7 * day_seconds, 26, QT_TRANSLATE_NOOP("Words", "d MMM")},
};

/// Periods begin on the local clock's minutes, hours and midnights, and the last one holds the present.
qint64 start_of(Span const& span) {
    auto const now = QDateTime::currentDateTime();
    auto const unit = std::min(span.step, day_seconds);
    auto const end = now.toSecsSinceEpoch() - (now.toSecsSinceEpoch() + now.offsetFromUtc()) % unit + unit;
    return end - span.step * span.steps;
}

std::vector<Period> read_periods(api::TurnoverReport const& reply, Span const& span, qint64 since) {
    std::vector<Period> periods(span.steps);
    auto const offset = QDateTime::currentDateTime().offsetFromUtc();
    for (auto start = since; auto& period : periods) {
        period.name =
            QLocale().toString(QDateTime::fromSecsSinceEpoch(start + offset).toUTC(), Words::tr(span.date_format));
        start += span.step;
    }
    for (auto const& entry : reply.periods.value_or(std::vector<api::PeriodTurnover>())) {
        auto& period = periods[std::clamp<qint64>((entry.start - since) / span.step, 0, span.steps - 1)];
        period.earned += entry.earned;
        period.spent += entry.spent;
    }
    return periods;
}

} // namespace

class TurnoverPlot : public QWidget {
public:
    TurnoverPlot() {
        setAccessibleName(Words::tr("Earning and spending"));
        setMinimumHeight(110);
    }

    void show_periods(std::vector<Period> periods) {
        periods_ = std::move(periods);
        update();
    }

private:
    [[nodiscard]] double slot_width() const { return area_.width() / static_cast<double>(periods_.size()); }

    void paintEvent(QPaintEvent* /*event*/) override {
        qint64 peak = 0;
        for (auto const& period : periods_) {
            peak = std::max({peak, period.earned, period.spent});
        }
        QPainter painter(this);
        auto const top = round_ceiling(static_cast<double>(peak > 0 ? peak : 10));
        area_ = draw_axes(painter, rect(), top, [](double credits) { return number_text(qRound64(credits)); });
        if (peak == 0) {
            painter.drawText(area_.adjusted(0, 0, 0, -area_.height() / 2), Qt::AlignCenter,
                             Words::tr("Nothing was earned or spent in this time."));
        }
        painter.setRenderHint(QPainter::Antialiasing);
        for (std::size_t index = 0; index < periods_.size(); ++index) {
            auto const middle = area_.left() + (static_cast<double>(index) + 0.5) * slot_width();
            auto const wide = slot_width() * 0.38;
            auto const bar = [&](double left, qint64 credits, Tone tone) {
                auto const tall = credits > 0 ? std::max(static_cast<double>(credits) / top * area_.height(), 2.0) : 0;
                painter.setPen(Qt::NoPen);
                painter.setBrush(colour(tone));
                painter.drawRoundedRect(QRectF(left, area_.bottom() - tall, wide, tall), 1.5, 1.5);
            };
            bar(middle - wide - 0.5, periods_[index].earned, Tone::earned);
            bar(middle + 0.5, periods_[index].spent, Tone::bought);
            if ((periods_.size() - 1 - index) % 6 == 0) {
                draw_tick(painter, area_, middle, periods_[index].name);
            }
        }
    }

    bool event(QEvent* event) override {
        if (event->type() != QEvent::ToolTip || periods_.empty()) {
            return QWidget::event(event);
        }
        auto const* const hover = static_cast<QHelpEvent*>(event);
        auto const index = static_cast<std::size_t>(std::max((hover->x() - area_.left()) / slot_width(), 0.0));
        auto const& period = periods_[std::min(index, periods_.size() - 1)];
        QToolTip::showText(hover->globalPos(),
                           Words::tr("%1: earned %2, spent %3")
                               .arg(period.name, number_text(period.earned), number_text(period.spent)),
                           this);
        return true;
    }

    std::vector<Period> periods_;
    QRectF area_;
};

TurnoverCard::TurnoverCard(DaemonMirror& daemon)
    : daemon_(daemon), span_(new QComboBox), earned_(label()), spent_(label()), plot_(new TurnoverPlot) {
    span_->setAccessibleName(tr("Time shown"));
    for (auto const& span : spans) {
        span_->addItem(Words::tr(span.name));
    }
    connect(span_, &QComboBox::activated, this, [this] {
        span_is_chosen_ = true;
        fetch();
    });
    auto* const legend = row({legend_dot(Tone::earned), earned_, legend_dot(Tone::bought), spent_, stretch, span_}, 6);
    legend->insertSpacing(2, 12);
    setLayout(column({card(column({legend, {plot_, 1}}))}));
}

void TurnoverCard::fetch() {
    auto const& span = spans.at(span_->currentIndex());
    auto const since = start_of(span);
    question_ = std::make_unique<QObject>();
    api::GetTurnover const request{api::Periods{since, span.step}};
    auto const known = daemon_.wallet();
    daemon_.connection().ask(request, question_.get(),
                             [this, &span, since, known](Result<api::TurnoverReport> const& reply) {
                                 if (!reply) {
                                     return;
                                 }
                                 auto periods = read_periods(*reply, span, since);
                                 Period sum;
                                 for (auto const& period : periods) {
                                     sum.earned += period.earned;
                                     sum.spent += period.spent;
                                 }
                                 // The plot opens on the shortest time that holds all trades, as a new member's would
                                 // fill only one bar.
                                 bool const leaves_some_out = sum.earned < known.earned || sum.spent < known.spent;
                                 if (!span_is_chosen_ && leaves_some_out && span.step < day_seconds) {
                                     span_->setCurrentIndex(span_->currentIndex() + 1);
                                     fetch();
                                     return;
                                 }
                                 earned_->setText(tr("Earned %1").arg(number_text(sum.earned)));
                                 spent_->setText(tr("Spent %1").arg(number_text(sum.spent)));
                                 plot_->show_periods(std::move(periods));
                             });
}

} // namespace quid::gui
