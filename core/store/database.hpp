// What every SQLite store of ours has in common: owner-only files, durable commits and a versioned schema.
#pragma once

#include "quid/base/codec.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <filesystem>
#include <map>
#include <mutex>

namespace quid::store {

struct Schema {
    /// What users call the store, such as "wallet".
    std::string_view name;
    /// SQLite's application id, which keeps one kind of store from being opened as another.
    std::int32_t application_id;
    /// Script number n takes the store from version n to n + 1. A released script never changes.
    std::span<char const* const> migrations;
};

template <class T>
concept RawBytes = std::convertible_to<T const&, ByteView>;

/// One row of a query. Integers, enums and times are SQL integers, strings are text, and byte types are blobs as they
/// stand. Any other value is a blob in the canonical encoding. An empty optional is NULL.
class Row {
public:
    explicit Row(SQLite::Statement& statement) : statement_(statement) {}

    template <class T>
    [[nodiscard]] T get(int column) const {
        auto const cell = statement_.getColumn(column);
        if constexpr (requires(T value) { value.has_value(); }) {
            return cell.isNull() ? T() : T(get<typename T::value_type>(column));
        } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
            return static_cast<T>(cell.getInt64());
        } else if constexpr (std::same_as<T, Duration> || std::same_as<T, Instant>) {
            return T(Duration(cell.getInt64()));
        } else if constexpr (std::same_as<T, std::string>) {
            return cell.getString();
        } else if constexpr (ByteString<T>) {
            auto const raw = blob(column);
            return T(raw.begin(), raw.end());
        } else if constexpr (RawBytes<T> && requires(T value) { value.bytes.clear(); }) {
            return T{get<decltype(T::bytes)>(column)};
        } else if constexpr (RawBytes<T>) {
            T value;
            copy_blob(column, value.bytes);
            return value;
        } else {
            return or_throw(decode<T>(blob(column)));
        }
    }

    /// Reads the first columns, in order.
    template <class... T>
    void read(T&... values) const {
        int column = 0;
        ((values = get<T>(column++)), ...);
    }

private:
    [[nodiscard]] ByteView blob(int column) const;
    void copy_blob(int column, MutableByteView exactly) const;

    SQLite::Statement& statement_;
};

/// Safe to share between threads. A failing disk throws SQLite::Exception.
class Database {
public:
    /// Creates or upgrades the store. Refuses a newer version, another kind of store and a damaged file.
    [[nodiscard]] static Result<std::unique_ptr<Database>> open(std::filesystem::path const& file,
                                                                Schema const& schema);
    /// A store that goes with its process, for simulations.
    [[nodiscard]] static std::unique_ptr<Database> in_memory(Schema const& schema);

    /// Runs `work` as one durable transaction, which an exception or a failed Result undoes. Transactions nest.
    template <class Work>
    auto transact(Work&& work) {
        Transaction transaction(*this);
        if constexpr (std::is_void_v<decltype(work())>) {
            work();
            transaction.commit();
        } else {
            auto outcome = work();
            if constexpr (requires { outcome.error(); }) {
                if (!outcome) {
                    return outcome;
                }
            }
            transaction.commit();
            return outcome;
        }
    }

    /// Runs `work` while no other thread uses the store.
    template <class Work>
    auto exclusively(Work&& work) {
        std::scoped_lock const lock(mutex_);
        return work();
    }

    /// Returns the number of rows changed.
    template <class... Args>
    int execute(char const* sql, Args const&... args) {
        std::scoped_lock const lock(mutex_);
        return prepare(sql, args...)->exec();
    }

    /// Calls `visit(Row const&)` for each row, or until it returns false.
    template <class Visit, class... Args>
    void for_each(char const* sql, Visit&& visit, Args const&... args) {
        std::scoped_lock const lock(mutex_);
        auto statement = prepare(sql, args...);
        while (statement->executeStep()) {
            if constexpr (std::is_same_v<std::invoke_result_t<Visit, Row const&>, bool>) {
                if (!visit(Row(*statement))) {
                    return;
                }
            } else {
                visit(Row(*statement));
            }
        }
    }

    /// The first column of every row.
    template <class T, class... Args>
    [[nodiscard]] std::vector<T> list(char const* sql, Args const&... args) {
        std::vector<T> values;
        for_each(sql, [&](Row const& row) { values.push_back(row.get<T>(0)); }, args...);
        return values;
    }

    /// The first column of the first row; nothing if there is no row or it is NULL.
    template <class T, class... Args>
    [[nodiscard]] std::optional<T> find(char const* sql, Args const&... args) {
        std::scoped_lock const lock(mutex_);
        auto statement = prepare(sql, args...);
        return statement->executeStep() ? Row(*statement).get<std::optional<T>>(0) : std::nullopt;
    }

private:
    class Transaction {
    public:
        explicit Transaction(Database& database);
        Transaction(Transaction const&) = delete;
        Transaction& operator=(Transaction const&) = delete;
        ~Transaction();
        void commit();

    private:
        Database& database_;
        std::scoped_lock<std::recursive_mutex> lock_;
        bool outermost_;
        bool committed_ = false;
    };

    /// Each statement is compiled once. One that is in use is out of the cache, so queries can nest.
    using StatementCache = std::map<std::string, std::unique_ptr<SQLite::Statement>, std::less<>>;

    class Prepared {
    public:
        Prepared(Database& database, char const* sql);
        Prepared(Prepared&&) = default;
        ~Prepared();
        SQLite::Statement& operator*() const { return *entry_.mapped(); }
        SQLite::Statement* operator->() const { return entry_.mapped().get(); }

    private:
        StatementCache& cache_;
        StatementCache::node_type entry_;
    };

    explicit Database(std::filesystem::path const& file);
    Result<> migrate(Schema const& schema);

    template <class... Args>
    Prepared prepare(char const* sql, Args const&... args) {
        Prepared statement(*this, sql);
        [[maybe_unused]] int index = 0;
        (bind(*statement, ++index, args), ...);
        return statement;
    }

    template <class T>
    static void bind(SQLite::Statement& statement, int index, T const& value) {
        if constexpr (requires { value.has_value(); }) {
            value ? bind(statement, index, *value) : statement.bind(index);
        } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
            statement.bind(index, static_cast<std::int64_t>(value));
        } else if constexpr (std::same_as<T, Duration>) {
            bind(statement, index, value.count());
        } else if constexpr (std::same_as<T, Instant>) {
            bind(statement, index, value.time_since_epoch());
        } else if constexpr (std::convertible_to<T, std::string_view>) {
            statement.bind(index, std::string(value));
        } else if constexpr (RawBytes<T>) {
            bind_blob(statement, index, value);
        } else {
            bind_blob(statement, index, encode_secret(value));
        }
    }
    static void bind_blob(SQLite::Statement& statement, int index, ByteView blob);

    std::recursive_mutex mutex_;
    SQLite::Database connection_;
    StatementCache statements_;
    int depth_ = 0;
};

} // namespace quid::store
