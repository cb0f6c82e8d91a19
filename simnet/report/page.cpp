#include "quid/simnet/report/page.hpp"
#include "quid/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace quid::sim {
namespace {

constexpr std::string_view page_style = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1e21; background: #fff; max-width: 1100px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.6em; font-size: 1.2em }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .7em; border-bottom: 1px solid #ddd; text-align: right }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
td { white-space: nowrap }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)); gap: 1.6em 2em; margin-top: 1.4em }
figure { margin: 0 }
figcaption span, .legend { color: #555; font-size: .87em }
.legend span { display: inline-block; margin-right: 1.1em }
.legend i { display: inline-block; width: .8em; height: .8em; margin-right: .35em; border-radius: 50% }
svg { width: 100%; display: block }
svg text { font-size: 12px; fill: #444 }
)";

/// These stay apart for most colour-blind readers.
constexpr std::array<std::string_view, 8> series_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                         "#e69f00", "#56b4e9", "#000000", "#8c8c8c"};

std::string escape_html(std::string_view text) {
    std::string escaped;
    for (char const letter : text) {
        bool const is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
        escaped += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
    }
    return escaped;
}

/// Maps values to pixels, over a range that includes zero and ends on round numbers.
struct Scale {
    Scale(double first_pixel, double last_pixel) : from(first_pixel), to(last_pixel) {}

    void include(double value) {
        low = std::min(low, value);
        high = std::max(high, value);
    }
    void round_out() {
        auto const rough = (high > low ? high - low : 1) / 5;
        auto const power = std::pow(10, std::floor(std::log10(rough)));
        step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
        low = std::floor(low / step) * step;
        high = std::max(std::ceil(high / step - 1e-6) * step, low + step);
    }
    [[nodiscard]] double pixel(double value) const { return std::lerp(from, to, (value - low) / (high - low)); }
    [[nodiscard]] std::vector<double> ticks() const {
        std::vector<double> values;
        for (auto n = std::lround(std::ceil(low / step - 1e-6)); n <= std::lround(std::floor(high / step + 1e-6));
             ++n) {
            values.push_back(static_cast<double>(n) * step);
        }
        return values;
    }

    double from;
    double to;
    double low = 0;
    double high = 0;
    double step = 1;
};

std::string draw_axes(Plot const& plot, Scale const& x, Scale const& y) {
    std::string svg;
    for (auto const tick : y.ticks()) {
        svg += fmt::format(
            R"(<path d="M{} {:.1f}H{}" stroke="{}"/><text x="{}" y="{:.1f}" text-anchor="end">{:g}</text>)", x.from,
            y.pixel(tick), x.to, tick == 0 ? "#888" : "#e4e4e4", x.from - 6, y.pixel(tick) + 4, tick);
    }
    for (auto const tick : x.ticks()) {
        svg += fmt::format(
            R"(<path d="M{0:.1f} {1}v4" stroke="#888"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
            x.pixel(tick), y.from, y.from + 17,
            plot.categories.empty() ? fmt::format("{:g}", tick)
                                    : escape_html(plot.categories.at(static_cast<std::size_t>(tick))));
    }
    return svg +
           fmt::format(
               R"svg(<text x="{}" y="{}" text-anchor="middle">{}</text><text transform="translate(12 {})rotate(-90)" text-anchor="middle">{}</text>)svg",
               (x.from + x.to) / 2, y.from + 35, escape_html(plot.x_label), (y.from + y.to) / 2,
               escape_html(plot.y_label));
}

std::string draw_series(Series const& series, Plot::Style style, Scale const& x, Scale const& y, double shift) {
    std::string marks;
    for (auto const& point : series.points) {
        auto const across = x.pixel(point.x) + shift;
        if (style == Plot::Style::lines) {
            marks += fmt::format("{:.1f},{:.1f} ", across, y.pixel(point.y));
            continue;
        }
        marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" stroke="none"/>)", across, y.pixel(point.y),
                             series.points.size() > 40 ? 2 : 4);
        if (point.margin > 0) {
            marks += fmt::format(R"(<path d="M{:.1f} {:.1f}V{:.1f}"/>)", across, y.pixel(point.y - point.margin),
                                 y.pixel(point.y + point.margin));
        }
    }
    return style == Plot::Style::lines ? fmt::format(R"(<polyline fill="none" points="{}"/>)", marks) : marks;
}

