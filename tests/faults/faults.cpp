// Preloaded into a program, this kills it or fills its disk at a chosen write, stalls one of its drives, or rots a
// file.
//
// QUID_FAULT names a file. While it holds "kill N" or "full N", the writes and renames of files are counted from 1.
// At number N the program is killed, or from then on gets ENOSPC, and the file QUID_FAULT.fired appears.
// QUID_FLUSHES names a file that gets the path of each file that is forced to the disk, a line each.
// QUID_STALL names a file. While it holds the path of a folder, each operation below that folder waits, as on a drive
// that hangs, and the file QUID_STALL.fired appears.
// QUID_ROT names a file. While it holds the path of a file, each read of that one has a wrong bit.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <thread>

namespace {

bool fault_strikes() {
    static std::mutex mutex;
    static int writes = 0;
    std::scoped_lock const lock(mutex);
    char const* const plan = std::getenv("QUID_FAULT");
    std::string kind;
    int number = 0;
    if (plan == nullptr || !(std::ifstream(plan) >> kind >> number) || ++writes < number) {
        return false;
    }
    std::ofstream(std::string(plan) + ".fired").close();
    if (kind == "kill") {
        kill(getpid(), SIGKILL);
    }
    errno = ENOSPC;
    return true;
}

/// SQLite writes a header before each page. A fault there is the same as one at the page.
bool is_counted(int descriptor, std::size_t size) {
    constexpr std::size_t frame_header = 24;
    struct stat facts{};
    return descriptor > STDERR_FILENO && size != frame_header && fstat(descriptor, &facts) == 0 &&
           S_ISREG(facts.st_mode);
}

void stall(int descriptor, std::filesystem::path const& name = {}) {
    static char const* const plan = std::getenv("QUID_STALL");
    if (plan == nullptr) {
        return;
    }
    std::string path(PATH_MAX, '\0');
    auto const link = "/proc/self/fd/" + std::to_string(descriptor);
    path.resize(std::max<ssize_t>(readlink(link.c_str(), path.data(), path.size()), 0));
    path = std::filesystem::path(path) / name;
    for (std::string folder; std::getline(std::ifstream(plan), folder) && path.starts_with(folder);) {
        std::ofstream(std::string(plan) + ".fired").close();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
}

bool is_rotten(int descriptor) {
    static char const* const plan = std::getenv("QUID_ROT");
    std::string path;
    std::error_code ignored;
    return plan != nullptr && std::getline(std::ifstream(plan), path) &&
           std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored) == path;
}

template <class Function>
Function* original(char const* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

} // namespace

extern "C" {

ssize_t write(int descriptor, void const* data, size_t size) {
    static auto* const real = original<ssize_t(int, void const*, size_t)>("write");
    return is_counted(descriptor, size) && fault_strikes() ? -1 : real(descriptor, data, size);
}

ssize_t pwrite64(int descriptor, void const* data, size_t size, off64_t offset) {
    static auto* const real = original<ssize_t(int, void const*, size_t, off64_t)>("pwrite64");
    stall(descriptor);
    return is_counted(descriptor, size) && fault_strikes() ? -1 : real(descriptor, data, size, offset);
}

int fdatasync(int descriptor) {
    static auto* const real = original<int(int)>("fdatasync");
    stall(descriptor);
    if (char const* const list = std::getenv("QUID_FLUSHES")) {
        auto const path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
        std::ofstream(list, std::ios::app) << path.string() + '\n';
    }
    return real(descriptor);
}

int rename(char const* from, char const* to) noexcept {
    static auto* const real = original<int(char const*, char const*)>("rename");
    return fault_strikes() ? -1 : real(from, to);
}

int renameat2(int folder, char const* from, int new_folder, char const* to, unsigned flags) noexcept {
    static auto* const real = original<int(int, char const*, int, char const*, unsigned)>("renameat2");
    stall(folder, from);
    stall(new_folder, to);
    return fault_strikes() ? -1 : real(folder, from, new_folder, to, flags);
}

ssize_t pread(int descriptor, void* data, size_t size, off_t offset) {
    static auto* const real = original<ssize_t(int, void*, size_t, off_t)>("pread");
    stall(descriptor);
    auto const count = real(descriptor, data, size, offset);
    if (count > 0 && is_rotten(descriptor)) {
        *static_cast<unsigned char*>(data) ^= 1U;
    }
    return count;
}

int statx(int folder, char const* path, int flags, unsigned mask, struct statx* facts) noexcept {
    static auto* const real = original<int(int, char const*, int, unsigned, struct statx*)>("statx");
    stall(folder, path);
    return real(folder, path, flags, mask, facts);
}

int stat(char const* path, struct stat* facts) noexcept {
    static auto* const real = original<int(char const*, struct stat*)>("stat");
    stall(AT_FDCWD, path);
    return real(path, facts);
}

int statvfs(char const* path, struct statvfs* facts) noexcept {
    static auto* const real = original<int(char const*, struct statvfs*)>("statvfs");
    stall(AT_FDCWD, path);
    return real(path, facts);
}

int unlinkat(int folder, char const* path, int flags) noexcept {
    static auto* const real = original<int(int, char const*, int)>("unlinkat");
    stall(folder, path);
    return real(folder, path, flags);
}
}
