#pragma once

#include "quid/daemon/tracker/member/line.hpp"

#include <condition_variable>
#include <thread>

namespace quid::tracker {

/// Keeps a daemon's copy of the census, and reads its changes when somebody wants it. Safe to share between threads.
class CensusReader {
public:
    explicit CensusReader(Outfit& outfit);

    /// See Client.
    [[nodiscard]] std::shared_ptr<Census const> get(Duration max_age, Duration longest_wait);
    void stop();

private:
    void run(std::stop_token const& stop);
    [[nodiscard]] Result<std::shared_ptr<Census const>> read(std::shared_ptr<Census const> known,
                                                             std::stop_token const& stop);

    Outfit& outfit_;
    std::optional<Line> line_;
    Bookmark bookmark_;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::shared_ptr<Census const> census_;
    /// When the read that gave the copy began.
    Moment as_of_;
    bool is_wanted_ = false;
    bool is_stopped_ = false;
    std::uint64_t failures_ = 0;
    /// Set from a failure until a read works.
    std::optional<Moment> next_try_;
    std::jthread thread_;
};

} // namespace quid::tracker
