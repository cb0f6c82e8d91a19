#pragma once

#include "quid/cashlib/wallet/wallet.hpp"

#include <condition_variable>
#include <thread>

namespace quid::services {

/// Audits each new row of the bank's ledger. A row takes seconds, so it has a thread that no payment waits for.
class Auditing {
public:
    explicit Auditing(wallet::Wallet& wallet) : wallet_(wallet) {}

    void start();
    void stop() { thread_ = {}; }

    /// Audits now, whether or not the wallet has heard of a new row.
    void start_audit(wallet::AuditEffort effort);
    /// From 0 to 1, while an audit that was asked for has not ended.
    [[nodiscard]] std::optional<double> progress();

private:
    void keep_auditing(std::stop_token const& stop);
    /// Returns the pause before the next.
    Duration audit(std::stop_token const& stop, wallet::AuditEffort effort);

    wallet::Wallet& wallet_;
    std::mutex mutex_;
    std::condition_variable_any asked_;
    std::uint64_t requests_ = 0;
    std::uint64_t requests_served_ = 0;
    /// The greatest that was asked for since the last audit began.
    wallet::AuditEffort next_effort_ = wallet::AuditEffort::if_news;
    double progress_ = 0;
    std::size_t faults_logged_ = 0;
    std::jthread thread_;
};

} // namespace quid::services
