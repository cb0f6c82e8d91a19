// The request for the latest lines of the daemon's log.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

enum class LogLevel { debug, info, warning, error, unknown };

constexpr auto names_of(LogLevel /*any*/) {
    using enum LogLevel;
    return std::to_array<Named<LogLevel>>({{debug, "debug"}, {info, "info"}, {warning, "warning"}, {error, "error"}});
}

/// The daemon keeps no more.
constexpr std::int64_t max_log_lines = 5000;

struct LogLine {
    std::int64_t number = 0;
    UnixTime time = 0;
    LogLevel level = LogLevel::info;
    /// One line, without control characters.
    std::string text;

    bool operator==(LogLine const&) const = default;

    static constexpr void keys(auto& key) {
        key("number", &LogLine::number);
        key("time", &LogLine::time);
        key("level", &LogLine::level);
        key("text", &LogLine::text);
    }
};

struct LogLines {
    /// The oldest first.
    std::vector<LogLine> lines;
    /// The next request's `after`. It stays good when the daemon starts again.
    std::int64_t last = 0;

    static constexpr void keys(auto& key) {
        key("lines", &LogLines::lines);
        key("last", &LogLines::last);
    }
};

struct GetLog {
    static constexpr Method<LogLines> method{"log-get", Reading::question};
    std::int64_t after = 0;
    /// Lines of this level, and graver ones. The setting `log-level` decides which there are.
    LogLevel level = LogLevel::debug;
    /// Of more lines, the latest are given.
    std::int64_t limit = max_log_lines;

    static constexpr void keys(auto& key) {
        key("after", &GetLog::after, Rule{.most = std::int64_t{1} << 53});
        key("level", &GetLog::level);
        key("limit", &GetLog::limit, Rule{0, max_log_lines});
    }
};

} // namespace quid::api
