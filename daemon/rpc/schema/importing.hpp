// The requests that bring torrents over from another client.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

enum class OtherClient { transmission, qbittorrent, unknown };

constexpr auto names_of(OtherClient /*any*/) {
    using enum OtherClient;
    return std::to_array<Named<OtherClient>>({{transmission, "transmission"}, {qbittorrent, "qbittorrent"}});
}

/// As its makers write it.
[[nodiscard]] constexpr std::string_view title_of(OtherClient client) {
    return client == OtherClient::transmission ? "Transmission" : "qBittorrent";
}

/// Where another client keeps its list of torrents, on the daemon's machine.
struct ImportSource {
    OtherClient client = OtherClient::transmission;
    std::string folder;

    static constexpr void keys(auto& key) {
        key("client", &ImportSource::client, mandatory);
        key("folder", &ImportSource::folder, mandatory);
    }
};

struct ImportSources {
    std::vector<ImportSource> sources;

    static constexpr void keys(auto& key) { key("sources", &ImportSources::sources); }
};

/// Looks in the usual places.
struct FindImports {
    static constexpr Method<ImportSources> method{"import-find", Reading::question};

    static constexpr void keys(auto& /*key*/) {}
};

struct ImportJob {
    std::int64_t number = 0;

    static constexpr void keys(auto& key) { key("job", &ImportJob::number, mandatory); }
};

struct StartImport {
    static constexpr Method<ImportJob> method{"import-start"};
    ImportSource source;
    /// Only reports what would happen.
    bool preview = false;
    /// Otherwise each torrent is paused or not as it was.
    bool paused = false;
    /// From a folder as the other client knew it, such as in its container, to the same folder here.
    std::map<std::string, std::string> folder_map;

    static constexpr void keys(auto& key) {
        key.merge(&StartImport::source);
        key("preview", &StartImport::preview);
        key("paused", &StartImport::paused);
        key("folderMap", &StartImport::folder_map);
    }
};

enum class ImportOutcome { added, duplicate, left_out, unknown };

constexpr auto names_of(ImportOutcome /*any*/) {
    using enum ImportOutcome;
    return std::to_array<Named<ImportOutcome>>({{added, "added"}, {duplicate, "duplicate"}, {left_out, "left-out"}});
}

struct ImportedTorrent {
    std::string name;
    /// Empty, as is the folder, if the torrent cannot be read.
    std::string hash;
    std::string folder;
    std::int64_t size = 0;
    std::vector<std::string> labels;
    ImportOutcome outcome = ImportOutcome::added;
    /// Why it is left out, or else what the user should know of it, such as that its data is missing. Often empty.
    std::string note;

    static constexpr void keys(auto& key) {
        key("name", &ImportedTorrent::name);
        key("hashString", &ImportedTorrent::hash);
        key("folder", &ImportedTorrent::folder);
        key("size", &ImportedTorrent::size);
        key("labels", &ImportedTorrent::labels);
        key("outcome", &ImportedTorrent::outcome);
        key("note", &ImportedTorrent::note);
    }
};

struct ImportStatus {
    double progress = 0;
    bool done = false;
    /// Once it is done, in the order of the other client's queue.
    std::vector<ImportedTorrent> torrents;
    /// Sentences for the user, such as that the other client is still running.
    std::vector<std::string> notices;

    static constexpr void keys(auto& key) {
        key("progress", &ImportStatus::progress);
        key("done", &ImportStatus::done);
        key("torrents", &ImportStatus::torrents);
        key("notices", &ImportStatus::notices);
    }
};

/// It fails if the job has.
struct GetImport {
    static constexpr Method<ImportStatus> method{"import-status", Reading::question};
    ImportJob job;

    static constexpr void keys(auto& key) { key.merge(&GetImport::job); }
};

/// The torrents that were added by then stay.
struct CancelImport {
    static constexpr Method<> method{"import-cancel"};
    ImportJob job;

    static constexpr void keys(auto& key) { key.merge(&CancelImport::job); }
};

} // namespace quid::api
