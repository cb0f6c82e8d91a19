#include "quid/p2p/plugin/wire.hpp"

#include "quid/base/codec.hpp"

#include <fmt/format.h>
#include <libtorrent/torrent_peer.hpp>

namespace quid::p2p {

namespace {

/// What libtorrent's send buffer needs of bytes that it does not own.
struct LentBytes {
    std::shared_ptr<void const> owner;
    MutableByteView bytes;

    [[nodiscard]] char* data() const { return reinterpret_cast<char*>(bytes.data()); }
    [[nodiscard]] std::size_t size() const { return bytes.size(); }
};

/// The start of an extension's message, of which `more` bytes follow.
Bytes extended_message(std::uint8_t id, ByteView body, std::size_t more = 0) {
    constexpr std::uint8_t type = 20;
    Writer out;
    out.write(static_cast<std::uint32_t>(2 + body.size() + more), type, id);
    out.append(body);
    return to_bytes(std::move(out).take());
}

} // namespace

std::string subscriber_address(lt::tcp::endpoint const& endpoint) {
    auto const address = endpoint.address();
    if (address == lt::address_v4::loopback() || address == lt::address_v6::loopback()) {
        return fmt::format("localhost:{}", endpoint.port());
    }
    if (address.is_v4()) {
        return address.to_string();
    }
    auto network = address.to_v6().to_bytes();
    std::fill(network.begin() + 8, network.end(), 0);
    return lt::address_v6(network).to_string() + "/64";
}

void Wire::send(ByteView bytes) {
    if (!bytes.empty() && is_open()) {
        connection_.send_buffer(reinterpret_cast<char const*>(bytes.data()), static_cast<int>(bytes.size()));
    }
}

void Wire::send_extended(std::uint8_t id, ByteView body) {
    send(extended_message(id, body));
}

void Wire::send_frame(ByteView frame) {
    if (speaks_quid()) {
        send_extended(extension_id_, frame);
    }
}

void Wire::send_frame(ByteView head, MutableByteView tail, std::shared_ptr<void const> owner) {
    if (!speaks_quid() || !is_open()) {
        return;
    }
    auto const start = std::make_shared<Bytes>(extended_message(extension_id_, head, tail.size()));
    for (auto const& part : {LentBytes{start, *start}, LentBytes{std::move(owner), tail.first(tail.size() - 1)}}) {
        if (part.size() > 0) {
            connection_.native_handle()->append_send_buffer(part, static_cast<int>(part.size()));
        }
    }
    // Only a copy makes libtorrent start sending.
    send(tail.last(1));
}

void Wire::send_withdrawal(int piece) {
    if (withdrawal_id_ != 0) {
        Writer out;
        out.write(std::int32_t{piece});
        send_extended(withdrawal_id_, std::move(out).take());
    }
}

void Wire::send_client_name(std::string_view name) {
    constexpr std::uint8_t handshake = 0;
    send_extended(handshake, as_bytes(fmt::format("d1:v{}:{}e", name.size(), name)));
}

void Wire::send_plain(std::uint8_t type, std::initializer_list<int> numbers) {
    Writer out;
    out.write(static_cast<std::uint32_t>(1 + 4 * numbers.size()), type);
    for (std::int32_t const number : numbers) {
        out.write(number);
    }
    send(std::move(out).take());
}

std::size_t Wire::unsent_bytes() const {
    // get_peer_info would copy and count the peer's whole bitfield.
    return is_open() ? connection_.native_handle()->send_buffer_size() : 0;
}

void Wire::send_without_delay() {
    lt::error_code ignored;
    connection_.native_handle()->get_socket().set_option(lt::tcp::no_delay(true), ignored);
}

void Wire::set_highest_rank(bool is_highest) {
    constexpr auto highest = std::numeric_limits<std::uint32_t>::max();
    auto* const peer = is_open() ? connection_.native_handle()->peer_info_struct() : nullptr;
    if (peer != nullptr && (is_highest || peer->peer_rank == highest)) {
        // libtorrent works out a rank of zero anew.
        peer->peer_rank = is_highest ? highest : 0;
    }
}

bool Wire::set_speaks_v2(bool speaks) {
    auto const connection = connection_.native_handle();
    auto* const peer = connection ? connection->peer_info_struct() : nullptr;
    bool const spoke = peer != nullptr && peer->protocol_v2;
    if (peer != nullptr) {
        peer->protocol_v2 = speaks;
    }
    return spoke;
}

} // namespace quid::p2p
