#pragma once

#include <span>
#include <string_view>

namespace quid::web {

struct PageFile {
    std::string_view name;
    std::string_view contents;
};

/// The bundled page, which the build embeds.
[[nodiscard]] std::span<PageFile const> page_files();

} // namespace quid::web