std::string_view colour_of(std::size_t series) {
    return series_colours.at(series % series_colours.size());
}

/// On 520 by 262 pixels.
std::string draw_plot(Plot const& plot) {
    Scale x(62, 500);
    Scale y(220, 10);
    for (auto const& series : plot.series) {
        for (auto const& point : series.points) {
            x.include(point.x);
            y.include(point.y - point.margin);
            y.include(point.y + point.margin);
        }
    }
    y.round_out();
    if (plot.categories.empty()) {
        x.round_out();
    } else {
        x.low = -0.5;
        x.high = static_cast<double>(plot.categories.size()) - 0.5;
    }
    auto svg = draw_axes(plot, x, y);
    for (std::size_t index = 0; index < plot.series.size(); ++index) {
        // Within a category, the series stand side by side.
        auto const place = static_cast<double>(index) - static_cast<double>(plot.series.size() - 1) / 2;
        svg += fmt::format(
            R"(<g fill="{0}" stroke="{0}" stroke-width="1.8" stroke-linejoin="round" opacity=".85">{1}</g>)",
            colour_of(index),
            draw_series(plot.series[index], plot.style, x, y, plot.categories.empty() ? 0 : 10 * place));
    }
    return svg;
}

std::string figure_in_page(Plot const& plot) {
    std::string legend;
    for (std::size_t index = 0; index < plot.series.size(); ++index) {
        if (!plot.series[index].name.empty()) {
            legend += fmt::format(R"(<span><i style="background:{}"></i>{}</span>)", colour_of(index),
                                  escape_html(plot.series[index].name));
        }
    }
    return fmt::format(
        R"(<figure><figcaption><b>{0}</b><br><span>{1}</span></figcaption><svg viewBox="0 0 520 262" role="img" aria-label="{0}">{2}</svg><div class="legend">{3}</div></figure>)",
        escape_html(plot.title), escape_html(plot.caption), draw_plot(plot), legend);
}

std::string figure_alone(Plot const& plot) {
    std::string legend;
    int height = 266;
    for (std::size_t index = 0; index < plot.series.size(); ++index) {
        if (!plot.series[index].name.empty()) {
            legend += fmt::format(R"(<circle cx="67" cy="{}" r="5" fill="{}"/><text x="78" y="{}">{}</text>)",
                                  height + 6, colour_of(index), height + 10, escape_html(plot.series[index].name));
            height += 17;
        }
    }
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="520" height="{0}" viewBox="0 0 520 {0}" font-family="sans-serif" font-size="12"><title>{1}</title><desc>{2}</desc><rect width="520" height="{0}" fill="#fff"/>{3}{4}</svg>)"
        "\n",
        height, escape_html(plot.title), escape_html(plot.caption), draw_plot(plot), legend);
}

std::string file_name_of(Plot const& plot) {
    constexpr std::size_t longest = 120;
    auto name = lower_case(plot.title.substr(0, longest));
    std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
    return name + ".svg";
}

} // namespace

Page::Page(std::string_view title)
    : html_(fmt::format("<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                        "<title>{0}</title>\n<style>{1}</style>\n</head>\n<body>\n<h1>{0}</h1>\n",
                        escape_html(title), page_style)) {}

void Page::heading(std::string_view text) {
    html_ += fmt::format("<h2>{}</h2>\n", escape_html(text));
}

void Page::paragraph(std::string_view text) {
    html_ += fmt::format("<p>{}</p>\n", escape_html(text));
}

void Page::table(TextTable const& rows) {
    html_ += "<div class=\"table\"><table>\n";
    for (auto const& row : rows) {
        html_ += "<tr>";
        for (auto const& cell : row) {
            html_ += fmt::format("<{0}>{1}</{0}>", &row == &rows.front() ? "th" : "td", escape_html(cell));
        }
        html_ += "</tr>\n";
    }
    html_ += "</table></div>\n";
}

void Page::plots(std::vector<Plot> const& plots) {
    html_ += "<div class=\"plots\">\n";
    for (auto const& plot : plots) {
        html_ += figure_in_page(plot) + '\n';
        figures_[file_name_of(plot)] = figure_alone(plot);
    }
    html_ += "</div>\n";
}

} // namespace quid::sim
