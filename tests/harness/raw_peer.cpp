#include "quid/tests/harness/raw_peer.hpp"

#include "quid/base/codec.hpp"
#include "quid/base/random.hpp"
#include "quid/tests/support/process.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

namespace quid::test {

RawPeer::RawPeer(std::uint16_t port, std::string const& hex_info_hash, bool extensions, char const* from)
    : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in const address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    sockaddr_in const own{AF_INET, 0, {inet_addr(from)}};
    Writer out;
    out.append(as_bytes("\023BitTorrent protocol"));
    out.write(std::uint64_t{extensions ? 0x10'00'04U : 0U});
    out.append(or_throw(from_hex(hex_info_hash)));
    out.append(random_value<FixedBytes<struct PeerIdTag, 20>>());
    auto handshake = std::move(out).take();
    if (::bind(socket_.get(), reinterpret_cast<sockaddr const*>(&own), sizeof own) != 0 ||
        ::connect(socket_.get(), reinterpret_cast<sockaddr const*>(&address), sizeof address) != 0 ||
        ::send(socket_.get(), handshake.data(), handshake.size(), MSG_NOSIGNAL) < 0 || !read(handshake, patience)) {
        throw std::runtime_error("the daemon did not shake hands");
    }
}

void RawPeer::send(std::uint8_t type, ByteView payload) {
    Writer out;
    out.write(static_cast<std::uint32_t>(payload.size() + 1), type);
    out.append(payload);
    auto const bytes = std::move(out).take();
    ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void RawPeer::request(int piece, int start, int length) {
    Writer out;
    out.write(piece, start, length);
    send(6, std::move(out).take());
}

bool RawPeer::read(MutableByteView buffer, std::chrono::milliseconds limit) {
    pollfd ready{socket_.get(), POLLIN};
    if (is_closed_ || ::poll(&ready, 1, static_cast<int>(limit.count())) != 1) {
        return false;
    }
    is_closed_ = ::recv(socket_.get(), buffer.data(), buffer.size(), MSG_WAITALL) != std::ssize(buffer);
    return !is_closed_;
}

std::optional<RawPeer::Message> RawPeer::receive(std::chrono::milliseconds limit) {
    Bytes body;
    while (body.empty()) {
        std::array<std::uint8_t, 4> length{};
        if (!read(length, limit)) {
            return std::nullopt;
        }
        body.resize(Reader(length).read<std::uint32_t>());
    }
    return read(body, patience) ? std::optional(Message{body[0], Bytes(body.begin() + 1, body.end())}) : std::nullopt;
}

} // namespace quid::test
