#include "quid/daemon/catalogue/server/schema.hpp"

#include "quid/daemon/catalogue/messages.hpp"

namespace quid::catalogue::server {
namespace {

// `entries` says whose each torrent is. Its `item` is NULL while only a submission waits, and its `second_name` is the
// start of the v2 hash, or else the same as `torrent`. A bar without a publisher holds for all. A `mark` shows that a
// pseudonym has said a thing before, and does not link that to anything else that it has said.
constexpr auto server_migrations = std::to_array<store::Migration>({R"(
    CREATE TABLE settings (
        profile BLOB NOT NULL, daily_entries BIGINT NOT NULL, last_notice BIGINT NOT NULL,
        trial_writes BIGINT NOT NULL);
    CREATE TABLE feed (item BIGINT PRIMARY KEY, chain BLOB NOT NULL, digest BLOB NOT NULL, record BLOB);
    CREATE TABLE entries (
        torrent BLOB PRIMARY KEY, second_name BLOB NOT NULL UNIQUE, publisher BLOB NOT NULL, item BIGINT) WITHOUT ROWID;
    CREATE INDEX entries_by_publisher ON entries (publisher);
    CREATE TABLE submissions (
        torrent BLOB PRIMARY KEY, publisher BLOB NOT NULL, date BIGINT NOT NULL, was_shown BIGINT NOT NULL,
        was_swapped BIGINT NOT NULL, listing BLOB NOT NULL);
    CREATE TABLE rejections (mark BLOB PRIMARY KEY, torrent BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE bars (torrent BLOB NOT NULL, second_name BLOB NOT NULL, publisher BLOB, date BIGINT NOT NULL);
    CREATE INDEX bars_by_torrent ON bars (torrent);
    CREATE INDEX bars_by_second_name ON bars (second_name);
    CREATE TABLE stopped_publishers (publisher BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE reports (
        mark BLOB PRIMARY KEY, torrent BLOB NOT NULL, publisher BLOB NOT NULL, date BIGINT NOT NULL,
        reason TEXT NOT NULL, entry BLOB NOT NULL);
    CREATE TABLE wishes (mark BLOB PRIMARY KEY, item BIGINT NOT NULL, date BIGINT NOT NULL) WITHOUT ROWID;
    CREATE INDEX wishes_by_date ON wishes (date);
    CREATE TABLE quotas (
        day BIGINT NOT NULL, member BLOB NOT NULL, kind BIGINT NOT NULL, used BIGINT NOT NULL,
        PRIMARY KEY (day, member, kind)) WITHOUT ROWID;
)"});

constexpr std::array server_columns{store::column_of<Profile>("settings", "profile"),
                                    store::column_of<Listing>("submissions", "listing"),
                                    store::column_of<Entry>("reports", "entry")};

constexpr std::string_view restore_the_catalogue =
    "stop the server, move the file away with its -wal and -shm files, and put back only this file from a backup. "
    "Without a backup, run `quid bank catalogue start-anew`";

} // namespace

store::Schema const schema{"catalogue", 0x5175'4361, server_migrations, restore_the_catalogue, server_columns};

} // namespace quid::catalogue::server
