#include "quid/base/text.hpp"
#include "quid/simnet/engine/clock.hpp"
#include "quid/simnet/report/output.hpp"

#include <nlohmann/json.hpp>

namespace quid::sim {
namespace {

/// More would make the page large and show nothing new.
constexpr std::size_t most_plot_points = 400;

std::string figure_text(Summary const& value) {
    return value.is_string() ? value.get<std::string>()
                             : format_figure(value.is_null() ? std::nullopt : std::optional(value.get<double>()));
}

std::vector<PlotPoint> thinned(std::vector<PlotPoint> const& points) {
    auto const kept = std::min(points.size(), most_plot_points);
    std::vector<PlotPoint> few;
    few.reserve(kept);
    for (std::size_t index = 0; index < kept; ++index) {
        few.push_back(points[index * (points.size() - 1) / std::max<std::size_t>(kept - 1, 1)]);
    }
    return few;
}

Plot completion_plot(Scenario const& scenario, Results const& results) {
    Plot plot{"Completion times", "A line that stops short of 100% has unfinished downloads.", "seconds",
              "% of downloads done"};
    for (std::size_t index = 0; index < scenario.classes.size(); ++index) {
        std::vector<double> times;
        double started = 0;
        for (auto const& download : results.downloads) {
            if (results.peers[download.peer].peer_class == index) {
                ++started;
                if (download.took) {
                    times.push_back(seconds_in(*download.took));
                }
            }
        }
        std::ranges::sort(times);
        std::vector<PlotPoint> steps;
        for (double done = 0; auto const time : times) {
            steps.push_back({time, 100 * done / started});
            steps.push_back({time, 100 * ++done / started});
        }
        // Every class is listed, so that it keeps its colour in the next plot.
        auto const name = scenario.classes[index].name + (times.empty() ? " (none finished)" : "");
        plot.series.push_back({started > 0 ? name : "", thinned(steps)});
    }
    return plot;
}

Plot fairness_plot(Scenario const& scenario, Results const& results) {
    Plot plot{"Fairness", "A dot for each peer that downloaded.", "MiB given", "MiB received", {}, Plot::Style::dots};
    std::vector<std::vector<PlotPoint>> points(scenario.classes.size());
    for (auto const& peer : results.peers) {
        if (peer.received_bytes > 0) {
            points[peer.peer_class].push_back({in_mebibytes(peer.given_bytes), in_mebibytes(peer.received_bytes)});
        }
    }
    for (std::size_t index = 0; index < points.size(); ++index) {
        plot.series.push_back({points[index].empty() ? "" : scenario.classes[index].name, thinned(points[index])});
    }
    return plot;
}

/// Makes plots against time.
class Timeline {
public:
    Timeline(Scenario const& scenario, Results const& results)
        : scenario_(scenario), samples_(results.samples), in_minutes_(results.length > std::chrono::minutes(20)) {}

    /// `field` belongs to a Sample or an Interval.
    template <class Owner, class Value>
    [[nodiscard]] Series series(std::string name, Value Owner::* field, double factor = 1) const {
        std::vector<PlotPoint> points;
        // Over shorter steps, the beat of the members' polling hides the trend.
        constexpr std::size_t most_steps = 100;
        auto const stride = samples_.size() / most_steps + 1;
        for (auto index = stride; index < samples_.size(); index += stride) {
            auto const& sample = samples_[index];
            auto const both = std::tuple(sample, Interval(scenario_, samples_[index - stride], sample));
            points.push_back({seconds_in(sample.time) / (in_minutes_ ? 60 : 1),
                              factor * static_cast<double>(std::get<Owner>(both).*field)});
        }
        return {std::move(name), std::move(points)};
    }

