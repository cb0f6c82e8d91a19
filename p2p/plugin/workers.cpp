#include "quid/p2p/plugin/workers.hpp"

namespace quid::p2p {
namespace {

std::size_t threads_of(Lane lane) {
    switch (lane) {
    case Lane::store:
    case Lane::proofs:
        break;
    case Lane::arbiter:
        // A request that runs into its timeout must not hold up the next resolve.
        return 4;
    case Lane::evidence:
        // Each holds a piece in memory, and they share one link.
        return 2;
    case Lane::bulk:
        // More than a few hashing threads would only outrun the disk.
        return std::clamp(std::thread::hardware_concurrency(), 2U, 8U);
    }
    return 1;
}

} // namespace

void Workers::submit(Lane lane, std::function<Completion()> job) {
    std::scoped_lock const lock(mutex_);
    if (stopping_) {
        return;
    }
    auto& queue = queues_[lane];
    auto const wanted = threads_ == Threads::by_lane ? threads_of(lane) : queue.running + queue.jobs.size() + 1;
    while (queue.threads.size() < wanted) {
        queue.threads.emplace_back([this, lane] { work(lane); });
    }
    queue.jobs.push_back(std::move(job));
    queue.wakeup.notify_one();
}

void Workers::work(Lane lane) {
    std::unique_lock lock(mutex_);
    auto& queue = queues_.at(lane);
    while (true) {
        queue.wakeup.wait(lock, [&] { return stopping_ || !queue.jobs.empty(); });
        if (stopping_ && (lane != Lane::store || queue.jobs.empty())) {
            return;
        }
        auto job = std::move(queue.jobs.front());
        queue.jobs.pop_front();
        ++queue.running;
        lock.unlock();
        auto completion = std::exchange(job, nullptr)();
        complete_(std::move(completion));
        lock.lock();
        --queue.running;
    }
}

void Workers::stop() {
    {
        std::scoped_lock const lock(mutex_);
        stopping_ = true;
    }
    for (auto& [lane, queue] : queues_) {
        queue.wakeup.notify_all();
        std::ranges::for_each(std::exchange(queue.threads, {}), &std::thread::join);
        queue.jobs.clear();
    }
}

} // namespace quid::p2p
