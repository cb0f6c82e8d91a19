#include "quid/cashlib/arbiter/store.hpp"

#include "quid/cashlib/community/feed_log.hpp"

namespace quid::arbiter {
namespace {

constexpr auto arbiter_migrations = std::to_array<store::Migration>({community::feed_log_schema, R"(
    CREATE TABLE arbiter_clock (latest BIGINT NOT NULL);
    CREATE TABLE claims (
        contract BLOB NOT NULL PRIMARY KEY, state BIGINT, due BIGINT, saved BIGINT NOT NULL, claim BLOB NOT NULL);
    CREATE INDEX claims_by_due ON claims (due, contract) WHERE due IS NOT NULL;
    CREATE INDEX half_made_claims ON claims (saved, contract) WHERE state IS NULL;
)"});

class SqlArbiterStore final : public ArbiterStore {
public:
    explicit SqlArbiterStore(std::unique_ptr<store::Database> database)
        : database_(std::move(database)), feed_(*database_, community::FeedName::claims) {}

    void transact(std::function<void()> const& work) override { database_->transact(work); }

    Instant clock() override {
        return database_->find<Instant>("SELECT latest FROM arbiter_clock").value_or(Instant());
    }

    void set_clock(Instant now) override {
        if (database_->execute("UPDATE arbiter_clock SET latest = ?", now) == 0) {
            database_->execute("INSERT INTO arbiter_clock (latest) VALUES (?)", now);
        }
    }

    std::optional<Claim> find(ContractId const& contract) override {
        return database_->find<Claim>("SELECT claim FROM claims WHERE contract = ?", contract);
    }

    void save(Instant now, Claim const& claim) override {
        database_->execute("INSERT INTO claims (contract, state, due, saved, claim) VALUES (?, ?, ?, ?, ?) "
                           "ON CONFLICT (contract) DO UPDATE SET state = excluded.state, due = excluded.due, "
                           "saved = excluded.saved, claim = excluded.claim",
                           first_release::id_of(claim.contract), claim.state, claim.due(), now, claim);
    }

    void erase(ContractId const& contract) override {
        database_->execute("DELETE FROM claims WHERE contract = ?", contract);
    }

    std::optional<Claim> next_due(Instant now) override {
        return database_->find<Claim>("SELECT claim FROM claims WHERE due <= ? ORDER BY due, contract LIMIT 1", now);
    }

    void trim_half_made(std::size_t kept) override {
        auto const made = database_->find<std::size_t>("SELECT COUNT(*) FROM claims WHERE state IS NULL").value();
        if (made > kept) {
            database_->execute("DELETE FROM claims WHERE contract IN "
                               "(SELECT contract FROM claims WHERE state IS NULL ORDER BY saved, contract LIMIT ?)",
                               made - kept);
        }
    }

    std::int64_t count_claims() override {
        return database_->find<std::int64_t>("SELECT COUNT(state) FROM claims").value();
    }

    void publish(community::ClaimEntry const& entry) override { feed_.append(encode(entry)); }

    community::FeedPage feed_page(Instant now, std::uint64_t from, SigningKey const& key,
                                  Primitives const& primitives) override {
        return feed_.page(now, from, key, primitives);
    }

private:
    std::unique_ptr<store::Database> database_;
    community::FeedLog feed_;
};

} // namespace

store::Schema const schema{"dispute", 0x5144'4152, arbiter_migrations};

Result<std::unique_ptr<ArbiterStore>> open_store(store::Place const& place, store::IfMissing if_missing) {
    QUID_TRY(database, store::Database::open(place, schema, if_missing));
    return std::make_unique<SqlArbiterStore>(std::move(database));
}

std::unique_ptr<ArbiterStore> in_memory_store() {
    return std::make_unique<SqlArbiterStore>(store::Database::in_memory(schema));
}

} // namespace quid::arbiter
