#include "quid/simnet/paid/paid_wire.hpp"

namespace quid::sim {
namespace {

/// How long a user who leaves waits for the exchanges under way.
constexpr Duration parting_patience = std::chrono::minutes(1);
/// BitTorrent's header, the frame's and the seal.
constexpr std::int64_t frame_bytes = 23;

std::uint64_t transfer_id(LotId id) {
    return std::uint64_t{static_cast<std::uint32_t>(id.order)} << 1U | (id.is_return ? 1U : 0U);
}

} // namespace

void PaidWire::on_open() {
    auto const& agreed = other<PaidWire>().session_;
    session_ = agreed ? *agreed : ours_.peer.dice.value<SessionId>();
    // The real choice follows from the session's keys, and is as even.
    bool const is_first = agreed.has_value() == (session_->bytes[0] % 2 == 0);
    peer_ = &swarm_.add_peer();
    swarm_.set_pieces(*peer_, theirs_.shown_to(ours_));
    swarm_.start_session(*peer_, {*session_, is_first, std::to_string(theirs_.peer.address()), *this});
    client_.follow_up();
}

void PaidWire::on_close() {
    incoming_.clear();
    if (crashes_ == client_.crashes()) {
        swarm_.remove_peer(clock_.now(), *std::exchange(peer_, nullptr));
        client_.follow_up();
    }
}

void PaidWire::on_have(PieceIndex piece) {
    swarm_.add_piece(*peer_, piece);
    if (!ours_.have()[position(piece)]) {
        client_.follow_up(PaidClient::Urgency::low);
    }
}

void PaidWire::part() {
    if (!is_open()) {
        close();
    } else if (!std::exchange(is_parting_, true)) {
        client_.see_off(std::static_pointer_cast<PaidWire>(shared_from_this()));
        later(parting_patience, [this] { close(); });
    }
}

bool PaidWire::wind_down() {
    if (is_open()) {
        peer_->session->wind_down(clock_.now());
        if (!peer_->session->is_busy()) {
            close();
        }
    }
    return !is_open();
}

LotTraffic PaidWire::traffic() const {
    return {std::llround(upload_.bytes_carried()), std::llround(other<PaidWire>().upload_.bytes_carried())};
}

void PaidWire::drop(std::string const& /*reason*/) {
    is_dropped_ = true;
    later({}, [this] { close(); });
}

std::int64_t PaidWire::wire_size(Message const& message) const {
    if (std::holds_alternative<Introduction>(message)) {
        return frame_bytes + ours_.peer.world.scenario.costs.pass_bytes;
    }
    auto const* const order = std::get_if<Order>(&message);
    auto const* const pledge = std::get_if<Pledge>(&message);
    auto const* const funding = pledge != nullptr                    ? &pledge->funding
                                : order != nullptr && order->funding ? &*order->funding
                                                                     : nullptr;
    auto const modelled = frame_bytes + std::ssize(encode_secret(message));
    return funding == nullptr
               ? modelled
               : modelled - std::ssize(funding->setup.bytes) + client_.account().wire_size(funding->setup);
}

void PaidWire::send(Message const& message) {
    if (is_dropped_ || !is_open() || !ours_.peer.strategy->sends(message)) {
        return;
    }
    auto& totals = ours_.peer.world.totals;
    auto const bytes = wire_size(message);
    message_bytes_ += bytes;
    totals.payment_bytes += bytes;
    if (auto const* const commitment = std::get_if<Commitment>(&message)) {
        ++(commitment->agreement.value.return_key ? totals.barters : totals.purchases);
    }
    auto& receiver = other<PaidWire>();
    receiver.later(latency_, [&receiver, copy = message]() mutable { receiver.take(std::move(copy)); });
}

void PaidWire::take(Message message) {
    auto& strategy = *ours_.peer.strategy;
    if (strategy.hangs_up_on(message)) {
        close();
    } else if (!is_dropped_ && strategy.heeds(message)) {
        swarm_.take(clock_.now(), *peer_, std::move(message));
        client_.follow_up();
    }
}

void PaidWire::send_lot(LotId id, LotContents const& contents, StreamKey const& key, Then<Manifest> then) {
    auto sent = [this, self = shared_from_this(), id, then = std::move(then),
                 lot = encrypt_lot(contents, key, ours_.peer.id, ours_.peer.strategy->sends_garbage())]() {
        auto& receiver = other<PaidWire>();
        receiver.later(latency_, [&receiver, id, copy = lot]() mutable { receiver.take_lot(id, std::move(copy)); });
        then(clock_.now(), lot);
        client_.follow_up();
    };
    upload_.send(transfer_id(id), contents.bytes() + std::exchange(message_bytes_, 0), std::move(sent));
}

void PaidWire::stop_sending(LotId id) {
    upload_.cancel(transfer_id(id));
}

void PaidWire::receive_lot(LotId id, LotContents const& /*contents*/, SpoolId /*spool*/, Then<Manifest> then) {
    incoming_.emplace(id, std::move(then));
}

void PaidWire::take_lot(LotId id, Manifest lot) {
    if (auto const expected = incoming_.extract(id)) {
        expected.mapped()(clock_.now(), std::move(lot));
        client_.follow_up();
    }
}

} // namespace quid::sim
