#include "quid/daemon/http/client.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/certificate.hpp"
#include "quid/daemon/http/stream.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <poll.h>

#include <atomic>
#include <list>
#include <mutex>

namespace quid::http {
namespace {

using Steady = std::chrono::steady_clock;
using ResponseParser = boost::beast::http::response_parser<boost::beast::http::string_body>;

/// Servers close idle connections. One that is reused well before then is not closed under a request.
constexpr auto longest_idle = std::chrono::seconds(15);
/// Tor builds a circuit before it answers.
constexpr Duration time_for_circuit = std::chrono::seconds(60);

std::string request_head(Url const& url, Request const& request) {
    auto host = url.endpoint.text();
    if (url.endpoint.port == (url.tls ? 443 : 80)) {
        host.erase(host.rfind(':'));
    }
    auto head = fmt::format("{} {} HTTP/1.1\r\n", request.method, url.target);
    if (header(request.headers, "Host").empty()) {
        head += fmt::format("Host: {}\r\n", host);
    }
    if (request.method != "GET") {
        head += fmt::format("Content-Length: {}\r\n", request.body.size());
    }
    for (auto const& [name, value] : request.headers) {
        head += fmt::format("{}: {}\r\n", name, value.substr(0, value.find_first_of("\r\n")));
    }
    return head + "\r\n";
}

} // namespace

/// One connection, used by one thread at a time. Each step runs its own event loop until a deadline.
class Channel {
public:
    Channel(Url url, Route route, ClientOptions const& options)
        : url_(std::move(url)), route_(std::move(route)), options_(options) {}

    [[nodiscard]] bool leads_to(Url const& url, Route const& route) const {
        return url_.tls == url.tls && url_.endpoint == url.endpoint && route_ == route;
    }

    /// An idle connection has something to read only if the server has closed it.
    [[nodiscard]] bool is_reusable() {
        pollfd idle{stream_.socket.native_handle(), POLLIN, 0};
        return keep_alive_ && Steady::now() - last_used_ < longest_idle && poll(&idle, 1, 0) == 0 &&
               (route_.interface.empty() || interface_is_up(route_.interface));
    }

    void cancel() {
        cancelled_ = true;
        io_.stop();
    }

    Result<Response> exchange(Url const& url, Request const& request) {
        keep_alive_ = false;
        if (!stream_.socket.is_open()) {
            QUID_CHECK(open());
        }
        deadline_ = Steady::now() + options_.timeout;
        QUID_CHECK(write(request_head(url, request), request.body));
        QUID_CHECK(read_head());
        while (!parser_->is_done()) {
            buffer_.reserve(64 << 10); // Beast reads no more than the buffer has room for
            boost::beast::http::async_read_some(stream_, buffer_, *parser_, done());
            QUID_CHECK(wait());
        }
        auto& message = parser_->get();
        Response response{.status = static_cast<int>(message.result_int()), .body = std::move(message.body())};
        for (auto const& field : message) {
            response.headers.emplace_back(field.name_string().to_string(), field.value().to_string());
        }
        keep_alive_ = parser_->keep_alive();
        last_used_ = Steady::now();
        return response;
    }

private:
    struct Done {
        std::optional<ErrorCode>* outcome;
        void operator()(ErrorCode error, std::size_t /*bytes*/ = 0) const { *outcome = error; }
    };
    Done done() {
        outcome_.reset();
        return {&outcome_};
    }

    /// After a timeout the operation is still pending, so the channel is good only for destroying.
    Result<> wait() {
        io_.restart();
        if (!cancelled_) {
            io_.run_until(deadline_);
        }
        if (!outcome_) {
            return fail_for_now("{}", cancelled_ ? "the request was cancelled" : "it does not answer in time");
        }
        if (*outcome_ == boost::beast::http::error::body_limit) {
            return fail("its answer is larger than {} bytes", options_.max_body);
        }
        if (*outcome_) {
            return fail_for_now("{}", outcome_->message());
        }
        return {};
    }

    Result<> write(std::string_view head, std::string_view body = {}) {
        std::array<asio::const_buffer, 2> const parts{asio::buffer(head.data(), head.size()),
                                                      asio::buffer(body.data(), body.size())};
        asio::async_write(stream_, parts, done());
        return wait();
    }

    Result<Bytes> read(std::size_t size) {
        Bytes bytes(size);
        asio::async_read(stream_.socket, asio::buffer(bytes), done());
        QUID_CHECK(wait());
        return bytes;
    }

