// What differs between SQLite and PostgreSQL. A driver serves one thread at a time.
//
// It throws Damage for a damaged store, and any other Failure as `try_again` if the cause may pass, or else as `ours`.
#pragma once

#include "quid/store/place.hpp"
#include "quid/store/schema.hpp"

#include <functional>
#include <set>

namespace quid::store {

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
    /// Begins a write that waits only for those of `begin`, and for those with one of the same keys. False, with
    /// nothing begun, if writers cannot overlap.
    [[nodiscard]] virtual bool begin_beside_others(std::set<std::int32_t> const& /*keys*/) { return false; }
    virtual void commit() = 0;
    /// Undoes the transaction, or only what followed the savepoint "nested".
    virtual void roll_back(bool is_whole) noexcept = 0;

    /// See Database. A server keeps its earlier states for as long as its administrator has chosen.
    virtual bool forget_earlier_states() { return true; }

    /// 0 for a store that is yet to be made. Refuses another kind of store.
    [[nodiscard]] virtual Result<std::size_t> version(Schema const& schema) = 0;
    /// Comes before the first migration.
    virtual void create(Schema const& schema) = 0;
    virtual void run_migration(char const* script) = 0;
    virtual void set_version(std::size_t version) = 0;
};

[[nodiscard]] std::unique_ptr<Driver> open_sqlite(std::string const& file);
/// Also opens a file that is cut short. Only for reading.
[[nodiscard]] std::unique_ptr<Driver> open_damaged_sqlite(std::string const& file);
[[nodiscard]] std::unique_ptr<Driver> open_postgres(PostgresUrl const& url, Schema const& schema);

} // namespace quid::store
