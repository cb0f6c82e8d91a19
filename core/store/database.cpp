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

/// Checking this much takes about a tenth of a second.
constexpr std::uintmax_t largest_quick_check = 32 << 20;

/// A Failure that has its store's name already.
struct NamedFailure : Failure {
    using Failure::Failure;
};

/// This comes before SQLite sees the file, because it deletes the log of an empty one.
Result<> check_presence(std::filesystem::path const& file, Schema const& schema, IfMissing if_missing) {
    std::error_code error;
    auto const size = file_size(file, error);
    bool const is_missing = error == std::errc::no_such_file_or_directory;
    if (!is_missing && size != 0) {
        return {};
    }
    auto const log_size = std::filesystem::file_size(file.string() + "-wal", error);
    if (if_missing == IfMissing::refuse || (!error && log_size > 0)) {
        return fail_ourselves("{} is {}: {}", file.string(), is_missing ? "missing" : "empty", schema.way_out);
    }
    return {};
}

std::string list_of(std::size_t count, std::string const& item) {
    return fmt::format("{}", fmt::join(std::vector(count, item), ", "));
}

} // namespace

template <class Work>
auto Database::naming_failures(Work const& work) {
    try {
        return work();
    } catch (Damage const& damage) {
        // A store that is too new says so in its format, so a record of an unknown version is most likely damaged.
        throw NamedFailure(
            {fmt::format("{} is damaged ({}): {}", name_, damage.what(), schema_.way_out), ErrorKind::ours});
    } catch (NamedFailure const&) {
        throw;
    } catch (Failure const& failure) {
        throw NamedFailure({fmt::format("{}: {}", name_, failure.what()), failure.kind});
    }
}

Result<std::unique_ptr<Database>> Database::open(Place const& place, Schema const& schema, IfMissing if_missing,
                                                 Checking checking) {
    auto const* const file = std::get_if<std::filesystem::path>(&place);
    if (file) {
        QUID_CHECK(check_presence(*file, schema, if_missing));
        QUID_CHECK(make_owner_only(*file));
    }
    std::unique_ptr<Database> database(
        new Database(file ? file->string() : fmt::format("the {} store in PostgreSQL", schema.name), schema));
    if (!file) {
        database->schema_.way_out = "put it back from a backup";
    }
    try {
        bool const is_checked = file && (checking == Checking::thorough ||
                                         (checking == Checking::if_quick && file_size(*file) <= largest_quick_check));
        database->driver_ = database->naming_failures(
            [&] { return file ? open_sqlite(*file) : open_postgres(std::get<PostgresUrl>(place), schema); });
        if (is_checked) {
            database->check_pages(checking);
        }
        QUID_CHECK(database->naming_failures([&] { return database->migrate(if_missing); }));
        if (is_checked) {
            database->check_values();
        }
        return database;
    } catch (Failure const& failure) {
        return fail_as(failure.kind, "{}", failure.what());
    } catch (std::exception const& exception) {
        return fail_as(error_of(exception).kind, "cannot open {}: {}", database->name_, exception.what());
    }
}

std::unique_ptr<Database> Database::in_memory(Schema const& schema) {
    std::unique_ptr<Database> database(new Database(fmt::format("the {} store", schema.name), schema));
    database->driver_ = open_sqlite(":memory:");
    or_throw(database->migrate(IfMissing::create));
    return database;
}

void Database::check_pages(Checking checking) {
    for_each(checking == Checking::thorough ? "PRAGMA integrity_check(1)" : "PRAGMA quick_check(1)",
             [](Row const& row) {
                 if (row.get<std::string>(0) != "ok") {
                     throw Damage("it fails SQLite's check");
                 }
             });
}

void Database::check_values() {
    for (auto const& column : schema_.encoded_columns) {
        for_each(fmt::format("SELECT {} FROM {}", column.name, column.table).c_str(), column.check);
    }
}

