#include "quid/p2p/plugin/wire.hpp"

#include "quid/base/codec.hpp"

#include <fmt/format.h>
#include <libtorrent/torrent_peer.hpp>

namespace quid::p2p {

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

void Wire::send_extended(std::uint8_t id, ByteView head, ByteView tail) {
    constexpr std::uint8_t extended_message = 20;
    Writer out;
    out.write(static_cast<std::uint32_t>(2 + head.size() + tail.size()), extended_message, id);
    out.append(head);
    send(std::move(out).take());
    send(tail);
}

void Wire::send_frame(ByteView head, ByteView tail) {
    if (speaks_quid()) {
        send_extended(extension_id_, head, tail);
    }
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

} // namespace quid::p2p
