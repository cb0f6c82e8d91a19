// Joining with a certificate, in the program that the holder runs. The certificate and its key never reach the daemon.
#pragma once

#include "quid/daemon/admission/terms.hpp"
#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/rpc/schema/wallet.hpp"

#include <variant>

namespace quid::admission {

class Joining {
public:
    /// Fetches the terms, and says why if the certificate does not fit. Nothing about it is sent.
    [[nodiscard]] static Result<Joining> begin(rpc::Client const& daemon, std::string const& link,
                                               std::vector<cert::Certificate> chain);

    /// In sentences for the user.
    [[nodiscard]] std::string what_the_bank_learns() const;
    /// Whether the bank could tell who asks. Then the user must agree before `finish`.
    [[nodiscard]] bool needs_consent() const;
    /// Then `finish` gives an invite for later.
    [[nodiscard]] bool is_linkable() const { return terms_.policy.form.is_linkable(); }

    using Outcome = std::variant<api::NewAccount, api::BlindInvite>;
    [[nodiscard]] Result<Outcome> finish(rpc::Client const& daemon, cert::HolderKey& key,
                                         std::stop_token const& stop = {}) const;

private:
    std::string link_;
    std::vector<cert::Certificate> chain_;
    Application application_;
    Terms terms_;
    cert::Revocations revocations_;
    cert::Variant variant_;
};

/// Goes with a blind invite.
constexpr std::string_view advice_on_blind_invite = "Keep this invite secret, and join with it after some days, from "
                                                    "another address or through Tor. If you join at once, "
                                                    "the bank can tell from the time which account is yours.";

} // namespace quid::admission
