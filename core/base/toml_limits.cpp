#include "quid/base/toml_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace quid {
namespace {

/// Where the comment or quoted text that begins at `at` ends.
std::size_t end_of_toml_text(std::string_view toml, std::size_t at) {
    auto const mark = toml[at];
    if (mark == '#') {
        return std::min(toml.find('\n', at), toml.size());
    }
    std::string_view const three = mark == '"' ? R"(""")" : "'''";
    auto const quotes = toml.substr(at).starts_with(three) ? three : three.substr(0, 1);
    for (at += quotes.size(); at < toml.size() && !toml.substr(at).starts_with(quotes);) {
        at += mark == '"' && toml[at] == '\\' ? 2 : 1;
    }
    // Text in three quotes may itself end in quotes.
    return std::min(quotes == three ? toml.find_first_not_of(mark, at) : at + 1, toml.size());
}

} // namespace

std::optional<TomlExcess> first_toml_excess(std::string_view toml) {
    std::size_t dots = 0;
    std::size_t parts = 1;
    std::size_t brackets = 0;
    for (std::size_t at = 0; at < toml.size();) {
        auto const letter = toml[at];
        if (letter == '#' || letter == '"' || letter == '\'') {
            at = end_of_toml_text(toml, at);
            continue;
        }
        parts = letter == '.' ? parts + 1 : letter == '\n' || letter == '=' || letter == ',' ? 1 : parts;
        brackets += letter == '[' || letter == '{' ? 1 : 0;
        brackets -= (letter == ']' || letter == '}') && brackets > 0 ? 1 : 0;
        auto const line = [&] { return 1 + static_cast<std::size_t>(std::ranges::count(toml.substr(0, at), '\n')); };
        if (std::max(parts, brackets) > max_toml_depth) {
            return TomlExcess{line(), fmt::format("keys and lists can be {} levels deep at most", max_toml_depth)};
        }
        if (letter == '.' && ++dots > max_toml_dots) {
            return TomlExcess{line(), fmt::format("keys and numbers can have {} dots in all", max_toml_dots)};
        }
        ++at;
    }
    return std::nullopt;
}

} // namespace quid
