#pragma once

#include "quid/cashlib/exchange/services.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace quid::p2p {

/// The threads that keep proofs, stores and hashing off libtorrent's network thread: one for each ordered lane, a few
/// for the arbiter, and one a core for bulk data. A lane's threads start with its first job.
class Workers final : public Jobs {
public:
    /// With `one_for_each_job` no job waits for another, and a lane keeps no order.
    enum class Threads { by_lane, one_for_each_job };

    /// `complete` is called on a worker, and must pass its argument to the trading thread.
    explicit Workers(std::function<void(Completion)> complete, Threads threads = Threads::by_lane)
        : complete_(std::move(complete)), threads_(threads) {}
    ~Workers() override { stop(); }

    void submit(Lane lane, std::function<Completion()> job) override;
    /// Runs the store jobs that are queued, drops all others, and waits for the threads.
    void stop();

private:
    struct Queue {
        std::deque<std::function<Completion()>> jobs;
        std::condition_variable wakeup;
        std::vector<std::thread> threads;
        std::size_t running = 0;
    };

    void work(Lane lane);

    std::function<void(Completion)> complete_;
    Threads threads_;
    std::mutex mutex_;
    std::map<Lane, Queue> queues_;
    bool stopping_ = false;
};

} // namespace quid::p2p
