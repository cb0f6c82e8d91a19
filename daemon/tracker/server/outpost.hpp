#pragma once

#include "quid/daemon/http/url.hpp"
#include "quid/daemon/tracker/address.hpp"

#include <functional>

namespace quid::tracker {

/// A tracker's sockets beside HTTPS, and the thread that serves them: the UDP port, and the probes.
class Outpost {
public:
    /// Both run on the outpost's thread.
    struct Duties {
        /// Returns the reply, or nothing.
        std::function<Bytes(Socket const& source, ByteView packet)> answer_packet;
        std::function<void()> each_second;
    };

    /// It goes on without a UDP port that cannot be had.
    Outpost(http::Endpoint const& listen, Duties duties);
    ~Outpost();

    /// Why it has no UDP port, or nothing.
    [[nodiscard]] std::string const& udp_problem() const;
    /// Connects and hangs up. Nobody learns what came of it. Call it from any thread.
    void probe(Socket const& target);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace quid::tracker
