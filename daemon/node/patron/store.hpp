// patron.db: the torrents that a patron looks after, and what it has spent lately.
#pragma once

#include "quid/daemon/node/torrents/record.hpp"
#include "quid/p2p/trader/wage_report.hpp"
#include "quid/store/database.hpp"

namespace quid::node {

constexpr char const* patron_file = "patron.db";
extern store::Schema const patron_schema;

enum class WardChoice : std::uint8_t {
    /// It is looked after while the catalogue lists it and it is rare.
    listed,
    named,
    excluded
};

struct WardRecord {
    /// As the catalogue and the tracker know it.
    TorrentId id;
    InfoHashes hashes;
    std::string name;
    WardChoice choice = WardChoice::listed;
    /// The earliest date that its entry has had, since each change of an entry dates it anew.
    std::optional<Instant> listed_since;
    std::int64_t size = 0;
    /// Known once a seeder has been met.
    std::optional<p2p::Bulk> bulk;
    std::int64_t rounds = 0;
    Credits paid{};
    std::optional<Instant> last_round;
    std::int64_t keepers = 0;
    /// Why the last visit came to nothing.
    std::string problem;
};

struct WardMetadata {
    Bytes metainfo;
    /// Resume data, for a v2 torrent's piece hashes.
    Bytes hashes;
};

/// Each change is durable. A failing store throws.
class PatronStore {
public:
    enum class Reservation : std::int64_t {};

    [[nodiscard]] static Result<PatronStore> open(std::filesystem::path const& file);

    [[nodiscard]] std::map<TorrentId, WardRecord> wards();
    void save(WardRecord const& ward);
    [[nodiscard]] std::optional<WardMetadata> metadata(TorrentId const& ward);
    void save(Instant now, TorrentId const& ward, WardMetadata const& metadata);

    [[nodiscard]] Credits spent_since(Instant time);
    /// From torrents that the user did not name.
    [[nodiscard]] std::map<Pseudonym, Credits> earned_since(Instant time);
    /// Before any order leaves. After a crash the whole purse stays spent.
    [[nodiscard]] Reservation reserve(Instant now, Credits purse);
    /// Lowers it to the wages that were paid or still may be.
    void settle(Instant now, Reservation reservation, WardRecord const& ward, p2p::WageReport const& report);
    /// The machine's clock was set on by `step`, or back. Nothing stays dated after `now`.
    void follow_clock(Instant now, Duration step);
    /// Forgets who was paid before `period`, and the metadata of listed torrents that were not visited for long.
    void tidy(Instant now, Duration period);

private:
    explicit PatronStore(std::unique_ptr<store::Database> database) : database_(std::move(database)) {}

    std::unique_ptr<store::Database> database_;
};

} // namespace quid::node
