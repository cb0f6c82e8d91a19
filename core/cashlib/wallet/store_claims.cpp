// The queries about the arbiter's feed.
#include "quid/cashlib/wallet/store.hpp"

namespace quid::wallet {

std::optional<ClaimState> WalletStore::claim(ContractId const& contract) {
    return database_->find<ClaimState>("SELECT state FROM claims WHERE contract = ?", contract);
}

void WalletStore::save(community::ClaimEntry const& claim) {
    database_->execute("INSERT INTO claims VALUES (?1, ?2) ON CONFLICT DO UPDATE SET state = ?2 WHERE state = ?3",
                       claim.contract, claim.state, ClaimState::open);
}

void WalletStore::forget_open_claims() {
    database_->execute("DELETE FROM claims WHERE state = ?", ClaimState::open);
}

std::optional<Signed<community::FeedHead>> WalletStore::last_claims_head() {
    return database_->find<Signed<community::FeedHead>>("SELECT head FROM claims_feed");
}

void WalletStore::save_claims_head(Signed<community::FeedHead> const& head) {
    database_->execute("UPDATE claims_feed SET head = ?1 WHERE head IS NOT ?1", head);
}

std::optional<Instant> WalletStore::listed_claims_gap() {
    return database_->find<Instant>("SELECT listed_gap FROM claims_feed");
}

void WalletStore::save_listed_claims_gap(Instant lost_until) {
    database_->execute("UPDATE claims_feed SET listed_gap = ?", lost_until);
}

std::optional<Instant> WalletStore::admitted_claims_gap() {
    return database_->find<Instant>("SELECT admitted_gap FROM claims_feed");
}

void WalletStore::save_admitted_claims_gap(Instant lost_until) {
    database_->execute("UPDATE claims_feed SET admitted_gap = ?", lost_until);
}

void WalletStore::doubt_promised_setups() {
    database_->execute(
        "INSERT OR IGNORE INTO doubted_setups SELECT id FROM setups WHERE spent = 0 AND ends IS NOT NULL");
}

bool WalletStore::is_doubted(SetupId const& setup) {
    return database_->find<int>("SELECT 1 FROM doubted_setups WHERE id = ?", setup).has_value();
}

void WalletStore::return_coins_if_doubted(SetupId const& setup) {
    if (database_->execute("DELETE FROM doubted_setups WHERE id = ?", setup) > 0) {
        database_->execute("UPDATE coins SET setup = NULL, state = ? WHERE setup = ?", CoinState::to_return, setup);
    }
}

} // namespace quid::wallet
