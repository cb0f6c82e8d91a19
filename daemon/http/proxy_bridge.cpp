#include "quid/daemon/http/proxy_bridge.hpp"

#include "quid/base/random.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/http/stream.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <openssl/crypto.h>

#include <thread>

namespace quid::http {
namespace {

constexpr auto time_to_cross = std::chrono::seconds(60);
constexpr std::size_t longest_crossing_head = 16 << 10;
constexpr std::size_t relay_buffer_size = 32 << 10;
constexpr std::string_view end_of_head = "\r\n\r\n";

/// One connection over the bridge. It lives while an operation waits on it, and its sockets close with it.
class Crossing : public std::enable_shared_from_this<Crossing> {
public:
    Crossing(Tcp::socket client, Proxy const& near_end, Proxy const& far_end)
        : near_end_(near_end), far_end_(far_end), client_{std::move(client)} {}

    /// RFC 1928 and RFC 1929.
    void begin() {
        deadline_.expires_after(time_to_cross);
        deadline_.async_wait([weak = weak_from_this()](ErrorCode error) {
            if (auto const self = weak.lock(); self && !error) {
                self->close();
            }
        });
        take(1, [this](std::string const& /*version*/) {
            take_counted([this](std::string const& /*methods*/) { give(client_, "\5\2", [this] { check_login(); }); });
        });
    }

private:
    struct Side {
        Tcp::socket socket;
        /// Read, and not yet passed on.
        std::string heard;
        std::string saying;
    };
    using Next = std::function<void()>;
    using Taken = std::function<void(std::string const&)>;

    /// A failure of any operation ends both directions.
    struct Handler {
        std::shared_ptr<Crossing> self;
        Next next;

        void operator()(ErrorCode error, auto const& /*result*/) const { error ? self->close() : next(); }
    };

    void check_login() {
        auto const& [user, password] = std::tie(near_end_.user, near_end_.password);
        auto const expected =
            '\1' + (static_cast<char>(user.size()) + user) + static_cast<char>(password.size()) + password;
        take(expected.size(), [this, expected](std::string const& given) {
            if (CRYPTO_memcmp(given.data(), expected.data(), expected.size()) == 0) {
                give(client_, {'\1', '\0'}, [this] { take_request(); });
            }
        });
    }

    void take_request() {
        take(4, [this](std::string const& request) {
            constexpr char wants_tcp = 1;
            constexpr char gives_v4 = 1;
            constexpr char gives_name = 3;
            if (request[1] != wants_tcp) {
                return;
            }
            if (request[3] == gives_name) {
                take_counted([this](std::string const& name) { take_port(name); });
                return;
            }
            auto const family = request[3] == gives_v4 ? AF_INET : AF_INET6;
            take(family == AF_INET ? sizeof(in_addr) : sizeof(in6_addr), [this, family](std::string const& address) {
                std::array<char, INET6_ADDRSTRLEN> text{};
                take_port(inet_ntop(family, address.data(), text.data(), text.size()));
            });
        });
    }

    void take_port(std::string const& host) {
        take(2, [this, host](std::string const& port) {
            auto const number = static_cast<std::uint16_t>(256 * as_bytes(port)[0] + as_bytes(port)[1]);
            // A torrent's author chose the name, which must not add lines to our request.
            if (auto const target = Endpoint::parse(Endpoint{host, number}.text())) {
                target_ = target->text();
                reach_proxy([this] { ask_for_tunnel(); });
            }
        });
    }

    void reach_proxy(Next const& next) {
        auto const connect = [self = shared_from_this(), next](ErrorCode error,
                                                               Tcp::resolver::results_type const& found) {
            if (!error && self->client_.socket.is_open()) {
                asio::async_connect(self->proxy_.socket, found, self->then(next));
            }
        };
        resolver_.async_resolve(far_end_.endpoint.host, std::to_string(far_end_.endpoint.port),
                                Tcp::resolver::numeric_service, connect);
    }

    void ask_for_tunnel() {
        give(proxy_, fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n{1}\r\n", target_, login_header()), [this] {
            take_head(proxy_, [this](std::string const& head) {
                auto const status = head.substr(head.find(' ') + 1, 3);
                if (status.starts_with('2')) {
                    admit([this] { relay(client_, proxy_); });
                } else if (status == "400" || status == "403" || status == "405" || status == "501") {
                    // Many proxies tunnel only to port 443, but fetch plain HTTP from anywhere.
                    proxy_.heard.clear();
                    reach_proxy([this] { admit([this] { forward_requests(); }); });
                }
            });
        });
    }

