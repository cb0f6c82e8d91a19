// Failures of the stores, brought about inside SQLite so that the product needs no hooks.
#pragma once

#include <functional>
#include <string>

namespace quid::test {

/// Watches the stores that are opened while it lives. There can be one at a time, and it must outlive them.
class StoreFaults {
public:
    StoreFaults();
    StoreFaults(StoreFaults const&) = delete;
    StoreFaults& operator=(StoreFaults const&) = delete;
    ~StoreFaults();

    /// Asked before each commit, which is rolled back if it says no.
    std::function<bool()> may_commit;
    /// Runs SQL on the connection that was opened last.
    static void execute_on_newest(std::string const& sql);
};

} // namespace quid::test
