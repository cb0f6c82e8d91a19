#pragma once

#include "quid/base/bytes.hpp"

#include <functional>
#include <libtorrent/peer_connection_handle.hpp>

namespace quid::p2p {

/// One subscriber has one IPv4 address or one IPv6 /64. Programs on our own machine share both, and differ by port.
[[nodiscard]] std::string subscriber_address(lt::tcp::endpoint const& endpoint);

/// Our messages on one BitTorrent connection. It is safe to use after libtorrent has closed that connection.
class Wire {
public:
    /// libtorrent disconnects a peer that sends a longer message.
    static constexpr std::size_t max_frame_bytes = (1U << 20U) - 2;

    explicit Wire(lt::peer_connection_handle connection) : connection_(std::move(connection)) {}

    [[nodiscard]] bool is_open() const { return connection_.native_handle() && !connection_.is_disconnecting(); }
    /// Only while it is open.
    [[nodiscard]] lt::peer_connection_handle& connection() { return connection_; }

    /// The number under which the peer takes our extension's messages, or 0.
    void set_extension_id(std::uint8_t id) { extension_id_ = id; }
    [[nodiscard]] bool speaks_quid() const { return extension_id_ != 0; }

    /// The same for `lt_donthave`.
    void set_withdrawal_id(std::uint8_t id) { withdrawal_id_ = id; }

    void send_frame(ByteView frame);
    /// One frame of `head` and `tail`, without a copy of the tail, which libtorrent may encrypt in place. It lets go of
    /// `owner` once the socket has taken the tail, or the connection is gone.
    void send_frame(ByteView head, MutableByteView tail, std::shared_ptr<void const> owner);
    /// A message of plain BitTorrent whose payload is 32-bit numbers.
    void send_plain(std::uint8_t type, std::initializer_list<int> numbers = {});
    /// Takes back that we have the piece, if the peer understands that.
    void send_withdrawal(int piece);
    /// Changes the name under which the peer lists our client. A libtorrent peer then stops exchanging peers with us.
    void send_client_name(std::string_view name);
    /// What libtorrent has not yet given to the socket.
    [[nodiscard]] std::size_t unsent_bytes() const;
    /// A peer that asks and never reads must not make our answers pile up.
    [[nodiscard]] bool is_clogged() const { return unsent_bytes() > (4U << 20U); }
    /// An exchange is a dialogue of short messages, each of which Nagle's algorithm would hold for a round trip.
    void send_without_delay();
    /// At a limit on peers, libtorrent gives the place of the one with the lowest rank to a newcomer with a higher.
    void set_highest_rank(bool is_highest);
    /// What libtorrent takes the peer for. Returns what it was.
    bool set_speaks_v2(bool speaks);

private:
    void send(ByteView bytes);
    void send_extended(std::uint8_t id, ByteView body);

    lt::peer_connection_handle connection_;
    std::uint8_t extension_id_ = 0;
    std::uint8_t withdrawal_id_ = 0;
};

} // namespace quid::p2p
