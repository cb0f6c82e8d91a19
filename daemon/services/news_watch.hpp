#pragma once

#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/daemon/services/links.hpp"

#include <thread>

namespace quid::services {

/// Waits at a member's servers for news, and passes word of it to the wallet. Where that fails, as with an older
/// server, the wallet goes on asking. The links must be cancelled before it is destroyed.
class NewsWatch {
public:
    NewsWatch(wallet::Wallet& wallet, ServerLinks& links);

private:
    void watch(wallet::Publisher publisher, std::stop_token const& stop);
    /// Nothing for an arbiter that the bank's server speaks for.
    [[nodiscard]] std::optional<community::Server> server_of(wallet::Publisher publisher);
    /// Until it fails, or the server is no longer the one to ask. Returns whether it had answered.
    bool stay_at(wallet::Publisher publisher, community::Server const& server, std::stop_token const& stop);

    wallet::Wallet& wallet_;
    ServerLinks& links_;
    std::jthread at_bank_;
    std::jthread at_arbiter_;
};

} // namespace quid::services
