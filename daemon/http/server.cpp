#include "quid/daemon/http/server.hpp"

#include "quid/daemon/http/occupancy.hpp"
#include "quid/daemon/http/stream.hpp"
#include "quid/daemon/http/turns.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <spdlog/spdlog.h>

#include <thread>

namespace quid::http {
namespace {

using Timer = asio::steady_timer;
using RequestParser = boost::beast::http::request_parser<boost::beast::http::string_body>;

asio::ip::address unmapped(asio::ip::address const& address) {
    return address.is_v6() && address.to_v6().is_v4_mapped()
               ? asio::ip::address(asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6()))
               : address;
}

/// One subscriber holds a whole /64 of IPv6 addresses.
asio::ip::address subscriber_of(asio::ip::address const& address) {
    if (address.is_v4()) {
        return address;
    }
    auto bytes = address.to_v6().to_bytes();
    std::fill(bytes.begin() + 8, bytes.end(), 0);
    return asio::ip::address_v6(bytes);
}

std::string response_head(Response const& response, bool keep_alive) {
    auto const reason = boost::beast::http::obsolete_reason(boost::beast::http::int_to_status(response.status));
    auto head = fmt::format("HTTP/1.1 {} {}\r\nContent-Length: {}\r\nConnection: {}\r\n", response.status,
                            reason.to_string(), response.body.size(), keep_alive ? "keep-alive" : "close");
    for (auto const& [name, value] : response.headers) {
        head += fmt::format("{}: {}\r\n", name, value);
    }
    return head + "\r\n";
}

} // namespace

struct Server::State {
    struct WorkerPool {
        WorkerPool(int size, Turns::PerLine per_line) : threads(size), turns(size, per_line) {}

        asio::thread_pool threads;
        /// Only the network thread uses it.
        Turns turns;
    };

    struct Staff {
        Staff(int workers, int party_workers)
            : for_all(workers, Turns::PerLine::any_number), for_parties(party_workers, Turns::PerLine::one_at_a_time) {}

        WorkerPool for_all;
        WorkerPool for_parties;
    };

    State(ServerOptions chosen, Handler answer)
        : options(std::move(chosen)), handler(std::move(answer)), staff(options.workers, options.party_workers),
          urgent_staff(options.is_urgent ? options.workers : 0, options.is_urgent ? options.party_workers : 0) {}

    Result<> load_identity(TlsIdentity const& identity);
    Result<> listen();
    void accept();
    void admit(Tcp::socket socket);

    ServerOptions options;
    Handler handler;
    // Connections count themselves out as `io` and `staff` go, so this comes first.
    Occupancy occupancy{options};
    std::optional<asio::ssl::context> tls;
    asio::io_context io;
    Tcp::acceptor acceptor{io};
    Timer accept_pause{io};
    bool cannot_accept = false;
    Staff staff;
    Staff urgent_staff;
    std::thread network;
    std::uint16_t port = 0;
};

class Server::Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(State& server, Tcp::socket socket, asio::ip::address address)
        : server_(server), stream_(std::move(socket)), deadline_(server.io), address_(std::move(address)),
          place_(server.occupancy.enter({subscriber_of(address_).to_string(), [this] { evict(); }})) {}
    Connection(Connection const&) = delete;
    Connection& operator=(Connection const&) = delete;
    ~Connection() { server_.occupancy.leave(place_); }

    void start() {
        if (!server_.tls) {
            read_head();
            return;
        }
        start_clock();
        stream_.tls.emplace(stream_.socket, *server_.tls);
        stream_.tls->async_handshake(asio::ssl::stream_base::server, [self = shared_from_this()](ErrorCode error) {
            if (!error) {
                self->read_head();
            }
        });
    }

