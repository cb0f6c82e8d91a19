#include "quid/store/driver.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <sqlite3.h>

#include <unordered_map>

namespace quid::store {
namespace {

/// How long to wait for another process, such as an operator's command beside a running bank.
constexpr int busy_timeout_ms = 10'000;

void bind_cell(SQLite::Statement& statement, int index, Cell const& cell) {
    if (cell.kind == Cell::Kind::integer) {
        statement.bind(index, cell.integer);
    } else if (cell.kind == Cell::Kind::text) {
        statement.bind(index, std::string(as_text(cell.bytes())));
    } else if (cell.kind == Cell::Kind::blob) {
        // A null pointer would bind NULL instead of an empty blob.
        statement.bindNoCopy(index, cell.bytes().empty() ? static_cast<void const*>("") : cell.bytes().data(),
                             static_cast<int>(cell.bytes().size()));
    }
}

Cell read_cell(SQLite::Column const& column) {
    auto const type = column.getType();
    if (type == SQLITE_NULL) {
        return {};
    }
    if (type == SQLITE_INTEGER) {
        return {Cell::Kind::integer, column.getInt64()};
    }
    auto const* const data = static_cast<std::uint8_t const*>(column.getBlob());
    return {type == SQLITE_TEXT ? Cell::Kind::text : Cell::Kind::blob,
            0,
            {data, static_cast<std::size_t>(column.getBytes())}};
}

template <class Work>
auto sorting_failures(Work const& work) {
    try {
        return work();
    } catch (SQLite::Exception const& error) {
        // A commit that a hook holds back breaks no constraint, whatever its code says.
        switch (error.getExtendedErrorCode() == SQLITE_CONSTRAINT_COMMITHOOK ? SQLITE_BUSY : error.getErrorCode()) {
        case SQLITE_CORRUPT:
        case SQLITE_NOTADB:
            throw Damage(error.what());
        case SQLITE_BUSY:
        case SQLITE_CANTOPEN:
        case SQLITE_FULL:
        case SQLITE_IOERR:
        case SQLITE_LOCKED:
        case SQLITE_NOMEM:
        case SQLITE_PERM:
        case SQLITE_PROTOCOL:
        case SQLITE_READONLY:
            throw Failure({error.what(), ErrorKind::try_again});
        default:
            throw Failure({error.what(), ErrorKind::ours});
        }
    }
}

/// Its Database lets in one thread at a time.
class Sqlite final : public Driver {
public:
    Sqlite(std::string const& file, char const* pragmas)
        : connection_(file, SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX, busy_timeout_ms) {
        connection_.exec(pragmas);
    }

    int run(char const* sql, std::span<Cell const> arguments, Visitor const& visit) override {
        return sorting_failures([&] { return run_statement(sql, arguments, visit); });
    }

    void begin(Access access) override { run(access == Access::write ? "BEGIN IMMEDIATE" : "BEGIN", {}, {}); }
    void commit() override { run("COMMIT", {}, {}); }

    void roll_back(bool is_whole) noexcept override {
        // This fails only where SQLite has rolled back by itself, as it does on a full disk.
        sqlite3_exec(connection_.getHandle(), is_whole ? "ROLLBACK" : "ROLLBACK TO nested; RELEASE nested", nullptr,
                     nullptr, nullptr);
    }

    bool forget_earlier_states() override {
        // The first column says whether a reader was in the way.
        return sorting_failures(
            [&] { return connection_.execAndGet("PRAGMA wal_checkpoint(TRUNCATE)").getInt() == 0; });
    }

    Result<std::size_t> version(Schema const& schema) override {
        auto const number = [&](char const* sql) {
            return sorting_failures([&] { return connection_.execAndGet(sql).getInt(); });
        };
        auto const version = number("PRAGMA user_version");
        bool const is_new = version == 0 && number("SELECT COUNT(*) FROM sqlite_schema") == 0;
        if (!is_new && number("PRAGMA application_id") != schema.application_id) {
            return fail_ourselves("is not a {} store", schema.name);
        }
        return static_cast<std::size_t>(version);
    }

    void create(Schema const& schema) override {
        run_migration(fmt::format("PRAGMA application_id = {}", schema.application_id).c_str());
    }

    void run_migration(char const* script) override {
        sorting_failures([&] { connection_.exec(script); });
    }

    void set_version(std::size_t version) override {
        run_migration(fmt::format("PRAGMA user_version = {}", version).c_str());
    }

private:
    int run_statement(char const* sql, std::span<Cell const> arguments, Visitor const& visit) {
        Loan const loan(*this, sql);
        auto& statement = loan.compiled->statement;
        auto& cells = loan.compiled->cells;
        for (int index = 0; auto const& argument : arguments) {
            bind_cell(*statement, ++index, argument);
        }
        for (bool wanted = true; wanted && statement->executeStep();) {
            cells.resize(statement->getColumnCount());
            for (int column = 0; auto& cell : cells) {
                cell = read_cell(statement->getColumn(column++));
            }
            wanted = !visit || visit(Row{cells});
        }
        return sqlite3_changes(connection_.getHandle());
    }

    struct Compiled {
        std::unique_ptr<SQLite::Statement> statement;
        std::vector<Cell> cells;
        bool is_in_use = false;
    };
    /// Each key is a view of its statement's own text.
    using Cache = std::unordered_multimap<std::string_view, Compiled>;

    /// Each statement is compiled once, and again only where a query nests in itself.
    struct Loan {
        Loan(Sqlite& driver, char const* sql) {
            auto const [first, last] = driver.statements_.equal_range(sql);
            auto found = std::find_if(first, last, [](auto const& entry) { return !entry.second.is_in_use; });
            if (found == last) {
                auto statement = std::make_unique<SQLite::Statement>(driver.connection_, sql);
                std::string_view const text = statement->getQuery();
                found = driver.statements_.emplace(text, Compiled{std::move(statement)});
            }
            compiled = &found->second;
            compiled->is_in_use = true;
        }
        Loan(Loan const&) = delete;
        Loan& operator=(Loan const&) = delete;
        ~Loan() {
            compiled->statement->tryReset();
            compiled->statement->clearBindings();
            compiled->is_in_use = false;
        }

        Compiled* compiled;
    };

    SQLite::Database connection_;
    Cache statements_;
};

} // namespace

std::unique_ptr<Driver> open_sqlite(std::string const& file) {
    return sorting_failures([&] {
        return std::make_unique<Sqlite>(file, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                                              "PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON");
    });
}

std::unique_ptr<Driver> open_damaged_sqlite(std::string const& file) {
    // With this pragma, SQLite puts up with a header that counts more pages than the file has.
    return sorting_failures([&] { return std::make_unique<Sqlite>(file, "PRAGMA writable_schema = ON"); });
}

} // namespace quid::store
