#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <fstream>
#include <set>
#include <string>

namespace quid::test {

/// The sockets that are connected to a port on 127.0.0.1, and that their owners have not closed.
inline std::set<std::string> clients_of(std::uint16_t port) {
    constexpr std::string_view established = "01";
    auto const server = fmt::format("0100007F:{:04X}", port);
    std::set<std::string> clients;
    std::ifstream table("/proc/net/tcp");
    for (std::string row, local, remote, state; table >> row >> local >> remote >> state; std::getline(table, row)) {
        if (remote == server && state == established) {
            clients.insert(local);
        }
    }
    return clients;
}

} // namespace quid::test
