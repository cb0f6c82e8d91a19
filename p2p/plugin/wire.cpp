#include "quid/p2p/plugin/wire.hpp"

#include "quid/base/codec.hpp"

namespace quid::p2p {

void Wire::send(ByteView bytes) {
    if (!bytes.empty() && is_open()) {
        connection_.send_buffer(reinterpret_cast<char const*>(bytes.data()), static_cast<int>(bytes.size()));
    }
}

void Wire::send_frame(ByteView head, ByteView tail) {
    constexpr std::uint8_t extended_message = 20;
    if (speaks_quid()) {
        Writer out;
        out.write(static_cast<std::uint32_t>(2 + head.size() + tail.size()), extended_message, extension_id_);
        out.append(head);
        send(std::move(out).take());
        send(tail);
    }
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
    if (!is_open()) {
        return 0;
    }
    lt::peer_info info;
    connection_.get_peer_info(info);
    return info.used_send_buffer;
}

void Wire::send_without_delay() {
    lt::error_code ignored;
    connection_.native_handle()->get_socket().set_option(lt::tcp::no_delay(true), ignored);
}

} // namespace quid::p2p
