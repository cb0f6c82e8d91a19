#include "quid/simnet/sweep/estimates.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace quid::sim {
namespace {

std::string estimates_csv(SweepPlan const& plan, std::vector<SweepPoint> const& points) {
    std::string csv;
    for (auto const& axis : plan.axes) {
        csv += csv_cell(axis.key) + ',';
    }
    csv += "figure,runs,mean,ci95_low,ci95_high\n";
    for (auto const& point : points) {
        for (auto const& [name, values] : point.figures) {
            for (auto const& value : point.values) {
                csv += csv_cell(value) + ',';
            }
            auto const [mean, margin] = values.empty() ? Estimate() : estimate_mean(values);
            csv += fmt::format("{},{},{},{}\n", name, values.size(), values.empty() ? "" : fmt::format("{:.6g}", mean),
                               margin ? fmt::format("{:.6g},{:.6g}", mean - *margin, mean + *margin) : ",");
        }
    }
    return csv;
}

std::span<double const> values_of(SweepPoint const& point, std::string const& figure) {
    auto const found = point.figures.find(figure);
    return found == point.figures.end() ? std::span<double const>() : found->second;
}

std::string estimate_text(std::span<double const> values, std::size_t seeds) {
    if (values.empty()) {
        return format_figure(std::nullopt);
    }
    auto const [mean, margin] = estimate_mean(values);
    auto text = format_figure(mean);
    if (margin > std::abs(mean) * 1e-9) {
        text += *margin >= 10 ? fmt::format(" ± {:.0f}", *margin) : fmt::format(" ± {:.2g}", *margin);
    }
    return values.size() == seeds ? text : fmt::format("{} ({} of {})", text, values.size(), seeds);
}

TextTable estimates_table(SweepPlan const& plan, std::vector<SweepPoint> const& points) {
    TextTable rows(1);
    std::ranges::transform(plan.axes, std::back_inserter(rows.front()), &Axis::key);
    std::ranges::copy(plan.shown, std::back_inserter(rows.front()));
    for (auto const& point : points) {
        auto& row = rows.emplace_back(point.values);
        for (auto const& figure : plan.shown) {
            row.push_back(estimate_text(values_of(point, figure), plan.seeds));
        }
    }
    return rows;
}

/// The last axis runs across, and each combination of the others is a series.
Plot estimates_plot(SweepPlan const& plan, std::vector<SweepPoint> const& points, std::string const& figure) {
    auto const across = plan.axes.empty() ? Axis{"", {""}} : plan.axes.back();
    Plot plot{figure, "", across.key, "", {}, Plot::Style::dots, across.values};
    for (std::size_t index = 0; index < points.size(); ++index) {
        auto const place = index % across.values.size();
        if (place == 0) {
            auto const others = std::span(points[index].values).first(plan.axes.empty() ? 0 : plan.axes.size() - 1);
            plot.series.push_back({fmt::to_string(fmt::join(others, ", "))});
        }
        if (auto const values = values_of(points[index], figure); !values.empty()) {
            auto const [mean, margin] = estimate_mean(values);
            plot.series.back().points.push_back({static_cast<double>(place), mean, margin.value_or(0)});
        }
    }
    return plot;
}

} // namespace

void SweepPoint::add(Summary const& summary) {
    auto const flat = summary.flatten();
    for (auto const& [pointer, value] : flat.items()) {
        auto path = pointer.substr(1);
        std::ranges::replace(path, '/', '.');
        if ((path.find('.') != std::string::npos || path == "length_s") && (value.is_number() || value.is_null())) {
            auto& measured = figures[path];
            if (value.is_number()) {
                measured.push_back(value.get<double>());
            }
        }
    }
}

Result<TextTable> write_estimates(SweepPlan plan, std::vector<SweepPoint> const& points,
                                  std::filesystem::path const& folder) {
    QUID_CHECK(write_output(folder / "sweep.csv", estimates_csv(plan, points)));
    if (plan.shown.empty()) {
        plan.shown = {"downloads.finished_share", "downloads.median_s", "swarm.upload_utilisation", "swarm.fairness"};
    }
    std::vector<Plot> plots;
    for (auto const& figure : plan.shown) {
        auto const has_it = [&](SweepPoint const& point) { return point.figures.contains(figure); };
        // A sweep of unpaid regimes has no figures about money.
        bool const could_be_money = std::ranges::none_of(points, &Scenario::is_paid, &SweepPoint::scenario);
        if (std::ranges::none_of(points, has_it) && !could_be_money) {
            return fail("there is no figure {} to show: {} lists them all", figure, (folder / "sweep.csv").string());
        }
        plots.push_back(estimates_plot(plan, points, figure));
    }
    auto table = estimates_table(plan, points);
    Page page(points.front().scenario.name);
    page.paragraph(points.front().scenario.description);
    page.paragraph(fmt::format("Means over {} seeds, with 95% confidence intervals.", plan.seeds));
    page.table(table);
    page.plots(plots);
    QUID_CHECK(write_report(page, folder));
    return table;
}

} // namespace quid::sim
