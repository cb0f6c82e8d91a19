#include "quid/daemon/http/server_socket.hpp"

#include <openssl/err.h>

namespace quid::http {
namespace {

ServerSocket::Progress plain_progress(std::size_t bytes, ErrorCode const& error, ServerSocket::Stall stall) {
    if (error) {
        return tl::unexpected(error == asio::error::would_block ? stall : ServerSocket::Stall::ended);
    }
    return bytes;
}

} // namespace

// NOLINTBEGIN(bugprone-unused-return-value): the next read or write reports a socket that has failed.
ServerSocket::ServerSocket(Tcp::socket socket, SSL_CTX* tls) : socket_(std::move(socket)) {
    ErrorCode ignored;
    socket_.set_option(Tcp::no_delay(true), ignored);
    socket_.non_blocking(true, ignored);
    if (tls != nullptr) {
        tls_.reset(check_openssl(SSL_new(tls)));
        SSL_set_mode(tls_.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
        check_openssl(SSL_set_fd(tls_.get(), socket_.native_handle()));
    }
}

void ServerSocket::stop_sending() {
    ErrorCode ignored;
    socket_.shutdown(Tcp::socket::shutdown_send, ignored);
    tls_.reset();
}

void ServerSocket::cancel_waits() {
    ErrorCode ignored;
    socket_.cancel(ignored);
}

void ServerSocket::close() {
    ErrorCode ignored;
    socket_.close(ignored);
    tls_.reset(); // its descriptor may soon be another's
}
// NOLINTEND(bugprone-unused-return-value)

template <class Call>
ServerSocket::Progress ServerSocket::through_tls(Call const& call) {
    ERR_clear_error();
    int const outcome = call(tls_.get());
    switch (SSL_get_error(tls_.get(), outcome)) {
    case SSL_ERROR_NONE:
        return static_cast<std::size_t>(outcome);
    case SSL_ERROR_WANT_READ:
        return tl::unexpected(Stall::reading);
    case SSL_ERROR_WANT_WRITE:
        return tl::unexpected(Stall::writing);
    default:
        return tl::unexpected(Stall::ended);
    }
}

ServerSocket::Progress ServerSocket::shake_hands() {
    return tls_ ? through_tls(SSL_accept) : 0;
}

ServerSocket::Progress ServerSocket::read(std::span<char> space) {
    if (tls_) {
        return through_tls([&](SSL* tls) { return SSL_read(tls, space.data(), static_cast<int>(space.size())); });
    }
    ErrorCode error;
    auto const bytes = socket_.read_some(asio::buffer(space.data(), space.size()), error);
    return plain_progress(bytes, error, Stall::reading);
}

ServerSocket::Progress ServerSocket::write(std::string_view bytes) {
    if (tls_) {
        bytes = bytes.substr(0, SSL3_RT_MAX_PLAIN_LENGTH);
        return through_tls([&](SSL* tls) { return SSL_write(tls, bytes.data(), static_cast<int>(bytes.size())); });
    }
    ErrorCode error;
    auto const written = socket_.write_some(asio::buffer(bytes.data(), bytes.size()), error);
    return plain_progress(written, error, Stall::writing);
}

void ServerSocket::await(Stall stall, std::function<void()> go_on) {
    if (stall != Stall::ended) {
        socket_.async_wait(stall == Stall::reading ? Tcp::socket::wait_read : Tcp::socket::wait_write,
                           [next = std::move(go_on)](ErrorCode error) {
                               if (!error) {
                                   next();
                               }
                           });
    }
}

} // namespace quid::http
