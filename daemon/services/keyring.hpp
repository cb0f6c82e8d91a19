// The desktop's keyring: the Secret Service of the user's D-Bus session.
#pragma once

#include "quid/base/bytes.hpp"

#include <stop_token>

namespace quid::services {

enum class IfLocked : std::uint8_t { fail, ask_the_user };

/// One secret in the keyring. A call gives up after three seconds, or after a minute if it may ask the user, or when
/// `stop` is requested. Its error is a clause such as "the keyring is locked".
class KeyringEntry {
public:
    KeyringEntry(std::string id, IfLocked if_locked, std::stop_token stop = {})
        : id_(std::move(id)), if_locked_(if_locked), stop_(std::move(stop)) {}

    /// Into the default collection, unless that ends with the session. The user knows the entry by its label.
    [[nodiscard]] Result<> write(std::string const& label, std::string_view secret) const;
    [[nodiscard]] Result<SecretBytes> read() const;
    /// Refuses an entry with another label.
    [[nodiscard]] Result<> remove(std::string const& label) const;

private:
    std::string id_;
    IfLocked if_locked_;
    std::stop_token stop_;
};

} // namespace quid::services
