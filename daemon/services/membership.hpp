// A daemon's place in a community: its wallet, the threads that keep it up and audit the bank, its copy of the
// catalogue, and its ways to bank and arbiter.
#pragma once

#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/daemon/guests/guest.hpp"
#include "quid/daemon/http/route.hpp"

namespace quid::admission {
struct Application;
struct Credential;
} // namespace quid::admission

namespace quid::catalogue {
class Copy;
}

namespace quid::p2p {
class Trading;
struct DisputeStatus;
} // namespace quid::p2p

namespace quid::services {

class Auditing;
class PhraseKeeper;

/// Whether the phrase of an account that is opened or restored goes to the desktop's keyring, if there is one.
enum class KeyringUse : std::uint8_t { by_default, if_asked };

/// Safe to share between threads. Until the wallet has joined, it makes no connection and builds no tables.
/// It must outlive the Trading that it is started with.
class Membership {
public:
    /// Keeps `wallet.db` and the catalogue in `folder`, which the caller has claimed. Every connection takes `route`.
    [[nodiscard]] static Result<std::unique_ptr<Membership>> open(std::filesystem::path const& folder,
                                                                  http::RouteSource route, KeyringUse keyring);
    ~Membership();

    /// Starts the wallet's upkeep, and hands the wallet to `trading`: now, or else when it joins or is unlocked.
    void start(p2p::Trading& trading);
    /// Cuts off all talk with the servers, also a join under way, and lets go of the Trading. Call it before that goes.
    void stop();

    [[nodiscard]] Result<> join(community::Invite const& invite);
    /// These three are the steps of joining with a certificate. The first is followed by one of the others.
    [[nodiscard]] Result<admission::Application> apply(community::Invite const& link);
    [[nodiscard]] Result<> join(community::Invite const& link, admission::Credential const& credential);
    [[nodiscard]] Result<community::Invite> fetch_invite(community::Invite const& link,
                                                         admission::Credential const& credential);
    [[nodiscard]] Result<> restore(community::Invite const& link, std::string_view phrase);
    [[nodiscard]] Result<> unlock(std::string_view phrase);
    /// Asks both servers for news, and waits a moment for it.
    void refresh();
    /// Waits until the wallet has done a round of its upkeep, and asks nobody for news. False if the daemon is
    /// stopping.
    [[nodiscard]] bool await_upkeep(Duration longest);

    /// Nothing until the wallet is a member.
    [[nodiscard]] std::optional<CommunityId> community();
    /// For the tracker. A closed account or a removed machine counts as no member. They must not outlive this.
    [[nodiscard]] guests::Credentials credentials();
    [[nodiscard]] std::vector<p2p::DisputeStatus> disputes();
    /// See Trading.
    [[nodiscard]] Duration arbiter_lag();
    [[nodiscard]] wallet::Wallet& wallet();
    [[nodiscard]] catalogue::Copy& catalogue();
    [[nodiscard]] Auditing& auditing();
    [[nodiscard]] PhraseKeeper& phrase_keeper();

private:
    class Parts;
    explicit Membership(std::unique_ptr<Parts> parts);

    std::unique_ptr<Parts> parts_;
};

} // namespace quid::services
