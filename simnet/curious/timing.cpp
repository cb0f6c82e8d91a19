#include "quid/simnet/curious/timing.hpp"

#include "quid/simnet/engine/clock.hpp"

#include <algorithm>

namespace quid::sim {
namespace {

/// Something that a member did which suggests that it was buying.
struct Hint {
    Duration time{};
    std::size_t member = 0;
    /// The hint is worth a quarter at this distance in time.
    Duration reach = std::chrono::seconds(10);
    /// In coins a second.
    double strength = 0.05;
    /// If it is set, the hint is only about later coins of this kind.
    std::optional<CoinKind> purse;
};

Suspicion by_hints(BankRecord const& record, std::vector<Hint> const& hints) {
    constexpr double without_hint = 1e-5;
    Suspicion suspicion(record);
    for (std::size_t index = 0; index < record.deposits.size(); ++index) {
        auto const& coin = record.deposits[index];
        std::vector factors(record.members.size(), without_hint);
        for (auto const& hint : hints) {
            if (!hint.purse || (hint.purse == coin.kind && hint.time <= coin.time)) {
                auto const distance = 1 + static_cast<double>(std::abs(coin.time.count() - hint.time.count())) /
                                              static_cast<double>(hint.reach.count());
                factors[hint.member] += hint.strength / (distance * distance);
            }
        }
        suspicion.weigh(index, factors);
    }
    return suspicion;
}

/// `group_of` sorts both events and coins, and a coin points to the last event of its own group.
template <class Event, class Group>
Suspicion by_latest(BankRecord const& record, std::vector<Event> const& events, Group group_of) {
    Suspicion suspicion(record);
    std::map<std::invoke_result_t<Group, Event>, std::vector<double>> latest;
    auto const times_for = [&](auto const& seen) -> auto& {
        return latest.try_emplace(group_of(seen), record.members.size()).first->second;
    };
    auto event = events.begin();
    for (std::size_t index = 0; index < record.deposits.size(); ++index) {
        for (; event != events.end() && event->time <= record.deposits[index].time; ++event) {
            // Publishers are busy with their income, and would hide the buyers.
            times_for(*event)[event->member] =
                record.members[event->member].publishes ? 0 : 1 + seconds_in(event->time);
        }
        suspicion.weigh(index, times_for(record.deposits[index]));
    }
    return suspicion;
}

bool is_under_newest_key(BankRecord const& record, SeenCoin const& coin) {
    return !coin.kind.is_under_first_key || !record.rotation || coin.time < *record.rotation;
}

/// Those that neither joining, nor a publisher's income, nor the rotation explains.
std::vector<SeenPurse> odd_withdrawals(BankRecord const& record) {
    // Credit that was too little for a purse is withdrawn along with the next that arrives.
    constexpr std::int64_t leftover = 256;
    std::vector<SeenPurse> odd;
    std::vector<std::int64_t> arrived(record.members.size());
    auto deposit = record.deposits.begin();
    auto returned = record.returns.begin();
    for (auto const& purse : record.withdrawals) {
        for (; deposit != record.deposits.end() && deposit->time <= purse.time; ++deposit) {
            arrived[deposit->member] += record.members[deposit->member].publishes ? deposit->kind.denomination : 0;
        }
        for (; returned != record.returns.end() && returned->time <= purse.time; ++returned) {
            if (!is_under_newest_key(record, *returned)) {
                arrived[returned->member] =
                    std::max<std::int64_t>(arrived[returned->member], -leftover) + returned->kind.denomination;
            }
        }
        auto const value = purse.kind.denomination * purse.kind.purse_size;
        auto const& member = record.members[purse.member];
        if (purse.time > member.joined) {
            arrived[purse.member] -= value;
            bool const had_income = member.publishes || !purse.kind.is_under_first_key;
            if (arrived[purse.member] < (had_income ? -leftover : 0)) {
                odd.push_back(purse);
            }
        }
    }
    return odd;
}

void add_withdrawal_hints(BankRecord const& record, std::vector<Hint>& hints) {
    auto const odd = odd_withdrawals(record);
    std::map<std::pair<std::size_t, std::int64_t>, Duration> next_purse;
    for (auto purse = odd.rbegin(); purse != odd.rend(); ++purse) {
        // A purse is spent by the time that the next of its denomination is needed.
        auto& next =
            next_purse.try_emplace({purse->member, purse->kind.denomination}, purse->time + std::chrono::minutes(1))
                .first->second;
        auto const lasted = std::exchange(next, purse->time) - purse->time + std::chrono::seconds(1);
        hints.push_back({purse->time, purse->member, lasted, purse->kind.purse_size / seconds_in(lasted), purse->kind});
        hints.push_back({purse->time, purse->member});
    }
}

/// `requests` have one topic.
void add_hasty_requests(std::size_t members, std::vector<SeenRequest> const& requests, std::vector<Hint>& hints) {
    std::vector<std::optional<Duration>> last(members);
    std::vector shortest(members, Duration::max());
    std::vector<Duration> pauses;
    pauses.reserve(requests.size());
    for (auto const& request : requests) {
        auto const before = std::exchange(last[request.member], request.time);
        pauses.push_back(before ? request.time - *before : Duration::max());
        shortest[request.member] = std::min(shortest[request.member], pauses.back());
    }
    // A quarter of the members are taken to be idle.
    std::ranges::sort(shortest);
    auto const usual = shortest[members * 3 / 4];
    for (std::size_t index = 0; index < requests.size(); ++index) {
        if (pauses[index] < usual / 3 * 2) {
            hints.push_back({requests[index].time, requests[index].member});
        }
    }
}

} // namespace

Suspicion by_last_withdrawal(BankRecord const& record) {
    return by_latest(record, record.withdrawals, [](auto const& seen) { return seen.kind; });
}

Suspicion by_last_request(BankRecord const& record) {
    return by_latest(record, record.requests, [](auto const& /*seen*/) { return 0; });
}

Suspicion by_odd_requests(BankRecord const& record) {
    std::vector<Hint> hints;
    add_withdrawal_hints(record, hints);
    for (auto const& coin : record.returns) {
        if (is_under_newest_key(record, coin)) {
            hints.push_back({coin.time, coin.member});
        }
    }
    // Joining and the rotation put everybody off schedule, and deposits do so to a publisher.
    std::map<std::size_t, std::vector<SeenRequest>> by_topic;
    for (auto const& request : record.requests) {
        auto const& member = record.members[request.member];
        if (request.time > member.joined && request.time < record.rotation.value_or(Duration::max()) &&
            !member.publishes) {
            by_topic[request.topic].push_back(request);
        }
    }
    for (auto const& [topic, requests] : by_topic) {
        add_hasty_requests(record.members.size(), requests, hints);
    }
    return by_hints(record, hints);
}

Suspicion by_sales(BankRecord const& record) {
    constexpr Duration long_pause = std::chrono::minutes(2);
    std::vector<Hint> hints;
    std::vector<std::optional<Duration>> last(record.members.size());
    for (auto const& coin : record.deposits) {
        auto const before = std::exchange(last[coin.member], coin.time);
        if (!record.members[coin.member].publishes && (!before || coin.time > *before + long_pause)) {
            hints.push_back({coin.time, coin.member, long_pause, 1e-3});
        }
    }
    return by_hints(record, hints);
}

} // namespace quid::sim
