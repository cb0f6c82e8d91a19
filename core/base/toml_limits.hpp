// Limits that toml++ lacks, checked before it reads a text.
#pragma once

#include <optional>
#include <string>

namespace quid {

/// For the parts of a dotted key, and for lists and tables within each other. toml++ recurses once for each.
constexpr std::size_t max_toml_depth = 16;
/// Outside quotes and comments. Each can make a table, and toml++ searches all those for each.
constexpr std::size_t max_toml_dots = 50'000;

struct TomlExcess {
    std::size_t line = 0;
    std::string rule;
};

[[nodiscard]] std::optional<TomlExcess> first_toml_excess(std::string_view toml);

} // namespace quid
