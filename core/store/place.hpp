#pragma once

#include "quid/base/result.hpp"

#include <filesystem>
#include <variant>

namespace quid::store {

/// It may hold a password, so it stays out of messages.
struct PostgresUrl {
    std::string text;

    /// As typed or saved in a file: "postgresql://user:password@host/database".
    [[nodiscard]] static Result<PostgresUrl> parse(std::string_view typed);
    bool operator==(PostgresUrl const&) const = default;
};

/// An SQLite file, or a PostgreSQL database, in which each kind of store has an SQL schema of its own.
using Place = std::variant<std::filesystem::path, PostgresUrl>;

enum class IfMissing : std::uint8_t { create, refuse };

/// How much of an SQLite file is searched for damage when it is opened. The rest shows when it is read.
enum class Checking : std::uint8_t {
    /// All of a small file, and nothing of one so large that its program would be slow to start.
    if_quick,
    thorough,
    none,
};

} // namespace quid::store
