// What every store of ours has in common: owner-only files, durable commits and a versioned schema.
#pragma once

#include "quid/store/driver.hpp"

#include <map>
#include <mutex>

namespace quid::store {

/// Safe to share between threads. A call that fails throws a Failure that names the store. Its kind is `try_again` for
/// what may pass, such as a full disk or a lost connection, and `ours` for damage or a mistake in the SQL.
class Database {
public:
    /// Creates or upgrades the store. Refuses a newer version, another kind of store and a damaged file. An emptied
    /// store counts as missing.
    [[nodiscard]] static Result<std::unique_ptr<Database>> open(Place const& place, Schema const& schema,
                                                                IfMissing if_missing = IfMissing::create,
                                                                Checking checking = Checking::if_quick);
    /// A store that goes with its process, for simulations.
    [[nodiscard]] static std::unique_ptr<Database> in_memory(Schema const& schema);

    /// Runs `work` as one durable transaction, which an exception or a failed Result undoes. Transactions nest, and
    /// those that write run one after another, also across processes.
    template <class Work>
    auto transact(Work&& work, Access access = Access::write) {
        Transaction transaction(*this, access);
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

    /// Runs `work` as one durable transaction that may overlap with others of its kind, unless they have a key in
    /// common. The keys must cover all that it changes, and all that it relies on and such a transaction could change.
    /// It returns whether to commit. The result is also false, and `work` has not run, where writers cannot overlap.
    [[nodiscard]] bool transact_beside_others(std::set<std::int32_t> const& keys, std::function<bool()> const& work);
    /// Whether this thread is in such a transaction, and whether it is in any.
    [[nodiscard]] bool is_beside_others();
    [[nodiscard]] bool is_in_transaction();

    /// Runs `work` while no other thread uses the store.
    template <class Work>
    auto exclusively(Work&& work) {
        std::scoped_lock const lock(mutex_);
        return work();
    }

    /// Returns the number of rows changed.
    template <class... Args>
    int execute(char const* sql, Args const&... args) {
        return run(sql, std::array<Cell, sizeof...(Args)>{Cell::of(args)...}, {});
    }

    /// Calls `visit(Row const&)` for each row, or until it returns false.
    template <class Visit, class... Args>
    void for_each(char const* sql, Visit&& visit, Args const&... args) {
        run(sql, std::array<Cell, sizeof...(Args)>{Cell::of(args)...}, [&](Row const& row) {
            if constexpr (std::is_same_v<std::invoke_result_t<Visit, Row const&>, bool>) {
                return visit(row);
            } else {
                visit(row);
                return true;
            }
        });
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
        std::optional<T> found;
        for_each(
            sql,
            [&](Row const& row) {
                found = row.get<std::optional<T>>(0);
                return false;
            },
            args...);
        return found;
    }

    /// For arguments that are not known when the code is written.
    int run(char const* sql, std::span<Cell const> arguments, Driver::Visitor const& visit);

    /// Drops the earlier states of the store that SQLite's log still has, and with them any secret that was erased.
    /// Returns false if another process was reading one of them. Call it outside a transaction.
    bool forget_earlier_states();

    [[nodiscard]] bool is_empty();
    /// Copies one moment of this store into an empty one of its kind, whole or not at all.
    [[nodiscard]] Result<> copy_to(Database& target);

private:
    class Transaction {
    public:
        Transaction(Database& database, Access access);
        /// For one that the driver has begun.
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

    Database(std::string name, Schema const& schema) : name_(std::move(name)), schema_(schema) {}
    Result<> migrate(IfMissing if_missing);
    Result<> upgrade_from(std::size_t version);
    void check_pages(Checking checking);
    void check_values();
    /// Runs work of the driver, and adds the store's name to what that throws.
    template <class Work>
    auto naming_failures(Work const& work);
    /// Each comes after those that it refers to.
    [[nodiscard]] std::vector<std::string> tables() const;
    void copy_table(std::string const& table, Database& target);

    std::recursive_mutex mutex_;
    std::unique_ptr<Driver> driver_;
    /// As messages give it.
    std::string name_;
    Schema schema_;
    int depth_ = 0;
    bool is_beside_others_ = false;
};

} // namespace quid::store
