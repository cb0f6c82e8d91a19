#include "quid/p2p/trader/market.hpp"

#include "quid/base/text.hpp"

namespace quid::p2p {
namespace {

/// The wallet says when its standing changes. This only bounds the harm of a missed word.
constexpr Duration standing_lifetime = std::chrono::seconds(5);
/// So that it takes many members to use up our quota at the arbiter.
constexpr std::int64_t most_claims_against_member = 64;
constexpr Duration tidying_interval = std::chrono::minutes(1);
/// Longer than a dispute with the default windows, and short enough not to hoard a user's disk.
constexpr Duration wait_for_removed_torrent = std::chrono::days(1);

} // namespace

Market::Market(MarketParts const& parts)
    : driver_(parts.driver),
      services_{parts.jobs, parts.funds, parts.journal, parts.warehouse, parts.notary, parts.arbiter, *this, clocks_},
      treasury_{Exposure(parts.tied_up_cap), Exposure(parts.sold_cap), Transit(parts.transit_allowance),
                Exposure({parts.quota, parts.quota}), Exposure({most_claims_against_member, parts.quota})} {}

void Market::resume(Instant now, std::vector<ExchangeRecord> records, Credits spent_today,
                    std::vector<Conduct> const& conducts) {
    start_day(clocks_.calendar(now));
    spent_today_ = spent_today;
    treasury_.reputation.restore(conducts);
    for (auto const& conduct : conducts) {
        for (auto const& claim : conduct.claims) {
            count_against_quota(conduct.member, claim);
        }
    }
    for (auto& record : records) {
        auto const member = std::visit([](auto const& side) { return side.meeting.peer; }, record);
        contracted(now, std::move(record), std::make_shared<Counterpart>(Counterpart{.member = member}));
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
    if (removed.wage_report()) {
        removed.end_wages(now);
    }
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
    start_day(clocks_.calendar(now));
    read_standing(now);
    // What still changes after these rounds waits for the next tick, so that no swarm can keep the thread to itself.
    constexpr int most_rounds = 64;
    for (int round = 0; round < most_rounds && !changed_.empty(); ++round) {
        for (auto const& torrent : std::exchange(changed_, {})) {
            advance_swarm(now, torrent);
        }
    }
    is_awake_ = false;
}

void Market::advance_swarm(Instant now, TorrentId const& torrent) {
    auto const found = swarms_.find(torrent);
    if (found == swarms_.end()) {
        return;
    }
    found->second.advance(now);
    if (found->second.is_active()) {
        active_.insert(torrent);
        return;
    }
    active_.erase(torrent);
    if (forgotten_.erase(torrent) > 0) {
        swarms_.erase(found);
    }
}

void Market::tick(Instant now) {
    is_awake_ = true;
    while (!sleepers_.empty() && sleepers_.begin()->first <= now) {
        sleepers_.extract(sleepers_.begin()).mapped()->advance(now);
    }
    if (now >= next_tidying_) {
        next_tidying_ = now + tidying_interval;
        treasury_.doorway.forget_idle(now);
        treasury_.reputation.forget_old(clocks_.calendar(now));
    }
    standing_is_stale_ = standing_is_stale_ || (!active_.empty() && now >= standing_read_ + standing_lifetime);
    changed_.insert(active_.begin(), active_.end());
    advance(now);
}

void Market::start_day(Instant date) {
    if (auto const day = std::chrono::floor<std::chrono::days>(date); day > today_) {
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
    follow_deposits(now, standing);
    treasury_.tied_up.follow(standing.promised);
    // The wallet tells us of each new date as it reads it.
    if (standing.arbiter_date && standing.arbiter_date != treasury_.standing.arbiter_date) {
        clocks_.arbiter_offset = *standing.arbiter_date - now;
    }
    std::erase_if(treasury_.open_claims, [&](auto const& claim) { return claim.second.until < standing.arbiter_date; });
    clocks_.pass_day = standing.pass_day;
    treasury_.standing = std::move(standing);
    knows_standing_ = true;
    changed_.insert(active_.begin(), active_.end());
    wake();
}

void Market::follow_deposits(Instant now, Standing const& standing) {
    auto listed = standing.undeposited;
    std::erase_if(listed, [&](auto const& entry) { return standing.double_spent.contains(entry.first); });
    for (auto const& stake : treasury_.sold.follow(listed)) {
        if (stake.member == Pseudonym()) {
            continue;
        }
        if (standing.double_spent.contains(*stake.setup)) {
            ban(now, stake.member, {}, "it paid with a coin that was already spent");
        } else if (!standing.short_paid.contains(*stake.setup)) {
            treasury_.reputation.deposit_confirmed(stake.member, stake.amount);
        }
    }
}

bool Market::show_pass(Instant now, std::string const& address, Digest const& context, Then<ShownPass> then) {
    if (!treasury_.doorway.admits(now, address)) {
        return false;
    }
    auto show = [&funds = services_.funds, date = clocks_.calendar(now), context] {
        return funds.show_pass(date, PassScope::peer, context, std::nullopt);
    };
    services_.jobs.run(Lane::proofs, show, std::move(then));
    return true;
}

bool Market::check_pass(Instant now, std::string const& address, ShownPass pass, Digest const& context, Then<> then) {
    if (!treasury_.doorway.admits(now, address)) {
        return false;
    }
    auto conclude = [this, address, member = pass.pseudonym, then = std::move(then)](Instant later, Result<> checked) {
        auto& reputation = treasury_.reputation;
        if (checked && reputation.banned_until(clocks_.calendar(later), member)) {
            checked = fail("it is banned");
        } else if (checked) {
            reputation.met(clocks_.calendar(later), member, address);
            if (reputation.allows_session(later, member)) {
                treasury_.doorway.pass_was_valid(address);
            }
        }
        then(later, std::move(checked));
    };
    services_.jobs.run(
        Lane::proofs,
        [&funds = services_.funds, date = clocks_.calendar(now), pass = std::move(pass), context] {
            return funds.check_pass(date, pass, context);
        },
        std::move(conclude));
    return true;
}

std::optional<Credits> Market::left_today() const {
    if (!caps_.daily) {
        return std::nullopt;
    }
    auto left = *caps_.daily - spent_today_;
    for (auto const& [id, swarm] : swarms_) {
        left -= swarm.committed();
    }
    return left;
}

Allowance Market::allowance(Swarm const& swarm) const {
    Allowance allowance{swarm.budget() - swarm.spent_or_committed(), WaitReason::budget_used};
    auto const lower_to = [&](Credits left) {
        if (left < allowance.left) {
            allowance = {left, WaitReason::spending_cap};
        }
    };
    if (auto const left = left_today()) {
        lower_to(*left);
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

std::vector<Ban> Market::bans(Instant now) const {
    std::vector<Ban> running;
    std::ranges::transform(
        treasury_.reputation.banned(clocks_.calendar(now)), std::back_inserter(running), [](Conduct const& conduct) {
            return Ban{short_name(conduct.member), conduct.address, conduct.banned_until, conduct.reason};
        });
    return running;
}

bool Market::unban(Instant now, std::string_view peer) {
    auto const conduct = treasury_.reputation.unban(clocks_.calendar(now), peer);
    if (conduct) {
        driver_.remember(*conduct);
    }
    return conduct.has_value();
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
    if (outcome.is_wage) {
        traded.wage_was_paid(counterpart);
    } else {
        traded.tally() += outcome.tally;
        traded.paid().add(outcome.acquired);
    }
    start_day(outcome.time);
    spent_today_ += outcome.tally.spent;
    if (counterpart.member) {
        credit_member(*counterpart.member, outcome);
    }
    driver_.settled(outcome, counterpart);
}

void Market::credit_member(Pseudonym const& member, Outcome const& outcome) {
    auto& reputation = treasury_.reputation;
    auto const& tally = outcome.tally;
    if (auto const received = tally.received_bytes(); received > 0) {
        if (auto const conduct = reputation.delivered(member, received)) {
            driver_.remember(*conduct);
        }
    }
    if (outcome.kind == TradeKind::barter && tally.sold_bytes > 0 && tally.earned == Credits{}) {
        driver_.remember(reputation.kept_a_piece(outcome.time, member));
    } else if (tally.sent_bytes() > 0) {
        // Its own order and one more, so that a buyer which ran into our caps soon has a full pipeline again.
        reputation.forgive_orders(member, 2);
    }
}

void Market::claiming(Instant now, SaleRecord const& sale) {
    // The arbiter counts no claim of the first release, which has no pass.
    if (!sale.commitment || !sale.meeting.peer) {
        return;
    }
    ForcedClaim const claim{sale.id(), sale.terms().deadline + sale.setup.facts.windows.complaint};
    if (auto const conduct =
            treasury_.reputation.forced_a_claim(clocks_.calendar(now), *sale.meeting.peer, claim,
                                                static_cast<std::int64_t>(most_charged_for(*sale.commitment)))) {
        driver_.remember(*conduct);
        count_against_quota(conduct->member, claim);
    }
}

void Market::count_against_quota(Pseudonym const& member, ForcedClaim const& claim) {
    if (claim.open_until != Instant()) {
        treasury_.open_claims[claim.contract] = {claim.open_until, treasury_.claims_as_seller.hold(member, 1)};
    }
}

void Market::claim_decided(SaleRecord const& sale) {
    if (treasury_.open_claims.erase(sale.id()) == 0) {
        return;
    }
    if (auto const conduct = treasury_.reputation.claim_decided(sale.meeting.peer.value(), sale.id())) {
        driver_.remember(*conduct);
    }
}

void Market::entered(TorrentId const& torrent, ContractId const& contract, std::string_view state) {
    driver_.entered(torrent, contract, state);
}

void Market::tell(Instant now, TorrentId const& torrent, Gravity gravity, std::string const& news) {
    driver_.tell(clocks_.calendar(now), torrent, gravity, news);
}

void Market::failed_with(Instant now, TorrentId const& torrent, Counterpart const& counterpart, Error const& error) {
    auto const peer = counterpart.described_as("peer");
    switch (error.kind) {
    case ErrorKind::peer_fault:
        if (!counterpart.member) {
            tell(now, torrent, Gravity::notable, fmt::format("Quid dropped {}: {}.", peer, error.message));
        } else if (auto const until = ban(now, *counterpart.member, counterpart.address, error.message)) {
            tell(now, torrent, Gravity::warning,
                 fmt::format("Quid has banned {}, member {}, for {}: {}.", peer, short_name(*counterpart.member),
                             format_duration(*until - clocks_.calendar(now)), error.message));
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

void Market::let_down(Counterpart const& counterpart) {
    if (counterpart.member) {
        treasury_.reputation.let_down(*counterpart.member);
    }
}

std::optional<Instant> Market::ban(Instant now, Pseudonym const& member, std::string const& address,
                                   std::string const& what) {
    auto const conduct = treasury_.reputation.ban(clocks_.calendar(now), member, address, what);
    if (!conduct) {
        return std::nullopt;
    }
    driver_.remember(*conduct);
    for (auto const& torrent : active_) {
        swarms_.at(torrent).drop_sessions(member);
    }
    return conduct->banned_until;
}

} // namespace quid::p2p
