// The threads that wait for data drives. Each drive has its own, so that a slow one holds up nothing else.
#pragma once

#include "quid/base/files.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <thread>

namespace quid::node {

/// What a job may overlap with in its torrent's queue. Jobs start in the order in which they were given.
enum class JobKind {
    /// Starts once all earlier writes have ended.
    read,
    /// The same. So writes run one at a time.
    write,
    /// Overlaps with nothing.
    alone,
};

class Drive {
public:
    /// One torrent's jobs.
    class Queue;

    Drive() = default;
    /// Finishes the jobs that it was given.
    ~Drive();

    [[nodiscard]] static std::shared_ptr<Queue> make_queue();
    /// A queue must be idle before it is used with another drive. The job must not throw.
    void run(std::shared_ptr<Queue> const& queue, JobKind kind, std::function<void()> job);

    struct OpenFile {
        void const* user = nullptr;
        int file = 0;
        bool is_writable = false;
        std::shared_ptr<Descriptor const> descriptor;
    };
    /// Null unless it is among the few that were used last.
    [[nodiscard]] std::shared_ptr<Descriptor const> find_open(void const* user, int file, bool writable);
    void keep_open(OpenFile file);
    /// Returns the files that were open.
    std::vector<int> close_all(void const* user);

private:
    void work();
    void offer(std::shared_ptr<Queue> const& queue);

    std::mutex mutex_;
    std::condition_variable has_work_;
    std::deque<std::shared_ptr<Queue>> ready_;
    std::vector<std::thread> threads_;
    std::size_t free_threads_ = 0;
    bool is_stopping_ = false;

    std::mutex open_mutex_;
    std::list<OpenFile> open_;
};

/// A torrent's queue on the drive that its folder is on.
struct DriveQueue {
    Drive* drive = nullptr;
    std::shared_ptr<Drive::Queue> queue;

    void run(JobKind kind, std::function<void()> job) const { drive->run(queue, kind, std::move(job)); }
};

} // namespace quid::node
