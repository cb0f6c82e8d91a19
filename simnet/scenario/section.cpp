#include "quid/simnet/scenario/section.hpp"

#include "quid/base/text.hpp"

#include <fmt/format.h>

#include <charconv>

namespace quid::sim {
namespace {

std::optional<std::string> scalar_text(toml::node const& node) {
    if (node.is_integer()) {
        return std::to_string(*node.value<std::int64_t>());
    }
    return node.is_floating_point() ? fmt::format("{}", *node.value<double>()) : node.value_exact<std::string>();
}

std::string plain_word(std::string_view text) {
    auto word = lower_case(trim(text));
    std::ranges::replace_if(word, [](char letter) { return letter == '_' || letter == ' '; }, '-');
    return word;
}

Result<std::int64_t> parse_rate(std::string_view typed) {
    auto const lower = lower_case(trim(typed));
    std::string_view text = lower;
    text.remove_suffix(text.ends_with("/s") ? 2 : 0);
    auto rate = parse_size(text);
    for (auto const& [unit, bytes] : {std::pair("kbit", 125), {"mbit", 125'000}, {"gbit", 125'000'000}}) {
        if (text.ends_with(unit)) {
            rate = parse_integer(text.substr(0, text.size() - 4), 1, fastest_rate / bytes)
                       .map([factor = bytes](auto bits) { return bits * factor; });
        }
    }
    if (!rate || *rate < slowest_rate || *rate > fastest_rate) {
        return fail("'{}' is not a rate of at least 1 KiB/s: write a whole number, as in 512 KiB/s or 20 Mbit/s",
                    typed);
    }
    return rate;
}

/// In the largest of the units that it is a multiple of. The last is 1.
std::string in_units(std::int64_t value, std::initializer_list<std::pair<std::int64_t, std::string_view>> units) {
    auto const* const unit = std::ranges::find_if(units, [&](auto const& one) { return value % one.first == 0; });
    return fmt::format("{}{}", value / unit->first, unit->second);
}

std::string exact_text(Duration time) {
    return time == forever ? "forever"
           : time == Duration()
               ? "0s"
               : in_units(time.count(), {{86'400'000, "d"}, {3'600'000, "h"}, {60'000, "m"}, {1000, "s"}, {1, "ms"}});
}

std::string exact_size(std::int64_t bytes) {
    return in_units(bytes, {{gibibyte, " GiB"}, {mebibyte, " MiB"}, {1024, " KiB"}, {1, ""}});
}

} // namespace

Choices::Choices(std::span<std::string_view const> words) : words_(words) {
    for (std::size_t position = 0; position < words.size(); ++position) {
        positions_.emplace(plain_word(words[position]), position);
    }
}

Result<std::size_t> Choices::position_of(std::string_view typed) const {
    auto const found = positions_.find(plain_word(typed));
    if (found == positions_.end()) {
        return fail("'{}' is none of {}", typed, fmt::join(words_, ", "));
    }
    return found->second;
}

std::string Section::path_of(std::string_view key) const {
    return path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
}

Section Section::at(std::string place, toml::table& values) {
    Section section(values, "", "");
    section.place_ = std::move(place);
    return section;
}

Section Section::with_values(toml::table& values, std::string_view key) const {
    auto section = at(place_of(key), values);
    section.path_ = path_;
    return section;
}

std::string Section::place_of(std::string_view key) const {
    auto const* const node = std::ranges::count(defaulted_, key) == 0 ? table_.get(key) : nullptr;
    auto const line = (node != nullptr ? node->source() : table_.source()).begin.line;
    return !place_.empty() ? place_ : line > 0 ? fmt::format("{}:{}", file_, line) : file_ + " (as set or varied)";
}

void Section::refuse(std::string_view key, std::string_view why) const {
    throw ScenarioError(fmt::format("{}: {}: {}", place_of(key), path_of(key), why));
}

template <class T>
T Section::accept(std::string_view key, Result<T> const& result) const {
    if (!result) {
        refuse(key, result.error().message);
    }
    return *result;
}

void Section::require(std::string_view key) const {
    if (!table_.contains(key)) {
        refuse(key, "this key is missing");
    }
}

void Section::finish() const {
    for (auto const& [key, node] : table_) {
        if (std::ranges::count(known_, key.str()) == 0) {
            refuse(key.str(), fmt::format("there is no such key; here you can set {}", fmt::join(known_, ", ")));
        }
    }
}

toml::node* Section::find(std::string_view key) {
    if (std::ranges::count(known_, key) == 0) {
        known_.push_back(key);
    }
    return table_.get(key);
}

std::optional<std::string> Section::typed(std::string_view key) {
    auto const* const node = find(key);
    auto text = node != nullptr ? scalar_text(*node) : std::nullopt;
    if (node != nullptr && !text) {
        refuse(key, "write one number, or text in quotes");
    }
    return text;
}

void Section::text(std::string_view key, std::string& value) {
    value = trim(typed(key).value_or(value));
    note_default(key, value);
}

void Section::name(std::string& value) {
    require("name");
    text("name", value);
    auto const is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
    };
    if (value.empty() || value.size() > 40 || std::isalnum(static_cast<unsigned char>(value.front())) == 0 ||
        !std::ranges::all_of(value, is_plain)) {
        refuse("name", "use up to 40 ASCII letters, digits, '-' and '_', and start with a letter or digit");
    }
    path_ = path_of(value);
}

std::optional<std::size_t> Section::choice(std::string_view key, Choices const& choices) {
    auto const text = typed(key);
    return text ? std::optional(accept(key, choices.position_of(*text))) : std::nullopt;
}

std::optional<std::int64_t> Section::read_integer(std::string_view key, std::int64_t least, std::int64_t most) {
    auto const text = typed(key);
    return text ? std::optional(accept(key, parse_integer(*text, least, most))) : std::nullopt;
}

void Section::number(std::string_view key, double& value, double least, double most) {
    if (auto const text = typed(key)) {
        auto const digits = trim(*text);
        auto const [end, error] = std::from_chars(digits.begin(), digits.end(), value);
        if (error != std::errc() || end != digits.end() || !(value >= least && value <= most)) {
            refuse(key, fmt::format("'{}' is not a number from {} to {}", *text, least, most));
        }
    }
    note_default(key, value);
}

void Section::duration(std::string_view key, Duration& value, Duration least, Duration most) {
    if (auto const text = typed(key)) {
        auto const word = plain_word(*text);
        value = word == "forever" ? forever : word == "0" ? Duration() : accept(key, parse_duration(*text));
        value = std::min(value, forever);
        if (value < least) {
            refuse(key, fmt::format("'{}' is shorter than the least, {}ms", *text, least.count()));
        }
        if (value > most) {
            refuse(key, fmt::format("'{}' is longer than the most, {}", *text, format_duration(most)));
        }
    }
    note_default(key, exact_text(value));
}

void Section::size(std::string_view key, std::int64_t& value, std::int64_t least, std::int64_t most) {
    if (auto const text = typed(key)) {
        value = accept(key, parse_size(*text));
        if (value < least || value > most) {
            refuse(key, fmt::format("'{}' is not between {} and {}", *text, format_size(least), format_size(most)));
        }
    }
    note_default(key, exact_size(value));
}

void Section::rate(std::string_view key, std::int64_t& value) {
    if (auto const text = typed(key)) {
        value = accept(key, parse_rate(*text));
    }
    note_default(key, exact_size(value) + "/s");
}

std::vector<std::string> Section::list(std::string_view key) {
    std::vector<std::string> texts;
    if (auto const* const node = find(key)) {
        auto const* const items = node->as_array();
        if (items == nullptr || items->empty() || !std::all_of(items->begin(), items->end(), scalar_text)) {
            refuse(key, "write a list of numbers or texts, as in [1, 2, 4]");
        }
        for (auto const& item : *items) {
            texts.emplace_back(trim(*scalar_text(item)));
        }
    }
    return texts;
}

Section Section::table(std::string_view key) {
    note_default(key, toml::table());
    auto* const node = find(key);
    if (!node->is_table()) {
        refuse(key, fmt::format("write it as a table, under [{}]", path_of(key)));
    }
    return {*node->as_table(), path_of(key), file_};
}

std::vector<Section> Section::tables(std::string_view key) {
    std::vector<Section> sections;
    if (auto* const node = find(key)) {
        if (!node->is_array_of_tables()) {
            refuse(key, fmt::format("start each one with [[{}]]", key));
        }
        for (auto& item : *node->as_array()) {
            sections.emplace_back(*item.as_table(), path_of(key), file_);
        }
    }
    return sections;
}

std::vector<Axis> Section::axes() {
    // In the order of the file, since the first axis groups the results.
    std::multimap<toml::source_position, Axis> found;
    for (auto const& [key, node] : table_) {
        if (node.is_table()) {
            for (auto const& inner : table(key.str()).axes()) {
                found.emplace(node.source().begin, Axis{fmt::format("{}.{}", key.str(), inner.key), inner.values});
            }
            continue;
        }
        found.emplace(node.source().begin, Axis{std::string(key.str()), list(key.str())});
    }
    std::vector<Axis> ordered;
    for (auto& [place, axis] : found) {
        ordered.push_back(std::move(axis));
    }
    return ordered;
}

} // namespace quid::sim
