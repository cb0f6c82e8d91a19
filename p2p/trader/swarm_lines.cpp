// The lines that form when more peers want pieces than an uplink has places: ours, and those that we wait in.
#include "quid/p2p/trader/swarm.hpp"

#include <algorithm>

namespace quid::p2p {
namespace {

/// So many buyers go by what the swarm lacks and who is furthest behind, and then one by how long it has waited.
constexpr int turns_for_rare_pieces = 7;

} // namespace

std::size_t Swarm::count_receivers(Instant now) {
    std::size_t receivers = 0;
    for (auto* const session : sessions_) {
        uplink_.count_sent(session->take_bytes_sent());
        receivers += session->holds_a_place() ? 1 : 0;
    }
    uplink_.advance(now);
    return receivers;
}

template <class Send>
bool Swarm::send_within(std::size_t places, Round& round, Session& session, Send const& send) {
    auto const others = round.receivers - (session.holds_a_place() ? 1 : 0);
    if (others >= places) {
        uplink_.note_line();
        return false;
    }
    send();
    round.receivers = others + (session.holds_a_place() ? 1 : 0);
    return true;
}

void Swarm::barter(Instant now, Round& round, Session& session) {
    // Our own orders hold places while they wait at the partner, so its orders must not need the same ones.
    if (session.selling().first_waiting(TradeKind::barter) &&
        !send_within(2 * uplink_.places(), round, session, [&] { session.admit(now, round, TradeKind::barter); })) {
        session.selling().keep_waiting(now);
    }
    if (session.may_order_barters(round)) {
        send_within(uplink_.places(), round, session, [&] { session.order_barters(now, round); });
    }
}

void Swarm::admit_purchases(Instant now, Round& round) {
    struct Waiting {
        Session* session;
        Selling::Waiting order;
        /// Of its rarest piece, counted up to two.
        std::size_t copies = 2;
        std::size_t pieces_had = 0;
    };
    std::vector<Waiting> line;
    for (auto* const session : sessions_) {
        if (auto const order = session->selling().first_waiting(TradeKind::buy)) {
            auto& entry = line.emplace_back(Waiting{session, *order});
            entry.pieces_had = session->on_offer().count();
            for (auto const& piece : order->goods->pieces) {
                entry.copies =
                    std::min(entry.copies, picker_->copies(piece.index) + (was_sent_[position(piece.index)] ? 1 : 0));
            }
        }
    }
    bool sells = !line.empty() && std::ranges::any_of(sessions_, [](Session* session) {
        return session->holds_a_place() && session->selling().has_lot_in_transit(TradeKind::buy);
    });
    while (!line.empty()) {
        bool const goes_by_age = turns_since_oldest_ == turns_for_rare_pieces;
        auto const next = std::ranges::min_element(line, {}, [&](Waiting const& entry) {
            return std::tuple(!entry.order.is_wage, goes_by_age ? 0 : entry.copies, goes_by_age ? 0 : entry.pieces_had,
                              entry.order.since);
        });
        auto* const session = next->session;
        auto const& order = next->order;
        // Barters could keep all places for good.
        auto const places = order.is_wage || !sells ? SIZE_MAX : uplink_.places();
        bool const had_room = send_within(places, round, *session, [&] {
            auto const pieces = session->admit(now, round, TradeKind::buy);
            for (auto const piece : pieces) {
                was_sent_.set(position(piece));
            }
            if (!pieces.empty()) {
                sells = true;
                turns_since_oldest_ = goes_by_age ? 0 : turns_since_oldest_ + 1;
            }
        });
        if (!had_room) {
            for (auto const& entry : line) {
                entry.session->selling().keep_waiting(now);
            }
            return;
        }
        line.erase(next);
    }
}

void Swarm::leave_long_lines(Instant now) {
    if (now < next_look_at_lines_) {
        return;
    }
    next_look_at_lines_ = now + Duration(200);
    // Each move costs a proof, and where all sellers have lines it gains nothing.
    Duration sum{};
    int tried = 0;
    for (auto const* const session : sessions_) {
        sum += session->buying().last_wait().value_or(Duration());
        tried += session->buying().last_wait() ? 1 : 0;
    }
    auto const least_wait = std::max<Duration>(sum / std::max(tried, 1) / 2, std::chrono::seconds(1));
    for (auto const* const idle : sessions_) {
        auto const& buying = idle->buying();
        if (!buying.is_idle() || !idle->is_affordable() || !buying.can_order(now) || idle->is_doubtful() ||
            idle->pieces_to_swap(now) > 0) {
            continue;
        }
        auto const cutoff = now - std::max(least_wait, buying.last_wait().value_or(Duration()));
        if (std::ranges::any_of(sessions_, [&](Session* session) {
                return session->price() >= idle->price() && session->buying().leave_line(now, cutoff, idle->on_offer());
            })) {
            changed();
        }
    }
}

} // namespace quid::p2p