private:
    /// Goes on with `step` once an operation has worked. One type for all steps keeps the build short.
    struct Then {
        std::shared_ptr<Connection> self;
        void (Connection::*step)();
        void operator()(ErrorCode error, std::size_t /*bytes*/) const {
            error ? self->give_up(error) : (*self.*step)();
        }
    };
    Then then(void (Connection::*step)()) { return {shared_from_this(), step}; }

    void start_clock() {
        started_ = Timer::clock_type::now();
        allow_more_time({});
    }

    void allow_more_time(Duration more) {
        deadline_.expires_at(started_ + server_.options.timeout + more);
        deadline_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
            if (auto const self = weak.lock(); self && !cancelled) {
                self->stream_.close();
            }
        });
    }

    void earn_time(std::size_t bytes) {
        if (auto const rate = server_.options.min_body_rate; rate > 0) {
            allow_more_time(std::chrono::seconds(std::min(bytes, server_.options.max_body) / rate));
        }
    }

    void read_head() {
        start_clock();
        response_.reset();
        parser_.emplace();
        parser_->body_limit(server_.options.max_body);
        boost::beast::http::async_read_header(stream_, buffer_, *parser_, then(&Connection::screen));
    }

    void screen() {
        auto const& message = parser_->get();
        request_ = {.method = message.method_string().to_string(),
                    .target = message.target().to_string(),
                    .address = address_.to_string(),
                    .subscriber = place_->subscriber};
        for (auto const& field : message) {
            request_.headers.emplace_back(field.name_string().to_string(), field.value().to_string());
        }
        keep_alive_ = parser_->keep_alive();
        if (server_.options.screen) {
            response_ = server_.options.screen(request_);
        }
        awaits_preview_ = !response_ && server_.options.wants_preview && server_.options.wants_preview(request_);
        passed_on_ = 0;
        bool const client_waits = boost::beast::iequals(message["Expect"], "100-continue");
        if (response_ && (client_waits || parser_->content_length().value_or(0) > server_.options.small_body)) {
            keep_alive_ = false;
            respond();
        } else if (client_waits) {
            head_ = "HTTP/1.1 100 Continue\r\n\r\n";
            write({}, &Connection::read_body);
        } else {
            read_body();
        }
    }

    void read_body() {
        auto& body = parser_->get().body();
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
        server_.occupancy.hold(place_, body.size());
        if (place_->evicted) {
            return;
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
            buffer_.reserve(64 << 10); // Beast reads no more than the buffer has room for
            boost::beast::http::async_read_some(stream_, buffer_, *parser_, then(&Connection::read_body));
        }
    }

    State::Staff& staff() {
        auto const& is_urgent = server_.options.is_urgent;
        return is_urgent && is_urgent(request_) ? server_.urgent_staff : server_.staff;
    }

    void wait_in_line(void (Connection::*work)(), void (Connection::*next)()) {
        auto const& line_of = server_.options.line_of;
        work_then(staff().for_all, line_of ? line_of(request_) : "", work, next);
    }

    /// Does `work` on a worker, and then `next` on the network thread. The wait is not held against the client.
    void work_then(State::WorkerPool& pool, std::string const& line, void (Connection::*work)(),
                   void (Connection::*next)()) {
        deadline_.cancel();
        place_->being_served = place_->is_vouched_for || server_.occupancy.may_protect(place_);
        waits_for_ = &pool;
        auto const on_worker = [&pool, line, work, next,
                                began = Timer::clock_type::now()](std::shared_ptr<Connection> self) {
            self->attempt(work);
            auto& io = self->server_.io;
            asio::post(io, [last = std::move(self), &pool, line, next, began] {
                pool.turns.finish(line);
                last->place_->being_served = false;
                last->started_ += Timer::clock_type::now() - began;
                (*last.*next)();
            });
        };
        auto const start = [self = shared_from_this(), &pool, on_worker] {
            self->waits_for_ = nullptr;
            self->place_->being_served = true;
            asio::post(pool.threads, [self = self, on_worker]() mutable { on_worker(std::move(self)); });
        };
        pool.turns.add(place_->subscriber, {this, line, start});
    }

    void attempt(void (Connection::*work)()) {
        try {
            (this->*work)();
        } catch (std::exception const& error) {
            spdlog::error("A request failed: {}", error.what());
            response_ = plain_text(500, "the server failed; its log says why");
        }
        if (response_ || work == &Connection::preview) {
            std::string().swap(request_.body); // assigning would keep the memory
        }
    }

    void evict() {
        stream_.close();
        if (auto* const pool = std::exchange(waits_for_, nullptr)) {
            // The line may hold the last reference, and the seat must outlive this call.
            asio::post(server_.io, [self = shared_from_this()] {});
            pool->turns.withdraw(this);
        }
    }

    void receive() {
        auto const& party_of = server_.options.party_of;
        party_ = party_of && !reader_ ? party_of(request_) : "";
        if (party_.empty()) {
            handle();
        }
    }

    void follow_reception() {
        response_ ? respond() : work_then(staff().for_parties, party_, &Connection::handle, &Connection::respond);
    }

    void handle() { response_ = reader_ ? reader_->finish() : server_.handler(request_); }

    void preview() {
        auto outcome = server_.options.preview(request_);
        if (auto* const response = std::get_if<Response>(&outcome)) {
            response_ = std::move(*response);
        } else if (auto* const reader = std::get_if<std::unique_ptr<BodyReader>>(&outcome)) {
            reader_ = std::move(*reader);
        }
    }

    void follow_preview() {
        if (response_) {
            keep_alive_ = false;
            respond();
            return;
        }
        if (reader_) {
            place_->is_vouched_for = server_.occupancy.may_protect(place_);
            parser_->get().body().clear();
        }
        allow_more_time({});
        read_body();
    }

    void respond() {
        reader_.reset();
        place_->is_vouched_for = false;
        passed_on_ = 0;
        server_.occupancy.hold(place_, 0);
        start_clock();
        head_ = response_head(*response_, keep_alive_);
        write(request_.method == "HEAD" ? std::string_view() : response_->body,
              keep_alive_ ? &Connection::read_head : &Connection::finish);
    }

    void write(std::string_view body, void (Connection::*next)()) {
        std::array<asio::const_buffer, 2> const parts{asio::buffer(head_), asio::buffer(body.data(), body.size())};
        asio::async_write(stream_, parts, then(next));
    }

    /// Closing over unread bytes would reset the connection before the client had our answer.
    void finish() {
        ErrorCode ignored;
        stream_.socket.shutdown(Tcp::socket::shutdown_send, ignored); // NOLINT(bugprone-unused-return-value)
        parser_.reset();
        drain();
    }

    /// A client may read nothing before it has sent its whole body, so it is given the time for that.
    void drain() {
        earn_time(passed_on_);
        stream_.socket.async_read_some(buffer_.prepare(16 << 10),
                                       [self = shared_from_this()](ErrorCode error, std::size_t bytes) {
                                           if (!error) {
                                               self->passed_on_ += bytes;
                                               self->drain();
                                           }
                                       });
    }

    void give_up(ErrorCode error) {
        using Problem = boost::beast::http::error;
        if (error.category() != make_error_code(Problem::body_limit).category() || error == Problem::end_of_stream) {
            return;
        }
        keep_alive_ = false;
        response_ = error == Problem::body_limit
                        ? plain_text(413, fmt::format("a request can have {} bytes", server_.options.max_body))
                        : plain_text(400, "this is not a valid HTTP request");
        respond();
    }

    State& server_;
    Stream stream_;
    Timer deadline_;
    Timer::time_point started_;
    asio::ip::address address_;
    Occupancy::Place place_;
    boost::beast::flat_buffer buffer_;
    std::optional<RequestParser> parser_;
    Request request_;
    std::string party_;
    State::WorkerPool* waits_for_ = nullptr;
    std::optional<Response> response_;
    std::unique_ptr<BodyReader> reader_;
    /// What has arrived of a body and is no longer here.
    std::size_t passed_on_ = 0;
    bool awaits_preview_ = false;
    std::string head_;
    bool keep_alive_ = false;
};

