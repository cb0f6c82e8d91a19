// All that chance decides about a community. It is drawn before a run, so that every regime meets the same people.
#pragma once

#include "quid/simnet/engine/dice.hpp"
#include "quid/simnet/scenario/economy_plan.hpp"

namespace quid::sim::economy {

struct Person {
    /// Decides in which sessions it is online.
    std::uint64_t habit = 0;
    /// When its second session begins.
    Duration first_session{};
    /// What a GiB must earn in 30 days to be kept. Nothing if it does not mind income.
    std::optional<double> rent;
    bool minds_credit = false;

    [[nodiscard]] bool is_online_in(std::uint64_t session, MembersPlan const& plan) const {
        return Dice(habit + session).fraction() < plan.online;
    }
};

struct Release {
    Duration time{};
    std::int64_t size = 0;
    std::size_t publisher = 0;
    Duration kept_for{};
};

/// No member wants a torrent twice, or its own.
struct Want {
    Duration time{};
    std::size_t member = 0;
    std::size_t torrent = 0;
    Duration kept_for{};
    bool would_request = false;
};

struct People {
    std::vector<Person> members;
    /// In the order of time.
    std::vector<Release> releases;
    std::vector<Want> wants;
};

[[nodiscard]] People draw_people(EconomyPlan const& plan, Dice dice);

} // namespace quid::sim::economy
