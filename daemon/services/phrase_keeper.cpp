#include "quid/daemon/services/phrase_keeper.hpp"

#include "quid/base/files.hpp"
#include "quid/base/random.hpp"
#include "quid/base/text.hpp"

#include <spdlog/spdlog.h>

#include <condition_variable>

namespace quid::services {
namespace {

using wallet::SeedPlace;

constexpr char const* credential_name = "quid-phrase";
constexpr Duration keyring_retry_pause = std::chrono::seconds(5);

Result<SecretBytes> read_credential() {
    auto const* const folder = std::getenv("CREDENTIALS_DIRECTORY"); // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (folder == nullptr || !exists(std::filesystem::path(folder) / credential_name)) {
        return fail("the daemon was started without the systemd credential {}", credential_name);
    }
    QUID_TRY(text, read_file(std::filesystem::path(folder) / credential_name, 1 << 14));
    SecretBytes phrase(text.begin(), text.end());
    wipe(text.data(), text.size());
    return phrase;
}

Error unmoved(Error const& cause) {
    return {"the phrase stays where it was: " + cause.message, cause.kind};
}

std::string_view words_for(SeedPlace place) {
    return place == SeedPlace::keyring ? "the desktop's keyring" : "a systemd credential";
}

} // namespace

Result<SecretBytes> fetch_phrase(wallet::SeedKeeping const& keeping, IfLocked if_locked, std::stop_token const& stop) {
    return keeping.chosen == SeedPlace::credential ? read_credential()
                                                   : KeyringEntry(to_hex(keeping.entry), if_locked, stop).read();
}

PhraseKeeper::PhraseKeeper(wallet::Wallet& wallet, std::filesystem::path const& folder)
    : wallet_(wallet), folder_(folder), label_("Quid recovery phrase for " + printable(folder.string())) {
    if (wallet_.seed_keeping().is_locked && !try_to_unlock(IfLocked::fail)) {
        spdlog::warn("{}", why_locked());
    }
}

void PhraseKeeper::start(std::function<void()> on_unlocked) {
    watcher_ = std::jthread([this, on_unlocked = std::move(on_unlocked)] { watch(on_unlocked); });
}

void PhraseKeeper::stop() {
    stopping_.request_stop();
    watcher_ = {};
}

void PhraseKeeper::watch(std::function<void()> const& on_unlocked) {
    auto const stop = stopping_.get_token();
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    // The desktop asks for the keyring's password once, and not again after its user has declined.
    for (auto if_locked = IfLocked::ask_the_user; !stop.stop_requested(); if_locked = IfLocked::fail) {
        try {
            if (wallet_.seed_keeping().is_locked && try_to_unlock(if_locked)) {
                spdlog::info("The wallet is unlocked");
                on_unlocked();
            }
            follow_new_phrase();
        } catch (std::exception const& error) {
            spdlog::error("Cannot look after the recovery phrase: {}", error.what());
        }
        pause.wait_for(lock, stop, keyring_retry_pause, [] { return false; });
    }
}

bool PhraseKeeper::try_to_unlock(IfLocked if_locked) {
    auto const unlocked =
        fetch_phrase(wallet_.seed_keeping(), if_locked, stopping_.get_token()).and_then([&](SecretBytes const& phrase) {
            return wallet_.unlock(as_text(phrase));
        });
    std::scoped_lock const lock(mutex_);
    lock_cause_ = unlocked ? "" : unlocked.error().message;
    return unlocked.has_value();
}

void PhraseKeeper::follow_new_phrase() {
    std::scoped_lock const lock(moving_);
    if (auto const keeping = wallet_.seed_keeping();
        keeping.chosen == SeedPlace::keyring && keeping.place == SeedPlace::store) {
        // Until this works, the wallet's notices say where the phrase is.
        std::ignore = keep_in(SeedPlace::keyring, IfLocked::fail);
    }
}

std::string PhraseKeeper::why_locked() {
    auto const keeping = wallet_.seed_keeping();
    if (!keeping.is_locked) {
        return {};
    }
    std::scoped_lock const lock(mutex_);
    return fmt::format("The wallet is locked: its recovery phrase is kept in {}, and {}. Your credit is safe. Put that "
                       "right, or type the phrase into `quid unlock`.",
                       words_for(keeping.place), lock_cause_);
}

std::optional<std::filesystem::path> PhraseKeeper::stray_copy() const {
    std::error_code absent;
    for (auto const& shelf : std::filesystem::directory_iterator(folder_ / "damaged", absent)) {
        if (exists(shelf.path() / "wallet.db", absent) || exists(shelf.path() / "wallet.db-wal", absent)) {
            return shelf.path();
        }
    }
    return std::nullopt;
}

Result<> PhraseKeeper::keep_in(SeedPlace place, IfLocked if_locked) {
    std::scoped_lock const lock(moving_);
    QUID_TRY(phrase, wallet_.recovery_phrase());
    SecretBytes copy(phrase.begin(), phrase.end());
    wipe(phrase.data(), phrase.size());

    auto const before = wallet_.seed_keeping();
    // A copy of this folder may rely on the entry that we had, so that is never overwritten.
    wallet::SeedKeeping const after{.chosen = place, .entry = random_value<wallet::SeedEntry>()};
    auto const stop = stopping_.get_token();
    if (place == SeedPlace::keyring) {
        QUID_CHECK(KeyringEntry(to_hex(after.entry), if_locked, stop).write(label_, as_text(copy)).map_error(unmoved));
    }
    auto moved = attempt([&]() -> Result<> {
        QUID_TRY(read_back, place == SeedPlace::store ? copy : fetch_phrase(after, IfLocked::fail, stop));
        return wallet_.keep_seed_in(place, after.entry, as_text(read_back));
    });
    bool const has_moved = wallet_.seed_keeping().entry != before.entry;
    if (auto const& unused = has_moved ? before : after; unused.chosen == SeedPlace::keyring) {
        if (auto const removed = KeyringEntry(to_hex(unused.entry), IfLocked::fail, stop).remove(label_); !removed) {
            spdlog::info("An unused copy of the recovery phrase may still be in a keyring: {}",
                         removed.error().message);
        }
    }
    return has_moved ? moved : moved.map_error(unmoved);
}

} // namespace quid::services