    void admit(Next const& upstream) {
        deadline_.cancel();
        for (auto* const side : {&client_, &proxy_}) {
            ErrorCode ignored;
            side->socket.set_option(Tcp::no_delay(true), ignored); // NOLINT(bugprone-unused-return-value)
        }
        give(client_, {5, 0, 0, 1, 0, 0, 0, 0, 0, 0}, [this, upstream] {
            upstream();
            relay(proxy_, client_);
        });
    }

    /// Trackers and web seeds are only ever sent GET, which has no body.
    void forward_requests() {
        constexpr std::string_view start = "GET /";
        take(start.size(), [this, start](std::string const& given) {
            if (given != start) {
                close();
                return;
            }
            take_head(client_, [this](std::string const& rest) {
                auto const open_head = rest.substr(0, rest.size() - 2);
                give(proxy_, fmt::format("GET http://{}/{}{}\r\n", target_, open_head, login_header()),
                     [this] { forward_requests(); });
            });
        });
    }

    void relay(Side& from, Side& to) {
        give(to, std::exchange(from.heard, {}), [this, &from, &to] {
            from.heard.reserve(relay_buffer_size); // Asio reads no more at once than there is room for
            asio::async_read(from.socket, asio::dynamic_buffer(from.heard), asio::transfer_at_least(1),
                             then([this, &from, &to] { relay(from, to); }));
        });
    }

    [[nodiscard]] std::string login_header() const {
        return far_end_.user.empty() ? ""
                                     : fmt::format("Proxy-Authorization: Basic {}\r\n",
                                                   to_base64(as_bytes(far_end_.user + ':' + far_end_.password)));
    }

    Handler then(Next next) { return {shared_from_this(), std::move(next)}; }

    void give(Side& side, std::string text, Next next) {
        side.saying = std::move(text);
        asio::async_write(side.socket, asio::buffer(side.saying), then(std::move(next)));
    }

    static std::string cut(Side& side, std::size_t size) {
        auto front = side.heard.substr(0, size);
        side.heard.erase(0, size);
        return front;
    }

    void take(std::size_t size, Taken const& taken) {
        asio::async_read(client_.socket, asio::dynamic_buffer(client_.heard),
                         asio::transfer_exactly(size - std::min(size, client_.heard.size())),
                         then([this, size, taken] { taken(cut(client_, size)); }));
    }

    void take_counted(Taken const& taken) {
        take(1, [this, taken](std::string const& size) { take(as_bytes(size)[0], taken); });
    }

    void take_head(Side& side, Taken const& taken) {
        asio::async_read_until(
            side.socket, asio::dynamic_buffer(side.heard, longest_crossing_head), std::string(end_of_head),
            then([&side, taken] { taken(cut(side, side.heard.find(end_of_head) + end_of_head.size())); }));
    }

    void close() {
        ErrorCode ignored;
        client_.socket.close(ignored); // NOLINT(bugprone-unused-return-value)
        proxy_.socket.close(ignored);  // NOLINT(bugprone-unused-return-value)
    }

    Proxy const& near_end_;
    Proxy const& far_end_;
    Side client_;
    Side proxy_{Tcp::socket(client_.socket.get_executor())};
    Tcp::resolver resolver_{client_.socket.get_executor()};
    asio::steady_timer deadline_{client_.socket.get_executor()};
    /// HOST:PORT
    std::string target_;
};

} // namespace

struct ProxyBridge::State {
    void accept() {
        acceptor.async_accept([this](ErrorCode error, Tcp::socket client) {
            if (error) { // such as a lack of descriptors
                pause.expires_after(std::chrono::seconds(1));
                pause.async_wait([this](ErrorCode /*error*/) { accept(); });
                return;
            }
            accept();
            std::make_shared<Crossing>(std::move(client), near_end, far_end)->begin();
        });
    }

    /// An exception costs only the connection whose handler threw it.
    void run() {
        while (!io.stopped()) {
            std::ignore = attempt([this] {
                io.run();
                return Result<>();
            });
        }
    }

    Proxy near_end;
    Proxy far_end;
    asio::io_context io{1};
    Tcp::acceptor acceptor{io, {asio::ip::address_v4::loopback(), 0}};
    asio::steady_timer pause{io};
    std::jthread thread;
};

ProxyBridge::ProxyBridge(Proxy far_end) : state_(std::make_unique<State>()) {
    state_->near_end = {.endpoint = {"127.0.0.1", state_->acceptor.local_endpoint().port()},
                        .user = "quid",
                        .password = to_hex(random_value<FixedBytes<struct BridgeLoginTag, 16>>())};
    state_->far_end = std::move(far_end);
    state_->accept();
    state_->thread = std::jthread([state = state_.get()] { state->run(); });
}

ProxyBridge::~ProxyBridge() {
    state_->io.stop();
}

Proxy const& ProxyBridge::near_end() const {
    return state_->near_end;
}

Proxy const& ProxyBridge::far_end() const {
    return state_->far_end;
}

} // namespace quid::http
