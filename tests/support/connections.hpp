#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <fstream>
#include <set>
#include <string>

namespace quid::test {

/// Counts the TCP connections that are made to a port on 127.0.0.1. It sees one for a minute after it has ended.
class ConnectionCount {
public:
    explicit ConnectionCount(std::uint16_t port) : server_(fmt::format("0100007F:{:04X}", port)), earlier_(clients()) {}

    [[nodiscard]] std::size_t so_far() const {
        auto later = clients();
        std::erase_if(later, [&](std::string const& client) { return earlier_.contains(client); });
        return later.size();
    }

private:
    [[nodiscard]] std::set<std::string> clients() const {
        std::set<std::string> found;
        std::ifstream table("/proc/net/tcp");
        for (std::string row, local, remote; table >> row >> local >> remote; std::getline(table, row)) {
            if (remote == server_ || local == server_) {
                found.insert(remote == server_ ? local : remote);
            }
        }
        return found;
    }

    std::string server_;
    std::set<std::string> earlier_;
};

} // namespace quid::test
