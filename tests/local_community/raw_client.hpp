#pragma once

#include "quid/base/files.hpp"
#include "quid/base/openssl.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <csignal>

namespace quid::test {

/// A client that sends whatever it likes to a server on loopback. It throws if nothing listens.
class RawClient {
public:
    /// Comes from 127.0.0.`host`.
    explicit RawClient(std::uint16_t port, std::uint32_t host = 1) {
        std::signal(SIGPIPE, SIG_IGN);
        sockaddr_in const from{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK - 1 + host)}};
        sockaddr_in const to{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
        timeval const limit{.tv_sec = 60};
        int const on = 1;
        setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
        setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        if (bind(socket_.get(), reinterpret_cast<sockaddr const*>(&from), sizeof from) != 0 ||
            connect(socket_.get(), reinterpret_cast<sockaddr const*>(&to), sizeof to) != 0) {
            throw std::system_error(errno, std::system_category(), "cannot connect");
        }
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

    /// Reads a whole answer. Zero if the server has closed the connection.
    int status() {
        constexpr std::string_view length_field = "Content-Length: ";
        auto const head = read();
        auto const field = head.find(length_field);
        auto const length = field == std::string::npos ? 0 : std::stoul(head.substr(field + length_field.size()));
        answer = head.empty() ? "" : head.substr(head.find("\r\n\r\n") + 4);
        while (answer.size() < length) {
            auto const part = read();
            if (part.empty()) {
                return 0;
            }
            answer += part;
        }
        return head.empty() ? 0 : std::stoi(head.substr(9));
    }

    [[nodiscard]] int descriptor() const { return socket_.get(); }

    bool connected = false;
    /// The body of the last one.
    std::string answer;

private:
    std::string read() {
        std::string part(16 << 10, '\0');
        part.resize(std::max(SSL_read(stream_.get(), part.data(), static_cast<int>(part.size())), 0));
        return part;
    }

    /// Making one takes longer than a handshake.
    static SSL_CTX* context() {
        static Owned<SSL_CTX, SSL_CTX_free> const shared(SSL_CTX_new(TLS_client_method()));
        return shared.get();
    }

    Descriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    Owned<SSL, SSL_free> stream_{SSL_new(context())};
};

} // namespace quid::test
