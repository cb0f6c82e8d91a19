#pragma once

#include <functional>
#include <list>
#include <optional>
#include <set>
#include <string>

namespace quid::http {

/// Decides which waiting job gets the next free worker. Addresses take turns, and so do the lines within an address.
/// However many jobs wait elsewhere, the first in its line waits for at most one from each.
class Turns {
public:
    struct Job {
        /// Tells it from all other jobs.
        void const* owner = nullptr;
        std::string line;
        std::function<void()> start;
    };

    enum class PerLine { any_number, one_at_a_time };

    /// With `one_at_a_time`, the lines of one name count as one, whatever their addresses.
    Turns(int workers, PerLine per_line) : workers_(workers), per_line_(per_line) {}

    /// Starts the job now, or within a later call.
    void add(std::string const& address, Job job);
    /// For each job that was started.
    void finish(std::string const& line);
    /// Drops a job, unless it has been started.
    void withdraw(void const* owner);
    [[nodiscard]] std::size_t waiting(std::string const& address, std::string const& line) const;

private:
    using Line = std::list<Job>;
    struct Address {
        std::string name;
        std::list<Line> lines;
    };

    [[nodiscard]] std::optional<Job> take_next();
    void start_what_can();

    int workers_;
    PerLine per_line_;
    /// The next in turn comes first. No address and no line is empty.
    std::list<Address> waiting_;
    std::multiset<std::string> running_;
};

} // namespace quid::http
