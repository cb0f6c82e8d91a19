// The backups that a server makes by itself.
#pragma once

#include "quid/daemon/services/stores.hpp"

#include <atomic>

namespace quid::services {

struct BackupPlan {
    std::filesystem::path folder;
    Duration interval = std::chrono::days(1);
    std::size_t kept = 7;
};

/// All that it must remember is in the backups themselves, so a restart changes nothing, and several processes of one
/// server can share a folder.
class Backups {
public:
    Backups(Stores& stores, BackupPlan plan) : stores_(stores), plan_(std::move(plan)) {}

    /// Makes a backup if the newest is too old or lacks the newest parameters, and deletes the oldest beyond the plan.
    /// It logs a failure, and then pauses. Call it every second, from one thread.
    void tick(Instant now);
    /// In Prometheus's text format. Call it from any thread.
    [[nodiscard]] std::string metrics() const;

private:
    [[nodiscard]] Result<> catch_up(Instant now, std::uint32_t parameters_version);
    [[nodiscard]] bool is_recent(Instant time, Instant now) const;

    Stores& stores_;
    BackupPlan plan_;
    /// Of the newest backup.
    std::atomic<Instant> made_{};
    std::optional<std::uint32_t> parameters_version_;
    std::optional<Instant> failed_;
    std::atomic<std::int64_t> failures_ = 0;
};

/// For a folder that is about to be served. If it is a backup, no schedule deletes it from then on.
[[nodiscard]] Result<> release_from_schedule(std::filesystem::path const& folder);

} // namespace quid::services
