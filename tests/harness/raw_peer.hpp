#pragma once

#include "quid/base/files.hpp"

#include <chrono>
#include <optional>

namespace quid::test {

/// A BitTorrent peer written out by hand, which follows no rule that a test does not want it to.
class RawPeer {
public:
    struct Message {
        std::uint8_t type = 0;
        Bytes payload;
    };

    /// Connects on loopback and shakes hands. `extensions` announces the fast and the extension protocol.
    RawPeer(std::uint16_t port, std::string const& hex_info_hash, bool extensions, char const* from = "127.0.0.1");

    void send(std::uint8_t type, ByteView payload = {});
    void request(int piece, int start, int length);
    /// Nothing if none comes within the time, or the connection is closed.
    [[nodiscard]] std::optional<Message> receive(std::chrono::milliseconds limit);
    [[nodiscard]] bool is_closed() const { return is_closed_; }

private:
    bool read(MutableByteView buffer, std::chrono::milliseconds limit);

    Descriptor socket_;
    bool is_closed_ = false;
};

} // namespace quid::test
