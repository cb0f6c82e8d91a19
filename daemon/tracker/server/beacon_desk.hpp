// The little of BEP 15 that a beacon needs. It tells of no peer.
#pragma once

#include "quid/daemon/tracker/messages.hpp"
#include "quid/daemon/tracker/pacing.hpp"

#include <functional>

namespace quid::tracker {

class BeaconDesk {
public:
    /// Says whether the beacon is known. Its source is proven if it has a connection id that was sent there.
    using Listener = std::function<bool(BeaconId const& beacon, Socket const& source, bool source_is_proven)>;

    explicit BeaconDesk(Listener listener);

    /// Empty if nothing is to be sent. It is never longer than the packet, so a forged source gains nothing.
    [[nodiscard]] Bytes answer(Moment now, Socket const& source, ByteView packet) const;

private:
    [[nodiscard]] std::uint64_t connection_id(Moment time, Address const& address) const;

    Listener listener_;
    FixedSecret<struct ConnectionKeyTag> key_;
};

} // namespace quid::tracker
