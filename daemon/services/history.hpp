// A wallet's history, as people search, page and export it.
#pragma once

#include "quid/cashlib/wallet/wallet.hpp"

#include <deque>
#include <limits>

namespace quid::services {

struct HistoryQuery {
    /// In the kind, the torrent's name or its hash, in either case of ASCII letters.
    std::string search;
    /// Both count from the newest match.
    std::size_t offset = 0;
    std::size_t limit = std::numeric_limits<std::int32_t>::max();
};

struct StatementLine : wallet::HistoryLine {
    /// Of the wallet, after this line.
    Credits total{};
};

struct Statement {
    std::size_t matches = 0;
    /// Oldest first.
    std::deque<StatementLine> lines;
};

[[nodiscard]] Statement search_history(wallet::Wallet& wallet, HistoryQuery const& query);

/// By the start of each period of length `step` from `since`. Idle periods are left out.
[[nodiscard]] std::map<Instant, wallet::Turnover> turnover_by_period(wallet::Wallet& wallet, Instant since,
                                                                     Duration step);

/// RFC 4180, with a header. Strangers name torrents, so no name is left as a spreadsheet would run it.
[[nodiscard]] std::string to_csv(Statement const& statement);

} // namespace quid::services
