// Private to this library.
#pragma once

#include <utility> // Boost 1.74's coroutines need it first

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>

#include <optional>

namespace quid::http {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;

/// A socket with or without TLS, so that the code above it exists once.
struct Stream {
    using executor_type = Tcp::socket::executor_type;

    explicit Stream(Tcp::socket plain) : socket(std::move(plain)) {}

    executor_type get_executor() { return socket.get_executor(); }

    template <class Buffers, class Done>
    void async_read_some(Buffers const& buffers, Done&& done) {
        tls ? tls->async_read_some(buffers, std::forward<Done>(done))
            : socket.async_read_some(buffers, std::forward<Done>(done));
    }

    template <class Buffers, class Done>
    void async_write_some(Buffers const& buffers, Done&& done) {
        tls ? tls->async_write_some(buffers, std::forward<Done>(done))
            : socket.async_write_some(buffers, std::forward<Done>(done));
    }

    void close() {
        ErrorCode ignored;
        socket.close(ignored); // NOLINT(bugprone-unused-return-value)
    }

    Tcp::socket socket;
    std::optional<asio::ssl::stream<Tcp::socket&>> tls;
};

} // namespace quid::http
