#include "quid/store/database.hpp"

#include "quid/base/files.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <cerrno>

namespace quid::store {
namespace {

/// How long to wait for another process, such as an operator's command beside a running bank.
constexpr int busy_timeout_ms = 10'000;

/// SQLite gives its journal files the mode of the database file. An existing file is not opened here, because closing
/// it would drop the locks that this process holds on it.
Result<> make_owner_only(std::filesystem::path const& file) {
    Descriptor const created(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!created && (errno != EEXIST || ::chmod(file.c_str(), 0600) != 0)) {
        return file_error("open", file);
    }
    return {};
}

} // namespace

ByteView Row::blob(int column) const {
    auto const cell = statement_.getColumn(column);
    auto const* const data = static_cast<std::uint8_t const*>(cell.getBlob());
    return {data, static_cast<std::size_t>(cell.getBytes())};
}

void Row::copy_blob(int column, MutableByteView exactly) const {
    auto const raw = blob(column);
    if (raw.size() != exactly.size()) {
        throw std::runtime_error("a stored value has the wrong size");
    }
    std::ranges::copy(raw, exactly.begin());
}

Database::Database(std::filesystem::path const& file)
    : connection_(file.string(), SQLite::OPEN_READWRITE, busy_timeout_ms) {
    connection_.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                     "PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON");
}

Result<std::unique_ptr<Database>> Database::open(std::filesystem::path const& file, Schema const& schema) {
    QUID_CHECK(make_owner_only(file));
    try {
        std::unique_ptr<Database> database(new Database(file));
        if (auto const migrated = database->transact([&] { return database->migrate(schema); }); !migrated) {
            return fail("{} {}", file.string(), migrated.error().message);
        }
        return database;
    } catch (SQLite::Exception const& error) {
        return fail("cannot open the {} store {}: {}", schema.name, file.string(), error.what());
    }
}

std::unique_ptr<Database> Database::in_memory(Schema const& schema) {
    std::unique_ptr<Database> database(new Database(":memory:"));
    or_throw(database->migrate(schema));
    return database;
}

Result<> Database::migrate(Schema const& schema) {
    auto const version = *find<std::size_t>("PRAGMA user_version");
    bool const is_new = version == 0 && !find<int>("SELECT 1 FROM sqlite_schema");
    if (!is_new && find<std::int32_t>("PRAGMA application_id") != schema.application_id) {
        return fail("is not a {} store", schema.name);
    }
    if (version > schema.migrations.size()) {
        return fail("was written by a newer Quid (format {}); upgrade to open it", version);
    }
    if (version < schema.migrations.size()) {
        for (auto const* const script : schema.migrations.subspan(version)) {
            connection_.exec(script);
        }
        connection_.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", schema.application_id,
                                     schema.migrations.size()));
    }
    return {};
}

void Database::bind_blob(SQLite::Statement& statement, int index, ByteView blob) {
    // A null pointer would bind NULL instead of an empty blob.
    statement.bind(index, blob.empty() ? static_cast<void const*>("") : blob.data(), static_cast<int>(blob.size()));
}

Database::Prepared::Prepared(Database& database, char const* sql) : cache_(database.statements_) {
    auto cached = cache_.find(std::string_view(sql));
    if (cached == cache_.end()) {
        cached = cache_.emplace(sql, std::make_unique<SQLite::Statement>(database.connection_, sql)).first;
    }
    entry_ = cache_.extract(cached);
}

Database::Prepared::~Prepared() {
    if (entry_) {
        entry_.mapped()->tryReset();
        // The bound values may be secrets.
        entry_.mapped()->clearBindings();
        cache_.insert(std::move(entry_));
    }
}

Database::Transaction::Transaction(Database& database)
    : database_(database), lock_(database.mutex_), outermost_(database.depth_ == 0) {
    database_.execute(outermost_ ? "BEGIN IMMEDIATE" : "SAVEPOINT nested");
    ++database_.depth_;
}

Database::Transaction::~Transaction() {
    --database_.depth_;
    if (!committed_) {
        // This fails only where SQLite has rolled back by itself, as it does on a full disk.
        sqlite3_exec(database_.connection_.getHandle(), outermost_ ? "ROLLBACK" : "ROLLBACK TO nested; RELEASE nested",
                     nullptr, nullptr, nullptr);
    }
}

void Database::Transaction::commit() {
    database_.execute(outermost_ ? "COMMIT" : "RELEASE nested");
    committed_ = true;
}

} // namespace quid::store
