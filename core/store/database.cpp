#include "quid/store/database.hpp"

#include "quid/base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>

namespace quid::store {
namespace {

/// SQLite gives its journal files the mode of the database file. An existing file is not opened here, because closing
/// it would drop the locks that this process holds on it.
Result<> make_owner_only(std::filesystem::path const& file) {
    Descriptor const created(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!created && (errno != EEXIST || ::chmod(file.c_str(), 0600) != 0)) {
        return file_error("open", file);
    }
    return {};
}

std::string list_of(std::size_t count, std::string const& item) {
    return fmt::format("{}", fmt::join(std::vector(count, item), ", "));
}

} // namespace

Result<std::unique_ptr<Database>> Database::open(Place const& place, Schema const& schema, IfMissing if_missing) {
    auto const* const file = std::get_if<std::filesystem::path>(&place);
    auto const name = file ? file->string() : "in PostgreSQL";
    if (file) {
        if (std::error_code error; if_missing == IfMissing::refuse && !exists(*file, error) && !error) {
            return fail("{} is missing: put it back from a backup", name);
        }
        QUID_CHECK(make_owner_only(*file));
    }
    try {
        std::unique_ptr<Database> database(
            new Database(file ? open_sqlite(name) : open_postgres(std::get<PostgresUrl>(place), schema), schema));
        if (auto const migrated = database->migrate(if_missing); !migrated) {
            return fail("{} {}", file ? name : fmt::format("the {} store {}", schema.name, name),
                        migrated.error().message);
        }
        return database;
    } catch (std::runtime_error const& error) {
        return fail("cannot open the {} store {}: {}", schema.name, name, error.what());
    }
}

std::unique_ptr<Database> Database::in_memory(Schema const& schema) {
    std::unique_ptr<Database> database(new Database(open_sqlite(":memory:"), schema));
    or_throw(database->migrate(IfMissing::create));
    return database;
}

Result<> Database::migrate(IfMissing if_missing) {
    // A store that is up to date opens without waiting for its writers.
    if (driver_->version(schema_) == schema_.migrations.size()) {
        return {};
    }
    return transact([&]() -> Result<> {
        QUID_TRY(version, driver_->version(schema_));
        if (version == 0 && if_missing == IfMissing::refuse) {
            return fail("is missing: put it back from a backup");
        }
        if (version > schema_.migrations.size()) {
            return fail("was written by a newer Quid (format {}); upgrade to open it", version);
        }
        driver_->upgrade(schema_, version);
        return {};
    });
}

int Database::run(char const* sql, std::span<Cell const> arguments, Driver::Visitor const& visit) {
    std::scoped_lock const lock(mutex_);
    return driver_->run(sql, arguments, visit);
}

std::vector<std::string> Database::tables() const {
    return in_memory(schema_)->list<std::string>("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid");
}

bool Database::is_empty() {
    return std::ranges::none_of(tables(), [&](std::string const& table) {
        return find<int>(fmt::format("SELECT 1 FROM {} LIMIT 1", table).c_str()).has_value();
    });
}

Result<> Database::copy_to(Database& target) {
    auto const copy = [&]() -> Result<> {
        if (!target.is_empty()) {
            return fail("the database already holds a {} store: name an empty one", schema_.name);
        }
        for (auto const& table : tables()) {
            copy_table(table, target);
        }
        return {};
    };
    return transact([&] { return target.transact(copy); }, Access::read);
}

void Database::copy_table(std::string const& table, Database& target) {
    // A server takes about as long over a statement as over this many rows.
    constexpr std::size_t rows_at_once = 64;
    std::vector<Cell> cells;
    std::size_t rows = 0;
    auto const insert = [&] {
        auto const row = fmt::format("({})", list_of(cells.size() / rows, "?"));
        target.run(fmt::format("INSERT INTO {} VALUES {}", table, list_of(rows, row)).c_str(), cells, {});
        cells.clear();
        rows = 0;
    };
    driver_->stream(fmt::format("SELECT * FROM {}", table).c_str(), [&](Row const& row) {
        for (auto const& cell : row.cells) {
            cells.push_back({cell.kind, cell.integer, {}, {cell.bytes().begin(), cell.bytes().end()}});
        }
        if (++rows == rows_at_once) {
            insert();
        }
        return true;
    });
    if (rows > 0) {
        insert();
    }
}

Database::Transaction::Transaction(Database& database, Access access)
    : database_(database), lock_(database.mutex_), outermost_(database.depth_ == 0) {
    if (outermost_) {
        database_.driver_->begin(access);
    } else {
        database_.execute("SAVEPOINT nested");
    }
    ++database_.depth_;
}

Database::Transaction::~Transaction() {
    --database_.depth_;
    if (!committed_) {
        database_.driver_->roll_back(outermost_);
    }
}

void Database::Transaction::commit() {
    if (outermost_) {
        database_.driver_->commit();
    } else {
        database_.execute("RELEASE nested");
    }
    committed_ = true;
}

} // namespace quid::store
