#pragma once

#include "quid/p2p/plugin/chronicle.hpp"
#include "quid/p2p/plugin/running_clock.hpp"
#include "quid/p2p/plugin/spools.hpp"
#include "quid/p2p/plugin/workers.hpp"
#include "quid/p2p/trader/market.hpp"

namespace boost::asio {
class io_context;
}

namespace quid::p2p {

/// libtorrent's network thread as trading uses it: runs tasks there, and holds what the extensions of all torrents and
/// peers share. Only `post` may be called from elsewhere.
/// libtorrent may keep extensions after trading has stopped, and they then only guard.
class TradingThread : public std::enable_shared_from_this<TradingThread> {
public:
    /// It is given the time by the `running_clock`.
    using Task = std::function<void(Instant)>;

    TradingThread(boost::asio::io_context& context, std::filesystem::path const& spool_folder, LogSink log);

    /// Runs the task on the network thread, outside any call from libtorrent, unless trading has stopped by then.
    void post(Task task);
    void post_after(Duration delay, Task task);
    /// The same at once, for a caller that is there already.
    void run(Task const& task);
    /// The same for a task of an object that may be gone by then.
    template <class Owner, class Step>
    [[nodiscard]] static auto while_alive(Owner* owner, Step step) {
        return [weak = owner->weak_from_this(), step = std::move(step)](auto&&... arguments) mutable {
            if (auto const alive = weak.lock()) {
                step(std::forward<decltype(arguments)>(arguments)...);
            }
        };
    }

    Chronicle chronicle;
    Workers workers;
    /// Apart, so that no contract waits for a torrent's disk.
    Workers flushing;
    Spools spools;
    /// Both are set on joining.
    std::optional<CommunityId> community;
    std::optional<Market> market;
    /// Called as a peer connects to any torrent.
    std::function<void()> on_company;
    bool awaits_wallet = false;
    bool has_stopped = false;

private:
    boost::asio::io_context& context_;
};

} // namespace quid::p2p
