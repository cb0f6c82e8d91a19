#include "quid/tests/model_check/engine/commit_hook.hpp"

#include <sqlite3.h>

namespace quid::test::model {
namespace {

sqlite3* last_opened = nullptr;

int note_opening(sqlite3* connection, char** /*error*/, sqlite3_api_routines const* /*routines*/) {
    last_opened = connection;
    return SQLITE_OK;
}

} // namespace

void restart_with(Purser& wallet, CommitHook& hook) {
    auto* const entry = reinterpret_cast<void (*)()>(&note_opening);
    sqlite3_auto_extension(entry);
    wallet.restart();
    sqlite3_cancel_auto_extension(entry);
    sqlite3_commit_hook(last_opened, [](void* asked) { return (*static_cast<CommitHook*>(asked))() ? 0 : 1; }, &hook);
}

} // namespace quid::test::model
