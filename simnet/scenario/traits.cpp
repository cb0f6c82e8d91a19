#include "quid/simnet/scenario/traits.hpp"

#include "quid/base/byte_order_mark.hpp"
#include "quid/base/text.hpp"

#include <boost/tokenizer.hpp>

namespace quid::sim {
namespace {

constexpr Duration shortest_session = std::chrono::seconds(1);

/// How one number of a trait is typed.
struct Measure {
    bool is_rate = false;
    std::int64_t least = 0;
    std::int64_t most = forever.count();

    /// `value` is the default.
    std::int64_t read(Section& section, std::string_view key, std::int64_t value) const {
        Duration time(value);
        is_rate ? section.rate(key, value) : section.duration(key, time, Duration(least), Duration(most));
        return is_rate ? value : time.count();
    }
};

struct Trait {
    std::string_view key;
    Spread Traits::* field;
    Measure measure;
};

constexpr Measure rate_measure{true, slowest_rate, fastest_rate};
constexpr std::array all_traits{
    Trait{"upload", &Traits::upload, rate_measure},
    Trait{"download", &Traits::download, rate_measure},
    Trait{"latency", &Traits::latency, {false, 1, longest_latency.count()}},
    Trait{"seed_for", &Traits::seed_for, {}},
    Trait{"online_for", &Traits::online_for, {false, shortest_session.count()}},
    Trait{"offline_for", &Traits::offline_for, {false, shortest_session.count()}},
};

Spread read_distribution(Section section, Measure const& measure) {
    constexpr std::array<std::string_view, 3> shapes{"log-normal", "weibull", "pareto"};
    Spread spread{.least = measure.least, .most = measure.most};
    auto const read = [&](std::string_view key) {
        section.require(key);
        spread.values.push_back(measure.read(section, key, 0));
    };
    if (section.has("mean")) {
        spread.shape = Spread::Shape::exponential;
        read("mean");
    } else if (section.has("from") || section.has("to")) {
        spread.shape = Spread::Shape::uniform;
        read("from");
        read("to");
        if (spread.values[0] > spread.values[1]) {
            section.refuse("to", "it is less than `from`");
        }
    } else if (section.has("median") || section.has("p90")) {
        section.choice("shape", shapes, spread.shape = Spread::Shape::log_normal);
        read("median");
        read("p90");
        if (spread.values[0] == 0 || spread.values[0] >= spread.values[1]) {
            section.refuse("p90", "it must be above the median, and the median above zero");
        }
    } else {
        section.finish();
        section.refuse("mean", "a distribution needs `mean`, or `from` and `to`, or `median` and `p90`");
    }
    section.finish();
    return spread;
}

Spread read_spread(Section& section, Trait const& trait, Spread const& usual) {
    if (section.has_table(trait.key)) {
        return read_distribution(section.table(trait.key), trait.measure);
    }
    if (!section.has_list(trait.key)) {
        return Spread::fixed(trait.measure.read(section, trait.key, usual.values.front()));
    }
    Spread spread;
    for (auto const& text : section.list(trait.key)) {
        toml::table item{{trait.key, text}};
        auto alone = section.with_values(item, trait.key);
        spread.values.push_back(trait.measure.read(alone, trait.key, 0));
    }
    return spread;
}

std::vector<std::string> cells_of(std::string const& line, std::string const& separator) {
    std::vector<std::string> cells;
    for (auto const& cell : boost::tokenizer(line, boost::escaped_list_separator<char>("", separator, "\""))) {
        cells.emplace_back(trim(cell));
    }
    return cells;
}

std::string column_called(std::string const& heading) {
    auto key = lower_case(heading);
    std::ranges::replace(key, ' ', '_');
    return key;
}

Traits read_row(Section row, Traits traits) {
    for (auto const& trait : all_traits) {
        if (row.has(trait.key)) {
            traits.*trait.field = Spread::fixed(trait.measure.read(row, trait.key, 0));
        }
    }
    if (row.has("arrive")) {
        row.duration("arrive", traits.arrive.emplace(), {}, longest_run);
    }
    row.finish();
    return traits;
}

} // namespace

void read_traits(Section& section, Traits& traits) {
    for (auto const& trait : all_traits) {
        // Left out, it goes on following the network's.
        if (trait.field == &Traits::latency && !section.has(trait.key)) {
            continue;
        }
        auto& spread = traits.*trait.field;
        spread = read_spread(section, trait, spread);
        bool const is_session = trait.field == &Traits::online_for || trait.field == &Traits::offline_for;
        if (is_session && !section.has_table(trait.key) && !section.has_list(trait.key) &&
            !spread.is_always(forever.count())) {
            spread.shape = Spread::Shape::exponential;
        }
    }
}

std::vector<Traits> parse_trace(std::string_view csv, std::string const& file, Traits const& usual,
                                std::size_t most_rows) {
    csv = without_byte_order_mark(csv);
    if (csv.find('\0') != std::string_view::npos) {
        throw ScenarioError(file + ": a trace is CSV in UTF-8, and this may be UTF-16");
    }
    // Spreadsheets differ in this, and no value holds any of the three.
    auto const first_separator = csv.find_first_of(",;\t");
    std::string const separator(first_separator == std::string_view::npos ? "," : csv.substr(first_separator, 1));
    std::vector<std::string> columns;
    std::vector<Traits> rows;
    for (std::size_t number = 0;
         auto const& line : split(csv, csv.find('\n') == std::string_view::npos ? '\r' : '\n')) {
        auto const place = fmt::format("{}:{}", file, ++number);
        auto const cells = cells_of(line, separator);
        if (std::ranges::all_of(cells, &std::string::empty)) {
            continue;
        }
        if (columns.empty()) {
            std::ranges::transform(cells, std::back_inserter(columns), column_called);
            if (columns.front().empty()) {
                throw ScenarioError(place + ": the first row must name the columns, as in `upload,arrive`");
            }
            continue;
        }
        if (rows.size() == most_rows) {
            throw ScenarioError(fmt::format("{}: a trace has at most {} rows", place, most_rows));
        }
        if (cells.size() != columns.size()) {
            throw ScenarioError(
                fmt::format("{}: it has {} cells, and the heading has {}", place, cells.size(), columns.size()));
        }
        toml::table row;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (!cells[column].empty() && !row.insert(columns[column], cells[column]).second) {
                throw ScenarioError(fmt::format("{}: two columns are called {}", file, columns[column]));
            }
        }
        rows.push_back(read_row(Section::at(place, row), usual));
    }
    if (rows.empty()) {
        throw ScenarioError(file + ": a trace needs a heading, such as `upload,arrive`, and a row for each peer");
    }
    return rows;
}

} // namespace quid::sim
