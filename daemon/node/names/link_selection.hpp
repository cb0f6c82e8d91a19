// The files that a magnet link selects with "so=" (BEP 53).
#pragma once

#include "quid/daemon/node/torrents/record.hpp"

namespace quid::node {

/// The numbers in lists such as "0,2,4-6", in order and each once. They count from 0, and pass over padding files.
[[nodiscard]] Result<std::vector<std::int32_t>> parse_link_selection(std::string_view escaped);
/// A choice for each of the files that users see. With no selection it is empty, which means all.
[[nodiscard]] std::vector<FileChoice> choices_of_link(std::span<std::int32_t const> selected, std::size_t file_count);

} // namespace quid::node
