// settings.toml
#pragma once

#include "quid/daemon/node/settings/settings.hpp"

#include <filesystem>

namespace quid::node {

constexpr char const* settings_file_name = "settings.toml";

/// Reads the folder's file. A missing one is first written, with every setting explained and left at its default.
[[nodiscard]] Result<Settings> load_settings(std::filesystem::path const& folder);

/// Rewrites only the lines of the `changed` settings, so that the user's comments and other edits stay.
[[nodiscard]] Result<> save_settings(std::filesystem::path const& folder, Settings const& settings,
                                     std::span<Setting const* const> changed);

} // namespace quid::node
