// What a kind of store holds, and how it came to its current format.
#pragma once

#include "quid/store/row.hpp"

namespace quid::store {

class Database;

/// One step from a format to the next: SQL, code, or SQL and then code. A released migration never changes.
///
/// All the steps that a store needs run in one transaction, so after a failure it is as it was. They also run on a new,
/// empty store. A new version of a stored record needs a step too, if only an empty one, so that an older Quid refuses
/// the store as too new.
struct Migration {
    using Code = Result<> (*)(Database&);

    /// For PostgreSQL, a script's columns must be BIGINT, BLOB or TEXT.
    constexpr Migration(char const* sql, Code then = nullptr) : script(sql), code(then) {}
    constexpr Migration(Code only) : code(only) {}

    char const* script = nullptr;
    Code code = nullptr;
};

/// A column whose values must decode. The database cannot tell when one of them is damaged.
struct EncodedColumn {
    char const* table;
    char const* name;
    /// Throws Damage unless the row's first value is sound.
    void (*check)(Row const&);
};

template <class T>
constexpr EncodedColumn column_of(char const* table, char const* name) {
    return {table, name, [](Row const& row) { std::ignore = row.get<std::optional<T>>(0); }};
}

/// The ways out for a user whose SQLite file is damaged or missing: a daemon's, and a server's.
constexpr std::string_view repair_the_folder = "stop the daemon, and run `quid repair` to save what is left";
constexpr std::string_view restore_the_file =
    "stop the server, move the file away with its -wal and -shm files, and put back only this file from a backup. Try "
    "to make a new backup first, which works if no row is lost";

struct Schema {
    /// What users call the store, such as "wallet".
    std::string_view name;
    /// SQLite's application id, which keeps one kind of store from being opened as another.
    std::int32_t application_id;
    /// Number n takes the store from version n to n + 1.
    std::span<Migration const> migrations;
    std::string_view way_out = restore_the_file;
    /// Of the current format.
    std::span<EncodedColumn const> encoded_columns;
};

} // namespace quid::store
