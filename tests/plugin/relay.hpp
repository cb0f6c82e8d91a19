#pragma once

#include "quid/base/files.hpp"
#include "quid/tests/harness/daemon.hpp"

#include <atomic>
#include <list>
#include <thread>

namespace quid::test {

/// Leads to a daemon's peer port by way of another loopback address, which both sides take for the other's.
class Relay {
public:
    /// Bytes take `delay` in each direction.
    Relay(Daemon const& target, char const* address, Duration delay = {});

    /// For --peer.
    [[nodiscard]] std::string peer() const { return peer_; }
    /// How many connections have carried a piece's worth of bytes from the target.
    [[nodiscard]] int used_connections() const { return used_connections_; }

private:
    void serve(std::stop_token const& stop);
    void carry(Descriptor const& from, Descriptor const& to, bool counts, std::stop_token const& stop);

    std::uint16_t target_port_;
    std::uint32_t address_;
    Duration delay_;
    Descriptor listener_;
    std::string peer_;
    std::atomic<int> used_connections_ = 0;
    std::jthread serving_;
};

} // namespace quid::test
