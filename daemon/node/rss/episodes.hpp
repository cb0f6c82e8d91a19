#pragma once

#include <string>
#include <vector>

namespace quid::node::rss {

/// The episodes that a title holds, each as a text that is the same for every release of it. It reads S01E02,
/// S01E02E03, S01E02-E04, 1x02, 2026.01.15, "Series - 12", and S01 for a whole season. Stores keep these texts.
[[nodiscard]] std::vector<std::string> episodes_in(std::string_view title);

} // namespace quid::node::rss
