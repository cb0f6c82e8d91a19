#include "quid/daemon/http/turns.hpp"

#include <algorithm>

namespace quid::http {

void Turns::add(std::string const& address, Job job) {
    auto const known = std::ranges::find(waiting_, address, &Address::name);
    auto& lines = (known == waiting_.end() ? waiting_.emplace_back(Address{address}) : *known).lines;
    auto const line = std::ranges::find_if(lines, [&](Line const& each) { return each.front().line == job.line; });
    (line == lines.end() ? lines.emplace_back() : *line).push_back(std::move(job));
    start_what_can();
}

void Turns::finish(std::string const& line) {
    running_.erase(running_.find(line));
    start_what_can();
}

void Turns::withdraw(void const* owner) {
    for (auto& address : waiting_) {
        for (auto& line : address.lines) {
            line.remove_if([&](Job const& job) { return job.owner == owner; });
        }
        address.lines.remove_if([](Line const& line) { return line.empty(); });
    }
    waiting_.remove_if([](Address const& address) { return address.lines.empty(); });
}

std::size_t Turns::waiting(std::string const& address, std::string const& line) const {
    auto const known = std::ranges::find(waiting_, address, &Address::name);
    if (known == waiting_.end()) {
        return 0;
    }
    auto const jobs = std::ranges::find_if(known->lines, [&](Line const& each) { return each.front().line == line; });
    return jobs == known->lines.end() ? 0 : jobs->size();
}

std::optional<Turns::Job> Turns::take_next() {
    for (auto address = waiting_.begin(); address != waiting_.end(); ++address) {
        auto& lines = address->lines;
        auto const line = std::ranges::find_if(lines, [&](Line const& each) {
            return per_line_ == PerLine::any_number || !running_.contains(each.front().line);
        });
        if (line == lines.end()) {
            continue;
        }
        auto job = std::move(line->front());
        line->pop_front();
        if (line->empty()) {
            lines.erase(line);
        } else {
            lines.splice(lines.end(), lines, line);
        }
        if (lines.empty()) {
            waiting_.erase(address);
        } else {
            waiting_.splice(waiting_.end(), waiting_, address);
        }
        return job;
    }
    return std::nullopt;
}

void Turns::start_what_can() {
    while (std::ssize(running_) < workers_) {
        auto const job = take_next();
        if (!job) {
            return;
        }
        running_.insert(job->line);
        job->start();
    }
}

} // namespace quid::http
