#pragma once

#include "quid/store/schema.hpp"

#include <filesystem>
#include <set>

namespace quid::store {

struct Salvage {
    /// False if the file was missing, empty or beyond reading.
    bool was_readable = false;
    /// Those of a readable file that may have lost rows.
    std::set<std::string> damaged_tables;

    [[nodiscard]] bool is_whole() const { return was_readable && damaged_tables.empty(); }
};

/// Makes `target`, which must not exist, a sound store with the rows that can still be read from an SQLite file.
/// Throws if the machine fails.
[[nodiscard]] Salvage salvage(std::filesystem::path const& damaged, std::filesystem::path const& target,
                              Schema const& schema);

} // namespace quid::store
