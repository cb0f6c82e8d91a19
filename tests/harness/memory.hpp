#pragma once

#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/process.hpp"

namespace quid::test {

/// In bytes, a figure of /proc/PID/status: "VmRSS", its peak "VmHWM", or "RssAnon", which leaves out mapped files.
[[nodiscard]] inline std::size_t memory_of(Process const& process, std::string const& figure) {
    auto const status = read_text("/proc/" + std::to_string(process.id()) + "/status");
    return std::stoul(status.substr(status.find(figure) + figure.size() + 1)) << 10U;
}

} // namespace quid::test
