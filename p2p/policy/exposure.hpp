#pragma once

#include "quid/cashlib/exchange/lot.hpp"
#include "quid/cashlib/exchange/price.hpp"

#include <list>
#include <map>
#include <optional>

namespace quid::p2p {

/// In bytes of torrent data, so that one pair of limits suits every price.
struct ExposureCap {
    std::int64_t per_peer = 256 * mebibyte;
    /// Identities are free, so a cap for each peer alone would bound nothing.
    std::int64_t total = gibibyte;
};

/// What is at stake with peers on one side: data sold against unconfirmed coins, or coins that sellers hold.
class Exposure {
    struct Stake {
        std::string peer;
        std::int64_t bytes = 0;
        /// Set once only the wallet can tell when it ends.
        std::optional<SetupId> setup;
    };

public:
    /// Counts until it is destroyed or handed over. It must not outlive its Exposure.
    class Hold {
    public:
        Hold() = default;
        Hold(Hold&& other) noexcept : owner_(std::exchange(other.owner_, nullptr)), stake_(other.stake_) {}
        Hold& operator=(Hold&& other) noexcept {
            std::swap(owner_, other.owner_);
            std::swap(stake_, other.stake_);
            return *this;
        }
        ~Hold();

        /// From now on it counts for as long as the wallet lists `setup`.
        void hand_over(SetupId const& setup);

    private:
        friend Exposure;
        Hold(Exposure& owner, std::list<Stake>::iterator stake) : owner_(&owner), stake_(stake) {}

        Exposure* owner_ = nullptr;
        std::list<Stake>::iterator stake_;
    };

    explicit Exposure(ExposureCap const& cap) : cap_(cap) {}

    [[nodiscard]] std::int64_t room_for(std::string const& peer) const;
    [[nodiscard]] Hold hold(std::string peer, std::int64_t bytes);
    /// Ends the handed-over stakes that the wallet no longer lists. The first call instead adopts what it lists, at the
    /// standard price, since that was staked before a restart.
    void follow(std::map<SetupId, Credits> const& listed);
    [[nodiscard]] std::optional<std::string> peer_of(SetupId const& setup) const;

private:
    ExposureCap cap_;
    std::list<Stake> stakes_;
    bool has_followed_ = false;
};

} // namespace quid::p2p
