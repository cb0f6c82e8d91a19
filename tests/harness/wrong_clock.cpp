#include "quid/tests/harness/wrong_clock.hpp"

namespace quid::test {

CommandLine with_clock_ahead(std::string const& offset, std::string const& library) {
    // The dynamic linker fills in $LIB.
    return {"env",
            std::string("LD_PRELOAD=") + QUID_TRUE_TIMERS + " /usr/$LIB/faketime/libfaketimeMT.so.1 " + library,
            "ASAN_OPTIONS=verify_asan_link_order=0",
            "FAKETIME_DONT_FAKE_MONOTONIC=1",
            "FAKETIME_FORCE_MONOTONIC_FIX=0",
            "NO_FAKE_STAT=1",
            "FAKETIME=" + offset};
}

CommandLine with_clock_in(std::filesystem::path const& file) {
    auto command = with_clock_ahead("");
    command.back() = "FAKETIME_TIMESTAMP_FILE=" + file.string();
    command.emplace_back("FAKETIME_CACHE_DURATION=1");
    return command;
}

} // namespace quid::test
