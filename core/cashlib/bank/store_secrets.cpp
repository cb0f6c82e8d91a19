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
    return database_->list<ecash::KeyId>("SELECT id FROM bank_keys WHERE length(secret) > 0");
}

void BankStore::erase_secret(ecash::KeyId const& key) {
    database_->execute("UPDATE bank_keys SET secret = ? WHERE id = ?", ecash::BankSecret{}, key);
}

} // namespace quid::bank
