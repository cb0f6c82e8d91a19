#pragma once

#include "quid/simnet/scenario/scenario.hpp"

#include <toml++/toml.h>

#include <map>

namespace quid::sim {

struct ScenarioError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The words that a value may be. Letter case does not matter.
class Choices {
public:
    explicit Choices(std::span<std::string_view const> words);

    [[nodiscard]] Result<std::size_t> position_of(std::string_view typed) const;

private:
    std::span<std::string_view const> words_;
    std::map<std::string, std::size_t> positions_;
};

constexpr std::int64_t slowest_rate = 1000;
constexpr std::int64_t fastest_rate = std::int64_t{1} << 40;

/// Reads one table of a scenario. A missing key leaves its default, which is written into the table. A wrong one throws
/// ScenarioError.
class Section {
public:
    Section(toml::table& table, std::string path, std::string file)
        : table_(table), path_(std::move(path)), file_(std::move(file)) {}

    /// For values that were not typed in TOML, at a place such as "peers.csv:12".
    [[nodiscard]] static Section at(std::string place, toml::table& values);
    /// For values that stand in for those of `key`.
    [[nodiscard]] Section with_values(toml::table& values, std::string_view key) const;

    [[nodiscard]] bool has(std::string_view key) { return find(key) != nullptr; }
    [[nodiscard]] bool has_table(std::string_view key) const { return table_[key].is_table(); }
    [[nodiscard]] bool has_list(std::string_view key) const { return table_[key].is_array(); }
    void replace(std::string_view key, std::string const& text) { table_.insert_or_assign(key, text); }

    void text(std::string_view key, std::string& value);
    /// Letters, digits, '-' and '_', since names are parts of keys.
    void name(std::string& value);
    /// The position of the value among `choices`.
    std::optional<std::size_t> choice(std::string_view key, Choices const& choices);
    std::optional<std::size_t> choice(std::string_view key, std::span<std::string_view const> words) {
        return choice(key, Choices(words));
    }
    template <class Enum>
    void choice(std::string_view key, std::span<std::string_view const> words, Enum& value) {
        value = static_cast<Enum>(choice(key, words).value_or(static_cast<std::size_t>(value)));
        note_default(key, std::string(words[static_cast<std::size_t>(value)]));
    }
    template <class Number>
    void integer(std::string_view key, Number& value, std::int64_t least, std::int64_t most) {
        value = static_cast<Number>(read_integer(key, least, most).value_or(static_cast<std::int64_t>(value)));
        if (static_cast<std::int64_t>(value) <= most) {
            note_default(key, static_cast<std::int64_t>(value));
        }
    }
    void number(std::string_view key, double& value, double least, double most);
    void duration(std::string_view key, Duration& value, Duration least = {}, Duration most = forever);
    void size(std::string_view key, std::int64_t& value, std::int64_t least, std::int64_t most);
    void rate(std::string_view key, std::int64_t& value);

    /// Empty if it is missing.
    [[nodiscard]] std::vector<std::string> list(std::string_view key);
    /// An empty one if it is missing.
    [[nodiscard]] Section table(std::string_view key);
    [[nodiscard]] std::vector<Section> tables(std::string_view key);
    /// Every key of this table and those within it, each with a list of values.
    [[nodiscard]] std::vector<Axis> axes();

    [[nodiscard]] bool is_empty() const { return table_.empty(); }
    /// Refuses the keys that nobody asked for.
    void finish() const;
    void require(std::string_view key) const;
    [[noreturn]] void refuse(std::string_view key, std::string_view why) const;

private:
    template <class Value>
    void note_default(std::string_view key, Value const& value) {
        if (table_.insert(key, value).second) {
            defaulted_.push_back(key);
        }
    }
    [[nodiscard]] std::string place_of(std::string_view key) const;
    [[nodiscard]] toml::node* find(std::string_view key);
    [[nodiscard]] std::optional<std::string> typed(std::string_view key);
    [[nodiscard]] std::optional<std::int64_t> read_integer(std::string_view key, std::int64_t least, std::int64_t most);
    [[nodiscard]] std::string path_of(std::string_view key) const;
    template <class T>
    T accept(std::string_view key, Result<T> const& result) const;

    toml::table& table_;
    std::string path_;
    std::string file_;
    /// If it is empty, each key has its own.
    std::string place_;
    std::vector<std::string_view> known_;
    std::vector<std::string_view> defaulted_;
};

} // namespace quid::sim
