// A fuzz target for each decoder. One must refuse any input or accept it, and never crash, throw or hang.
#pragma once

#include "quid/base/bytes.hpp"

#include <functional>
#include <map>

namespace quid::test {

struct FuzzTarget {
    /// Each of these is accepted, so that mutations start deep in the decoder.
    std::vector<Bytes> samples;
    /// True if the input was accepted.
    std::function<bool(ByteView)> run;
};

/// By name. A target is made on demand, since some found a community first.
using FuzzTargets = std::map<std::string, std::function<FuzzTarget()>>;

[[nodiscard]] FuzzTargets money_fuzz_targets();
[[nodiscard]] FuzzTarget session_fuzz_target();
[[nodiscard]] FuzzTargets text_fuzz_targets();

[[nodiscard]] inline FuzzTargets fuzz_targets() {
    auto targets = money_fuzz_targets();
    targets.merge(text_fuzz_targets());
    targets.emplace("session", session_fuzz_target);
    return targets;
}

} // namespace quid::test
