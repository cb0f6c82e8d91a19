// The part of Bank that keeps no secret longer than it is needed.
#include "quid/cashlib/bank/bank.hpp"
#include "quid/cashlib/bank/store.hpp"

namespace quid::bank {

bool Bank::holds_root_key() {
    return store_->root_key().has_value();
}

Result<SigningKey> Bank::root_key(std::optional<SigningKey> const& given) {
    if (given && scheme_.primitives().verifying_key(*given) != parameters().root_key) {
        return fail("that is the root key of another community");
    }
    if (auto const root = given ? given : store_->root_key()) {
        return *root;
    }
    return fail("the root key is kept offline: name its file with --root-key FILE");
}

Result<> Bank::take_out_root_key(std::function<Result<>(SigningKey const&)> const& keep) {
    auto const root = store_->root_key();
    if (!root) {
        return fail("the root key is offline already");
    }
    QUID_CHECK(keep(*root));
    store_->transact([&] { store_->save_root_key(std::nullopt); });
    if (!store_->forget_earlier_states()) {
        return fail("the root key is in its file, but a backup that is under way keeps a copy in the store's log: "
                    "restart the server once that has ended");
    }
    return {};
}

Result<> Bank::put_back_root_key(SigningKey const& root) {
    QUID_CHECK(root_key(root));
    store_->transact([&] { store_->save_root_key(root); });
    return {};
}

void Bank::erase_retired_secrets() {
    // Listed before the parameters are read, so that a key which another process is adding is not among them.
    auto retired = store_->keys_with_secrets();
    auto const current = parameters();
    std::erase_if(retired, [&](ecash::KeyId const& key) { return current.key(key) != nullptr; });
    if (retired.empty()) {
        return;
    }
    store_->transact([&] {
        for (auto const& key : retired) {
            store_->erase_secret(key);
        }
    });
    // If a backup is in the way, the next opening of the store tries again.
    if (store_->forget_earlier_states()) {
        store_->transact([&] {
            for (auto const& key : retired) {
                store_->mark_secret_gone(key);
            }
        });
    }
}

} // namespace quid::bank
