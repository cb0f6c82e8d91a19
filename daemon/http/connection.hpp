// Private to this library.
#pragma once

#include "quid/daemon/http/lounge.hpp"
#include "quid/daemon/http/occupancy.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/daemon/http/server_socket.hpp"
#include "quid/daemon/http/turns.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace quid::http {

struct WorkerPool {
    WorkerPool(int size, Turns::PerLine per_line) : threads(size), turns(size, per_line) {}

    asio::thread_pool threads;
    Turns turns;
};

struct Staff {
    Staff(int workers, int party_workers)
        : for_all(workers, Turns::PerLine::any_number), for_parties(party_workers, Turns::PerLine::one_at_a_time) {}

    WorkerPool for_all;
    WorkerPool for_parties;
};

/// What a server's connections share. Workers use only `options`, `handler` and `io`.
struct House {
    House(ServerOptions chosen, Handler answer, std::size_t resting_places)
        : options(std::move(chosen)), handler(std::move(answer)), lounge(resting_places),
          staff(options.workers, options.party_workers),
          urgent_staff(options.is_urgent ? options.workers : 0, options.is_urgent ? options.party_workers : 0) {}

    ServerOptions options;
    Handler handler;
    // Connections count themselves out as the members below go, so these two come first.
    Occupancy occupancy{options};
    Lounge lounge;
    std::optional<asio::ssl::context> tls;
    asio::io_context io;
    /// A few handshakes or repeated requests begin in each round of the event loop. So a round stays short however many
    /// connections have something to say, and addresses take turns at the network thread as they do at the workers.
    Turns door{8, Turns::PerLine::any_number};
    Staff staff;
    Staff urgent_staff;
    std::vector<char> read_space = std::vector<char>(64 << 10);
};

/// One client's requests, one after the other. It lives as long as something that it waits for.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    /// The caller has made room for it.
    Connection(House& house, Tcp::socket socket, std::string address, std::string subscriber);
    Connection(Connection const&) = delete;
    Connection& operator=(Connection const&) = delete;
    ~Connection();

    void start();

private:
    using Step = void (Connection::*)();
    using Timer = asio::steady_timer;

    // Waiting, in connection_waits.cpp.
    void await(ServerSocket::Stall stall, Step next);
    /// Lets other connections have the network thread first.
    void yield(Step next);
    void take_turn(std::string const& line, Step next);
    void start_clock();
    void allow_more_time(Duration more);
    void earn_time(std::size_t bytes);
    void wait_in_line(Step work, Step next);
    /// Does `work` on a worker, and then `next` on the network thread. The wait is not held against the client.
    void work_then(WorkerPool& pool, std::string const& line, Step work, Step next);
    [[nodiscard]] Staff& staff();
    void take_seat();
    void await_seat();
    void rest();
    void leave_lounge();
    void hold_answer();
    void release_answer();
    void stop_listening();
    void evict();

    // From the handshake to the answer.
    void greet();
    void continue_handshake();
    void shake_hands();
    void await_request();
    void wake();
    void resume();
    [[nodiscard]] ServerSocket::Progress receive_more();
    /// Whether the parser has taken anything. If the request is malformed, it is answered, and `parser_` is empty.
    bool parse();
    void read_head();
    void screen();
    void read_body();
    /// Whether more of the body is needed now.
    [[nodiscard]] bool follow_body();
    void attempt(Step work);
    void receive();
    void follow_reception();
    void put_off();
    void handle();
    void preview();
    void follow_preview();
    void respond();
    void send_answer();
    void send(std::string text, Step next);
    void write();
    void finish();
    void drain();

    // An answer in parts, in connection_parts.cpp.
    void send_in_parts(std::string head, Response response);
    void send_next_part();
    void part_has_left();
    void await_part(std::shared_ptr<Bell> bell);
    void give_up_on_part();

    House& house_;
    ServerSocket socket_;
    Timer deadline_;
    Timer::time_point started_;
    std::string address_;
    std::string subscriber_;
    /// It has one of the two, unless it has been evicted.
    std::optional<Occupancy::Place> seat_;
    std::optional<Lounge::Place> resting_place_;
    Turns* waits_in_ = nullptr;

    std::string unparsed_;
    std::optional<boost::beast::http::request_parser<boost::beast::http::string_body>> parser_;
    Request request_;
    std::string party_;
    std::unique_ptr<BodyReader> reader_;
    /// What has arrived of a body and is no longer here.
    std::size_t passed_on_ = 0;
    bool awaits_preview_ = false;
    bool keep_alive_ = false;

    std::optional<Response> response_;
    struct Parts {
        std::shared_ptr<BodySource> source;
        std::int64_t bytes_left = 0;
        Duration patience{};
    };
    std::optional<Parts> parts_;
    /// Set while the answer is held back, or its next part is awaited.
    std::shared_ptr<Bell> bell_;
    std::string outgoing_;
    std::size_t sent_ = 0;
    Step after_sending_ = nullptr;
};

} // namespace quid::http
