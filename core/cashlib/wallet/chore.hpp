// When one kind of a wallet's work is due, and how it last went. Each fails, and is tried again, on its own.
#pragma once

#include "quid/base/result.hpp"
#include "quid/base/time.hpp"

#include <functional>

namespace quid::wallet {

class Chore {
public:
    [[nodiscard]] bool is_due(Instant now) const { return now >= due_; }
    [[nodiscard]] Instant due() const { return due_; }
    void set_due(Instant due) { due_ = due; }
    /// Unless it waits to be tried again.
    void hasten(Instant now) { due_ = failures_ == 0 ? std::min(due_, now) : due_; }
    /// Its owner asks for it, so it is due at once, even if it had stopped.
    void wake() {
        due_ = Instant::min();
        own_errors_ = 0;
    }

    /// Runs the work, which may throw. After a failure the chore is due again within `longest_pause`. An error of our
    /// own will come again, so after a few of those the work is no longer run.
    bool run(Instant now, Duration longest_pause, std::function<Result<>()> const& work);
    /// In a row.
    [[nodiscard]] unsigned failures() const { return failures_; }
    /// What to tell the user. Empty if the last run went well.
    [[nodiscard]] std::string const& problem() const { return problem_; }

private:
    Instant due_ = Instant::min();
    unsigned failures_ = 0;
    unsigned own_errors_ = 0;
    std::string problem_;
};

constexpr Duration shortest_pause{250};

} // namespace quid::wallet