    Result<> read_head() {
        parser_.emplace();
        parser_->body_limit(options_.max_body);
        parser_->header_limit(64 << 10);
        boost::beast::http::async_read_header(stream_, buffer_, *parser_, done());
        return wait();
    }

    Result<> open() {
        bool const proxied = route_.proxy && !is_loopback(url_.endpoint.host);
        bool const may_be_tor = proxied && (route_.proxy->login_names_circuit || is_onion(url_.endpoint.host));
        deadline_ = Steady::now() + options_.connect_timeout + (may_be_tor ? time_for_circuit : Duration());
        if (route_.loopback_only && !is_loopback(url_.endpoint.host)) {
            return fail("an isolated daemon reaches only loopback");
        }
        if (!proxied) {
            QUID_CHECK(connect(url_.endpoint));
        } else if (auto const tunnel = tunnel_through(*route_.proxy); !tunnel) {
            return fail_for_now("proxy {}: {}", route_.proxy->endpoint.text(), tunnel.error().message);
        }
        return url_.tls ? start_tls() : Result<>();
    }

    Result<> resolve(Endpoint const& endpoint) {
        if (endpoint.host == "localhost") {
            addresses_ = {asio::ip::address_v4::loopback(), asio::ip::address_v6::loopback()};
            return {};
        }
        if (is_ip_address(endpoint.host)) {
            addresses_ = {asio::ip::make_address(endpoint.host)};
            return {};
        }
        if (is_onion(endpoint.host)) {
            return fail("a .onion address can be reached only through Tor's proxy");
        }
        resolver_.async_resolve(endpoint.host, "",
                                [this, finish = done()](ErrorCode error, Tcp::resolver::results_type const& found) {
                                    for (auto const& entry : found) {
                                        addresses_.push_back(entry.endpoint().address());
                                    }
                                    finish(error);
                                });
        return wait();
    }

    Result<> connect(Endpoint const& endpoint) {
        auto const interface = is_loopback(endpoint.host) ? std::string() : route_.interface;
        if (!interface.empty() && !interface_is_up(interface)) {
            return fail_for_now("the interface {} is down", interface);
        }
        QUID_CHECK(resolve(endpoint));
        Result<> connected = fail_for_now("its name has no address");
        for (auto const& address : addresses_) {
            connected = connect({address, endpoint.port}, interface);
            if (connected || !outcome_) {
                break;
            }
        }
        return connected;
    }

    Result<> connect(Tcp::endpoint const& endpoint, std::string const& interface) {
        stream_.close();
        int const descriptor = socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (descriptor < 0) {
            outcome_ = ErrorCode(errno, boost::system::system_category());
            return fail_for_now("{}", outcome_->message());
        }
        stream_.socket.assign(endpoint.protocol(), descriptor);
        stream_.socket.set_option(Tcp::no_delay(true));
        // Binding to the interface's address alone would let the kernel pick another way out.
        if (!interface.empty() && setsockopt(descriptor, SOL_SOCKET, SO_BINDTODEVICE, interface.c_str(),
                                             static_cast<socklen_t>(interface.size())) != 0) {
            return fail_for_now("cannot use the interface {}: {}", interface, std::system_category().message(errno));
        }
        stream_.socket.async_connect(endpoint, done());
        return wait();
    }

    Result<> tunnel_through(Proxy const& proxy) {
        QUID_CHECK(connect(proxy.endpoint));
        if (proxy.kind == Proxy::Kind::socks5) {
            QUID_CHECK(socks_log_in(proxy));
            return socks_connect();
        }
        auto head = fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n", url_.endpoint.text());
        if (!proxy.user.empty()) {
            head += "Proxy-Authorization: Basic " + to_base64(as_bytes(proxy.user + ':' + proxy.password)) + "\r\n";
        }
        QUID_CHECK(write(head, "\r\n"));
        QUID_CHECK(read_head());
        if (auto const status = parser_->get().result_int(); status != 200) {
            return fail("it refuses with status {}", status);
        }
        return {};
    }

    static std::string counted(std::string const& text) { return static_cast<char>(text.size()) + text; }

    /// RFC 1928 and RFC 1929.
    Result<> socks_log_in(Proxy const& proxy) {
        constexpr std::uint8_t no_login = 0;
        constexpr std::uint8_t login = 2;
        auto const methods = proxy.user.empty()          ? Bytes{no_login}
                             : proxy.login_names_circuit ? Bytes{login, no_login}
                                                         : Bytes{login};
        QUID_CHECK(write('\5' + counted(std::string(as_text(methods)))));
        QUID_TRY(chosen, read(2));
        if (chosen[0] != 5 || std::ranges::count(methods, chosen[1]) == 0) {
            return fail("it refuses our way of logging in");
        }
        if (chosen[1] == login) {
            QUID_CHECK(write('\1' + counted(proxy.user) + counted(proxy.password)));
            QUID_TRY(verdict, read(2));
            if (verdict[1] != 0) {
                return fail("it refuses the user or password");
            }
        }
        return {};
    }

