#include "quid/base/text.hpp"
#include "quid/store/driver.hpp"

#include "quid/base/byte_order_mark.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <libpq-fe.h>

#include <map>

namespace quid::store {
namespace {

using PostgresConnection = std::unique_ptr<PGconn, decltype([](PGconn* connection) { PQfinish(connection); })>;
using PostgresResult = std::unique_ptr<PGresult, decltype([](PGresult* result) { PQclear(result); })>;

constexpr int binary_format = 1;
/// The ids of PostgreSQL's built-in types.
enum TypeId : Oid { bytea_type = 17, int8_type = 20, int4_type = 23, text_type = 25 };

/// `?` becomes `$1`, `$2` and so on. None of our statements has one in quotes.
std::string with_numbered_arguments(std::string_view sql) {
    std::string numbered;
    for (int count = 0; auto const letter : sql) {
        numbered += letter == '?' ? fmt::format("${}", ++count) : std::string(1, letter);
    }
    return numbered;
}

Cell cell_at(PGresult const* result, int row, int column) {
    if (PQgetisnull(result, row, column) != 0) {
        return {};
    }
    auto const bytes =
        as_bytes({PQgetvalue(result, row, column), static_cast<std::size_t>(PQgetlength(result, row, column))});
    switch (PQftype(result, column)) {
    case int8_type:
        return Cell::of(Reader(bytes).read<std::int64_t>());
    case int4_type:
        return Cell::of(Reader(bytes).read<std::int32_t>());
    case text_type:
        return {Cell::Kind::text, 0, bytes};
    case bytea_type:
        return {Cell::Kind::blob, 0, bytes};
    default:
        throw std::logic_error("a query's column needs a cast to BIGINT");
    }
}

bool visit_rows(PGresult const* result, Driver::Visitor const& visit) {
    std::vector<Cell> cells(PQnfields(result));
    for (int row = 0; visit && row < PQntuples(result); ++row) {
        for (int column = 0; auto& cell : cells) {
            cell = cell_at(result, row, column++);
        }
        if (!visit(Row{cells})) {
            return false;
        }
    }
    return true;
}

class Postgres final : public Driver {
public:
    Postgres(PostgresUrl url, Schema const& schema)
        : url_(std::move(url)), namespace_(fmt::format("quid_{}", schema.name)), lock_id_(schema.application_id) {
        connect();
    }

    int run(char const* sql, std::span<Cell const> arguments, Visitor const& visit) override {
        revive();
        // Integers go as text, which suits whatever type the server infers.
        std::vector<std::string> numbers(arguments.size());
        std::vector<char const*> values;
        std::vector<int> lengths;
        std::vector<int> formats;
        for (auto const& cell : arguments) {
            bool const is_number = cell.kind == Cell::Kind::integer;
            auto const& number = numbers[values.size()] = std::to_string(cell.integer);
            auto const value = is_number ? std::string_view(number) : as_text(cell.bytes());
            values.push_back(cell.kind == Cell::Kind::null ? nullptr : value.empty() ? "" : value.data());
            lengths.push_back(static_cast<int>(value.size()));
            formats.push_back(is_number ? 0 : binary_format);
        }
        auto const result =
            checked(PQexecPrepared(connection_.get(), prepared(sql).c_str(), static_cast<int>(values.size()),
                                   values.data(), lengths.data(), formats.data(), binary_format));
        visit_rows(result.get(), visit);
        return static_cast<int>(parse_integer(PQcmdTuples(result.get()), 0, INT32_MAX).value_or(0));
    }

    void stream(char const* sql, Visitor const& visit) override {
        run_script(fmt::format("DECLARE streamed NO SCROLL CURSOR FOR {}", sql));
        for (bool more = true; more;) {
            auto const page = checked(PQexecParams(connection_.get(), "FETCH 1024 FROM streamed", 0, nullptr, nullptr,
                                                   nullptr, nullptr, binary_format));
            more = PQntuples(page.get()) > 0 && visit_rows(page.get(), visit);
        }
        run_script("CLOSE streamed");
    }

