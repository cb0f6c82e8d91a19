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
      round_(clock_, [this] { trade(); }), funds_news_(clock_, [this] { pass_on_funds_news(); }),
      account_(peer, community, [this] { funds_news_.ring_by(next_funds_news_); }) {
    start();
}

void PaidClient::start() {
    stored_.resume(clock_.now(),
                   market_.emplace(p2p::MarketParts{*this, account_, *this, *this, *community_.notary, *this, *this}));
}

PaidClient::Shelf& PaidClient::shelve(Copy& copy) {
    auto const id = id_of(copy.torrent);
    auto const [entry, is_new] = shelves_.try_emplace(id, copy, market_->swarm(id));
    auto& shelf = entry->second;
    if (is_new) {
        copies_.emplace(id, &copy);
        p2p::TorrentTerms terms{.price = peer_.plan.price, .max_price = peer_.plan.max_price};
        terms.barters = peer_.world.scenario.regime == Regime::buy_and_barter;
        peer_.strategy->adjust(terms);
        shelf.swarm.set_terms(terms, p2p::PaidMark());
        shelf.swarm.tally() = stored_.torrents[id].tally;
        shelf.swarm.paid() = stored_.torrents[id].paid;
        shelf.swarm.open({}, copy.make_picker(), shelf);
    }
    return shelf;
}

std::shared_ptr<Wire> PaidClient::make_wire(Copy& ours, Copy& theirs) {
    return std::make_shared<PaidWire>(*this, shelve(ours).swarm, ours, theirs);
}

void PaidClient::crash() {
    ++crashes_;
    market_.reset();
    shelves_.clear();
    parting_.clear();
    busy_until_ = {};
    account_.reopen();
}

void PaidClient::remove_torrents() {
    for (auto const& [id, shelf] : shelves_) {
        market_->forget(clock_.now(), id);
        stored_.torrents.erase(id);
    }
    shelves_.clear();
}

void PaidClient::recover() {
    if (!market_) {
        start();
    }
    for (auto const& [id, copy] : copies_) {
        shelve(*copy);
    }
    account_.wake();
    last_news_ = next_tick_ = clock_.now();
    pass_on_funds_news();
}

void PaidClient::follow_up(Urgency urgency) {
    last_news_ = clock_.now();
    next_tick_ = std::min(next_tick_, last_news_ + shortest_tick());
    bool const is_urgent = is_awake_ && urgency == Urgency::high;
    round_.ring_by(is_urgent ? last_news_ + peer_.world.scenario.network.resolution : next_tick_);
}

void PaidClient::pass_on_funds_news() {
    if (peer_.is_halted()) {
        return;
    }
    next_funds_news_ = clock_.now() + community_.wallet_step();
    market_->funds_changed();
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
    if (peer_.is_halted()) {
        return;
    }
    auto const now = clock_.now();
    if (now >= next_tick_) {
        next_tick_ = now + std::max(shortest_tick(), std::min((now - last_news_) / 8, longest_tick));
        market_->tick(now);
    } else {
        market_->advance(now);
    }
    is_awake_ = false;
    std::erase_if(parting_, [](auto const& wire) { return wire->wind_down(); });
    bool const is_active = !stored_.records.empty() || std::ranges::any_of(shelves_, [](auto const& entry) {
        return entry.second.swarm.is_active();
    });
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
    peer_.after(Duration(static_cast<std::int64_t>(busy_until)) - clock_.elapsed(),
                [this, completion = std::move(completion), crashes = crashes_] {
                    if (crashes != crashes_) {
                        return;
                    }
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

void PaidClient::record(ContractId const& id, std::optional<Outcome> const& outcome) {
    job_cost_ += costs_.commit;
    if (!outcome) {
        return;
    }
    stored_.add(*outcome);
    auto& result = peer_.result;
    result.bought_bytes += outcome->tally.bought_bytes;
    result.bartered_bytes += outcome->tally.bartered_in_bytes;
    if (auto& trace = peer_.world.trace; trace && !outcome->acquired.empty()) {
        auto const& lot = received_lot_of(stored_.records.at(id)).value().manifest;
        trace->trades.push_back({clock_.elapsed(), copies_.at(outcome->torrent)->torrent.index, sender_of(lot),
                                 peer_.id, outcome->kind == TradeKind::buy ? Deal::purchase : Deal::barter, lot.bytes(),
                                 outcome->tally.spent});
    }
    for (auto const piece : outcome->acquired) {
        if (outcome->kind == TradeKind::buy && !bought_.emplace(outcome->torrent, piece).second) {
            result.paid_twice_bytes += copies_.at(outcome->torrent)->torrent.plan.piece_bytes;
        }
    }
}

void PaidClient::save(ContractId const& id, ExchangeRecord const& exchange, std::optional<Outcome> const& outcome) {
    record(id, outcome);
    stored_.records.insert_or_assign(id, exchange);
}

void PaidClient::erase(ContractId const& id, std::optional<Outcome> const& outcome) {
    record(id, outcome);
    stored_.records.erase(id);
}

void PaidClient::reserve(std::int64_t /*bytes*/, Then<SpoolId> then) {
    complete(Lane::bulk, 0,
             [then = std::move(then), spool = SpoolId{++spools_made_}](Instant now) { then(now, spool); });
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
    if (delivered_.insert(lot.spool).second) {
        peer_.world.peers[sender_of(lot.manifest)].count_given(peer_, lot.manifest.bytes());
    }
    complete(Lane::bulk, costs_.commit,
             [this, torrent, pieces = lot.manifest.indices(), then = std::move(then)](Instant now) {
                 auto const shelf = shelves_.find(torrent);
                 if (shelf == shelves_.end()) {
                     return then(now, fail_for_now("the torrent is removed"));
                 }
                 auto& picker = shelf->second.swarm.edit_picker();
                 std::ranges::for_each(pieces, [&](PieceIndex piece) { picker.mark_had(piece); });
                 then(now, {});
                 shelf->second.copy.gain(pieces);
             });
}

void PaidClient::testify(TorrentId const& torrent, Manifest const& lot, StreamKey const& /*key*/, std::size_t position,
                         Then<PieceEvidence> then) {
    auto shown = shelves_.contains(torrent) ? Result<PieceEvidence>(evidence_of(lot, position))
                                            : fail_for_now("the torrent is removed");
    complete(Lane::bulk, 0, [then = std::move(then), shown = std::move(shown)](Instant now) { then(now, shown); });
}

Result<DisputeAnswer> PaidClient::ask(DisputeRequest const& request) {
    if (!peer_.strategy->asks_arbiter(request)) {
        return fail("the member keeps away from the arbiter");
    }
    Errand errand;
    auto answer = community_.ask_arbiter(request, errand);
    job_cost_ += errand.waiting;
    return answer;
}

void PaidClient::remember(p2p::Conduct const& conduct) {
    if (conduct.offences > std::exchange(stored_.conducts[conduct.member], conduct).offences) {
        community_.bearers.at(conduct.member)->count_ban();
    }
}

} // namespace quid::sim
