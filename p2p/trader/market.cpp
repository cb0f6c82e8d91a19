#include "quid/p2p/trader/market.hpp"

#include "quid/base/text.hpp"

namespace quid::p2p {
namespace {

/// The wallet says when its standing changes. This only bounds the harm of a missed word.
constexpr Duration standing_lifetime = std::chrono::seconds(5);
constexpr Duration ban_for_cheating = std::chrono::days(7);
constexpr Duration ban_for_silence = std::chrono::minutes(5);
/// Longer than a dispute with the default windows, and short enough not to hoard a user's disk.
constexpr Duration wait_for_removed_torrent = std::chrono::days(1);

} // namespace

Market::Market(MarketParts const& parts)
    : driver_(parts.driver),
      services_{parts.jobs, parts.funds, parts.journal, parts.warehouse, parts.notary, parts.arbiter, *this},
      treasury_{{}, Exposure(parts.tied_up_cap), Exposure(parts.sold_cap)} {}

void Market::resume(Instant now, std::vector<ExchangeRecord> records, Credits spent_today) {
    start_day(now);
    spent_today_ = spent_today;
    for (auto& record : records) {
        contracted(now, std::move(record), std::make_shared<Counterpart>());
    }
    wake();
}

Swarm& Market::swarm(TorrentId const& torrent) {
    auto& used = swarms_.try_emplace(torrent, *this, services_, treasury_, torrent).first->second;
    if (forgotten_.erase(torrent) > 0) {
        used.contracts().wait_for_torrent_until(std::nullopt);
    }
    return used;
}

void Market::forget(Instant now, TorrentId const& torrent) {
    auto& removed = swarm(torrent);
    removed.close(now);
    removed.set_terms({}, std::nullopt);
    removed.tally() = {};
    removed.paid() = {};
    auto const until = now + wait_for_removed_torrent;
    removed.contracts().wait_for_torrent_until(until);
    forgotten_.emplace(torrent, until);
}

void Market::funds_changed() {
    standing_is_stale_ = true;
    wake();
}

void Market::wake() {
    if (!std::exchange(is_awake_, true)) {
        driver_.wake();
    }
}

void Market::advance(Instant now) {
    start_day(now);
    read_standing(now);
    while (!changed_.empty()) {
        auto const torrent = changed_.extract(changed_.begin()).value();
        auto const found = swarms_.find(torrent);
        if (found == swarms_.end()) {
            continue;
        }
        found->second.advance(now);
        if (found->second.is_active()) {
            active_.insert(torrent);
            continue;
        }
        active_.erase(torrent);
        if (forgotten_.erase(torrent) > 0) {
            swarms_.erase(found);
        }
    }
    is_awake_ = false;
}

void Market::tick(Instant now) {
    is_awake_ = true;
    while (!sleepers_.empty() && sleepers_.begin()->first <= now) {
        sleepers_.extract(sleepers_.begin()).mapped()->advance(now);
    }
    standing_is_stale_ = standing_is_stale_ || (!active_.empty() && now >= standing_read_ + standing_lifetime);
    changed_.insert(active_.begin(), active_.end());
    advance(now);
}

void Market::start_day(Instant now) {
    if (auto const day = std::chrono::floor<std::chrono::days>(now); day > today_) {
        today_ = day;
        spent_today_ = {};
    }
}

void Market::read_standing(Instant now) {
    if (!standing_is_stale_ || is_reading_standing_) {
        return;
    }
    standing_is_stale_ = false;
    is_reading_standing_ = true;
    standing_read_ = now;
    services_.jobs.run(
        Lane::store, [&funds = services_.funds] { return Result<Standing>(funds.standing()); },
        [this](Instant then, Result<Standing> standing) {
            is_reading_standing_ = false;
            if (standing) {
                take_standing(then, std::move(*standing));
            } else {
                for (auto const& torrent : active_) {
                    tell(then, torrent, Gravity::warning,
                         fmt::format("Quid could not read the wallet: {}.", standing.error().message));
                }
            }
        });
}

void Market::take_standing(Instant now, Standing standing) {
    // A sale that was just paid must pass its stake to the wallet's list before that list is followed.
    for (auto const& torrent : active_) {
        swarms_.at(torrent).contracts().advance(now);
    }
    for (auto const& setup : standing.double_spent) {
        if (auto const peer = treasury_.sold.peer_of(setup)) {
            ban(now + ban_for_cheating, *peer, "it paid with a coin that was already spent");
        }
    }
    treasury_.tied_up.follow(standing.promised);
    treasury_.sold.follow(standing.undeposited);
    treasury_.standing = std::move(standing);
    knows_standing_ = true;
    changed_.insert(active_.begin(), active_.end());
    wake();
}

Allowance Market::allowance(Swarm const& swarm) const {
    Allowance allowance{swarm.budget() - swarm.spent_or_committed(), WaitReason::budget_used};
    auto const lower_to = [&](Credits left) {
        if (left < allowance.left) {
            allowance = {left, WaitReason::spending_cap};
        }
    };
    if (caps_.daily) {
        auto left = *caps_.daily - spent_today_;
        for (auto const& [id, other] : swarms_) {
            left -= other.committed();
        }
        lower_to(left);
    }
    for (auto const& [label, cap] : caps_.by_label) {
        auto const has_label = [&](Swarm const& other) { return std::ranges::count(other.terms().labels, label) > 0; };
        if (has_label(swarm)) {
            auto left = cap;
            for (auto const& [id, other] : swarms_) {
                left -= has_label(other) ? other.spent_or_committed() : Credits{};
            }
            lower_to(left);
        }
    }
    return allowance;
}

std::vector<DisputeStatus> Market::disputes() const {
    std::vector<DisputeStatus> disputes;
    for (auto const& torrent : active_) {
        swarms_.at(torrent).contracts().list_disputes(disputes);
    }
    return disputes;
}

void Market::begin_closing(Instant now) {
    is_closing_ = true;
    tick(now);
}

bool Market::is_busy() const {
    return std::ranges::any_of(active_, [&](TorrentId const& id) { return swarms_.at(id).is_busy(); });
}

void Market::changed(TorrentId const& torrent) {
    changed_.insert(torrent);
    wake();
}

void Market::wake_at(Instant time, std::shared_ptr<Exchange> exchange) {
    sleepers_.emplace(time, std::move(exchange));
}

void Market::contracted(Instant now, ExchangeRecord record, std::shared_ptr<Counterpart> const& counterpart) {
    auto const torrent = std::visit([](auto const& side) { return side.memo.torrent; }, record);
    auto& contracts = swarms_.try_emplace(torrent, *this, services_, treasury_, torrent).first->second.contracts();
    contracts.adopt(now, std::move(record), counterpart);
    if (auto const removed = forgotten_.find(torrent); removed != forgotten_.end()) {
        contracts.wait_for_torrent_until(removed->second);
    }
    changed(torrent);
}

void Market::settled(Outcome const& outcome, Counterpart const& counterpart) {
    auto& traded = swarms_.at(outcome.torrent);
    traded.tally() += outcome.tally;
    traded.paid().add(outcome.acquired);
    start_day(outcome.time);
    spent_today_ += outcome.tally.spent;
    driver_.settled(outcome, counterpart);
}

void Market::entered(TorrentId const& torrent, ContractId const& contract, std::string_view state) {
    driver_.entered(torrent, contract, state);
}

void Market::tell(Instant now, TorrentId const& torrent, Gravity gravity, std::string const& news) {
    driver_.tell(now, torrent, gravity, news);
}

void Market::failed_with(Instant now, TorrentId const& torrent, Counterpart const& counterpart, Error const& error) {
    auto const peer = counterpart.described_as("peer");
    switch (error.kind) {
    case ErrorKind::peer_fault:
        if (ban(now + ban_for_cheating, counterpart.name, error.message)) {
            tell(now, torrent, Gravity::warning,
                 fmt::format("Quid has banned {} for {}: {}.", peer, format_duration(ban_for_cheating), error.message));
        }
        break;
    case ErrorKind::incompatible:
        tell(now, torrent, Gravity::warning,
             fmt::format("Quid cannot trade with {}, which runs another version: {}.", peer, error.message));
        break;
    case ErrorKind::ours:
        return tell(now, torrent, Gravity::warning,
                    fmt::format("An error in Quid stopped a trade with {}: {}.", peer, error.message));
    case ErrorKind::refused:
    case ErrorKind::try_again:
        return tell(now, torrent, Gravity::notable,
                    fmt::format("Quid turned down a trade with {}: {}.", peer, error.message));
    }
    if (counterpart.link != nullptr) {
        counterpart.link->drop({});
    }
}

void Market::timed_out(Instant now, TorrentId const& torrent, Counterpart const& counterpart, std::string const& what) {
    if (ban(now + ban_for_silence, counterpart.name, what)) {
        tell(now, torrent, Gravity::notable,
             fmt::format("Quid keeps away from {} for {}: {}.", counterpart.described_as("peer"),
                         format_duration(ban_for_silence), what));
    }
    if (counterpart.link != nullptr) {
        counterpart.link->drop({});
    }
}

bool Market::ban(Instant until, std::string const& peer_name, std::string const& what) {
    if (peer_name.empty()) {
        return false;
    }
    driver_.ban(peer_name, until, what);
    for (auto const& torrent : active_) {
        swarms_.at(torrent).drop_sessions(peer_name);
    }
    return true;
}

} // namespace quid::p2p
