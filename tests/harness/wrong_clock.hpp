// Starts of command lines, under which a program reads another date. Its other clocks and its files' dates stay true.
#pragma once

#include "quid/tests/support/process.hpp"

namespace quid::test {

/// The calendar is ahead by `offset`, such as "+2h" or "-30". `library` is preloaded too.
[[nodiscard]] CommandLine with_clock_ahead(std::string const& offset, std::string const& library = "");
/// The calendar is ahead by what the file says. A change takes effect within a second.
[[nodiscard]] CommandLine with_clock_in(std::filesystem::path const& file);

} // namespace quid::test
