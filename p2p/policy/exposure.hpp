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
    /// Members may collude, so a cap for each alone would bound little.
    std::int64_t total = gibibyte;
};

/// What is at stake with other members in one respect, such as data sold against unconfirmed coins.
class Exposure {
public:
    struct Stake {
        Pseudonym member;
        std::int64_t amount = 0;
        /// Set once only the wallet can tell when it ends.
        std::optional<SetupId> setup;
    };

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

        explicit operator bool() const { return owner_ != nullptr; }
        /// From now on it counts for as long as the wallet lists `setup`.
        void hand_over(SetupId const& setup);

    private:
        friend Exposure;
        Hold(Exposure& owner, std::list<Stake>::iterator stake) : owner_(&owner), stake_(stake) {}

        Exposure* owner_ = nullptr;
        std::list<Stake>::iterator stake_;
    };

    explicit Exposure(ExposureCap const& cap) : cap_(cap) {}

    [[nodiscard]] std::int64_t room_for(Pseudonym const& member) const;
    /// The same for a seller, whose cap for all members together counts only the stakes that were handed over.
    /// `trusted` may lower the cap for this member.
    [[nodiscard]] std::int64_t room_to_sell(Pseudonym const& member, std::int64_t trusted) const;
    /// How many of its stakes are not handed over.
    [[nodiscard]] std::size_t open_stakes(Pseudonym const& member) const;
    [[nodiscard]] Hold hold(Pseudonym const& member, std::int64_t amount);
    /// Ends the handed-over stakes that the wallet no longer lists, and returns them. The first call also adopts what
    /// it lists, at a MiB for each credit, since that was staked before a restart.
    std::vector<Stake> follow(std::map<SetupId, Credits> const& listed);

private:
    ExposureCap cap_;
    std::list<Stake> stakes_;
    bool has_followed_ = false;
};

} // namespace quid::p2p
