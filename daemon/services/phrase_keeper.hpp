// Where a daemon keeps its wallet's recovery phrase: in the wallet's file, the keyring or a systemd credential.
#pragma once

#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/daemon/services/keyring.hpp"

#include <mutex>
#include <thread>

namespace quid::services {

/// The phrase of a wallet that does not keep it itself, from the place where it should be.
[[nodiscard]] Result<SecretBytes> fetch_phrase(wallet::SeedKeeping const& keeping, IfLocked if_locked = IfLocked::fail,
                                               std::stop_token const& stop = {});

/// Safe to share between threads.
class PhraseKeeper {
public:
    /// Unlocks the wallet if it can do so without asking the user.
    PhraseKeeper(wallet::Wallet& wallet, std::filesystem::path const& folder);

    ~PhraseKeeper() { stop(); }

    /// Goes on trying to unlock the wallet, and sees to it that a new phrase goes where the old one was.
    void start(std::function<void()> on_unlocked);
    void stop();

    /// Why the wallet is locked, and the way out. Empty if it is not.
    [[nodiscard]] std::string why_locked();
    /// The folder in which `quid repair` has left a copy of the wallet's file, if it has.
    [[nodiscard]] std::optional<std::filesystem::path> stray_copy() const;
    /// The phrase leaves the wallet's file only once it has been read back from its new place.
    [[nodiscard]] Result<> keep_in(wallet::SeedPlace place, IfLocked if_locked);

private:
    [[nodiscard]] bool try_to_unlock(IfLocked if_locked);
    void follow_new_phrase();
    void watch(std::function<void()> const& on_unlocked);

    wallet::Wallet& wallet_;
    std::filesystem::path folder_;
    /// Of this folder's entries in the keyring.
    std::string label_;
    std::stop_source stopping_;
    /// Held while the phrase changes its place.
    std::recursive_mutex moving_;
    std::mutex mutex_;
    std::string lock_cause_;
    std::jthread watcher_;
};

} // namespace quid::services
