#pragma once

#include "quid/base/time.hpp"
#include "quid/cashlib/values.hpp"

#include <map>
#include <mutex>

namespace quid::store {
class Database;
}

namespace quid::node {

/// Tells what was earned lately, from running totals that it is shown now and then. It keeps one total for each 168th
/// of the window, which is an hour of a week. Any thread may read it while one calls `note`.
class Takings {
public:
    /// The numbers are stored.
    enum class Series : std::uint8_t { torrents_by_date, choices_by_run_time };
    using Totals = std::map<std::int64_t, Credits>;

    Takings(store::Database& database, Series series);

    /// Whether nothing was ever noted, or nobody has earned.
    [[nodiscard]] bool is_empty() const;
    /// Forgets the earners that are left out.
    void note(Totals const& totals, Duration now, Duration window);
    /// How much of today's `total` came within the window.
    [[nodiscard]] Credits lately(std::int64_t earner, Credits total, Duration now, Duration window) const;

private:
    /// The total at the end of the step that begins at each time.
    using Marks = std::map<Duration, Credits>;

    [[nodiscard]] static Marks with_total(Marks marks, Credits total, Duration now, Duration window);

    store::Database& database_;
    Series series_;
    mutable std::mutex mutex_;
    std::map<std::int64_t, Marks> marks_;
};

} // namespace quid::node
