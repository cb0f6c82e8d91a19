// The seed, and the secrets that are sealed while it is kept outside the store.
#include "quid/cashlib/wallet/store.hpp"

#include "quid/base/cipher.hpp"
#include "quid/base/random.hpp"

namespace quid::wallet {
namespace {

using SealingSalt = FixedBytes<struct SealingSaltTag, 16>;

/// Purses and passes hold the account's secret key, and a purse can be spent as it is.
constexpr std::array<std::pair<char const*, char const*>, 5> secret_columns{
    {{"purses", "purse"}, {"passes", "pass"}, {"other_seeds", "seed"}, {"linkage", "secret"}, {"gifts", "code"}}};

SealingKey sealing_key(Seed const& seed, SealingSalt const& salt) {
    return derive<SealingKey>(seed, "quid sealed in the wallet", salt);
}

SecretBytes seal_under(Seed const& seed, ByteView secret) {
    auto const salt = random_value<SealingSalt>();
    auto const sealed = seal(sealing_key(seed, salt), 0, secret);
    SecretBytes stored(salt.bytes.begin(), salt.bytes.end());
    stored.insert(stored.end(), sealed.begin(), sealed.end());
    return stored;
}

Result<SecretBytes> unseal_under(Seed const& seed, ByteView stored) {
    SealingSalt salt;
    if (stored.size() < salt.bytes.size()) {
        return fail("it is cut short");
    }
    std::copy_n(stored.begin(), salt.bytes.size(), salt.bytes.begin());
    return unseal(sealing_key(seed, salt), 0, stored.subspan(salt.bytes.size()));
}

} // namespace

std::optional<Seed> WalletStore::stored_seed() {
    return database_->find<Seed>("SELECT seed FROM wallet");
}

std::optional<Seed> WalletStore::seed() {
    return read([&] {
        auto const stored = stored_seed();
        return stored ? stored : outside_seed_;
    });
}

void WalletStore::save(Seed const& seed) {
    database_->execute("UPDATE wallet SET seed = ?", seed);
}

SeedKeeping WalletStore::seed_keeping() {
    return read([&] {
        SeedKeeping keeping;
        database_->for_each("SELECT place, entry, has_traces FROM seed_elsewhere", [&](store::Row const& row) {
            row.read(keeping.chosen, keeping.entry, keeping.has_traces);
        });
        keeping.place = stored_seed() ? SeedPlace::store : keeping.chosen;
        keeping.is_locked = keeping.place != SeedPlace::store && !outside_seed_;
        return keeping;
    });
}

bool WalletStore::unlock(Seed const& seed) {
    return read([&] {
        auto const witness = database_->find<Bytes>("SELECT witness FROM seed_elsewhere");
        if (!witness || !unseal_under(seed, *witness)) {
            return false;
        }
        outside_seed_ = seed;
        return true;
    });
}

bool WalletStore::is_sealed() {
    return outside_seed_ && !stored_seed();
}

SecretBytes WalletStore::hidden(SecretBytes const& secret) {
    return is_sealed() ? seal_under(*outside_seed_, secret) : secret;
}

void WalletStore::reveal(SecretBytes& stored) {
    if (is_sealed()) {
        auto secret = unseal_under(*outside_seed_, stored);
        if (!secret) {
            throw store::Damage("a sealed secret does not open");
        }
        stored = std::move(*secret);
    }
}

void WalletStore::rewrite_secrets(std::function<void()> const& move_seed) {
    struct Secret {
        std::string update;
        std::int64_t row = 0;
        SecretBytes bytes;
    };
    std::vector<Secret> secrets;
    for (auto const& [table, column] : secret_columns) {
        auto const update = fmt::format("UPDATE {} SET {} = ? WHERE rowid = ?", table, column);
        database_->for_each(fmt::format("SELECT rowid, {} FROM {}", column, table).c_str(), [&](store::Row const& row) {
            secrets.push_back({update, row.get<std::int64_t>(0), row.get<SecretBytes>(1)});
            reveal(secrets.back().bytes);
        });
    }
    move_seed();
    for (auto const& secret : secrets) {
        database_->execute(secret.update.c_str(), hidden(secret.bytes), secret.row);
    }
}

void WalletStore::keep_seed_in(SeedPlace place, SeedEntry const& entry) {
    transact([&] {
        auto const kept = seed().value();
        rewrite_secrets([&] {
            database_->execute("DELETE FROM seed_elsewhere");
            if (place == SeedPlace::store) {
                save(kept);
                return;
            }
            outside_seed_ = kept;
            database_->execute("INSERT INTO seed_elsewhere VALUES (?, ?, ?, 1)", place, entry, seal_under(kept, {}));
            database_->execute("UPDATE wallet SET seed = NULL");
        });
    });
}

bool WalletStore::erase_traces() {
    // SQLite overwrites what is deleted, but may leave a copy behind when it moves a row between pages.
    database_->execute("VACUUM");
    if (!database_->forget_earlier_states()) {
        return false;
    }
    database_->execute("UPDATE seed_elsewhere SET has_traces = 0");
    return true;
}

std::optional<Seed> WalletStore::other_seed(SeedRole role) {
    return read([&]() -> std::optional<Seed> {
        auto stored = database_->find<SecretBytes>("SELECT seed FROM other_seeds WHERE role = ?", role);
        return stored ? std::optional(revealed<Seed>(std::move(*stored))) : std::nullopt;
    });
}

void WalletStore::save(SeedRole role, Seed const& seed) {
    transact([&] {
        database_->execute("INSERT OR REPLACE INTO other_seeds VALUES (?, ?)", role,
                           hidden({seed.bytes.begin(), seed.bytes.end()}));
    });
}

void WalletStore::advance_seed() {
    transact([&] {
        auto const next = other_seed(SeedRole::next).value();
        save(SeedRole::former, seed().value());
        database_->execute("DELETE FROM other_seeds WHERE role = ?", SeedRole::next);
        database_->execute("DELETE FROM passes");
        database_->execute("UPDATE OR REPLACE other_machines SET number = -number WHERE number > 0");
        rewrite_secrets([&] { save(next); });
    });
}

std::optional<Linkage> WalletStore::linkage() {
    std::optional<Linkage> found;
    database_->for_each("SELECT machine, secret FROM linkage", [&](store::Row const& row) {
        found = {row.get<bank::MachineNumber>(0), revealed<ecash::AccountSecret>(row.get<SecretBytes>(1))};
    });
    return found;
}

void WalletStore::save(Linkage const& linkage) {
    transact([&] {
        database_->execute("INSERT INTO linkage VALUES (?, ?)", linkage.machine,
                           hidden({linkage.secret.bytes.begin(), linkage.secret.bytes.end()}));
    });
}

bank::MachineNumber WalletStore::machine() {
    return database_->find<bank::MachineNumber>("SELECT machine FROM linkage").value_or(bank::MachineNumber::first);
}

Lineage WalletStore::lineage() {
    return database_->find<Lineage>("SELECT lineage FROM wallet").value_or(Lineage{});
}

void WalletStore::save(Lineage const& lineage) {
    database_->execute("UPDATE wallet SET lineage = ?", lineage);
}

} // namespace quid::wallet
