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

/// Reads one table of a scenario. A missing key leaves its default, and a wrong one throws ScenarioError.
class Section {
public:
    Section(toml::table const& table, std::string path, std::string file)
        : table_(table), path_(std::move(path)), file_(std::move(file)) {}

    void text(std::string_view key, std::string& value);
    /// Letters, digits, '-' and '_', since names are parts of keys.
    void name(std::string& value);
    /// The position of the value among `choices`.
    std::optional<std::size_t> choice(std::string_view key, Choices const& choices);
    std::optional<std::size_t> choice(std::string_view key, std::span<std::string_view const> words) {
        return choice(key, Choices(words));
    }
    template <class Number>
    void integer(std::string_view key, Number& value, std::int64_t least, std::int64_t most) {
        value = static_cast<Number>(read_integer(key, least, most).value_or(static_cast<std::int64_t>(value)));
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
    [[nodiscard]] toml::node const* find(std::string_view key);
    [[nodiscard]] std::optional<std::string> typed(std::string_view key);
    [[nodiscard]] std::optional<std::int64_t> read_integer(std::string_view key, std::int64_t least, std::int64_t most);
    [[nodiscard]] std::string path_of(std::string_view key) const;
    template <class T>
    T accept(std::string_view key, Result<T> const& result) const;

    toml::table const& table_;
    std::string path_;
    std::string file_;
    std::vector<std::string_view> known_;
};

} // namespace quid::sim
