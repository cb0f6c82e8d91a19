// Connection: all that it waits for, and where.
#include "quid/daemon/http/bell.hpp"
#include "quid/daemon/http/connection.hpp"

#include <boost/asio/post.hpp>

namespace quid::http {

void Connection::await(ServerSocket::Stall stall, Step next) {
    socket_.await(stall, [self = shared_from_this(), next] { (*self.*next)(); });
}

void Connection::yield(Step next) {
    asio::post(house_.io, [self = shared_from_this(), next] { (*self.*next)(); });
}

void Connection::take_turn(std::string const& line, Step next) {
    waits_in_ = &house_.door;
    auto const start = [self = shared_from_this(), line, next] {
        self->waits_in_ = nullptr;
        asio::post(self->house_.io, [self, line, next] {
            (*self.*next)();
            self->house_.door.finish(line);
        });
    };
    house_.door.add(subscriber_, {this, line, start});
}

void Connection::start_clock() {
    started_ = Timer::clock_type::now();
    allow_more_time({});
}

void Connection::allow_more_time(Duration more) {
    deadline_.expires_at(started_ + house_.options.timeout + more);
    deadline_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
        if (auto const self = weak.lock(); self && !cancelled) {
            self->socket_.close();
        }
    });
}

void Connection::earn_time(std::size_t bytes) {
    if (auto const rate = house_.options.min_body_rate; rate > 0) {
        allow_more_time(std::chrono::seconds(std::min(bytes, house_.options.max_body) / rate));
    }
}

Staff& Connection::staff() {
    auto const& is_urgent = house_.options.is_urgent;
    return is_urgent && is_urgent(request_) ? house_.urgent_staff : house_.staff;
}

void Connection::wait_in_line(Step work, Step next) {
    auto const& line_of = house_.options.line_of;
    work_then(staff().for_all, line_of ? line_of(request_) : "", work, next);
}

void Connection::work_then(WorkerPool& pool, std::string const& line, Step work, Step next) {
    deadline_.cancel();
    auto const seat = seat_.value();
    seat->being_served = seat->is_vouched_for || house_.occupancy.may_protect(seat);
    waits_in_ = &pool.turns;
    auto const on_worker = [&pool, seat, line, work, next,
                            began = Timer::clock_type::now()](std::shared_ptr<Connection> self) {
        self->attempt(work);
        auto& io = self->house_.io;
        asio::post(io, [last = std::move(self), &pool, seat, line, next, began] {
            pool.turns.finish(line);
            seat->being_served = false;
            last->started_ += Timer::clock_type::now() - began;
            (*last.*next)();
        });
    };
    auto const start = [self = shared_from_this(), &pool, seat, on_worker] {
        self->waits_in_ = nullptr;
        seat->being_served = true;
        asio::post(pool.threads, [self = self, on_worker]() mutable { on_worker(std::move(self)); });
    };
    pool.turns.add(subscriber_, {this, line, start});
}

void Connection::take_seat() {
    leave_lounge();
    seat_ = house_.occupancy.enter({subscriber_, [this] { evict(); }});
}

// Thousands of resting connections may wake together, and closing one would lose its request.
void Connection::await_seat() {
    if (Timer::clock_type::now() < started_ + house_.options.timeout) {
        deadline_.expires_after(std::chrono::milliseconds(100));
        deadline_.async_wait([self = shared_from_this()](ErrorCode /*cancelled*/) { self->wake(); });
    }
}

void Connection::rest() {
    if (seat_) {
        house_.occupancy.leave(*std::exchange(seat_, std::nullopt));
        auto const share = house_.occupancy.is_proxy(subscriber_) ? SIZE_MAX : house_.options.max_resting_per_address;
        resting_place_ = house_.lounge.enter({subscriber_, [this] { evict(); }}, share);
    }
}

void Connection::leave_lounge() {
    if (resting_place_) {
        house_.lounge.leave(*std::exchange(resting_place_, std::nullopt));
    }
}

void Connection::hold_answer() {
    rest();
    auto const release = [weak = weak_from_this()](ErrorCode cancelled = {}) {
        if (auto const self = weak.lock(); self && !cancelled) {
            self->release_answer();
        }
    };
    deadline_.expires_after(response_.value().longest_hold);
    deadline_.async_wait(release);
    bell_ = std::move(response_->bell);
    bell_->listen([&io = house_.io, release] { asio::post(io, release); });
    // A client that waits has nothing to say, so it has hung up.
    await(ServerSocket::Stall::reading, &Connection::release_answer);
}

void Connection::release_answer() {
    if (bell_) {
        if (auto body = bell_->take_body()) {
            response_.value().body = std::move(*body);
        }
        stop_listening();
        socket_.cancel_waits();
        send_answer();
    }
}

void Connection::stop_listening() {
    if (bell_) {
        std::exchange(bell_, nullptr)->listen({});
    }
}

void Connection::evict() {
    if (waits_in_ != nullptr && waits_in_ != &house_.door) {
        // If it were closed, its client would connect again at once, and evict the next.
        yield(&Connection::put_off);
        std::exchange(waits_in_, nullptr)->withdraw(this);
        return;
    }
    socket_.close();
    stop_listening();
    leave_lounge();
    if (auto* const line = std::exchange(waits_in_, nullptr)) {
        // The line may hold the last reference, and the seat must outlive this call.
        asio::post(house_.io, [self = shared_from_this()] {});
        line->withdraw(this);
    }
}

} // namespace quid::http
