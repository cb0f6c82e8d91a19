#include "quid/daemon/node/seedbox/store.hpp"

#include "quid/store/database.hpp"

#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

constexpr auto seedbox_migrations = std::to_array<store::Migration>({
    R"(
    CREATE TABLE clock (id INTEGER PRIMARY KEY CHECK (id = 1), run_time INTEGER NOT NULL);
    CREATE TABLE choices (
        number INTEGER PRIMARY KEY, torrent BLOB NOT NULL, id INTEGER NOT NULL, name TEXT NOT NULL,
        folder TEXT NOT NULL, size INTEGER NOT NULL, listed INTEGER NOT NULL, chosen INTEGER NOT NULL,
        seeders INTEGER NOT NULL, wanting INTEGER NOT NULL, wishes INTEGER NOT NULL, is_thin INTEGER NOT NULL,
        allowance INTEGER NOT NULL, charge INTEGER NOT NULL, last_payable INTEGER,
        spent INTEGER NOT NULL, earned INTEGER NOT NULL,
        bytes_held INTEGER NOT NULL, is_whole INTEGER NOT NULL, progressed INTEGER NOT NULL,
        asking INTEGER NOT NULL, priced INTEGER NOT NULL, earned_when_priced INTEGER NOT NULL,
        fate INTEGER NOT NULL, cause INTEGER NOT NULL, ended INTEGER NOT NULL, end_date INTEGER NOT NULL
    );
    CREATE TABLE takings (
        series INTEGER, earner INTEGER, time INTEGER, total INTEGER NOT NULL, PRIMARY KEY (series, earner, time)
    ) WITHOUT ROWID;
)",
    "CREATE TABLE drive (id INTEGER PRIMARY KEY CHECK (id = 1), folder TEXT NOT NULL, mount_point TEXT NOT NULL);",
});

/// In the order of the table.
auto choice_columns(auto& choice) {
    return std::tie(choice.number, choice.torrent, choice.id, choice.name, choice.folder, choice.size, choice.listed,
                    choice.chosen, choice.crowd.seeders, choice.crowd.wanting, choice.crowd.wishes, choice.is_thin,
                    choice.allowance, choice.charge, choice.last_payable, choice.spent, choice.earned,
                    choice.bytes_held, choice.is_whole, choice.progressed, choice.asking, choice.priced,
                    choice.earned_when_priced, choice.fate, choice.cause, choice.ended, choice.end_date);
}

} // namespace

store::Schema const seedbox_schema{"seedbox", 0x51536278, seedbox_migrations, store::repair_the_folder, {}};

SeedboxStore::SeedboxStore(std::filesystem::path const& folder) {
    auto opened = store::Database::open(folder / seedbox_file, seedbox_schema);
    if (opened) {
        database_ = std::move(*opened);
        return;
    }
    problem_ = opened.error().message;
    spdlog::error("The seedbox cannot work: {}", problem_);
    database_ = store::Database::in_memory(seedbox_schema);
}

SeedboxStore::~SeedboxStore() = default;

RunTime SeedboxStore::run_time() {
    return database_->find<RunTime>("SELECT run_time FROM clock").value_or(RunTime());
}

std::vector<Choice> SeedboxStore::choices() {
    std::vector<Choice> choices;
    database_->for_each("SELECT * FROM choices ORDER BY number", [&](store::Row const& row) {
        std::apply([&](auto&... columns) { row.read(columns...); }, choice_columns(choices.emplace_back()));
    });
    return choices;
}

void SeedboxStore::save(std::span<Choice const> changed, RunTime now) {
    auto const replace = [&](auto const&... columns) {
        database_->execute("REPLACE INTO choices VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
                           columns...);
    };
    database_->transact([&] {
        database_->execute("REPLACE INTO clock VALUES (1, ?)", now);
        for (auto const& choice : changed) {
            std::apply(replace, choice_columns(choice));
        }
    });
}

std::optional<std::string> SeedboxStore::mount_point_of(std::string const& folder) {
    return database_->find<std::string>("SELECT mount_point FROM drive WHERE folder = ?", folder);
}

void SeedboxStore::save_mount_point(std::string const& folder, std::string const& mount_point) {
    database_->transact([&] { database_->execute("REPLACE INTO drive VALUES (1, ?, ?)", folder, mount_point); });
}

} // namespace quid::node