Result<> Database::migrate(IfMissing if_missing) {
    // A store that is up to date opens without waiting for its writers.
    if (driver_->version(schema_) == schema_.migrations.size()) {
        return {};
    }
    return transact([&]() -> Result<> {
        auto const version = driver_->version(schema_);
        if (!version) {
            return fail_ourselves("{} {}: {}", name_, version.error().message, schema_.way_out);
        }
        if (*version == 0 && if_missing == IfMissing::refuse) {
            return fail_ourselves("{} is missing its tables: {}", name_, schema_.way_out);
        }
        if (*version > schema_.migrations.size()) {
            return fail_as_incompatible("{} was written by a newer Quid (format {}); upgrade to open it", name_,
                                        *version);
        }
        return upgrade_from(*version);
    });
}

Result<> Database::upgrade_from(std::size_t version) {
    if (version == 0) {
        driver_->create(schema_);
    }
    for (auto const& [script, code] : schema_.migrations.subspan(version)) {
        ++version;
        if (script != nullptr) {
            driver_->run_migration(script);
        }
        if (auto const done = code != nullptr ? code(*this) : Result<>(); !done) {
            return fail_as(done.error().kind, "{} cannot be upgraded to format {}, and is unchanged: {}", name_,
                           version, done.error().message);
        }
    }
    driver_->set_version(version);
    return {};
}

int Database::run(char const* sql, std::span<Cell const> arguments, Driver::Visitor const& visit) {
    std::scoped_lock const lock(mutex_);
    return naming_failures([&] { return driver_->run(sql, arguments, visit); });
}

std::vector<std::string> Database::tables() const {
    return in_memory(schema_)->list<std::string>("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid");
}

bool Database::forget_earlier_states() {
    std::scoped_lock const lock(mutex_);
    return naming_failures([&] { return driver_->forget_earlier_states(); });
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
    auto const take = [&](Row const& row) {
        for (auto const& cell : row.cells) {
            cells.push_back({cell.kind, cell.integer, {}, {cell.bytes().begin(), cell.bytes().end()}});
        }
        if (++rows == rows_at_once) {
            insert();
        }
        return true;
    };
    naming_failures([&] { driver_->stream(fmt::format("SELECT * FROM {}", table).c_str(), take); });
    if (rows > 0) {
        insert();
    }
}

bool Database::transact_beside_others(std::set<std::int32_t> const& keys, std::function<bool()> const& work) {
    std::scoped_lock const lock(mutex_);
    if (depth_ > 0 || !naming_failures([&] { return driver_->begin_beside_others(keys); })) {
        return false;
    }
    Transaction transaction(*this);
    if (!work()) {
        return false;
    }
    transaction.commit();
    return true;
}

bool Database::is_beside_others() {
    std::scoped_lock const lock(mutex_);
    return is_beside_others_;
}

bool Database::is_in_transaction() {
    std::scoped_lock const lock(mutex_);
    return depth_ > 0;
}

Database::Transaction::Transaction(Database& database) : database_(database), lock_(database.mutex_), outermost_(true) {
    ++database_.depth_;
    database_.is_beside_others_ = true;
}

Database::Transaction::Transaction(Database& database, Access access)
    : database_(database), lock_(database.mutex_), outermost_(database.depth_ == 0) {
    if (outermost_) {
        database_.naming_failures([&] { database_.driver_->begin(access); });
    } else {
        database_.execute("SAVEPOINT nested");
    }
    ++database_.depth_;
}

Database::Transaction::~Transaction() {
    --database_.depth_;
    database_.is_beside_others_ = database_.is_beside_others_ && !outermost_;
    if (!committed_) {
        database_.driver_->roll_back(outermost_);
    }
}

void Database::Transaction::commit() {
    if (outermost_) {
        database_.naming_failures([&] { database_.driver_->commit(); });
    } else {
        database_.execute("RELEASE nested");
    }
    committed_ = true;
}

} // namespace quid::store
