// What every command that runs a server needs.
#pragma once

#include "quid/base/result.hpp"

#include <memory>
#include <string_view>

namespace spdlog::sinks {
class sink;
}

namespace quid::cli {

/// Sends spdlog's output to stderr, one harmless line a message. The levels are debug, info, warning and error.
/// `copy` gets the same messages.
void start_logging(std::string const& level = "info", std::shared_ptr<spdlog::sinks::sink> const& copy = {});

/// libtorrent and the HTTP server fit their connections to this limit, whose default is 1024.
void allow_many_descriptors();

/// Call this before any thread starts. From then on SIGTERM and SIGINT only end `wait_for_stop`.
void catch_stop_signals();
void wait_for_stop();
/// Ends `wait_for_stop`, from any thread.
void request_stop();

} // namespace quid::cli
