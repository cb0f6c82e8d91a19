#include "quid/p2p/trader/market.hpp"

namespace quid::p2p {
namespace {

/// The wallet says when its standing changes. This only bounds the harm of a missed word.
constexpr Duration standing_lifetime = std::chrono::seconds(5);
constexpr Duration ban_for_cheating = std::chrono::days(7);
constexpr Duration ban_for_silence = std::chrono::minutes(5);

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
    forgotten_.erase(torrent);
    return swarms_.try_emplace(torrent, *this, services_, treasury_, torrent).first->second;
}

void Market::forget(Instant now, TorrentId const& torrent) {
    auto& removed = swarm(torrent);
    removed.close(now);
    removed.set_terms({}, std::nullopt);
    removed.tally() = {};
    removed.contracts().forgo_deliveries();
    forgotten_.insert(torrent);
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
            ban(now, *peer, Offence::cheating, "it paid with a coin that was already spent");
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
    if (forgotten_.contains(torrent)) {
        contracts.forgo_deliveries();
    }
    changed(torrent);
}

void Market::settled(Outcome const& outcome) {
    swarms_.at(outcome.torrent).tally() += outcome.tally;
    start_day(outcome.time);
    spent_today_ += outcome.tally.spent;
}

void Market::offended(Instant now, Counterpart const& counterpart, Offence offence, std::string const& what) {
    ban(now, counterpart.name, offence, what);
    if (counterpart.link != nullptr) {
        counterpart.link->drop(what);
    }
}

void Market::ban(Instant now, std::string const& peer_name, Offence offence, std::string const& what) {
    if (peer_name.empty()) {
        return;
    }
    driver_.ban(peer_name, now + (offence == Offence::cheating ? ban_for_cheating : ban_for_silence), what);
    for (auto const& torrent : active_) {
        swarms_.at(torrent).drop_sessions(peer_name, what);
    }
}

} // namespace quid::p2p
