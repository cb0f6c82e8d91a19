#pragma once

#include "quid/tests/cash_fixtures/economy.hpp"

namespace quid::test::model {

/// Asked before a store commits a transaction that may write. If it says no, the transaction is undone and fails.
using CommitHook = std::function<bool()>;

/// Restarts the wallet. Its store asks the hook, which must not throw, until the next restart.
void restart_with(Purser& wallet, CommitHook& hook);

} // namespace quid::test::model
