#include "quid/gui/wallet/turnover_card.hpp"

#include "quid/gui/widgets/bar_plot.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QComboBox>
#include <QDateTime>

namespace quid::gui {

namespace {

struct Turnover {
    QString name;
    qint64 earned = 0;
    qint64 spent = 0;
};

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

std::vector<Turnover> read_periods(api::TurnoverReport const& reply, Span const& span, qint64 since) {
    std::vector<Turnover> periods(span.steps);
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

BarPlot::Period turnover_bars(Turnover const& period) {
    return {
        period.name,
        {period.earned, period.spent},
        Words::tr("%1: earned %2, spent %3").arg(period.name, number_text(period.earned), number_text(period.spent))};
}

} // namespace

TurnoverCard::TurnoverCard(DaemonMirror& daemon)
    : daemon_(daemon), span_(new QComboBox), earned_(label()), spent_(label()),
      plot_(new BarPlot(tr("Earning and spending"), {Tone::earned, Tone::bought},
                        tr("Nothing was earned or spent in this time."), number_text)) {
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
    plot_->setMinimumHeight(fontMetrics().height() * 7);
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
                                 auto const periods = read_periods(*reply, span, since);
                                 Turnover sum;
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
                                 std::vector<BarPlot::Period> bars;
                                 std::ranges::transform(periods, std::back_inserter(bars), turnover_bars);
                                 plot_->show_periods(std::move(bars));
                             });
}

} // namespace quid::gui
