#pragma once

#include "quid/base/files.hpp"
#include "quid/base/openssl.hpp"
#include "quid/tests/support/catch.hpp"

#include <netinet/in.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <csignal>

namespace quid::test {

/// A client that sends whatever it likes to a server on loopback.
class RawClient {
public:
    /// Comes from 127.0.0.`host`.
    explicit RawClient(std::uint16_t port, std::uint32_t host = 1) {
        std::signal(SIGPIPE, SIG_IGN);
        sockaddr_in const from{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK - 1 + host)}};
        sockaddr_in const to{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
        timeval const limit{.tv_sec = 60};
        setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
        REQUIRE(bind(socket_.get(), reinterpret_cast<sockaddr const*>(&from), sizeof from) == 0);
        REQUIRE(connect(socket_.get(), reinterpret_cast<sockaddr const*>(&to), sizeof to) == 0);
        SSL_set_fd(stream_.get(), socket_.get());
        connected = SSL_connect(stream_.get()) == 1;
    }

    bool send(std::string_view text) {
        return SSL_write(stream_.get(), text.data(), static_cast<int>(text.size())) > 0;
    }

    /// Announces a body without sending it, and returns the server's status: 100 if it wants the body.
    int announce(std::string_view path, std::size_t bytes) {
        send(fmt::format("POST {} HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: {}\r\n\r\n", path, bytes));
        return status();
    }

    /// Sends a whole request, and does not wait for the answer.
    bool post(std::string_view path, ByteView body) {
        return send(fmt::format("POST {} HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", path, body.size(), as_text(body)));
    }

    /// Zero if the server has closed the connection.
    int status() {
        std::string head(4096, '\0');
        return SSL_read(stream_.get(), head.data(), static_cast<int>(head.size())) > 0 ? std::stoi(head.substr(9)) : 0;
    }

    bool connected = false;

private:
    Owned<SSL_CTX, SSL_CTX_free> context_{SSL_CTX_new(TLS_client_method())};
    Descriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    Owned<SSL, SSL_free> stream_{SSL_new(context_.get())};
};

} // namespace quid::test
