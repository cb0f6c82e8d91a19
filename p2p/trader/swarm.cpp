#include "quid/p2p/trader/swarm.hpp"

#include "quid/p2p/trader/market.hpp"

namespace quid::p2p {

void Swarm::changed() {
    services_.observer.changed(id_);
}

void Swarm::set_terms(TorrentTerms terms, std::optional<PaidMark> const& mark) {
    terms_ = std::move(terms);
    stance_ = stance_of(terms_, mark);
    changed();
}

void Swarm::open(std::string name, Picker picker, EngineTorrent const& engine) {
    name_ = std::move(name);
    picker_.emplace(std::move(picker));
    view_.emplace(SwarmView{services_, treasury_, contracts_, engine, *picker_, terms_, stance_, id_, name_});
    changed();
}

void Swarm::close(Instant now) {
    while (!peers_.empty()) {
        remove_peer(now, peers_.front());
    }
    view_.reset();
    picker_.reset();
    waiting_ = WaitReason::none;
}

Picker& Swarm::edit_picker() {
    changed();
    return *picker_;
}

Peer& Swarm::add_peer() {
    return peers_.emplace_back(Peer{PieceSet(picker_->piece_count())});
}

void Swarm::remove_peer(Instant now, Peer& peer) {
    if (peer.session) {
        peer.session->close(now);
        std::erase(sessions_, peer.session.get());
    }
    picker_->count_copies(peer.has, -1);
    peers_.remove_if([&](Peer const& other) { return &other == &peer; });
    changed();
}

void Swarm::set_pieces(Peer& peer, PieceSet pieces) {
    picker_->count_copies(peer.has, -1);
    peer.has = std::move(pieces);
    peer.has.resize(picker_->piece_count());
    picker_->count_copies(peer.has, 1);
    changed();
}

void Swarm::add_piece(Peer& peer, PieceIndex piece) {
    if (position(piece) < peer.has.size() && !peer.has.test_set(position(piece))) {
        picker_->count_copies(piece, 1);
        if (picker_->needed()[position(piece)]) {
            changed();
        }
    }
}

void Swarm::set_gives_free(Peer& peer, bool gives_free) {
    if (std::exchange(peer.gives_free, gives_free) != gives_free) {
        changed();
    }
}

void Swarm::hold_orders(bool hold) {
    if (std::exchange(orders_held_, hold) != hold) {
        changed();
    }
}

void Swarm::start_session(Peer& peer, SessionStart const& start) {
    peer.session = std::make_unique<Session>(*view_, contracts_, peer.has, start);
    sessions_.push_back(peer.session.get());
    changed();
}

void Swarm::take(Instant now, Peer& peer, Message message) {
    peer.session->take(now, std::move(message));
    changed();
}

void Swarm::advance(Instant now) {
    contracts_.advance(now);
    waiting_ = WaitReason::none;
    if (!is_open() || !market_.knows_standing()) {
        return;
    }
    bool const is_downloading = picker_->needed().any() && view_->engine.can_store();
    bool const may_buy = is_downloading && (stance_.mode == TradeMode::paid || budget() > Credits{});
    for (auto* const session : sessions_) {
        session->advance(now, may_buy);
    }
    if (market_.is_closing()) {
        for (auto* const session : sessions_) {
            session->wind_down(now);
        }
        return;
    }
    if (orders_held_ && is_downloading) {
        return;
    }
    auto round = start_round(is_downloading);
    for (auto* const session : sessions_) {
        session->barter_and_admit(now, round);
    }
    if (is_downloading) {
        order_purchases(now, round);
        relieve_slow_sellers(now);
        bool const is_receiving = contracts_.is_receiving() || std::ranges::any_of(sessions_, &Session::is_receiving);
        waiting_ = is_receiving ? WaitReason::none : round.waiting;
    }
}

Round Swarm::start_round(bool is_downloading) const {
    if (!is_downloading) {
        return {PieceSet(picker_->piece_count())};
    }
    Round round{picker_->needed(), market_.allowance(*this)};
    auto const overpaid = tally_.spent - cost_of(tally_.bought_bytes, terms_.max_price);
    auto const spare = budget() - cost_of(bytes_to_buy(), terms_.max_price);
    round.rounding_is_used_up = overpaid + overpaid >= std::max(spare, Credits{16});
    view_->engine.remove_under_way(round.open);
    for (auto const& peer : peers_) {
        if (peer.gives_free) {
            round.open -= peer.has;
        }
    }
    contracts_.reserve_pieces(round);
    if (auto const lost = paid_.among(round.open); lost.any()) {
        round.open -= lost;
        round.note(round.open.none() ? WaitReason::paid_before : WaitReason::none);
    }
    for (auto const* const session : sessions_) {
        session->reserve_pieces(round);
        round.sellers += session->is_affordable() && session->on_offer().intersects(picker_->needed()) ? 1 : 0;
    }
    return round;
}

void Swarm::order_purchases(Instant now, Round& round) {
    for (auto const* const session : sessions_) {
        session->set_aside_for_barter(now, round);
    }
    // One lot from each in turn, so that all sellers work, and the cheapest and quickest get the last pieces.
    auto willing = sessions_;
    std::ranges::stable_sort(willing, std::less(), [](Session const* session) {
        return std::pair(session->price(), session->buying().delivery_time());
    });
    while (!willing.empty()) {
        std::erase_if(willing, [&](Session* session) { return !session->order_purchase(now, round); });
    }
    if (round.waiting == WaitReason::coins_tied_up) {
        for (auto* const session : sessions_) {
            session->buying().release_unused_collateral(now);
        }
    }
}

void Swarm::relieve_slow_sellers(Instant now) {
    // A seller that has proved quick is no gamble, so pieces move to it soon.
    constexpr Duration quick_delivery = std::chrono::seconds(3);
    constexpr Duration patience_beside_quick_seller = std::chrono::seconds(10);
    PieceSet from_idle_sellers(picker_->piece_count());
    auto from_quick_sellers = from_idle_sellers;
    for (auto const* const session : sessions_) {
        auto const& buying = session->buying();
        if (buying.is_idle() && session->is_affordable() && buying.can_order(now)) {
            (buying.delivery_time() <= quick_delivery ? from_quick_sellers : from_idle_sellers) |= session->on_offer();
        }
    }
    bool relieved = false;
    for (auto* const session : sessions_) {
        session->selling().yield_slow_barters(now, now - patience_beside_quick_seller, from_quick_sellers);
        while (session->buying().yield_slow_order(now, now - patience_beside_quick_seller, from_quick_sellers)) {
        }
        while (session->buying().yield_slow_order(now, now - order_patience_, from_idle_sellers)) {
            relieved = true;
        }
    }
    if (relieved) {
        order_patience_ *= 2;
    }
}

void Swarm::drop_sessions(std::string const& peer_name) const {
    for (auto const* const session : sessions_) {
        if (session->peer().name == peer_name) {
            session->peer().link->drop({});
        }
    }
}

Credits Swarm::committed() const {
    auto sum = contracts_.committed();
    for (auto const* const session : sessions_) {
        sum += session->buying().committed();
    }
    return sum;
}

Credits Swarm::budget() const {
    return picker_ ? budget_of(terms_, stance_.mode, bytes_to_buy(),
                               picker_->wanted_pieces() + (paid_.bytes_allowed_again + picker_->longest_piece() - 1) /
                                                              picker_->longest_piece())
                   : terms_.budget.value_or(Credits{});
}

PieceSet Swarm::lost_pieces() const {
    if (!is_open()) {
        return PieceSet();
    }
    Round round{paid_.among(picker_->needed())};
    contracts_.reserve_pieces(round);
    return round.open;
}

std::int64_t Swarm::bytes_of(PieceSet const& pieces) const {
    std::int64_t bytes = 0;
    for_each_piece(pieces, [&](PieceIndex piece) { bytes += picker_->length(piece); });
    return bytes;
}

void Swarm::buy_again(PieceSet const& pieces, std::int64_t bytes) {
    paid_.strike(pieces);
    paid_.bytes_allowed_again += bytes;
    changed();
}

TradeStatus Swarm::status() const {
    return {.stance = stance_,
            .budget = budget(),
            .tally = tally_,
            .waiting = waiting_,
            .paid_bytes_missing = bytes_of(lost_pieces())};
}

} // namespace quid::p2p
