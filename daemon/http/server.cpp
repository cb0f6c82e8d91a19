#include "quid/daemon/http/server.hpp"

#include "quid/daemon/http/connection.hpp"

#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace quid::http {
namespace {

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

/// Resting connections get the descriptors that the others and the program's files can spare.
std::size_t resting_places(ServerOptions const& options) {
    constexpr std::size_t for_files = 256;
    constexpr std::size_t fewest = 64;
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    auto const needed = options.max_connections + for_files;
    return std::min(options.max_resting, std::max<std::size_t>(limit.rlim_cur, needed + fewest) - needed);
}

} // namespace

struct Server::State : House {
    using House::House;

    Result<> load_identity(TlsIdentity const& identity);
    Result<> listen();
    void accept();
    void admit(Tcp::socket socket);
    void run();

    Tcp::acceptor acceptor{io};
    asio::steady_timer accept_pause{io};
    bool cannot_accept = false;
    std::thread network;
    std::uint16_t port = 0;
};

Result<> Server::State::load_identity(TlsIdentity const& identity) {
    try {
        tls.emplace(asio::ssl::context::tls_server);
        SSL_CTX_set_min_proto_version(tls->native_handle(), TLS1_2_VERSION);
        // The client decides whether its connections may be tied together. The server keeps nothing for that.
        SSL_CTX_set_num_tickets(tls->native_handle(), 1);
        SSL_CTX_set_session_cache_mode(tls->native_handle(), SSL_SESS_CACHE_OFF);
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
        acceptor.non_blocking(true);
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
            // Many at once, since the kernel's queue knows no turns.
            for (int more = 64; more > 0 && !error; --more) {
                admit(acceptor.accept(error));
            }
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
    auto subscriber = subscriber_of(address).to_string();
    if (!error && occupancy.make_room_for(subscriber)) {
        std::make_shared<Connection>(*this, std::move(socket), address.to_string(), std::move(subscriber))->start();
    }
}

void Server::State::run() {
    // OpenSSL writes to sockets with plain `write`.
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
    // Busy workers must not slow the handshakes, by which a newcomer gets to its own turn. The system may refuse this.
    constexpr int ahead_of_workers = -10;
    if (options.party_workers > 0) {
        setpriority(PRIO_PROCESS, gettid(), ahead_of_workers);
    }
    io.run();

    acceptor.close();
    std::array const pools{&staff.for_all, &staff.for_parties, &urgent_staff.for_all, &urgent_staff.for_parties};
    for (auto* const pool : pools) {
        pool->threads.stop();
    }
    for (auto* const pool : pools) {
        pool->threads.join();
    }
    io.restart();
    io.run_for(std::chrono::milliseconds(20));
    lounge.evict_all(); // so that no bell rings into a server that is going
}

Result<std::unique_ptr<Server>> Server::start(ServerOptions options, Handler handler) {
    auto const places = resting_places(options);
    auto state = std::make_unique<State>(std::move(options), std::move(handler), places);
    if (state->options.tls) {
        QUID_CHECK(state->load_identity(*state->options.tls));
    }
    QUID_CHECK(state->listen());
    state->accept();
    state->network = std::thread(&State::run, state.get());
    return std::unique_ptr<Server>(new Server(std::move(state)));
}

Server::Server(std::unique_ptr<State> state) : state_(std::move(state)) {}

Server::~Server() {
    state_->io.stop();
    state_->network.join();
}

std::uint16_t Server::port() const {
    return state_->port;
}

} // namespace quid::http
