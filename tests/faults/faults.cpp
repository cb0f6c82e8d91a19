// Preloaded into a program, this kills it or fills its disk at a chosen write.
//
// QUID_FAULT names a file. While it holds "kill N" or "full N", the writes and renames of files are counted from 1.
// At number N the program is killed, or from then on gets ENOSPC, and the file QUID_FAULT.fired appears.
// QUID_FLUSHES names a file that gets the path of each file that is forced to the disk, a line each.
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>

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
    return is_counted(descriptor, size) && fault_strikes() ? -1 : real(descriptor, data, size, offset);
}

int fdatasync(int descriptor) {
    static auto* const real = original<int(int)>("fdatasync");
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
}
