// The queries that erase the bank's secrets.
#include "quid/cashlib/bank/store.hpp"

namespace quid::bank {

void BankStore::save_root_key(std::optional<SigningKey> const& root) {
    database_->execute("UPDATE signing_keys SET keys = ?",
                       SigningKeys{root.value_or(SigningKey{}), signing_keys().value().feed});
}

std::optional<SigningKey> BankStore::root_key() {
    auto const root = signing_keys().value().root;
    return equal_secrets(root, SigningKey{}) ? std::nullopt : std::optional(root);
}

std::vector<ecash::KeyId> BankStore::keys_with_secrets() {
    return database_->list<ecash::KeyId>("SELECT id FROM bank_keys WHERE length(secret) > 0 OR secret_in_log = 1");
}

void BankStore::erase_secret(ecash::KeyId const& key) {
    database_->execute("UPDATE bank_keys SET secret = ?, secret_in_log = 1 WHERE id = ?", ecash::BankSecret{}, key);
}

void BankStore::mark_secret_gone(ecash::KeyId const& key) {
    database_->execute("UPDATE bank_keys SET secret_in_log = 0 WHERE id = ?", key);
}

} // namespace quid::bank
