#include "quid/daemon/node/seedbox/takings.hpp"

#include "quid/store/database.hpp"

namespace quid::node {
namespace {

Duration step_of_takings(Duration window) {
    constexpr int steps = 168;
    return std::max(window / steps, Duration(1));
}

} // namespace

Takings::Takings(store::Database& database, Series series) : database_(database), series_(series) {
    database_.for_each(
        "SELECT earner, time, total FROM takings WHERE series = ?",
        [&](store::Row const& row) { marks_[row.get<std::int64_t>(0)][row.get<Duration>(1)] = row.get<Credits>(2); },
        series_);
}

bool Takings::is_empty() const {
    std::scoped_lock const lock(mutex_);
    return marks_.empty();
}

Takings::Marks Takings::with_total(Marks marks, Credits total, Duration now, Duration window) {
    auto const step = step_of_takings(window);
    // After the clock was set back, what seems to lie ahead counts as earned now.
    marks.erase(marks.upper_bound(now), marks.end());
    std::erase_if(marks, [&](auto const& mark) { return mark.second > total; });
    if (marks.empty() || marks.rbegin()->second != total) {
        marks.erase(marks.lower_bound(now - now % step), marks.end());
        marks[now - now % step] = total;
    }
    while (marks.size() > 1 && std::next(marks.begin())->first <= now - window - step) {
        marks.erase(marks.begin());
    }
    return marks;
}

void Takings::note(Totals const& totals, Duration now, Duration window) {
    std::map<std::int64_t, Marks> changed;
    for (auto const& [earner, marks] : marks_) {
        auto const total = totals.find(earner);
        if (total == totals.end() || total->second == Credits{}) {
            changed[earner] = {};
        } else if (marks.rbegin()->second != total->second || marks.rbegin()->first > now) {
            changed[earner] = with_total(marks, total->second, now, window);
        }
    }
    for (auto const& [earner, total] : totals) {
        if (total > Credits{} && !marks_.contains(earner)) {
            changed[earner] = with_total({}, total, now, window);
        }
    }
    if (changed.empty()) {
        return;
    }
    database_.transact([&] {
        for (auto const& [earner, marks] : changed) {
            database_.execute("DELETE FROM takings WHERE series = ? AND earner = ?", series_, earner);
            for (auto const& [time, total] : marks) {
                database_.execute("INSERT INTO takings VALUES (?, ?, ?, ?)", series_, earner, time, total);
            }
        }
    });
    std::scoped_lock const lock(mutex_);
    for (auto& [earner, marks] : changed) {
        if (marks.empty()) {
            marks_.erase(earner);
        } else {
            marks_[earner] = std::move(marks);
        }
    }
}

Credits Takings::lately(std::int64_t earner, Credits total, Duration now, Duration window) const {
    std::scoped_lock const lock(mutex_);
    auto const found = marks_.find(earner);
    if (found == marks_.end()) {
        return total;
    }
    auto const within = found->second.upper_bound(now - window - step_of_takings(window));
    return within == found->second.begin() ? total : total - std::min(std::prev(within)->second, total);
}

} // namespace quid::node
