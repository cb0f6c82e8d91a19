#pragma once

#include "quid/base/files.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <list>
#include <mutex>
#include <thread>

namespace quid::test {

/// A SOCKS5 proxy on loopback, which takes every name for 127.0.0.1.
class SocksServer {
public:
    struct Tunnel {
        /// "user:password", or empty.
        std::string login;
        std::string host;
    };

    /// Like Tor, it prefers a login and takes any, unless it is to know of none.
    explicit SocksServer(bool knows_logins = true) : knows_logins_(knows_logins) {
        auto const address = on_loopback(port_);
        REQUIRE(bind(listener_.get(), reinterpret_cast<sockaddr const*>(&address), sizeof address) == 0);
        REQUIRE(listen(listener_.get(), SOMAXCONN) == 0);
        acceptor_ = std::jthread([this](std::stop_token const& stop) { accept_all(stop); });
    }

    [[nodiscard]] std::string url() const { return fmt::format("socks5://127.0.0.1:{}", port_); }
    [[nodiscard]] std::vector<Tunnel> tunnels() {
        std::scoped_lock const lock(mutex_);
        return tunnels_;
    }

private:
    static constexpr int poll_ms = 50;

    static sockaddr_in on_loopback(std::uint16_t port) {
        return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    }
    static std::string take(int from, std::size_t size) {
        std::string bytes(size, '\0');
        recv(from, bytes.data(), size, MSG_WAITALL);
        return bytes;
    }
    static std::uint8_t take_byte(int from) { return take(from, 1).front(); }
    static std::string take_counted(int from) { return take(from, take_byte(from)); }
    static void give(int to, ByteView bytes) { send(to, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

    void accept_all(std::stop_token const& stop) {
        std::list<std::jthread> sessions;
        for (pollfd waiting{listener_.get(), POLLIN, 0}; !stop.stop_requested();) {
            if (poll(&waiting, 1, poll_ms) > 0) {
                sessions.emplace_back(
                    [this, &stop, client = Descriptor(accept4(waiting.fd, nullptr, nullptr, SOCK_CLOEXEC))] {
                        serve(client.get(), stop);
                    });
            }
        }
    }

    void serve(int client, std::stop_token const& stop) {
        take_byte(client);
        auto const methods = take_counted(client);
        Tunnel tunnel;
        if (knows_logins_ && methods.find('\2') != std::string::npos) {
            give(client, Bytes{5, 2});
            take_byte(client);
            tunnel.login = take_counted(client) + ':';
            tunnel.login += take_counted(client);
            give(client, Bytes{1, 0});
        } else {
            give(client, Bytes{5, static_cast<std::uint8_t>(methods.find('\0') != std::string::npos ? 0 : 255)});
        }
        if (take(client, 4) != std::string_view("\5\1\0\3", 4)) {
            return;
        }
        tunnel.host = take_counted(client);
        auto const high = take_byte(client);
        auto const address = on_loopback(static_cast<std::uint16_t>(256 * high + take_byte(client)));
        {
            std::scoped_lock const lock(mutex_);
            tunnels_.push_back(tunnel);
        }
        Descriptor const server(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        if (connect(server.get(), reinterpret_cast<sockaddr const*>(&address), sizeof address) == 0) {
            give(client, Bytes{5, 0, 0, 1, 0, 0, 0, 0, 0, 0});
            relay({{{client, POLLIN, 0}, {server.get(), POLLIN, 0}}}, stop);
        }
    }

    static void relay(std::array<pollfd, 2> ends, std::stop_token const& stop) {
        Bytes buffer(1 << 16);
        while (!stop.stop_requested()) {
            if (poll(ends.data(), ends.size(), poll_ms) > 0) {
                std::size_t const from = ends[0].revents != 0 ? 0 : 1;
                auto const count = recv(ends.at(from).fd, buffer.data(), buffer.size(), 0);
                if (count <= 0) {
                    return;
                }
                give(ends.at(1 - from).fd, std::span(buffer).first(count));
            }
        }
    }

    bool knows_logins_;
    std::uint16_t port_ = free_port();
    Descriptor listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    std::mutex mutex_;
    std::vector<Tunnel> tunnels_;
    std::jthread acceptor_;
};

} // namespace quid::test