    Result<> socks_connect() {
        auto const& [host, port] = url_.endpoint;
        Bytes const port_bytes{static_cast<std::uint8_t>(port >> 8U), static_cast<std::uint8_t>(port)};
        QUID_CHECK(write(std::string("\5\1\0\3", 4) + counted(host), as_text(port_bytes)));
        QUID_TRY(reply, read(5));
        if (reply[1] != 0) {
            return fail("it refuses with code {}", reply[1]);
        }
        std::size_t const rest_of_address = reply[3] == 1 ? 3 : reply[3] == 4 ? 15 : reply[4];
        QUID_CHECK(read(rest_of_address + port_bytes.size()));
        return {};
    }

    Result<> start_tls() {
        tls_.emplace(asio::ssl::context::tls_client);
        SSL_CTX_set_min_proto_version(tls_->native_handle(), TLS1_2_VERSION);
        bool const needs_roots = !options_.pin && !options_.any_key;
        if (needs_roots) {
            tls_->set_default_verify_paths();
            tls_->set_verify_mode(asio::ssl::verify_peer);
        }
        auto* const session = stream_.tls.emplace(stream_.socket, *tls_).native_handle();
        auto host = url_.endpoint.host;
        if (!is_ip_address(host)) {
            SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, host.data());
        }
        if (SSL_set1_host(session, host.c_str()) != 1) {
            return fail("its name cannot be checked against a certificate");
        }
        stream_.tls->async_handshake(asio::ssl::stream_base::client, done());
        auto shaken = wait();
        if (auto const verdict = SSL_get_verify_result(session); needs_roots && verdict != X509_V_OK) {
            return fail("its certificate is not trusted: {}", X509_verify_cert_error_string(verdict));
        }
        QUID_CHECK(std::move(shaken));
        auto const* const certificate = SSL_get0_peer_certificate(session);
        if (options_.pin && (certificate == nullptr || key_pin(*certificate) != *options_.pin)) {
            return fail("its TLS key is not the expected one");
        }
        return {};
    }

    Url url_;
    Route route_;
    ClientOptions const& options_;
    std::atomic<bool> cancelled_ = false;
    std::optional<ErrorCode> outcome_;
    Steady::time_point deadline_;
    Steady::time_point last_used_;
    bool keep_alive_ = false;
    std::vector<asio::ip::address> addresses_;
    boost::beast::flat_buffer buffer_;
    std::optional<ResponseParser> parser_;
    std::optional<asio::ssl::context> tls_;
    asio::io_context io_;
    Tcp::resolver resolver_{io_};
    Stream stream_{Tcp::socket(io_)};
};

struct Client::State {
    ClientOptions options;
    std::mutex mutex;
    bool cancelled = false;
    std::list<Channel> idle;
    std::list<Channel> busy;
};

Client::Client(ClientOptions options) : state_(std::make_unique<State>()) {
    state_->options = std::move(options);
}

Client::~Client() = default;

Result<Response> Client::send(Url const& url, Request const& request) {
    auto const route = state_->options.route ? state_->options.route() : Route();
    auto& idle = state_->idle;
    auto& busy = state_->busy;
    std::list<Channel> spent; // destroyed outside the lock: a name lookup may hold it up

    std::unique_lock lock(state_->mutex);
    if (state_->cancelled) {
        return fail_for_now("the request was cancelled");
    }
    idle.remove_if([](Channel& channel) { return !channel.is_reusable(); });
    auto channel = std::ranges::find_if(idle, [&](Channel const& each) { return each.leads_to(url, route); });
    if (channel == idle.end()) {
        channel = idle.emplace(idle.end(), url, route, state_->options);
    }
    busy.splice(busy.end(), idle, channel);
    lock.unlock();

    auto response = channel->exchange(url, request);

    lock.lock();
    auto& next = response ? idle : spent;
    next.splice(next.end(), busy, channel);
    if (!response) {
        response.error().message = fmt::format("cannot reach {}: {}", url.endpoint.text(), response.error().message);
    }
    return response;
}

void Client::cancel() {
    std::scoped_lock const lock(state_->mutex);
    state_->cancelled = true;
    for (auto& channel : state_->busy) {
        channel.cancel();
    }
}

} // namespace quid::http
