#include "quid/tests/bazaar/memory_stores.hpp"

#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

namespace quid::test {

MemoryStores::MemoryStores() : usual_(sqlite3_vfs_find(nullptr)) {
    sqlite3_vfs_register(sqlite3_vfs_find("memdb"), 1);
}

MemoryStores::~MemoryStores() {
    sqlite3_vfs_register(usual_, 1);
}

void MemoryStores::keep(std::filesystem::path const& folder) {
    for (auto const& file : std::filesystem::directory_iterator(folder)) {
        kept_[file.path()] = std::make_unique<SQLite::Database>(file.path().string(), SQLite::OPEN_READWRITE);
    }
}

void MemoryStores::execute(std::filesystem::path const& kept_store, char const* sql) {
    kept_.at(kept_store)->exec(sql);
}

} // namespace quid::test
