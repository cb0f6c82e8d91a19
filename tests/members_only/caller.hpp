#pragma once

#include "quid/base/random.hpp"
#include "quid/daemon/node/metadata/messages.hpp"
#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/raw_peer.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

namespace sealed = node::sealed_metadata;

/// A peer that asks a daemon's torrent for all that it can, and keeps all that it hears.
class Caller {
public:
    static constexpr std::uint8_t plain_id = 7;
    static constexpr std::uint8_t exchange_id = 8;
    static constexpr std::uint8_t sealed_id = 9;

    Caller(Daemon const& daemon, std::string const& hash) : peer_(connected(daemon, hash)) {
        constexpr std::uint8_t have_none = 15;
        peer_.send(have_none);
        send_extended(
            0, as_bytes(fmt::format("d1:md13:quid_metadatai9e11:ut_metadatai7e6:ut_pexi8ee1:pi{}ee", free_port())));
        handshake = next(0);
    }

    void send_extended(std::uint8_t id, ByteView body) {
        Bytes message{id};
        message.insert(message.end(), body.begin(), body.end());
        peer_.send(extended, message);
    }
    void send(sealed::Frame const& frame) { send_extended(sealed::extension_id, encode(frame)); }

    /// The next message under that id. Empty if none comes.
    std::string next(std::uint8_t id, Duration limit = patience) {
        while (auto const message = peer_.receive(limit)) {
            heard += as_text(message->payload);
            if (message->type == extended) {
                ids.insert(message->payload.front());
                if (message->payload.front() == id) {
                    return std::string(as_text(message->payload).substr(1));
                }
            }
        }
        return {};
    }
    sealed::Frame receive() { return must(decode<sealed::Frame>(as_bytes(next(sealed_id)))); }

    /// Until it is challenged.
    sealed::Challenge knock() {
        sealed::Frame frame;
        auto const is_challenged = [&] {
            send(sealed::Knock());
            frame = receive();
            return std::holds_alternative<sealed::Challenge>(frame);
        };
        REQUIRE(eventually(is_challenged));
        return std::get<sealed::Challenge>(frame);
    }

    /// What BEP 9's request for the first part is answered with.
    std::string ask_in_the_clear() {
        send_extended(2, as_bytes("d8:msg_typei0e5:piecei0ee"));
        return next(plain_id);
    }

    [[nodiscard]] bool is_closed() const { return peer_.is_closed(); }

    std::string handshake;
    std::string heard;
    /// Of the extended messages that have come.
    std::set<std::uint8_t> ids;

private:
    static constexpr std::uint8_t extended = 20;

    /// A torrent takes no peer while it is being checked.
    static RawPeer connected(Daemon const& daemon, std::string const& hash) {
        std::optional<RawPeer> peer;
        auto const connects = [&] {
            return attempt([&] {
                       peer.emplace(daemon.peer_port(), hash, true);
                       return Result<>();
                   })
                .has_value();
        };
        REQUIRE(eventually(connects));
        return std::move(*peer);
    }

    RawPeer peer_;
};

} // namespace quid::test
