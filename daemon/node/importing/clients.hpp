// Finding other clients on this machine.
#pragma once

#include "quid/daemon/rpc/schema/importing.hpp"

#include <filesystem>

namespace quid::node {

/// The folder that holds the client's list of torrents, or why `named` does not lead to one.
[[nodiscard]] Result<std::filesystem::path> client_folder(api::OtherClient client, std::filesystem::path const& named);
/// The usual places that hold a torrent, and that the daemon may read.
[[nodiscard]] std::vector<api::ImportSource> usual_import_sources();
/// Whether a process on this machine seems to be that client, working from that folder.
[[nodiscard]] bool is_client_running(api::OtherClient client, std::filesystem::path const& folder);

} // namespace quid::node