Result<> Server::State::load_identity(TlsIdentity const& identity) {
    try {
        tls.emplace(asio::ssl::context::tls_server);
        SSL_CTX_set_min_proto_version(tls->native_handle(), TLS1_2_VERSION);
        tls->use_certificate_chain(asio::buffer(identity.certificate));
        tls->use_private_key(asio::buffer(identity.key), asio::ssl::context::pem);
        if (SSL_CTX_check_private_key(tls->native_handle()) != 1) {
            return fail("the TLS key does not belong to the certificate");
        }
        return {};
    } catch (boost::system::system_error const& error) {
        return fail("the TLS key or certificate is unusable: {}", error.code().message());
    }
}

Result<> Server::State::listen() {
    if (is_onion(options.listen.host)) {
        return fail("a server cannot listen on a .onion address: listen on 127.0.0.1, and have Tor forward to that");
    }
    try {
        auto const& host = options.listen.host;
        auto const address = is_ip_address(host)   ? asio::ip::make_address(host)
                             : host == "localhost" ? asio::ip::address(asio::ip::address_v4::loopback())
                                                   : Tcp::resolver(io).resolve(host, "").begin()->endpoint().address();
        acceptor = Tcp::acceptor(io, {address, options.listen.port});
        port = acceptor.local_endpoint().port();
        return {};
    } catch (boost::system::system_error const& error) {
        if (error.code() == asio::error::address_in_use) {
            return fail("port {} is in use on {}: stop the program that has it, or choose another port",
                        options.listen.port, options.listen.host);
        }
        return fail("cannot listen on {}: {}", options.listen.text(), error.code().message());
    }
}

