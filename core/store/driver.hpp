// What differs between SQLite and PostgreSQL. A driver serves one thread at a time, and throws when it fails.
#pragma once

#include "quid/store/place.hpp"
#include "quid/store/row.hpp"

#include <functional>

namespace quid::store {

struct Schema {
    /// What users call the store, such as "wallet".
    std::string_view name;
    /// SQLite's application id, which keeps one kind of store from being opened as another.
    std::int32_t application_id;
    /// Script number n takes the store from version n to n + 1. A released script never changes. For PostgreSQL, its
    /// columns must be BIGINT, BLOB or TEXT.
    std::span<char const* const> migrations;
};

enum class Access : std::uint8_t {
    /// After every other writer, in any process, has finished.
    write,
    /// Of one moment, and beside writers.
    read,
};

class Driver {
public:
    /// Returns whether it wants more rows.
    using Visitor = std::function<bool(Row const&)>;

    virtual ~Driver() = default;

    /// Each `?` takes an argument. Returns the number of rows changed.
    virtual int run(char const* sql, std::span<Cell const> arguments, Visitor const& visit) = 0;
    /// For a result of any size. The visitor must not use this driver.
    virtual void stream(char const* sql, Visitor const& visit) { run(sql, {}, visit); }

    virtual void begin(Access access) = 0;
    virtual void commit() = 0;
    /// Undoes the transaction, or only what followed the savepoint "nested".
    virtual void roll_back(bool is_whole) noexcept = 0;

    /// 0 for a store that is yet to be made. Refuses another kind of store.
    [[nodiscard]] virtual Result<std::size_t> version(Schema const& schema) = 0;
    virtual void upgrade(Schema const& schema, std::size_t from_version) = 0;
};

[[nodiscard]] std::unique_ptr<Driver> open_sqlite(std::string const& file);
[[nodiscard]] std::unique_ptr<Driver> open_postgres(PostgresUrl const& url, Schema const& schema);

} // namespace quid::store
