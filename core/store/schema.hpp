// What a kind of store holds, and how it came to its current format.
#pragma once

#include "quid/store/row.hpp"

namespace quid::store {

class Database;

/// One step from a format to the next: SQL, code, or SQL and then code. A released migration never changes.
///
/// All the steps that a store needs run in one transaction, so after a failure it is as it was. They also run on a new,
/// empty store.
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

struct Schema {
    /// What users call the store, such as "wallet".
    std::string_view name;
    /// SQLite's application id, which keeps one kind of store from being opened as another.
    std::int32_t application_id;
    /// Number n takes the store from version n to n + 1.
    std::span<Migration const> migrations;
    /// What to tell a user whose store is damaged or missing.
    std::string_view way_out = "put it back from a backup";
    /// Of the current format.
    std::span<EncodedColumn const> encoded_columns;
};

} // namespace quid::store