void Server::State::accept() {
    acceptor.async_accept([this](ErrorCode error, Tcp::socket socket) {
        if (!error) {
            cannot_accept = false;
            admit(std::move(socket));
            accept();
        } else if (acceptor.is_open()) {
            if (!std::exchange(cannot_accept, true)) {
                spdlog::warn("Port {} takes no connections for now: {}", port, error.message());
            }
            // Out of descriptors, most likely: trying again at once would spin.
            accept_pause.expires_after(std::chrono::milliseconds(100));
            accept_pause.async_wait([this](ErrorCode) { accept(); });
        }
    });
}

void Server::State::admit(Tcp::socket socket) {
    ErrorCode error;
    auto const address = unmapped(socket.remote_endpoint(error).address());
    if (error || !occupancy.make_room_for(subscriber_of(address).to_string())) {
        return;
    }
    socket.set_option(Tcp::no_delay(true), error); // NOLINT(bugprone-unused-return-value)
    std::make_shared<Connection>(*this, std::move(socket), address)->start();
}

Result<std::unique_ptr<Server>> Server::start(ServerOptions options, Handler handler) {
    auto state = std::make_unique<State>(std::move(options), std::move(handler));
    if (state->options.tls) {
        QUID_CHECK(state->load_identity(*state->options.tls));
    }
    QUID_CHECK(state->listen());
    state->accept();
    state->network = std::thread([&io = state->io] { io.run(); });
    return std::unique_ptr<Server>(new Server(std::move(state)));
}

Server::Server(std::unique_ptr<State> state) : state_(std::move(state)) {}

Server::~Server() {
    state_->io.stop();
    state_->network.join();
    state_->acceptor.close();
    std::array const pools{&state_->staff.for_all, &state_->staff.for_parties, &state_->urgent_staff.for_all,
                           &state_->urgent_staff.for_parties};
    for (auto* const pool : pools) {
        pool->threads.stop();
    }
    for (auto* const pool : pools) {
        pool->threads.join();
    }
    state_->io.restart();
    state_->io.run_for(std::chrono::milliseconds(20));
}

std::uint16_t Server::port() const {
    return state_->port;
}

} // namespace quid::http
