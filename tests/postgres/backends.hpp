#pragma once

#include "quid/tests/postgres/postgres.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

inline Postgres& shared_postgres() {
    static Postgres server;
    return server;
}

/// Makes the test run twice: with nothing, which stands for SQLite, and with a new database in PostgreSQL.
inline std::optional<store::PostgresUrl> each_backend() {
    std::string const backend = GENERATE("SQLite", "PostgreSQL");
    UNSCOPED_INFO("on " << backend);
    return backend == "SQLite" ? std::nullopt : std::optional(shared_postgres().new_database());
}

inline store::Place place_in(std::optional<store::PostgresUrl> const& database, std::filesystem::path const& file) {
    return database ? store::Place(*database) : file;
}

} // namespace quid::test
