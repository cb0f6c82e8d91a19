#include "quid/gui/link/local_daemon.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace quid::gui {

Result<> LocalDaemon::start() {
    QUID_CHECK(make_private_folder(launch_.folder));
    Descriptor const log(open(log_file().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600));

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    // A disk too full for a log is no reason not to start.
    posix_spawn_file_actions_adddup2(&files, log ? log.get() : STDIN_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    auto const words = std::to_array<char const*>({launch_.program.c_str(), "daemon", "--dir", launch_.folder.c_str(),
                                                   launch_.isolated ? "--isolated" : nullptr, nullptr});
    pid_t process = 0;
    int const error = posix_spawn(&process, words[0], &files, &attributes, const_cast<char**>(words.data()), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        errno = error;
        return file_error("run", launch_.program);
    }
    process_ = process;
    return {};
}

void LocalDaemon::stop() {
    if (process_) {
        kill(*process_, SIGTERM);
    }
}

std::optional<LocalDaemon::Ending> LocalDaemon::reap() {
    int status = 0;
    if (!process_ || waitpid(*process_, &status, WNOHANG) == 0) {
        return std::nullopt;
    }
    process_.reset();
    Ending ending{.crashed = WIFSIGNALED(status)};
    if (!ending.crashed && WEXITSTATUS(status) != 0) {
        auto const log = read_file(log_file(), 1 << 20);
        ending.complaint = log ? split(trim(as_text(*log)), '\n').back() : "see " + log_file().string();
    }
    return ending;
}

} // namespace quid::gui
