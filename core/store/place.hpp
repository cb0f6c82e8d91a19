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

} // namespace quid::store
