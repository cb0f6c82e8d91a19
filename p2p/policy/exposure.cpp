#include "quid/p2p/policy/exposure.hpp"

namespace quid::p2p {

Exposure::Hold::~Hold() {
    if (owner_ != nullptr) {
        owner_->stakes_.erase(stake_);
    }
}

void Exposure::Hold::hand_over(SetupId const& setup) {
    if (std::exchange(owner_, nullptr) != nullptr) {
        stake_->setup = setup;
    }
}

std::int64_t Exposure::room_for(std::string const& peer) const {
    auto room = cap_;
    for (auto const& stake : stakes_) {
        room.total -= stake.bytes;
        room.per_peer -= stake.peer == peer ? stake.bytes : 0;
    }
    return std::min(room.per_peer, room.total);
}

Exposure::Hold Exposure::hold(std::string peer, std::int64_t bytes) {
    return {*this, stakes_.insert(stakes_.end(), Stake{std::move(peer), bytes})};
}

void Exposure::follow(std::map<SetupId, Credits> const& listed) {
    stakes_.remove_if([&](Stake const& stake) { return stake.setup && !listed.contains(*stake.setup); });
    if (!std::exchange(has_followed_, true)) {
        for (auto const& [setup, value] : listed) {
            auto const bytes = std::min(count(value), max_lot_bytes / mebibyte) * (gibibyte / count(Price::standard));
            stakes_.push_back({{}, bytes, setup});
        }
    }
}

std::optional<std::string> Exposure::peer_of(SetupId const& setup) const {
    auto const stake = std::ranges::find(stakes_, setup, &Stake::setup);
    return stake == stakes_.end() ? std::nullopt : std::optional(stake->peer);
}

} // namespace quid::p2p
