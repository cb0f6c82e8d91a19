#include "quid/simnet/paid/paid_client.hpp"

#include "quid/simnet/paid/paid_wire.hpp"

#include <cstring>

namespace quid::sim {
namespace {

constexpr Duration daemon_tick{200};
/// A trader that has heard nothing for long has few timers left, and those are long.
constexpr Duration longest_tick = std::chrono::seconds(10);

TorrentId id_of(Torrent const& torrent) {
    TorrentId id;
    std::memcpy(id.bytes.data(), &torrent.index, sizeof torrent.index);
    return id;
}

} // namespace

LotContents PaidClient::Shelf::describe(PieceList const& pieces) const {
    LotContents contents{HashKind::v2, std::vector<PieceFacts>(pieces.size())};
    std::ranges::transform(pieces, contents.pieces.begin(), [&](PieceIndex piece) {
        return PieceFacts{piece, static_cast<std::uint32_t>(copy.torrent.plan.piece_bytes)};
    });
    return contents;
}

PaidClient::PaidClient(Peer& peer, Community& community)
    : peer_(peer), clock_(peer.world.clock), community_(community), costs_(peer.world.scenario.costs),
      round_(clock_, [this] { trade(); }), market_({*this, account_, *this, *this, *community.notary, *this, *this}),
      funds_news_(clock_, [this] { pass_on_funds_news(); }),
      account_(peer, community, [this] { funds_news_.ring_by(next_funds_news_); }) {
    market_.resume(clock_.now(), {}, {}, {});
}

std::shared_ptr<Wire> PaidClient::make_wire(Copy& ours, Copy& theirs) {
    auto const id = id_of(ours.torrent);
    auto const [shelf, is_new] = shelves_.try_emplace(id, ours, market_.swarm(id));
    auto& swarm = shelf->second.swarm;
    if (is_new) {
        p2p::TorrentTerms terms{.price = peer_.plan.price, .max_price = peer_.plan.max_price};
        terms.barters = peer_.world.scenario.regime == Regime::buy_and_barter;
        peer_.strategy->adjust(terms);
        swarm.set_terms(terms, p2p::PaidMark());
        swarm.open({}, ours.make_picker(), shelf->second);
    }
    return std::make_shared<PaidWire>(*this, swarm, ours, theirs);
}

void PaidClient::follow_up(Urgency urgency) {
    last_news_ = clock_.now();
    next_tick_ = std::min(next_tick_, last_news_ + shortest_tick());
    bool const is_urgent = is_awake_ && urgency == Urgency::high;
    round_.ring_by(is_urgent ? last_news_ + peer_.world.scenario.network.resolution : next_tick_);
}

void PaidClient::pass_on_funds_news() {
    next_funds_news_ = clock_.now() + community_.wallet_step();
    market_.funds_changed();
    round_.ring_by(clock_.now() + peer_.world.scenario.network.resolution);
}

void PaidClient::see_off(std::shared_ptr<PaidWire> wire) {
    parting_.push_back(std::move(wire));
    is_awake_ = true;
    follow_up();
}

Duration PaidClient::shortest_tick() const {
    return std::max({daemon_tick, 4 * peer_.world.scenario.network.resolution, community_.least_pause()});
}

void PaidClient::trade() {
    auto const now = clock_.now();
    if (now >= next_tick_) {
        next_tick_ = now + std::max(shortest_tick(), std::min((now - last_news_) / 8, longest_tick));
        market_.tick(now);
    } else {
        market_.advance(now);
    }
    is_awake_ = false;
    std::erase_if(parting_, [](auto const& wire) { return wire->wind_down(); });
    bool const is_active =
        std::ranges::any_of(shelves_, [](auto const& entry) { return entry.second.swarm.is_active(); });
    account_.set_busy(is_active);
    if (is_awake_) {
        follow_up();
    } else if (is_active) {
        round_.ring_by(next_tick_);
    }
}

void PaidClient::complete(Lane lane, double cost, Completion completion) {
    auto& busy_until = busy_until_.at(static_cast<std::size_t>(lane));
    busy_until = std::max(busy_until, static_cast<double>(clock_.elapsed().count())) + cost;
    clock_.at(Clock::start + Duration(static_cast<std::int64_t>(busy_until)),
              [this, completion = std::move(completion)] {
                  completion(clock_.now());
                  if (is_awake_) {
                      round_.ring_by(clock_.now() + peer_.world.scenario.network.resolution);
                  }
              });
}

void PaidClient::submit(Lane lane, std::function<Completion()> job) {
    auto completion = job();
    complete(lane, std::exchange(job_cost_, 0) + account_.take_cost(), std::move(completion));
}

void PaidClient::record(std::optional<Outcome> const& outcome) {
    job_cost_ += costs_.commit;
    if (outcome) {
        peer_.result.bought_bytes += outcome->tally.bought_bytes;
        peer_.result.bartered_bytes += outcome->tally.bartered_in_bytes;
    }
}

// No member restarts, so no record is read again.
void PaidClient::save(ContractId const& /*id*/, ExchangeRecord const& /*record*/,
                      std::optional<Outcome> const& outcome) {
    record(outcome);
}

void PaidClient::erase(ContractId const& /*id*/, std::optional<Outcome> const& outcome) {
    record(outcome);
}

void PaidClient::reserve(std::int64_t /*bytes*/, Then<SpoolId> then) {
    complete(Lane::bulk, 0, [then = std::move(then)](Instant now) { then(now, SpoolId{}); });
}

void PaidClient::verify(ReceivedLot const& lot, Then<> then) {
    complete(Lane::bulk, costs_.bulk * static_cast<double>(lot.manifest.bytes()) / mebibyte,
             [then = std::move(then)](Instant now) { then(now, {}); });
}

void PaidClient::inspect(ReceivedLot const& lot, StreamKey const& key, Then<std::optional<PieceEvidence>> then) {
    auto const cost = costs_.bulk * static_cast<double>(lot.manifest.bytes()) / mebibyte;
    // As much again for its sender's encrypting.
    peer_.world.totals.member_cpu_ms += 2 * cost;
    complete(Lane::bulk, cost,
             [then = std::move(then), wrong = first_wrong_piece(lot.manifest, key)](Instant now) { then(now, wrong); });
}

void PaidClient::deliver(TorrentId const& torrent, ReceivedLot const& lot, Then<> then) {
    peer_.world.peers[sender_of(lot.manifest)].result.given_bytes += lot.manifest.bytes();
    complete(Lane::bulk, costs_.commit,
             [&shelf = shelves_.at(torrent), pieces = lot.manifest.indices(), then = std::move(then)](Instant now) {
                 auto& picker = shelf.swarm.edit_picker();
                 std::ranges::for_each(pieces, [&](PieceIndex piece) { picker.mark_had(piece); });
                 then(now, {});
                 shelf.copy.gain(pieces);
             });
}

void PaidClient::testify(TorrentId const& /*torrent*/, Manifest const& lot, StreamKey const& /*key*/,
                         std::size_t position, Then<PieceEvidence> then) {
    complete(Lane::bulk, 0,
             [then = std::move(then), shown = evidence_of(lot, position)](Instant now) { then(now, shown); });
}

Result<DisputeAnswer> PaidClient::ask(DisputeRequest const& request) {
    Errand errand;
    auto answer = community_.ask_arbiter(request, errand);
    job_cost_ += errand.waiting;
    return answer;
}

void PaidClient::remember(p2p::Conduct const& conduct) {
    if (conduct.offences > std::exchange(conducts_[conduct.member], conduct).offences) {
        ++community_.bearers.at(conduct.member)->result.times_banned;
    }
}

} // namespace quid::sim
