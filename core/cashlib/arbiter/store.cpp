#include "quid/cashlib/arbiter/store.hpp"

#include "quid/cashlib/arbiter/limits.hpp"

namespace quid::arbiter {
namespace {

void write_cutoff(store::Database& database, Instant deadline) {
    if (database.execute("UPDATE first_release_cutoff SET deadline = ?", deadline) == 0) {
        database.execute("INSERT INTO first_release_cutoff (deadline) VALUES (?)", deadline);
    }
}

/// A new store has no time yet. The first release stored one whenever a member read its feed.
Result<> cut_off_first_release(store::Database& database) {
    if (auto const stored = database.find<Instant>("SELECT latest FROM arbiter_clock")) {
        write_cutoff(database, std::max(*stored, wall_clock()) + first_release_grace);
    }
    return {};
}

// `claims` holds those of the first release, and `disputes` all later ones. That release's clock was the calendar.
constexpr auto arbiter_migrations = std::to_array<store::Migration>({community::feed_log_schema,
                                                                     R"(
    CREATE TABLE arbiter_clock (latest BIGINT NOT NULL);
    CREATE TABLE claims (
        contract BLOB NOT NULL PRIMARY KEY, state BIGINT, due BIGINT, saved BIGINT NOT NULL, claim BLOB NOT NULL);
    CREATE INDEX claims_by_due ON claims (due, contract) WHERE due IS NOT NULL;
    CREATE INDEX half_made_claims ON claims (saved, contract) WHERE state IS NULL;
)",
                                                                     {R"(
    CREATE TABLE disputes (
        contract BLOB NOT NULL PRIMARY KEY, state BIGINT, due BIGINT, undecided_of BLOB, claim BLOB NOT NULL);
    CREATE INDEX disputes_by_due ON disputes (due, contract) WHERE due IS NOT NULL;
    CREATE INDEX undecided_disputes ON disputes (undecided_of) WHERE undecided_of IS NOT NULL;
    CREATE TABLE disputes_listed (number BIGINT NOT NULL);
    CREATE TABLE openers (pseudonym BLOB NOT NULL PRIMARY KEY, bytes BIGINT NOT NULL, charged BIGINT NOT NULL);
    CREATE INDEX openers_by_age ON openers (charged);
    CREATE TABLE lags (day BIGINT NOT NULL PRIMARY KEY, behind BIGINT NOT NULL);
    CREATE TABLE community_parameters (version BIGINT NOT NULL PRIMARY KEY, parameters BLOB NOT NULL);
    CREATE TABLE first_release_cutoff (deadline BIGINT NOT NULL);
)",
                                                                      cut_off_first_release},
                                                                     R"(
    CREATE TABLE last_served (calendar BIGINT NOT NULL);
    INSERT INTO last_served (calendar) SELECT latest FROM arbiter_clock;
    CREATE TABLE gaps (lost_until BIGINT NOT NULL PRIMARY KEY);
    CREATE TABLE first_release_days (day BIGINT NOT NULL PRIMARY KEY, bytes BIGINT NOT NULL);
)"});

Instant start_of_its_day(Instant time) {
    return std::chrono::floor<std::chrono::days>(time);
}

} // namespace

