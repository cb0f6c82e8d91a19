#include "quid/daemon/services/backups.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/http/metrics.hpp"
#include "quid/daemon/services/server_catalogue.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <unistd.h>

#include <set>
#include <sstream>

namespace quid::services {
namespace {

/// Marks a backup as the schedule's. Its words are those of `Backup::label`.
constexpr char const* backup_label_file = "scheduled-backup";
constexpr Duration longest_backup_pause = std::chrono::minutes(5);

/// SQLite's own files come and go when somebody looks at a backup.
std::set<std::string> files_of_backup(std::filesystem::path const& folder) {
    std::set<std::string> names;
    for (auto const& entry : std::filesystem::directory_iterator(folder)) {
        auto const name = entry.path().filename().string();
        if (name != backup_label_file && !name.ends_with(".db-wal") && !name.ends_with(".db-shm")) {
            names.insert(name);
        }
    }
    return names;
}

struct Backup {
    /// Tells this server's backups from another's.
    std::string server;
    std::string name;
    /// Gives their order, whatever the clock has done.
    std::int64_t number = 0;
    std::int64_t milliseconds = 0;
    std::uint32_t parameters_version = 0;

    [[nodiscard]] std::string label(std::filesystem::path const& folder) const {
        return fmt::format("{} {} {} {} {} {}\n", server, name, number, milliseconds, parameters_version,
                           fmt::join(files_of_backup(folder), " "));
    }

    /// Nothing for a folder that has been renamed, added to or taken from, since somebody has a use for that.
    [[nodiscard]] static std::optional<Backup> in(std::filesystem::directory_entry const& folder) {
        auto const text = read_file(folder.path() / backup_label_file, 1 << 16);
        if (!text || folder.is_symlink()) {
            return std::nullopt;
        }
        Backup found{.name = folder.path().filename()};
        std::string first_name;
        std::istringstream(std::string(as_text(*text))) >> found.server >> first_name >> found.number >>
            found.milliseconds >> found.parameters_version;
        return found.label(folder) == as_text(*text) ? std::optional(found) : std::nullopt;
    }
};

/// Oldest first.
std::vector<Backup> backups_of(std::string const& server, std::filesystem::path const& folder) {
    std::vector<Backup> backups;
    for (auto const& entry : std::filesystem::directory_iterator(folder)) {
        if (auto backup = Backup::in(entry); backup && backup->server == server) {
            backups.push_back(std::move(*backup));
        }
    }
    std::ranges::sort(backups, {}, &Backup::number);
    return backups;
}

Result<> fill_backup(ServerFolder const& source, Backup const& backup, std::filesystem::path const& draft) {
    auto const filled = attempt([&]() -> Result<> {
        QUID_CHECK(source.back_up(draft));
        if (auto const added = source.has_bank() ? ServerCatalogue(source).back_up(draft) : Result<>(); !added) {
            spdlog::error("The backup {} lacks the catalogue: {}", backup.name, added.error().message);
        }
        return write_file(draft / backup_label_file, as_bytes(backup.label(draft)), Readers::owner);
    });
    if (!filled) {
        remove_all(draft);
    }
    return filled;
}

std::uint32_t newest_parameters_version(OpenStores const& open) {
    if (open.bank) {
        return open.bank->parameters().version;
    }
    auto const charter = open.arbiter->charter();
    return charter ? charter->version() : 0;
}

} // namespace

bool Backups::is_recent(Instant time, Instant now) const {
    // A backup from the future, by a clock that was wrong, must not put off all others.
    return abs(now - time) < plan_.interval;
}

void Backups::tick(Instant now) {
    if (failed_ && abs(now - *failed_) < std::min(plan_.interval, longest_backup_pause)) {
        return;
    }
    auto const outcome = attempt([&] {
        auto const version = stores_.use(newest_parameters_version);
        return !failed_ && version == parameters_version_ && is_recent(made_, now) ? Result<>()
                                                                                   : catch_up(now, version);
    });
    failed_ = outcome ? std::nullopt : std::optional(now);
    if (!outcome) {
        ++failures_;
        spdlog::error("The backup to {} failed, and will be tried again: {}", plan_.folder.string(),
                      outcome.error().message);
    }
}

Result<> Backups::catch_up(Instant now, std::uint32_t parameters_version) {
    auto const& source = stores_.folder();
    QUID_CHECK(make_private_folder(plan_.folder));
    Descriptor const folder(::open(plan_.folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder || flock(folder.get(), LOCK_EX | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK ? Result<>() : file_error("lock", plan_.folder);
    }
    QUID_TRY(pin, http::key_pin(source.tls().certificate));
    auto const server = to_hex(pin.bytes).substr(0, 16);
    // A backup has this name while it is made or deleted, so that it is never seen in part.
    auto const draft = plan_.folder / (".unfinished-" + server);
    remove_all(draft);

    auto backups = backups_of(server, plan_.folder);
    auto const time_of = [](Backup const& backup) { return Instant(Duration(backup.milliseconds)); };
    if (!backups.empty()) {
        made_ = time_of(backups.back());
    }
    if (backups.empty() || !is_recent(made_, now) || backups.back().parameters_version != parameters_version) {
        Backup const next{
            server,
            fmt::format("{}-{:%Y-%m-%d-%H%M%S}", name_of(source.has_bank() ? ServerRole::bank : ServerRole::arbiter),
                        fmt::gmtime(std::chrono::system_clock::to_time_t(now))),
            backups.empty() ? 1 : backups.back().number + 1, now.time_since_epoch().count(), parameters_version};
        if (exists(plan_.folder / next.name)) {
            return {}; // the next second has another name
        }
        QUID_CHECK(fill_backup(source, next, draft));
        rename(draft, plan_.folder / next.name);
        if (::fsync(folder.get()) != 0) {
            return file_error("write to", plan_.folder);
        }
        spdlog::info("Made the backup {}", (plan_.folder / next.name).string());
        failures_ += source.has_bank() && !exists(plan_.folder / next.name / catalogue_file) ? 1 : 0;
        backups.push_back(next);
        made_ = now;
    }
    parameters_version_ = parameters_version;
    std::optional<std::size_t> last_with_catalogue;
    for (std::size_t index = 0; index < backups.size(); ++index) {
        if (exists(plan_.folder / backups[index].name / catalogue_file)) {
            last_with_catalogue = index;
        }
    }
    for (std::size_t oldest = 0; oldest + plan_.kept < backups.size(); ++oldest) {
        if (oldest != last_with_catalogue) {
            rename(plan_.folder / backups[oldest].name, draft);
            remove_all(draft);
        }
    }
    return {};
}

std::string Backups::metrics() const {
    return http::metric("backup_timestamp_seconds", "When the newest scheduled backup was begun, or 0.",
                        std::chrono::system_clock::to_time_t(made_.load())) +
           http::metric("backup_failures_total", "Scheduled backups that failed.", failures_);
}

Result<> release_from_schedule(std::filesystem::path const& folder) {
    auto const label = folder / backup_label_file;
    return exists(label) && ::unlink(label.c_str()) != 0 ? file_error("delete", label) : Result<>();
}

} // namespace quid::services
