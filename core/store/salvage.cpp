#include "quid/store/salvage.hpp"

#include "quid/store/database.hpp"

#include <fmt/format.h>

namespace quid::store {
namespace {

/// Whether the work got to its end. Only a failing machine stays an exception: it must not pass for lost data.
bool survives_damage(std::function<void()> const& work) {
    try {
        work();
        return true;
    } catch (Failure const& failure) {
        if (failure.kind == ErrorKind::try_again) {
            throw;
        }
        return false;
    }
}

/// Reading stops at a bad page, so a table that has one is read from both ends.
bool salvage_table(Driver& source, std::string const& table, std::string_view key, Database& target) {
    bool all_fit = true;
    auto const keep = [&](Row const& row) {
        auto const insert =
            fmt::format("INSERT INTO {} VALUES ({})", table, fmt::join(std::vector<char>(row.cells.size(), '?'), ", "));
        all_fit &= survives_damage([&] { target.run(insert.c_str(), row.cells, {}); });
        return true;
    };
    auto const read = [&](std::string_view direction) {
        auto const query = fmt::format("SELECT * FROM {} ORDER BY {} {}", table, key, direction);
        return survives_damage([&] { source.run(query.c_str(), {}, keep); });
    };
    if (read("ASC")) {
        return all_fit;
    }
    read("DESC");
    return false;
}

void salvage_tables(Driver& source, Database& target, Salvage& outcome) {
    // SQLite's own table of counters comes last, since filling the others writes to it.
    std::vector<std::pair<std::string, bool>> tables;
    target.for_each("SELECT name, sql LIKE '%WITHOUT ROWID' FROM sqlite_schema WHERE type = 'table'"
                    " ORDER BY name = 'sqlite_sequence', rowid",
                    [&](Row const& row) { tables.emplace_back(row.get<std::string>(0), row.get<bool>(1)); });
    target.transact([&] {
        for (auto const& [table, has_no_rowid] : tables) {
            target.execute(("DELETE FROM " + table).c_str());
            if (!salvage_table(source, table, has_no_rowid ? "1" : "rowid", target)) {
                outcome.damaged_tables.insert(table);
            }
        }
    });
}

void drop_undecodable_values(Database& target, Schema const& schema, Salvage& outcome) {
    for (auto const& column : schema.encoded_columns) {
        std::vector<Bytes> bad_values;
        target.for_each(fmt::format("SELECT {} FROM {}", column.name, column.table).c_str(), [&](Row const& row) {
            if (!survives_damage([&] { column.check(row); })) {
                bad_values.push_back(row.get<Bytes>(0));
            }
        });
        for (auto const& value : bad_values) {
            // Where the column may be NULL, the rest of the row stays.
            for (auto const& change : {fmt::format("UPDATE OR IGNORE {} SET {} = NULL", column.table, column.name),
                                       fmt::format("DELETE FROM {}", column.table)}) {
                target.execute(fmt::format("{} WHERE CAST({} AS BLOB) = ?", change, column.name).c_str(), value);
            }
            outcome.damaged_tables.insert(column.table);
        }
    }
}

} // namespace

Salvage salvage(std::filesystem::path const& damaged, std::filesystem::path const& target, Schema const& schema) {
    Salvage outcome;
    outcome.was_readable =
        exists(damaged) && file_size(damaged) > 0 && survives_damage([&] {
            auto const source = open_damaged_sqlite(damaged);
            auto const version = or_throw(source->version(schema));
            if (version == 0 || version > schema.migrations.size()) {
                throw Damage("it has no format");
            }
            // The rows go into their own format, and are then upgraded as usual.
            Schema const as_stored{schema.name, schema.application_id, schema.migrations.first(version)};
            salvage_tables(*source, *or_throw(Database::open(target, as_stored)), outcome);
            auto const upgraded = or_throw(Database::open(target, schema, IfMissing::refuse, Checking::none));
            drop_undecodable_values(*upgraded, schema, outcome);
        });
    if (!outcome.was_readable) {
        remove(target);
        or_throw(Database::open(target, schema));
    }
    return outcome;
}

} // namespace quid::store