store::Schema const schema{"dispute", 0x5144'4152, arbiter_migrations};

Result<std::unique_ptr<ArbiterStore>> open_store(store::Place const& place, store::IfMissing if_missing) {
    QUID_TRY(database, store::Database::open(place, schema, if_missing));
    return std::make_unique<ArbiterStore>(std::move(database));
}

std::unique_ptr<ArbiterStore> in_memory_store() {
    return std::make_unique<ArbiterStore>(store::Database::in_memory(schema));
}

std::int64_t ArbiterStore::count_claims() {
    return database_->find<std::int64_t>("SELECT COUNT(state) FROM claims").value() +
           database_->find<std::int64_t>("SELECT number FROM disputes_listed").value_or(0);
}

void ArbiterStore::publish_change(ContractId const& contract, std::optional<ClaimState> before,
                                  std::optional<ClaimState> after) {
    if (after && after != before) {
        feed_.append(encode(community::ClaimEntry{contract, *after}));
    }
}

std::optional<Instant> ArbiterStore::clock() {
    return database_->find<Instant>("SELECT latest FROM arbiter_clock");
}

void ArbiterStore::set_clock(Instant now) {
    if (database_->execute("UPDATE arbiter_clock SET latest = ?", now) == 0) {
        database_->execute("INSERT INTO arbiter_clock (latest) VALUES (?)", now);
    }
}

void ArbiterStore::note_lag(Instant now, Duration lag) {
    database_->execute("INSERT INTO lags (day, behind) VALUES (?, ?) "
                       "ON CONFLICT (day) DO UPDATE SET behind = excluded.behind WHERE excluded.behind < lags.behind",
                       start_of_its_day(now), lag);
}

std::optional<Duration> ArbiterStore::least_lag() {
    return database_->find<Duration>("SELECT MIN(behind) FROM lags");
}

void ArbiterStore::forget_lags_before(Instant time) {
    database_->execute("DELETE FROM lags WHERE day < ?", start_of_its_day(time));
}

std::optional<Instant> ArbiterStore::last_served() {
    return database_->find<Instant>("SELECT calendar FROM last_served");
}

void ArbiterStore::set_last_served(Instant date) {
    if (database_->execute("UPDATE last_served SET calendar = ?", date) == 0) {
        database_->execute("INSERT INTO last_served (calendar) VALUES (?)", date);
    }
}

std::optional<community::ClaimsGap> ArbiterStore::last_gap() {
    auto const lost_until = database_->find<Instant>("SELECT MAX(lost_until) FROM gaps");
    return lost_until ? std::optional(community::ClaimsGap{*lost_until}) : std::nullopt;
}

void ArbiterStore::save(community::ClaimsGap const& gap) {
    database_->transact([&] {
        database_->execute("INSERT INTO gaps (lost_until) VALUES (?)", gap.lost_until);
        feed_.append(encode(community::ClaimsFeedEntry{gap}));
    });
}

void ArbiterStore::list_open_claims_again() {
    for (auto const& contract : database_->list<ContractId>(
             "SELECT contract FROM disputes WHERE state = ? ORDER BY contract", ClaimState::open)) {
        publish_change(contract, std::nullopt, ClaimState::open);
    }
}

void ArbiterStore::erase_half_made() {
    database_->execute("DELETE FROM disputes WHERE state IS NULL");
    database_->execute("DELETE FROM claims WHERE state IS NULL");
}

std::optional<Claim> ArbiterStore::find(ContractId const& contract) {
    return database_->find<Claim>("SELECT claim FROM disputes WHERE contract = ?", contract);
}

void ArbiterStore::save(Claim const& claim) {
    database_->transact([&] {
        auto const before = database_->find<ClaimState>("SELECT state FROM disputes WHERE contract = ?", claim.id);
        auto const state = claim.listed_state();
        database_->execute("INSERT INTO disputes (contract, state, due, undecided_of, claim) VALUES (?, ?, ?, ?, ?) "
                           "ON CONFLICT (contract) DO UPDATE SET state = excluded.state, due = excluded.due, "
                           "undecided_of = excluded.undecided_of, claim = excluded.claim",
                           claim.id, state, claim.due(),
                           claim.is_undecided() ? std::optional(claim.opener) : std::nullopt, claim);
        publish_change(claim.id, before, state);
        if (state && !before && database_->execute("UPDATE disputes_listed SET number = number + 1") == 0) {
            database_->execute("INSERT INTO disputes_listed (number) VALUES (1)");
        }
    });
}

void ArbiterStore::erase(ContractId const& contract) {
    database_->execute("DELETE FROM disputes WHERE contract = ?", contract);
}

std::optional<Claim> ArbiterStore::next_due(Instant now) {
    return database_->find<Claim>("SELECT claim FROM disputes WHERE due <= ? ORDER BY due, contract LIMIT 1", now);
}

std::optional<Claim> ArbiterStore::any_open() {
    return database_->find<Claim>(
        "SELECT claim FROM disputes WHERE undecided_of IS NOT NULL AND state IS NOT NULL LIMIT 1");
}

Usage ArbiterStore::usage_of(Pseudonym const& opener) {
    return {database_->find<std::int64_t>("SELECT COUNT(*) FROM disputes WHERE undecided_of = ?", opener).value(),
            database_->find<std::size_t>("SELECT bytes FROM openers WHERE pseudonym = ?", opener).value_or(0)};
}

void ArbiterStore::charge(Instant now, Pseudonym const& opener, std::size_t bytes) {
    database_->execute("INSERT INTO openers (pseudonym, bytes, charged) VALUES (?, ?, ?) ON CONFLICT (pseudonym) "
                       "DO UPDATE SET bytes = openers.bytes + excluded.bytes, charged = excluded.charged",
                       opener, bytes, now);
}

void ArbiterStore::forget_charges_before(Instant time) {
    database_->execute("DELETE FROM openers WHERE charged < ?", time);
}

std::optional<Instant> ArbiterStore::first_release_cutoff() {
    return database_->find<Instant>("SELECT deadline FROM first_release_cutoff");
}

void ArbiterStore::set_first_release_cutoff(Instant deadline) {
    write_cutoff(*database_, deadline);
}

std::optional<FirstReleaseClaim> ArbiterStore::find_first_release(ContractId const& contract) {
    return database_->find<FirstReleaseClaim>("SELECT claim FROM claims WHERE contract = ?", contract);
}

void ArbiterStore::save(Instant now, FirstReleaseClaim const& claim) {
    auto const id = first_release::id_of(claim.contract);
    database_->transact([&] {
        auto const before = database_->find<ClaimState>("SELECT state FROM claims WHERE contract = ?", id);
        database_->execute("INSERT INTO claims (contract, state, due, saved, claim) VALUES (?, ?, ?, ?, ?) "
                           "ON CONFLICT (contract) DO UPDATE SET state = excluded.state, due = excluded.due, "
                           "saved = excluded.saved, claim = excluded.claim",
                           id, claim.state, claim.due(), now, claim);
        publish_change(id, before, claim.state);
    });
}

void ArbiterStore::erase_first_release(ContractId const& contract) {
    database_->execute("DELETE FROM claims WHERE contract = ?", contract);
}

std::optional<FirstReleaseClaim> ArbiterStore::next_first_release_due(Instant now) {
    return database_->find<FirstReleaseClaim>("SELECT claim FROM claims WHERE due <= ? ORDER BY due, contract LIMIT 1",
                                              now);
}

std::optional<FirstReleaseClaim> ArbiterStore::any_open_of_first_release() {
    return database_->find<FirstReleaseClaim>(
        "SELECT claim FROM claims WHERE due IS NOT NULL AND state IS NOT NULL LIMIT 1");
}

std::size_t ArbiterStore::usage_of_first_release(Instant now) {
    return database_->find<std::size_t>("SELECT bytes FROM first_release_days WHERE day = ?", start_of_its_day(now))
        .value_or(0);
}

void ArbiterStore::charge_first_release(Instant now, std::size_t bytes) {
    database_->execute("INSERT INTO first_release_days (day, bytes) VALUES (?, ?) "
                       "ON CONFLICT (day) DO UPDATE SET bytes = first_release_days.bytes + excluded.bytes",
                       start_of_its_day(now), bytes);
}

void ArbiterStore::trim_half_made_of_first_release(std::size_t kept) {
    auto const made = database_->find<std::size_t>("SELECT COUNT(*) FROM claims WHERE state IS NULL").value();
    if (made > kept) {
        database_->execute("DELETE FROM claims WHERE contract IN "
                           "(SELECT contract FROM claims WHERE state IS NULL ORDER BY saved, contract LIMIT ?)",
                           made - kept);
    }
}

void ArbiterStore::add_parameters(std::span<Signed<community::Parameters> const> versions) {
    database_->transact([&] {
        for (auto const& version : versions) {
            database_->execute("INSERT INTO community_parameters (version, parameters) VALUES (?, ?) "
                               "ON CONFLICT (version) DO NOTHING",
                               version.value.version, version);
        }
    });
}

std::vector<Signed<community::Parameters>> ArbiterStore::parameters_after(std::uint32_t version) {
    return database_->list<Signed<community::Parameters>>(
        "SELECT parameters FROM community_parameters WHERE version > ? ORDER BY version", version);
}

} // namespace quid::arbiter
