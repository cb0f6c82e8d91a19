#include "quid/daemon/node/files/drive.hpp"

#include <algorithm>

namespace quid::node {
namespace {

constexpr std::size_t threads_per_drive = 16;
/// One torrent whose jobs hang leaves most threads to the others.
constexpr int jobs_per_torrent = 3;
constexpr std::size_t open_files_per_drive = 32;

} // namespace

/// Guarded by its drive's mutex.
class Drive::Queue {
public:
    struct Job {
        JobKind kind;
        std::function<void()> work;
    };

    [[nodiscard]] bool can_start() const {
        return !waiting.empty() && !is_held &&
               running < (waiting.front().kind == JobKind::alone ? 1 : jobs_per_torrent);
    }

    std::deque<Job> waiting;
    int running = 0;
    /// A job is running for which the next must wait.
    bool is_held = false;
    bool is_offered = false;
};

Drive::~Drive() {
    {
        std::scoped_lock const lock(mutex_);
        is_stopping_ = true;
    }
    has_work_.notify_all();
    std::ranges::for_each(threads_, &std::thread::join);
}

std::shared_ptr<Drive::Queue> Drive::make_queue() {
    return std::make_shared<Queue>();
}

void Drive::run(std::shared_ptr<Queue> const& queue, JobKind kind, std::function<void()> job) {
    std::scoped_lock const lock(mutex_);
    queue->waiting.push_back({kind, std::move(job)});
    offer(queue);
}

void Drive::offer(std::shared_ptr<Queue> const& queue) {
    if (queue->is_offered || !queue->can_start()) {
        return;
    }
    queue->is_offered = true;
    ready_.push_back(queue);
    if (ready_.size() > free_threads_ && threads_.size() < threads_per_drive && !is_stopping_) {
        ++free_threads_;
        threads_.emplace_back([this] { work(); });
    } else {
        has_work_.notify_one();
    }
}

void Drive::work() {
    std::unique_lock lock(mutex_);
    for (;;) {
        has_work_.wait(lock, [&] { return !ready_.empty() || is_stopping_; });
        if (ready_.empty()) {
            return;
        }
        auto const queue = std::move(ready_.front());
        ready_.pop_front();
        queue->is_offered = false;
        --free_threads_;
        while (queue->can_start() && !queue->is_offered) {
            auto job = std::move(queue->waiting.front());
            queue->waiting.pop_front();
            bool const holds = job.kind != JobKind::read;
            ++queue->running;
            queue->is_held = holds;
            offer(queue);

            lock.unlock();
            std::exchange(job.work, nullptr)();
            lock.lock();

            --queue->running;
            queue->is_held = queue->is_held && !holds;
            // Going on with this queue saves waking a thread for each block, but others get their turn.
            if (ready_.size() > free_threads_) {
                break;
            }
        }
        ++free_threads_;
        offer(queue);
    }
}

std::shared_ptr<Descriptor const> Drive::find_open(void const* user, int file, bool writable) {
    std::scoped_lock const lock(open_mutex_);
    auto const found = std::ranges::find_if(open_, [&](OpenFile const& each) {
        return each.user == user && each.file == file && (each.is_writable || !writable);
    });
    if (found == open_.end()) {
        return nullptr;
    }
    open_.splice(open_.begin(), open_, found);
    return found->descriptor;
}

void Drive::keep_open(OpenFile file) {
    std::list<OpenFile> closing; // after the lock is released, as closing may wait for the drive
    std::scoped_lock const lock(open_mutex_);
    open_.push_front(std::move(file));
    if (open_.size() > open_files_per_drive) {
        closing.splice(closing.end(), open_, std::prev(open_.end()));
    }
}

std::vector<int> Drive::close_all(void const* user) {
    std::list<OpenFile> closing;
    std::vector<int> files;
    std::scoped_lock const lock(open_mutex_);
    for (auto next = open_.begin(); next != open_.end();) {
        if (auto const each = next++; each->user == user) {
            files.push_back(each->file);
            closing.splice(closing.end(), open_, each);
        }
    }
    return files;
}

} // namespace quid::node
