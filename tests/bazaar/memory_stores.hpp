#pragma once

#include <filesystem>
#include <map>
#include <memory>

struct sqlite3_vfs;
namespace SQLite {
class Database;
}

namespace quid::test {

/// While this lives, SQLite keeps every file that it opens in memory, so that a copy of the process is a snapshot.
class MemoryStores {
public:
    MemoryStores();
    MemoryStores(MemoryStores const&) = delete;
    MemoryStores& operator=(MemoryStores const&) = delete;
    ~MemoryStores();

    /// The stores that are open in the folder now outlast a crash of their owners.
    void keep(std::filesystem::path const& folder);
    void execute(std::filesystem::path const& kept_store, char const* sql);

private:
    sqlite3_vfs* usual_;
    std::map<std::filesystem::path, std::unique_ptr<SQLite::Database>> kept_;
};

} // namespace quid::test
