// The latest lines of the log, for clients that cannot read the daemon's standard error.
#pragma once

#include "quid/daemon/rpc/schema/log.hpp"

#include <spdlog/sinks/base_sink.h>

#include <deque>
#include <mutex>

namespace quid::services {

class RecentLog final : public spdlog::sinks::base_sink<std::mutex> {
public:
    /// In bytes. A longer line is cut.
    static constexpr std::size_t longest_line = 2000;

    [[nodiscard]] api::LogLines lines(api::GetLog const& request);

private:
    void sink_it_(spdlog::details::log_msg const& message) override;
    void flush_() override {}

    std::deque<api::LogLine> lines_;
    /// Numbers count on from the time of the start, so that a client's place in an earlier run lies before them all.
    std::int64_t last_ = wall_clock().time_since_epoch().count();
};

} // namespace quid::services
