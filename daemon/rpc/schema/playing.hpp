// The request for an address from which a player can read a torrent's file, also while it downloads.
#pragma once

#include "quid/daemon/rpc/schema/torrents.hpp"

namespace quid::api {

struct FileLink {
    /// To be put after the control API's scheme, host and port. It opens this one file, and needs no password.
    std::string path;
    /// The file's index, name and media type.
    std::int64_t file = 0;
    std::string name;
    std::string type;
    /// A sentence for the user, if the missing pieces will not come: the torrent is paused, or the file is not wanted.
    std::optional<std::string> notice;

    static constexpr void keys(auto& key) {
        key("path", &FileLink::path);
        key("file", &FileLink::file);
        key("name", &FileLink::name);
        key("type", &FileLink::type);
        key("notice", &FileLink::notice);
    }
};

struct GetFileLink {
    static constexpr Method<FileLink> method{"torrent-file-link", Reading::question};
    /// Exactly one.
    Selection torrents;
    /// Without one, the largest video or sound file, or else the largest file.
    std::optional<std::int64_t> file;

    static constexpr void keys(auto& key) {
        key.merge(&GetFileLink::torrents);
        key("file", &GetFileLink::file);
    }
};

} // namespace quid::api
