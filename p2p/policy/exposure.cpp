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

std::int64_t Exposure::room_for(Pseudonym const& member) const {
    auto room = cap_;
    for (auto const& stake : stakes_) {
        room.total -= stake.amount;
        room.per_peer -= stake.member == member ? stake.amount : 0;
    }
    return std::min(room.per_peer, room.total);
}

std::int64_t Exposure::room_to_sell(Pseudonym const& member, std::int64_t trusted) const {
    ExposureCap room{std::min(cap_.per_peer, trusted), cap_.total};
    for (auto const& stake : stakes_) {
        room.total -= stake.setup || stake.member == member ? stake.amount : 0;
        room.per_peer -= stake.member == member ? stake.amount : 0;
    }
    return std::min(room.per_peer, room.total);
}

std::size_t Exposure::open_stakes(Pseudonym const& member) const {
    return std::ranges::count_if(stakes_, [&](Stake const& stake) { return stake.member == member && !stake.setup; });
}

Exposure::Hold Exposure::hold(Pseudonym const& member, std::int64_t amount) {
    return {*this, stakes_.insert(stakes_.end(), Stake{member, amount})};
}

std::vector<Exposure::Stake> Exposure::follow(std::map<SetupId, Credits> const& listed) {
    auto const has_ended = [&](Stake const& stake) { return stake.setup && !listed.contains(*stake.setup); };
    std::vector<Stake> ended;
    std::ranges::copy_if(stakes_, std::back_inserter(ended), has_ended);
    stakes_.remove_if(has_ended);
    if (!std::exchange(has_followed_, true)) {
        for (auto const& [setup, value] : listed) {
            auto const bytes = std::min(count(value), max_lot_bytes / mebibyte) * (gibibyte / count(Price::standard));
            stakes_.push_back({{}, bytes, setup});
        }
    }
    return ended;
}

} // namespace quid::p2p
