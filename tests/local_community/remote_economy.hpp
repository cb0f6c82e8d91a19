#pragma once

#include "quid/daemon/services/links.hpp"
#include "quid/tests/cash_fixtures/economy.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {

/// Wallets in this process whose bank is a real server, for tests that need to see or steer their requests.
class RemoteEconomy : public Economy {
public:
    explicit RemoteEconomy(CommunityOptions const& options);

    Purser& add_remote_member(std::int64_t credit);
    /// Another `bank serve` on the same folder. It goes with this object.
    Process& add_server(std::uint16_t port, CommandLine const& launcher = {});
    /// Safe to call from several threads.
    [[nodiscard]] Result<Bytes> ask(std::uint16_t port, ByteView request);

    LocalCommunity community;

private:
    services::ServerLinks links_;
    std::list<Process> servers_;
};

} // namespace quid::test
