#include "quid/gui/torrents/speed_plot.hpp"

#include "quid/gui/look/words.hpp"
#include "quid/gui/widgets/plot_frame.hpp"

namespace quid::gui {
namespace {

/// Adds the zeros at both ends of each idle time, which the log leaves out.
SpeedLog with_idle_times(SpeedLog const& log, float now) {
    constexpr float gap = 3;
    SpeedLog filled{{now - speed_log_seconds}};
    auto const reach = [&](float time) {
        if (auto const last = filled.back().time; time - last > gap) {
            filled.insert(filled.end(), {{last + 1}, {time - 1}});
        }
    };
    for (auto const& sample : log) {
        if (sample.time > filled.back().time) {
            reach(sample.time);
            filled.push_back(sample);
        }
    }
    reach(now);
    filled.push_back({now, filled.back().down, filled.back().up});
    return filled;
}

/// Round in the unit that it is shown in.
double top_speed(SpeedLog const& log) {
    double peak = 0;
    for (auto const& sample : log) {
        peak = std::max<double>({peak, sample.down, sample.up});
    }
    double unit = 1024;
    while (peak > 800 * unit) {
        unit *= 1024;
    }
    return round_ceiling(peak / unit) * unit;
}

} // namespace

SpeedPlot::SpeedPlot() {
    setAccessibleName(Words::tr("Speed in the last three minutes"));
    setMinimumHeight(90);
}

void SpeedPlot::show_log(SpeedLog log, float now) {
    log_ = std::move(log);
    now_ = now;
    update();
}

void SpeedPlot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    auto const samples = with_idle_times(log_, now_);
    auto const top = top_speed(samples);
    auto const area = draw_axes(painter, rect(), top, [](double rate) { return rate_text(qRound64(rate)); });
    auto const x_at = [&](double age) { return area.right() - age / speed_log_seconds * area.width(); };
    for (qint64 age = 0; static_cast<float>(age) < speed_log_seconds; age += 60) {
        draw_tick(painter, area, x_at(static_cast<double>(age)),
                  age == 0 ? Words::tr("now") : Words::tr("%1 ago").arg(duration_text(age)));
    }
    painter.setRenderHint(QPainter::Antialiasing);
    for (auto const& [rate, tone] : {std::pair(&SpeedSample::down, Tone::accent), {&SpeedSample::up, Tone::earned}}) {
        QPolygonF line;
        for (auto const& sample : samples) {
            line << QPointF(x_at(now_ - sample.time), area.bottom() - sample.*rate / top * area.height());
        }
        painter.setPen(QPen(colour(tone), 1.8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.drawPolyline(line);
        painter.setPen(Qt::NoPen);
        painter.setBrush(wash(tone));
        painter.drawPolygon(line << area.bottomRight() << area.bottomLeft());
    }
}

} // namespace quid::gui
