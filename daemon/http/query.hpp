#pragma once

#include <map>
#include <string>

namespace quid::http {

/// The parameters of a URL, decoded, by their names in lower case.
struct Query {
    std::multimap<std::string, std::string> values;

    /// The first of that name. Empty if there is none.
    [[nodiscard]] std::string_view operator[](std::string const& name) const;
};

/// `target` is a path and its query. A percent sign that starts no escape stands for itself.
[[nodiscard]] Query query_of(std::string_view target);
/// As one part of a path or of a query.
[[nodiscard]] std::string percent_encoded(std::string_view text);

} // namespace quid::http
