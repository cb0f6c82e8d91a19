// The files that a daemon's folder must hold once a daemon has run in it.
#pragma once

#include "quid/base/result.hpp"

#include <filesystem>

namespace quid::store {
struct Schema;
}

namespace quid::cli {

struct DaemonStore {
    char const* file;
    store::Schema const& schema;
};

extern DaemonStore const wallet_store;
extern DaemonStore const trade_store;
extern DaemonStore const torrent_store;

[[nodiscard]] std::filesystem::path settings_file_in(std::filesystem::path const& folder);
/// Whether a daemon has got through its first start there. Any one of its stores shows that.
[[nodiscard]] bool has_been_used(std::filesystem::path const& folder);
[[nodiscard]] bool is_missing_or_empty(std::filesystem::path const& file);

/// Makes the stores and the settings of a new folder, which the caller has claimed. In a used one it makes nothing, and
/// names a file that is missing, empty or damaged.
[[nodiscard]] Result<> prepare_daemon_folder(std::filesystem::path const& folder);

} // namespace quid::cli
