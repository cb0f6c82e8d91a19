#include "quid/p2p/trader/swarm.hpp"

#include "quid/p2p/trader/market.hpp"

namespace quid::p2p {
namespace {

/// When we are about to stop, a seller gets this long before its contracts go to the arbiter.
constexpr Duration patience_when_stopping = std::chrono::seconds(2);

/// How long the first orders wait for the pass of a peer that asks nothing.
constexpr Duration patience_for_givers = std::chrono::seconds(5);

/// Long enough to see how fast they are.
constexpr Duration givers_trial = std::chrono::seconds(15);

/// A wrong clock keeps passes and new coins from us, but the coins in hand can often still be spent.
bool wrong_clock_explains(Round const& round) {
    using enum WaitReason;
    constexpr std::array symptoms{sellers_busy, no_credit, no_pass, arbiter_unreachable, bank_unreachable};
    return round.waiting == none ? round.sellers > 0 : std::ranges::find(symptoms, round.waiting) != symptoms.end();
}

} // namespace

void Swarm::changed() {
    services_.observer.changed(id_);
}

void Swarm::set_terms(TorrentTerms terms, std::optional<PaidMark> const& mark) {
    terms_ = std::move(terms);
    mark_ = mark;
    stance_ = stance_of(terms_, mark_, tally_.average_price());
    changed();
}

void Swarm::open(std::string name, Picker picker, EngineTorrent const& engine) {
    name_ = std::move(name);
    picker_.emplace(std::move(picker));
    was_sent_ = PieceSet(picker_->piece_count());
    wage_guard_.emplace(picker_->longest_piece());
    view_.emplace(
        SwarmView{services_, treasury_, contracts_, engine, *picker_, terms_, stance_, id_, name_, *wage_guard_});
    changed();
}

void Swarm::close(Instant now) {
    while (!peers_.empty()) {
        remove_peer(now, peers_.front());
    }
    if (wages_ && is_open()) {
        wages_->end(now, contracts_);
    }
    view_.reset();
    picker_.reset();
    winding_down_since_.reset();
    givers_trial_ends_.reset();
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
    peer.session = std::make_unique<Session>(*view_, peer.has, start);
    sessions_.push_back(peer.session.get());
    changed();
}

void Swarm::take(Instant now, Peer& peer, Message message) {
    peer.session->take(now, std::move(message));
    changed();
}

void Swarm::wind_down(Instant now) {
    winding_down_since_ = winding_down_since_.value_or(now);
    changed();
}

void Swarm::resume_trading() {
    winding_down_since_.reset();
    changed();
}

bool Swarm::is_busy() const {
    return contracts_.is_busy() || std::ranges::any_of(sessions_, &Session::is_busy);
}

void Swarm::advance(Instant now) {
    last_advanced_ = now;
    if (market_.is_closing() && !winding_down_since_) {
        winding_down_since_ = now;
    }
    if (winding_down_since_ && now >= *winding_down_since_ + patience_when_stopping) {
        contracts_.hurry();
    }
    contracts_.advance(now);
    stance_ = stance_of(terms_, mark_, tally_.average_price());
    waiting_ = WaitReason::none;
    in_company_since_ = sessions_.empty() ? std::nullopt : std::optional(in_company_since_.value_or(now));
    if (!is_open() || !market_.knows_standing()) {
        return;
    }
    bool const is_downloading = picker_->needed().any() && view_->engine.can_store();
    bool const may_buy = is_downloading && (stance_.mode == TradeMode::paid || budget() > Credits{});
    for (auto* const session : sessions_) {
        session->advance(now, may_buy || (is_downloading && session->asks_nothing()), pays_wages());
        if (winding_down_since_) {
            session->wind_down(now);
        }
    }
    if (pays_wages()) {
        winding_down_since_ ? wages_->end(now, contracts_) : wages_->advance(now, *view_, sessions_);
    }
    if (!winding_down_since_ && !(orders_held_ && is_downloading)) {
        trade(now, is_downloading);
    }
}

void Swarm::trade(Instant now, bool is_downloading) {
    auto round = start_round(now, is_downloading);
    if (is_downloading) {
        clear_way_for_players(now, round);
        order_free_lots(now, round);
        order_due_pieces(now, round);
    } else {
        givers_trial_ends_.reset();
    }
    // A doubtful member barters only for what nobody sells.
    auto in_turn = sessions_;
    round.receivers = count_receivers(now);
    if (!in_turn.empty()) {
        std::ranges::rotate(in_turn, in_turn.begin() + static_cast<std::ptrdiff_t>(barter_turn_++ % in_turn.size()));
    }
    auto const doubtful =
        std::ranges::stable_partition(in_turn, [](Session const* session) { return !session->is_doubtful(); });
    auto const barter_with = [&](Session* session) { barter(now, round, *session); };
    std::for_each(in_turn.begin(), doubtful.begin(), barter_with);
    admit_purchases(now, round);
    if (is_downloading) {
        order_purchases(now, round);
    }
    std::ranges::for_each(doubtful, barter_with);
    give_up_needless_lots(now);
    if (!is_downloading) {
        return;
    }
    leave_long_lines(now);
    relieve_slow_sellers(now, round);
    replace_overdue_lots(now, round);
    if (treasury_.standing.clock_is_wrong && wrong_clock_explains(round)) {
        round.note(WaitReason::wrong_clock);
    }
    if (!contracts_.is_receiving() && std::ranges::none_of(sessions_, &Session::is_receiving)) {
        waiting_ = round.waiting;
        wait_ends_ = round.wait_ends;
    }
}

void Swarm::give_up_needless_lots(Instant now) {
    for (auto* const purchase : contracts_.overdue(Instant::max())) {
        // A piece that is only unwanted may be wanted again, so it gets the usual wait.
        auto const useful = now < purchase->overdue_at() ? ~picker_->have() : picker_->needed();
        if (!has_any_of(purchase->incoming()->manifest, useful)) {
            purchase->replace(now);
            changed();
        }
    }
}

void Swarm::replace_overdue_lots(Instant now, Round const& round) {
    auto const overdue = contracts_.overdue(now);
    if (overdue.empty()) {
        return;
    }
    auto spare = budget() - spent_or_committed() - cost_of(bytes_of(round.open), terms_.max_price);
    for (auto* const purchase : overdue) {
        auto const& lot = purchase->incoming()->manifest;
        auto const cost = cost_of(lot.bytes(), terms_.max_price);
        bool const is_sold = std::ranges::any_of(sessions_, [&](Session const* session) {
            return session->is_affordable() && has_any_of(lot, session->on_offer());
        });
        // The seller of a first-release contract can claim it for an hour, and is likely to.
        bool const may_pay_twice = cost <= spare && !purchase->record().is_of_first_release();
        if (purchase->terms().kind() == TradeKind::barter || purchase->record().is_free() ||
            (is_sold && may_pay_twice)) {
            spare -= cost;
            purchase->replace(now);
            changed();
        }
    }
}

Round Swarm::start_round(Instant now, bool is_downloading) const {
    if (!is_downloading) {
        return {PieceSet(picker_->piece_count())};
    }
    Round round{picker_->needed(), market_.allowance(*this)};
    view_->engine.remove_under_way(round.open);
    for (auto const& peer : peers_) {
        round.has_takers = round.has_takers || !picker_->needed().is_subset_of(peer.has);
        if (peer.gives_free) {
            round.open -= peer.has;
        }
    }
    contracts_.reserve_pieces(now, round);
    if (auto const lost = paid_.among(round.open); lost.any()) {
        round.open -= lost;
        round.note(round.open.none() ? WaitReason::paid_before : WaitReason::none);
    }
    for (auto const* const session : sessions_) {
        session->reserve_pieces(round);
        round.sellers += session->is_affordable() && session->on_offer().intersects(picker_->needed()) ? 1 : 0;
    }
    if (round.sellers > 0) {
        round.rounding = rounding_for(now, round.open);
    }
    return round;
}

RoundingMargin Swarm::rounding_for(Instant now, PieceSet const& open) const {
    auto const most = budget();
    auto bytes = bytes_of(open);
    for (auto const* const session : sessions_) {
        bytes += session->buying().bytes_without_credits();
    }
    RoundingMargin rounding({.margin = most - cost_of(bytes_to_buy(), terms_.max_price),
                             .overpaid = tally_.spent - cost_of(tally_.bought_bytes, terms_.max_price),
                             .left = most - spent_or_committed(),
                             .bytes = bytes,
                             .limit = terms_.max_price,
                             .piece_bytes = picker_->longest_piece()});
    for (auto const* const session : sessions_) {
        if (session->is_affordable() && !session->asks_nothing() && !session->is_doubtful() &&
            session->buying().is_being_served(now) && session->on_offer().intersects(open)) {
            rounding.count_session(session->buying().bytes_paid_ahead(*session->price()));
        }
    }
    return rounding;
}

void Swarm::order_free_lots(Instant now, Round& round) {
    auto givers = sessions_;
    std::erase_if(givers, [&](Session const* session) {
        return !session->is_giving(now, now < *in_company_since_ + patience_for_givers);
    });
    for (auto willing = givers; !willing.empty();) {
        std::erase_if(willing, [&](Session* session) { return !session->order_purchase(now, round); });
    }
    for (auto const* const giver : givers) {
        if (!givers_trial_ends_ && giver->on_offer().intersects(picker_->needed())) {
            givers_trial_ends_ = now + givers_trial;
        }
        if (now < givers_trial_ends_ || terms_.max_price == Price::free || round.allowance.left <= Credits{}) {
            round.open -= giver->on_offer();
        } else {
            giver->set_aside_for_giving(round);
        }
    }
}

void Swarm::order_purchases(Instant now, Round& round) {
    for (auto const* const session : sessions_) {
        if (!session->is_doubtful()) {
            session->set_aside_for_barter(now, round);
        }
    }
    // One lot from each in turn, so that all sellers work, and the surest, cheapest and quickest get the last pieces.
    struct Seller {
        std::tuple<std::uint64_t, std::optional<Price>, Duration> rank;
        Session* session;
    };
    std::vector<Seller> willing;
    willing.reserve(sessions_.size());
    for (auto* const session : sessions_) {
        willing.push_back({{session->turn(), session->price(), session->buying().delivery_time()}, session});
    }
    std::ranges::stable_sort(willing, std::less(), &Seller::rank);
    auto const order_from = [&](std::vector<Seller> sellers) {
        while (!sellers.empty()) {
            std::erase_if(sellers, [&](Seller const& seller) { return !seller.session->order_purchase(now, round); });
        }
    };
    order_from(willing);
    if (round.lacks_coins && !round.has_orders) {
        round.may_make_change = true;
        order_from(willing);
    }
    if (round.waiting == WaitReason::coins_tied_up) {
        for (auto* const session : sessions_) {
            session->buying().release_idle_collateral(now, now - std::chrono::seconds(3));
        }
    }
}

void Swarm::relieve_slow_sellers(Instant now, Round const& round) {
    // A seller that has proved quick is no gamble, so pieces move to it soon.
    constexpr Duration quick_delivery = std::chrono::seconds(3);
    constexpr Duration patience_beside_quick_seller = std::chrono::seconds(10);
    PieceSet from_idle_sellers(picker_->piece_count());
    auto from_quick_sellers = from_idle_sellers;
    auto from_idle_givers = from_idle_sellers;
    for (auto const* const session : sessions_) {
        auto const& buying = session->buying();
        if (buying.is_idle() && session->is_affordable() && buying.can_order(now)) {
            (buying.delivery_time() <= quick_delivery ? from_quick_sellers : from_idle_sellers) |= session->on_offer();
            if (session->asks_nothing()) {
                from_idle_givers |= session->on_offer();
            }
        }
    }
    bool const can_pay_for_a_piece = std::min(round.allowance.left, treasury_.standing.spendable) >=
                                     cost_of(picker_->longest_piece(), terms_.max_price);
    bool relieved = false;
    for (auto* const session : sessions_) {
        if (session->selling().is_stalled(now)) {
            session->selling().yield_slow_barters(now, now, from_idle_sellers | from_quick_sellers);
        }
        while (session->buying().is_stalled(now) &&
               session->buying().yield_slow_order(now, now, from_idle_sellers | from_quick_sellers)) {
        }
        session->selling().yield_slow_barters(now, now - patience_beside_quick_seller, from_quick_sellers);
        // Only minutes of waiting are a reason to pay for what a member gives.
        while (session->asks_nothing() && can_pay_for_a_piece &&
               session->buying().yield_slow_order(now, now - GivingPace::horizon,
                                                  (from_idle_sellers | from_quick_sellers) - from_idle_givers)) {
        }
        auto const takers = [&](PieceSet const& pieces) {
            return session->asks_nothing() ? pieces & from_idle_givers : pieces;
        };
        while (
            session->buying().yield_slow_order(now, now - patience_beside_quick_seller, takers(from_quick_sellers))) {
        }
        relieved |= session->selling().yield_slow_barters(now, now - order_patience_, from_idle_sellers);
        while (session->buying().yield_slow_order(now, now - order_patience_, takers(from_idle_sellers))) {
            relieved = true;
        }
    }
    if (relieved) {
        order_patience_ *= 2;
    }
}

void Swarm::drop_sessions(Pseudonym const& member) const {
    for (auto const* const session : sessions_) {
        if (session->peer().member == member) {
            session->peer().link->drop({});
        }
    }
}

Credits Swarm::committed() const {
    auto sum = contracts_.committed() + (wages_ ? wages_->unordered() : Credits{});
    for (auto const* const session : sessions_) {
        sum += session->buying().committed();
    }
    return sum;
}

Credits Swarm::budget() const {
    return budget_under(terms_);
}

std::int64_t Swarm::bytes_to_buy() const {
    std::int64_t dropped = 0;
    if (tally_.bought_bytes > 0 && picker_->wanted_pieces() < picker_->piece_count()) {
        for_each_piece(paid_.among(~picker_->needed()),
                       [&](PieceIndex piece) { dropped += picker_->is_wanted(piece) ? 0 : picker_->length(piece); });
    }
    return terms_.budgeted(picker_->wanted_bytes() + std::min(dropped, tally_.bought_bytes)) +
           paid_.bytes_allowed_again;
}

Credits Swarm::budget_under(TorrentTerms const& terms) const {
    if (!picker_) {
        return terms.listed ? budget_of(terms, stance_.mode, terms.listed->bytes, most_pieces_in(terms.listed->bytes))
                            : terms.budget.value_or(Credits{});
    }
    auto const bytes = bytes_to_buy();
    auto const further_bytes = bytes - terms_.budgeted(picker_->wanted_bytes());
    auto const further_pieces = (further_bytes + picker_->longest_piece() - 1) / picker_->longest_piece();
    return budget_of(terms, stance_.mode, bytes, picker_->wanted_pieces() + further_pieces);
}

std::optional<Quote> Swarm::quote() const {
    auto sellers = sessions_;
    std::erase_if(sellers, [](Session const* session) { return !session->is_selling(); });
    std::ranges::sort(sellers, std::less(), &Session::price);
    auto raised = terms_;
    auto lacking = picker_->needed();
    for (auto const* const seller : sellers) {
        if (lacking.intersects(seller->on_offer())) {
            lacking -= seller->on_offer();
            raised.max_price = *seller->price();
        }
    }
    if (raised.max_price <= terms_.max_price) {
        return std::nullopt;
    }
    auto const bytes = bytes_of(picker_->needed());
    auto const enough = spent_or_committed() +
                        budget_of({.max_price = raised.max_price}, TradeMode::paid, bytes, picker_->needed().count());
    return Quote{raised.max_price, cost_of(bytes, raised.max_price),
                 budget_under(raised) < enough ? std::optional(enough) : std::nullopt};
}

PieceSet Swarm::lost_pieces() const {
    if (!is_open() || picker_->needed().none()) {
        return PieceSet();
    }
    Round round{paid_.among(picker_->needed())};
    contracts_.reserve_pieces(last_advanced_, round);
    for (auto const* const purchase : contracts_.overdue(last_advanced_)) {
        for (auto const& piece : purchase->incoming()->manifest.pieces) {
            round.open[position(piece.index)] = picker_->needed()[position(piece.index)];
        }
    }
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
    for (auto* const purchase : contracts_.overdue(last_advanced_)) {
        if (has_any_of(purchase->incoming()->manifest, pieces)) {
            purchase->replace(last_advanced_);
        }
    }
    changed();
}

TradeStatus Swarm::status() const {
    return {.stance = stance_of(terms_, mark_, tally_.average_price()),
            .budget = budget(),
            .tally = tally_,
            .waiting = waiting_,
            .wait_ends = waiting_ == WaitReason::none ? std::nullopt : wait_ends_,
            .paid_bytes_missing = bytes_of(lost_pieces()),
            .quote = waiting_ == WaitReason::price_above_limit ? quote() : std::nullopt};
}

} // namespace quid::p2p
