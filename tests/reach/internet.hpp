// Networks of namespaces, from which no packet can leave. The program must run under `unshare -rnm`.
#pragma once

#include "quid/base/files.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {

/// A network namespace with a bridge, to which others are wired.
class Machine {
public:
    Machine();

    /// The calling thread and what it starts live here, until it enters another.
    void enter() const;
    /// Enters it, and runs `ip`.
    void ip(std::string_view words) const;
    /// Gives it the interface "uplink" on the other's bridge. Both addresses are in one /24.
    void plug_into(Machine const& hub, std::string const& address, std::string const& gateway) const;

private:
    Descriptor space_;
};

/// The bridge 203.0.113.0/24, with a community's server on it.
class Internet {
public:
    Internet();

    [[nodiscard]] Machine const& hub() const { return hub_; }
    [[nodiscard]] std::string invite(std::int64_t credit) const;

private:
    Machine hub_;
    std::optional<LocalCommunity> community_;
};

enum class NatPorts { preserved, changed };

/// It masquerades 192.168.1.0/24 as 203.0.113.NUMBER, forwards no port, and drops what nobody inside has asked for.
class HomeRouter : public Machine {
public:
    HomeRouter(Internet const& internet, int number, NatPorts ports = NatPorts::preserved);
};

/// A daemon that has joined, on a machine of its own. Only DHT, local discovery and port forwarding are switched off.
class Resident {
public:
    /// At 203.0.113.NUMBER.
    Resident(Internet const& internet, int number);
    /// At 192.168.1.NUMBER.
    Resident(Internet const& internet, HomeRouter const& router, int number);

    /// Enters its machine, so the call's arguments must not use another resident.
    MemberDaemon* operator->();
    void restart();
    /// Waits until session-stats has this `reach`.
    void await_reach(std::string const& reach);

private:
    void join(Internet const& internet);
    void start();

    Machine machine_;
    std::optional<MemberDaemon> daemon_;
};

} // namespace quid::test
