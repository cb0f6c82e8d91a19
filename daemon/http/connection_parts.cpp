// Connection: an answer whose body comes in parts.
#include "quid/daemon/http/body_source.hpp"
#include "quid/daemon/http/connection.hpp"

#include <boost/asio/post.hpp>

namespace quid::http {

void Connection::send_in_parts(std::string head, Response response) {
    rest();
    auto const size = response.source->size();
    parts_ = Parts{std::move(response.source), size, response.longest_hold};
    send(std::move(head), &Connection::send_next_part);
}

void Connection::send_next_part() {
    auto& parts = parts_.value();
    if (parts.bytes_left <= 0) {
        parts_.reset();
        start_clock();
        return keep_alive_ ? await_request() : finish();
    }
    if (!resting_place_) {
        return; // it has been evicted
    }
    started_ = Timer::clock_type::now();
    allow_more_time(parts.patience - house_.options.timeout);
    auto part = parts.source->next();
    if (!part.bytes.empty()) {
        parts.bytes_left -= std::ssize(part.bytes);
        send(std::move(part.bytes), &Connection::part_has_left);
    } else if (part.bell) {
        await_part(std::move(part.bell));
    }
}

void Connection::part_has_left() {
    yield(&Connection::send_next_part);
}

// Only the wait for the socket keeps the connection alive. A client that waits has nothing to say, so it has hung up.
void Connection::await_part(std::shared_ptr<Bell> bell) {
    await(ServerSocket::Stall::reading, &Connection::give_up_on_part);
    bell_ = std::move(bell);
    bell_->listen([&io = house_.io, weak = weak_from_this()] {
        asio::post(io, [weak] {
            if (auto const self = weak.lock(); self && self->bell_) {
                self->stop_listening();
                self->socket_.cancel_waits();
                self->send_next_part();
            }
        });
    });
}

void Connection::give_up_on_part() {
    stop_listening();
    socket_.close();
}

} // namespace quid::http
