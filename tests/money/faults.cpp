#include "faults.hpp"

#include <sqlite3.h>

#include <stdexcept>

namespace quid::test {
namespace {

StoreFaults* watching = nullptr;
sqlite3* newest_connection = nullptr;

int keep_unsynchronised(void* /*data*/, int action, char const* name, char const* /*value*/, char const* /*schema*/,
                        char const* /*trigger*/) {
    return action == SQLITE_PRAGMA && std::string_view(name) == "synchronous" ? SQLITE_IGNORE : SQLITE_OK;
}

int watch_connection(sqlite3* connection, char** /*error*/, sqlite3_api_routines const* /*routines*/) {
    newest_connection = connection;
    // A crash that a test only acts out loses no cached page, so waiting for the disk would just take time.
    sqlite3_exec(connection, "PRAGMA synchronous = OFF", nullptr, nullptr, nullptr);
    sqlite3_set_authorizer(connection, &keep_unsynchronised, nullptr);
    sqlite3_commit_hook(
        connection, [](void*) { return watching->may_commit && !watching->may_commit() ? 1 : 0; }, nullptr);
    return SQLITE_OK;
}

} // namespace

StoreFaults::StoreFaults() {
    watching = this;
    sqlite3_auto_extension(reinterpret_cast<void (*)()>(&watch_connection));
}

StoreFaults::~StoreFaults() {
    sqlite3_reset_auto_extension();
}

void StoreFaults::execute_on_newest(std::string const& sql) {
    if (sqlite3_exec(newest_connection, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
        throw std::runtime_error(sqlite3_errmsg(newest_connection));
    }
}

} // namespace quid::test