    [[nodiscard]] Plot plot(std::string title, std::string caption, std::string unit, std::vector<Series> lines) const {
        return {std::move(title), std::move(caption), in_minutes_ ? "minutes" : "seconds", std::move(unit),
                std::move(lines)};
    }

private:
    Scenario const& scenario_;
    std::vector<Sample> const& samples_;
    bool in_minutes_;
};

std::vector<Plot> swarm_plots(Scenario const& scenario, Results const& results) {
    Timeline const over(scenario, results);
    std::vector plots{
        completion_plot(scenario, results), fairness_plot(scenario, results),
        over.plot("Peers", "Those who are in a swarm.", "peers",
                  {over.series("downloading", &Sample::downloading), over.series("only seeding", &Sample::seeding)}),
        over.plot("Upload utilisation", "Of the capacity of the peers in a swarm.", "%",
                  {over.series("", &Interval::upload_utilisation, 100)})};
    if (results.torrents.size() > 1) {
        plots.push_back(over.plot("Living torrents", "Those with a complete copy in their swarm.", "torrents",
                                  {over.series("", &Sample::seeded_torrents)}));
    }
    return plots;
}

std::vector<Plot> money_plots(Scenario const& scenario, Results const& results) {
    Timeline const over(scenario, results);
    std::vector plots{
        over.plot("Wealth", "Over all members so far. Pledged credit counts as wealth, but cannot be spent.", "0 to 1",
                  {over.series("Gini coefficient", &Sample::wealth_gini),
                   over.series("share with nothing to spend", &Sample::no_credit_share)})};
    if (!results.is_live) {
        plots.insert(
            plots.end(),
            {over.plot("Payment overhead", "Coins, contracts and feeds, beside the pieces delivered.",
                       "% of delivered bytes",
                       {over.series("between peers", &Interval::peer_overhead, 100),
                        over.series("with bank and arbiter", &Interval::server_overhead, 100)}),
             over.plot(
                 "Bank load",
                 fmt::format("Work brought to its {} cores. Above 100%, a queue grows.", scenario.community.bank_cores),
                 "%", {over.series("", &Interval::bank_utilisation, 100)}),
             over.plot("Requests to the servers",
                       "The arbiter hears only of exchanges that go wrong, but all read its feed.", "requests a second",
                       {over.series("bank", &Interval::bank_requests_per_s),
                        over.series("arbiter's feed", &Interval::feed_reads_per_s),
                        over.series("disputes", &Interval::dispute_requests_per_s)})});
    }
    return plots;
}

TextTable overall_table(Summary const& summary) {
    TextTable rows{{"Figure", "Value"}};
    for (std::string const section : {"downloads", "swarm", "wealth", "payment", "bank", "arbiter", "money"}) {
        auto const figures = summary.value(section, Summary::object());
        for (auto const& [name, value] : figures.items()) {
            rows.push_back(
                {fmt::format("{}.{}", section, name), value.is_boolean() ? value.dump() : figure_text(value)});
        }
    }
    return rows;
}

} // namespace

TextTable class_table(Summary const& summary) {
    constexpr auto columns = std::to_array<std::pair<char const*, char const*>>({{"Strategy", "strategy"},
                                                                                 {"Peers", "peers"},
                                                                                 {"Started", "started"},
                                                                                 {"Finished", "finished"},
                                                                                 {"Median s", "median_s"},
                                                                                 {"Given MiB", "given_mib"},
                                                                                 {"Received MiB", "received_mib"},
                                                                                 {"Credit", "credit"},
                                                                                 {"Gain", "gain"}});
    TextTable rows{{"Class"}};
    for (auto const& [heading, key] : columns) {
        rows.front().emplace_back(heading);
    }
    for (auto const& [name, figures] : summary.at("class").items()) {
        auto& row = rows.emplace_back(1, name);
        for (auto const& [heading, key] : columns) {
            row.push_back(figure_text(figures.at(key)));
        }
    }
    return rows;
}

TextTable tracing_table(Summary const& summary) {
    TextTable rows{{"Guesser", "Before rotation", "After", "0.1.0 before", "0.1.0 after"}};
    for (auto const& entry : summary.at("traced").at("after").items()) {
        auto& row = rows.emplace_back(1, entry.key());
        for (auto const* const wallets : {"traced", "traced_first_release"}) {
            for (auto const* const phase : {"before", "after"}) {
                auto const value = summary.at(wallets).at(phase).value(entry.key(), Summary());
                row.push_back(value.is_number_float() ? fmt::format("{:.1f}%", 100 * value.get<double>())
                                                      : figure_text(value));
            }
        }
    }
    return rows;
}

Page run_report(Scenario const& scenario, Results const& results, Summary const& summary) {
    Page page(scenario.name);
    page.paragraph(scenario.description);
    auto facts = fmt::format("Regime {}, seed {}, {} of {} time.", scenario.regime_name(), results.seed,
                             format_duration(results.length), results.is_live ? "real" : "virtual");
    for (auto const& change : scenario.overrides) {
        facts += fmt::format(" Set: {} = {}.", change.key, change.value);
    }
    page.paragraph(facts);
    page.table(class_table(summary));
    page.paragraph(
        "The last four columns are means for one peer. Gain is the change in credit, plus what a peer received "
        "less what it gave, at one credit a MiB.");
    if (results.curiosity) {
        page.heading("The curious bank");
        page.table(tracing_table(summary));
        page.paragraph("The share of the deposited coins whose payer each guesser names, before and after the bank "
                       "changes its key. The rows for buyers give the share of buyers among as many main suspects. The "
                       "last two columns are for the same purchases with a model of the wallets of Quid 0.1.0.");
    }
    page.heading("The swarm");
    page.plots(swarm_plots(scenario, results));
    if (results.money) {
        page.heading("The money");
        page.plots(money_plots(scenario, results));
    }
    page.heading("Overall");
    page.table(overall_table(summary));
    return page;
}

} // namespace quid::sim
