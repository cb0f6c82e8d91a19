#pragma once

#include "quid/cashlib/values.hpp"
#include "quid/tests/harness/daemon.hpp"

#include "quid/tests/harness/raw_peer.hpp"

namespace quid::test {

constexpr auto our_dialect = "4:quidd6:newesti2e6:oldesti2ee";

/// A peer that speaks Quid's extension as the test tells it to.
class OtherQuid {
public:
    /// `dialect` is the bencoded entry of its handshake, if it has one.
    OtherQuid(Daemon const& daemon, std::string const& dialect, bool is_seed, char const* from = "127.0.0.1")
        : peer_(daemon.peer_port(), daemon.field(1, "hashString"), true, from) {
        peer_.send(is_seed ? have_all : have_none);
        peer_.send(extended, as_bytes(std::string(1, '\0') + "d1:md4:quidi9ee" + dialect + "e"));
    }

    void send(Bytes frame) {
        frame.insert(frame.begin(), daemons_extension);
        peer_.send(extended, frame);
    }

    /// The next frame of Quid's extension. Empty if none comes.
    Bytes receive() {
        while (auto const message = peer_.receive(patience)) {
            if (message->type == extended && message->payload.front() == 0) {
                handshake = as_text(message->payload);
            } else if (message->type == extended && message->payload.front() == 9) {
                return {message->payload.begin() + 1, message->payload.end()};
            }
        }
        return {};
    }

    std::string handshake;

private:
    static constexpr std::uint8_t have_all = 14;
    static constexpr std::uint8_t have_none = 15;
    static constexpr std::uint8_t extended = 20;
    static constexpr std::uint8_t daemons_extension = 81;

    RawPeer peer_;
};

[[nodiscard]] inline CommunityId community_of(Daemon const& member) {
    CommunityId id;
    std::ranges::copy(or_throw(from_hex(member.call("wallet-get").at("community").get<std::string>())),
                      id.bytes.begin());
    return id;
}

} // namespace quid::test
