// Private to this library.
#pragma once

#include "quid/base/openssl.hpp"
#include "quid/daemon/http/stream.hpp"

#include <functional>
#include <span>

namespace quid::http {

/// A server's end of a connection, with or without TLS. No call blocks. Asio's TLS stream would keep 68 KiB of buffers
/// for each waiting member, and return to the event loop after each record.
class ServerSocket {
public:
    /// Why a call could do nothing.
    enum class Stall { reading, writing, ended };
    /// The number of bytes.
    using Progress = tl::expected<std::size_t, Stall>;

    /// `tls` may be null.
    ServerSocket(Tcp::socket socket, SSL_CTX* tls);

    [[nodiscard]] Progress shake_hands();
    /// `space` must have room for a whole TLS record, so that nothing that has arrived stays behind unseen.
    [[nodiscard]] Progress read(std::span<char> space);
    [[nodiscard]] Progress write(std::string_view bytes);
    /// After this, what is read is no longer decrypted.
    void stop_sending();

    /// Calls `go_on` once the stall is over, unless the connection has ended or the wait is cancelled.
    void await(Stall stall, std::function<void()> go_on);
    void cancel_waits();
    void close();

private:
    template <class Call>
    Progress through_tls(Call const& call);

    Tcp::socket socket_;
    Owned<SSL, SSL_free> tls_;
};

} // namespace quid::http
