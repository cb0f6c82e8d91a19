#include "quid/daemon/http/connection.hpp"

#include "quid/daemon/http/body_source.hpp"

#include <spdlog/spdlog.h>

namespace quid::http {
namespace {

/// What one connection reads or writes before the others have their turn.
constexpr std::size_t bytes_at_a_stretch = 256 << 10;
/// Beast limits a request's head, and not the lines between its chunks.
constexpr std::size_t longest_chunk_line = 16 << 10;

std::string response_head(Response const& response, bool keep_alive) {
    auto const reason = boost::beast::http::obsolete_reason(boost::beast::http::int_to_status(response.status));
    auto head = fmt::format("HTTP/1.1 {} {}\r\nContent-Length: {}\r\nConnection: {}\r\n", response.status,
                            std::string(reason), response.source ? response.source->size() : std::ssize(response.body),
                            keep_alive ? "keep-alive" : "close");
    for (auto const& [name, value] : response.headers) {
        head += fmt::format("{}: {}\r\n", name, value);
    }
    return head + "\r\n";
}

/// Assigning would keep the memory.
void free_memory(std::string& text) {
    std::string().swap(text);
}

} // namespace

Connection::Connection(House& house, Tcp::socket socket, std::string address, std::string subscriber)
    : house_(house), socket_(std::move(socket), house.tls ? house.tls->native_handle() : nullptr), deadline_(house.io),
      address_(std::move(address)), subscriber_(std::move(subscriber)) {
    take_seat();
}

Connection::~Connection() {
    stop_listening();
    leave_lounge();
    if (seat_) {
        house_.occupancy.leave(*seat_);
    }
}

void Connection::start() {
    start_clock();
    await(ServerSocket::Stall::reading, &Connection::greet);
}

void Connection::greet() {
    take_turn("new", &Connection::shake_hands);
}

// A line of its own, so that nobody waits twice behind all who are new.
void Connection::continue_handshake() {
    take_turn("greeted", &Connection::shake_hands);
}

void Connection::shake_hands() {
    if (auto const shaken = socket_.shake_hands(); !shaken) {
        return await(shaken.error(), &Connection::continue_handshake);
    }
    start_clock();
    read_head();
}

void Connection::await_request() {
    start_clock();
    rest();
    unparsed_.shrink_to_fit();
    unparsed_.empty() ? await(ServerSocket::Stall::reading, &Connection::wake) : wake();
}

void Connection::wake() {
    take_turn("again", &Connection::resume);
}

void Connection::resume() {
    // One that only hangs up takes nobody's seat.
    if (auto const received = unparsed_.empty() ? receive_more() : 0; !received) {
        return await(received.error(), &Connection::wake);
    }
    if (resting_place_ && house_.occupancy.make_room_for(subscriber_)) {
        take_seat();
        allow_more_time({});
        read_head();
    } else if (resting_place_) {
        await_seat();
    }
}

ServerSocket::Progress Connection::receive_more() {
    auto const received = socket_.read(house_.read_space);
    unparsed_.append(house_.read_space.data(), received.value_or(0));
    return received;
}

bool Connection::parse() {
    using Problem = boost::beast::http::error;
    ErrorCode error;
    auto const taken = unparsed_.empty() ? 0 : parser_.value().put(asio::buffer(unparsed_), error);
    unparsed_.erase(0, taken);
    if (error && (error != Problem::need_more || unparsed_.size() > longest_chunk_line)) {
        keep_alive_ = false;
        response_ = error == Problem::body_limit
                        ? plain_text(413, fmt::format("a request can have {} bytes", house_.options.max_body))
                        : plain_text(400, "this is not a valid HTTP request");
        respond();
    }
    return taken > 0;
}

void Connection::read_head() {
    if (!parser_) {
        parser_.emplace().body_limit(house_.options.max_body);
    }
    for (parse(); parser_ && !parser_->is_header_done(); parse()) {
        if (auto const received = receive_more(); !received) {
            return await(received.error(), &Connection::read_head);
        }
    }
    if (parser_) {
        screen();
    }
}

void Connection::screen() {
    auto const& message = parser_.value().get();
    request_ = {.method = std::string(message.method_string()),
                .target = std::string(message.target()),
                .address = address_,
                .subscriber = subscriber_};
    for (auto const& field : message) {
        request_.headers.emplace_back(std::string(field.name_string()), std::string(field.value()));
    }
    keep_alive_ = parser_->keep_alive();
    if (house_.options.screen) {
        response_ = house_.options.screen(request_);
    }
    awaits_preview_ = !response_ && house_.options.wants_preview && house_.options.wants_preview(request_);
    bool const client_waits = boost::beast::iequals(message["Expect"], "100-continue");
    if (response_ && (client_waits || parser_->content_length().value_or(0) > house_.options.small_body)) {
        keep_alive_ = false;
        respond();
    } else if (client_waits) {
        send("HTTP/1.1 100 Continue\r\n\r\n", &Connection::read_body);
    } else {
        read_body();
    }
}

void Connection::read_body() {
    for (std::size_t bytes = 0; bytes < bytes_at_a_stretch;) {
        while (parser_ && !parser_->is_done() && parse()) {
        }
        if (!parser_ || !follow_body()) {
            return;
        }
        auto const received = receive_more();
        if (!received) {
            return await(received.error(), &Connection::read_body);
        }
        bytes += *received;
    }
    yield(&Connection::read_body);
}

bool Connection::follow_body() {
    auto& body = parser_.value().get().body();
    if (reader_) {
        reader_->take(body);
        passed_on_ += body.size();
    }
    if (reader_ || response_) {
        body.clear();
    }
    // Beast reserves all that was announced.
    if (body.capacity() > 2 * body.size() + (1 << 20)) {
        body.shrink_to_fit();
    }
    house_.occupancy.hold(seat_.value(), body.size());
    if ((*seat_)->evicted) {
        return false;
    }
    if (parser_->is_done() && response_) {
        respond();
    } else if (parser_->is_done()) {
        request_.body = std::move(body);
        wait_in_line(&Connection::receive, &Connection::follow_reception);
    } else if (awaits_preview_ && body.size() >= preview_bytes) {
        awaits_preview_ = false;
        request_.body = body;
        wait_in_line(&Connection::preview, &Connection::follow_preview);
    } else {
        earn_time(passed_on_ + body.size());
        return true;
    }
    return false;
}

void Connection::attempt(Step work) {
    try {
        (this->*work)();
    } catch (std::exception const& error) {
        spdlog::error("A request failed: {}", error.what());
        response_ = plain_text(500, "the server failed; its log says why");
    }
    if (response_ || work == &Connection::preview) {
        free_memory(request_.body);
    }
}

void Connection::receive() {
    auto const& party_of = house_.options.party_of;
    party_ = party_of && !reader_ ? party_of(request_) : "";
    if (party_.empty()) {
        handle();
    }
}

void Connection::follow_reception() {
    auto& pool = staff().for_parties;
    if (response_) {
        respond();
    } else if (pool.turns.waiting(subscriber_, party_) >= house_.occupancy.seats_for_a_party(subscriber_)) {
        put_off();
    } else {
        work_then(pool, party_, &Connection::handle, &Connection::respond);
    }
}

// The answer is held back, since a client in a loop would ask again at once.
void Connection::put_off() {
    free_memory(request_.body);
    keep_alive_ = keep_alive_ && parser_.value().is_done();
    response_ = plain_text(429, "too many requests are waiting: try again later");
    response_->bell = std::make_shared<Bell>();
    response_->longest_hold = std::chrono::seconds(5);
    respond();
}

void Connection::handle() {
    response_ = reader_ ? reader_->finish() : house_.handler(request_);
}

void Connection::preview() {
    auto outcome = house_.options.preview(request_);
    if (auto* const response = std::get_if<Response>(&outcome)) {
        response_ = std::move(*response);
    } else if (auto* const reader = std::get_if<std::unique_ptr<BodyReader>>(&outcome)) {
        reader_ = std::move(*reader);
    }
}

void Connection::follow_preview() {
    if (response_) {
        keep_alive_ = false;
        respond();
        return;
    }
    if (reader_) {
        seat_.value()->is_vouched_for = house_.occupancy.may_protect(*seat_);
        parser_.value().get().body().clear();
    }
    allow_more_time({});
    read_body();
}

void Connection::respond() {
    reader_.reset();
    parser_.reset();
    passed_on_ = 0;
    seat_.value()->is_vouched_for = false;
    house_.occupancy.hold(*seat_, 0);
    response_.value().bell ? hold_answer() : send_answer();
}

void Connection::send_answer() {
    start_clock();
    auto response = std::exchange(response_, std::nullopt).value();
    auto head = response_head(response, keep_alive_);
    if (std::exchange(request_, {}).method == "HEAD") {
        response.body.clear();
    } else if (response.source) {
        return send_in_parts(std::move(head), std::move(response));
    }
    response.body.insert(0, head);
    send(std::move(response.body), keep_alive_ ? &Connection::await_request : &Connection::finish);
}

void Connection::send(std::string text, Step next) {
    outgoing_ = std::move(text);
    sent_ = 0;
    after_sending_ = next;
    write();
}

void Connection::write() {
    for (auto const pause_at = sent_ + bytes_at_a_stretch; sent_ < outgoing_.size();) {
        if (sent_ >= pause_at) {
            return yield(&Connection::write);
        }
        auto const written = socket_.write(std::string_view(outgoing_).substr(sent_));
        if (!written) {
            earn_time(sent_);
            return await(written.error(), &Connection::write);
        }
        sent_ += *written;
    }
    free_memory(outgoing_);
    (this->*after_sending_)();
}

// Closing over unread bytes would reset the connection before the client had our answer.
void Connection::finish() {
    socket_.stop_sending();
    free_memory(unparsed_);
    drain();
}

// A client may read nothing before it has sent its whole body, so it is given the time for that.
void Connection::drain() {
    earn_time(passed_on_);
    auto const received = socket_.read(house_.read_space);
    passed_on_ += received.value_or(0);
    received ? yield(&Connection::drain) : await(received.error(), &Connection::drain);
}

} // namespace quid::http
