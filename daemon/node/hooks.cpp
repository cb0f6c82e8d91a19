#include "quid/daemon/node/hooks.hpp"

#include "quid/daemon/node/torrents/torrent.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <spdlog/spdlog.h>
#include <sys/wait.h>

namespace quid::node {
namespace {

/// Transmission's names, so that its scripts work, and ours for the money.
std::vector<std::string> hook_environment(Torrent const& torrent) {
    constexpr std::size_t longest_name = 4096; // a magnet link's name could exceed what exec takes
    std::vector<std::string> variables{
        fmt::format("TR_APP_VERSION=Quid {}", QUID_VERSION),
        fmt::format("TR_TORRENT_ID={}", torrent.id),
        "TR_TORRENT_HASH=" + torrent.hash(),
        "TR_TORRENT_NAME=" + torrent.name().substr(0, longest_name),
        "TR_TORRENT_DIR=" + torrent.record.placement.folder,
        fmt::format("TR_TORRENT_LABELS={}", fmt::join(torrent.record.labels, ",")),
        fmt::format("TR_TORRENT_BYTES_DOWNLOADED={}", torrent.downloaded()),
        fmt::format("QUID_SPENT={}", count(torrent.trade.tally.spent)),
        fmt::format("QUID_EARNED={}", count(torrent.trade.tally.earned)),
    };
    for (auto** inherited = environ; *inherited != nullptr; ++inherited) {
        if (!std::string_view(*inherited).starts_with("TR_")) {
            variables.emplace_back(*inherited);
        }
    }
    return variables;
}

/// The child gets none of our sockets, and none of our ways with signals. Returns an errno.
int spawn_clean(pid_t& child, std::string program, std::vector<std::string> variables) {
    std::vector<char*> environment;
    std::ranges::transform(variables, std::back_inserter(environment), [](std::string& each) { return each.data(); });
    environment.push_back(nullptr);
    std::array<char*, 2> arguments{program.data(), nullptr};

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int const error = posix_spawn(&child, program.c_str(), &files, &attributes, arguments.data(), environment.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

} // namespace

void Hooks::run(bool enabled, std::string const& program, Torrent const& torrent) {
    // The user's scripts are not meant for what the seedbox takes from strangers.
    if (!enabled || program.empty() || torrent.record.is_seedbox_choice) {
        return;
    }
    pid_t child = 0;
    if (int const error = spawn_clean(child, program, hook_environment(torrent)); error != 0) {
        spdlog::warn("Cannot run {}: {}", program, std::generic_category().message(error));
        return;
    }
    children_.push_back({child, program});
}

void Hooks::reap() {
    std::erase_if(children_, [](Child const& child) {
        int status = 0;
        bool const ended = waitpid(child.id, &status, WNOHANG) != 0;
        if (ended && status != 0) {
            spdlog::warn("{} failed with status {}", child.program,
                         WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
        }
        return ended;
    });
}

} // namespace quid::node