    void begin(Access access) override {
        begin_with(access == Access::write ? fmt::format("{} pg_advisory_xact_lock({})", begin_writing, lock_id_)
                                           : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    }

    bool begin_beside_others(std::set<std::int32_t> const& keys) override {
        auto script = fmt::format("{} pg_advisory_xact_lock_shared({})", begin_writing, lock_id_);
        // In rising order, so that no two wait for each other.
        for (auto const key : keys) {
            script += fmt::format("; SELECT pg_advisory_xact_lock({}, CAST({} AS INTEGER))", lock_id_, key);
        }
        begin_with(script);
        return true;
    }

    void commit() override {
        // COMMIT reports success for a transaction that has failed.
        if (PQtransactionStatus(connection_.get()) != PQTRANS_INTRANS) {
            throw Failure({"the transaction failed", ErrorKind::try_again});
        }
        run_script("COMMIT");
        in_transaction_ = false;
    }

    void roll_back(bool is_whole) noexcept override {
        PQclear(PQexec(connection_.get(), is_whole ? "ROLLBACK" : "ROLLBACK TO nested; RELEASE nested"));
        in_transaction_ = in_transaction_ && !is_whole;
    }

    Result<std::size_t> version(Schema const& /*schema*/) override {
        auto const number = [&](char const* sql) {
            std::size_t found = 0;
            run(sql, {}, [&](Row const& row) { return (found = row.get<std::size_t>(0)) == 0; });
            return found;
        };
        bool const is_made = number("SELECT 1 FROM pg_tables WHERE schemaname = current_setting('search_path')"
                                    " AND tablename = 'store_format'") > 0;
        return is_made ? number("SELECT version FROM store_format") : 0;
    }

    void create(Schema const& /*schema*/) override {
        run_script(fmt::format("CREATE SCHEMA {}; CREATE TABLE store_format AS SELECT 0 AS version", namespace_));
    }

    void run_migration(char const* script) override {
        run_script(
            boost::erase_all_copy(boost::replace_all_copy(std::string(script), " BLOB", " BYTEA"), " WITHOUT ROWID"));
    }

    void set_version(std::size_t version) override {
        run_script(fmt::format("UPDATE store_format SET version = {}", version));
    }

private:
    /// At this level each statement takes its own snapshot, and so sees all that a lock's last holder wrote.
    static constexpr std::string_view begin_writing = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT";

    void begin_with(std::string const& script) {
        revive();
        try {
            run_script(script);
        } catch (std::runtime_error const&) {
            roll_back(true);
            throw;
        }
        in_transaction_ = true;
    }

    void connect() {
        // The URL comes last, so it can override the others.
        constexpr std::array keys{"connect_timeout",  "tcp_user_timeout", "keepalives_idle",
                                  "application_name", "dbname",           static_cast<char const*>(nullptr)};
        std::array const values{"10", "30000", "20", "quid", url_.text.c_str(), static_cast<char const*>(nullptr)};
        statements_.clear();
        is_ready_ = false;
        connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
        if (PQstatus(connection_.get()) != CONNECTION_OK) {
            throw_failure(nullptr);
        }
        PQsetNoticeProcessor(connection_.get(), [](void*, char const*) {}, nullptr);
        // A process that hangs in a transaction must not stop the others for good, and an answer means a durable
        // commit.
        run_script(fmt::format("SET search_path = {}; SET lock_timeout = '10s';"
                               "SET idle_in_transaction_session_timeout = '60s';"
                               "SELECT set_config('synchronous_commit', 'on', false)"
                               " WHERE current_setting('synchronous_commit') = 'off'",
                               namespace_));
        is_ready_ = true;
    }

    /// Replaces a lost connection, but never within a transaction, and never to repeat a statement.
    void revive() {
        if (!in_transaction_ && (!is_ready_ || PQconsumeInput(connection_.get()) == 0)) {
            connect();
        }
    }

    std::string const& prepared(char const* sql) {
        if (auto const found = statements_.find(std::string_view(sql)); found != statements_.end()) {
            return found->second;
        }
        auto name = std::to_string(statements_.size() + 1);
        checked(PQprepare(connection_.get(), name.c_str(), with_numbered_arguments(sql).c_str(), 0, nullptr));
        return statements_.emplace(sql, std::move(name)).first->second;
    }

    void run_script(std::string const& sql) { checked(PQexec(connection_.get(), sql.c_str())); }

    PostgresResult checked(PGresult* raw) const {
        PostgresResult result(raw);
        if (auto const status = PQresultStatus(raw); status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
            throw_failure(PQresultErrorField(raw, PG_DIAG_SQLSTATE));
        }
        return result;
    }

    /// `state` is the server's SQLSTATE. There is none if the server was not reached.
    [[noreturn]] void throw_failure(char const* state) const {
        // Later lines can quote the values of a row, which may be secrets.
        auto const message = split(PQerrorMessage(connection_.get()), '\n').front();
        auto const is_among = [&](std::initializer_list<std::string_view> starts) {
            return std::ranges::any_of(starts, [&](auto start) { return std::string_view(state).starts_with(start); });
        };
        // Corrupt data or index, and a table that is gone.
        if (state != nullptr && is_among({"XX001", "XX002", "42P01"})) {
            throw Damage(message);
        }
        // The connection, a read-only or failed transaction, a conflict, resources, a lock, a shutdown, and I/O.
        bool const may_pass = state == nullptr || is_among({"08", "25", "40", "53", "55", "57", "58"});
        throw Failure({message, may_pass ? ErrorKind::try_again : ErrorKind::ours});
    }

    PostgresUrl url_;
    std::string namespace_;
    std::int32_t lock_id_;
    PostgresConnection connection_;
    std::map<std::string, std::string, std::less<>> statements_;
    bool is_ready_ = false;
    bool in_transaction_ = false;
};

} // namespace

Result<PostgresUrl> PostgresUrl::parse(std::string_view typed) {
    typed = trim(without_byte_order_mark(typed));
    auto const scheme = lower_case(typed.substr(0, typed.find("://")));
    auto const text = scheme + std::string(typed.substr(scheme.size()));
    auto* const options = PQconninfoParse(text.c_str(), nullptr);
    PQconninfoFree(options);
    if ((scheme != "postgresql" && scheme != "postgres") || options == nullptr || printable(text) != text) {
        return fail("a database's URL must be one line like postgresql://user:password@host/name");
    }
    return PostgresUrl{text};
}

std::unique_ptr<Driver> open_postgres(PostgresUrl const& url, Schema const& schema) {
    return std::make_unique<Postgres>(url, schema);
}

} // namespace quid::store
