#include "quid/daemon/node/importing/clients.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/node/importing/former.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace quid::node {
namespace {

using api::OtherClient;

std::optional<std::filesystem::path> folder_of_client(OtherClient client, std::filesystem::path const& named) {
    return client == OtherClient::transmission ? transmission_folder(named) : qbittorrent_folder(named);
}

std::filesystem::path from_environment(char const* name, std::filesystem::path const& usual) {
    auto const* const value = secure_getenv(name);
    return value != nullptr && *value == '/' ? value : usual;
}

bool lists_torrents(std::filesystem::path const& folder) {
    return std::ranges::any_of(std::array{"torrents", "BT_backup", "torrents.db"}, [&](char const* name) {
        std::error_code unreadable;
        return !is_empty(folder / name, unreadable) && !unreadable;
    });
}

/// The texts in a process's "cmdline" or "environ".
std::vector<std::string> texts_of_process(std::filesystem::path const& file) {
    return split(as_text(read_file(file, 1 << 20).value_or(Bytes())), '\0');
}

/// The folders that a client was told to work from, or failing that, those that it would choose by.
std::vector<std::string> folders_of_process(std::filesystem::path const& process,
                                            std::vector<std::string> const& arguments) {
    std::vector<std::string> folders;
    auto const take_values = [&](std::vector<std::string> const& texts, std::initializer_list<std::string_view> names) {
        for (std::size_t at = 0; at < texts.size(); ++at) {
            auto const sign = texts[at].find('=');
            if (std::ranges::count(names, std::string_view(texts[at]).substr(0, sign)) == 0) {
                continue;
            }
            if (sign != std::string::npos) {
                folders.push_back(texts[at].substr(sign + 1));
            } else if (at + 1 < texts.size()) {
                folders.push_back(texts[at + 1]);
            }
        }
    };
    take_values(arguments, {"-g", "--config-dir", "--profile"});
    if (folders.empty()) {
        take_values(texts_of_process(process / "environ"),
                    {"TRANSMISSION_HOME", "QBT_PROFILE", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "HOME"});
    }
    return folders;
}

bool have_one_owner(std::filesystem::path const& one, std::filesystem::path const& other) {
    struct stat first{};
    struct stat second{};
    return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 && first.st_uid == second.st_uid;
}

bool works_from(std::filesystem::path const& process, std::vector<std::string> const& arguments,
                std::filesystem::path const& folder) {
    bool names_another = false;
    for (auto const& named : folders_of_process(process, arguments)) {
        std::error_code absent;
        // An absolute path replaces the working folder. The last way leads into a container.
        for (auto const& base :
             {process / "cwd" / named, process / "root" / std::filesystem::path(named).relative_path()}) {
            for (auto above = folder; above.has_relative_path(); above = above.parent_path()) {
                if (equivalent(base, above, absent)) {
                    return true;
                }
            }
            names_another |= exists(base, absent);
        }
    }
    // Another user's process may not show where it works.
    return !names_another && have_one_owner(process, folder);
}

} // namespace

Result<std::filesystem::path> client_folder(OtherClient client, std::filesystem::path const& named) {
    auto const tidy = (named / "").lexically_normal().parent_path();
    if (access(tidy.c_str(), R_OK) != 0) {
        return errno == EACCES ? fail("the daemon's user may not read {}: allow that, or import a copy", tidy.string())
                               : file_error("read", tidy);
    }
    if (auto folder = folder_of_client(client, tidy)) {
        return std::move(*folder);
    }
    bool const is_transmission = client == OtherClient::transmission;
    if (is_transmission && qbittorrent_folder(tidy)) {
        return fail("{} is a folder of qBittorrent, not of Transmission", tidy.string());
    }
    if (!is_transmission && transmission_folder(tidy)) {
        return fail("{} is a folder of Transmission, not of qBittorrent", tidy.string());
    }
    return fail("{} is not where {} keeps its torrents: name the folder that holds {}", tidy.string(), title_of(client),
                is_transmission ? "resume and torrents, such as ~/.config/transmission"
                                : "BT_backup or torrents.db, such as ~/.local/share/qBittorrent");
}

std::vector<api::ImportSource> usual_import_sources() {
    using enum OtherClient;
    auto const home = from_environment("HOME", "/");
    auto const config = from_environment("XDG_CONFIG_HOME", home / ".config");
    auto const data = from_environment("XDG_DATA_HOME", home / ".local/share");
    std::vector<api::ImportSource> sources;
    for (auto const& [client, place] : std::initializer_list<std::pair<OtherClient, std::filesystem::path>>{
             {transmission, from_environment("TRANSMISSION_HOME", config / "transmission")},
             {transmission, config / "transmission-daemon"},
             {transmission, home / ".var/app/com.transmissionbt.Transmission"},
             {transmission, "/var/lib/transmission-daemon"},
             {transmission, "/var/lib/transmission"},
             {qbittorrent, data / "qBittorrent"},
             {qbittorrent, data / "data/qBittorrent"},
             {qbittorrent, home / ".var/app/org.qbittorrent.qBittorrent"}}) {
        if (auto const folder = folder_of_client(client, place); folder && lists_torrents(*folder)) {
            sources.push_back({client, *folder});
        }
    }
    return sources;
}

bool is_client_running(OtherClient client, std::filesystem::path const& folder) {
    std::error_code unreadable;
    auto const real_folder = canonical(folder, unreadable);
    for (auto const& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
        auto const arguments = texts_of_process(entry.path() / "cmdline");
        auto const program = arguments.empty() ? "" : std::filesystem::path(arguments.front()).filename().string();
        if (program.starts_with(name_of(client)) && !program.starts_with("transmission-remote") &&
            works_from(entry.path(), arguments, real_folder)) {
            return true;
        }
    }
    return false;
}

} // namespace quid::node
