// seedbox.db: the seedbox's choices, and when each torrent earned.
#pragma once

#include "quid/daemon/node/seedbox/choice.hpp"

#include <filesystem>
#include <memory>

namespace quid::store {
class Database;
struct Schema;
} // namespace quid::store

namespace quid::node {

extern store::Schema const seedbox_schema;
constexpr char const* seedbox_file = "seedbox.db";

/// Each change is durable. A failing disk throws, and leaves the store as it was.
class SeedboxStore {
public:
    /// If the file cannot be used, the store lives in memory and `problem` says why.
    explicit SeedboxStore(std::filesystem::path const& folder);
    ~SeedboxStore();

    [[nodiscard]] std::string const& problem() const { return problem_; }
    [[nodiscard]] store::Database& database() { return *database_; }

    [[nodiscard]] RunTime run_time();
    /// By their numbers.
    [[nodiscard]] std::vector<Choice> choices();
    void save(std::span<Choice const> changed, RunTime now);
    /// Where the drive of the seedbox's folder was mounted. Only the last folder is remembered.
    [[nodiscard]] std::optional<std::string> mount_point_of(std::string const& folder);
    void save_mount_point(std::string const& folder, std::string const& mount_point);

private:
    std::unique_ptr<store::Database> database_;
    std::string problem_;
};

} // namespace quid::node
