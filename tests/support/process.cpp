#include "quid/tests/support/process.hpp"

#include "quid/base/files.hpp"
#include "quid/base/random.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

namespace quid::test {
namespace {

Descriptor open_for_process(std::filesystem::path const& path, int flags) {
    return Descriptor(open(path.c_str(), flags | O_CLOEXEC, 0600));
}

std::string printed_in(std::filesystem::path const& path) {
    return std::string(as_text(or_throw(read_file(path, 1 << 30))));
}

bool binds_to_loopback(int type, std::uint16_t port) {
    Descriptor const probe(socket(AF_INET, type | SOCK_CLOEXEC, 0));
    sockaddr_in const address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return bind(probe.get(), reinterpret_cast<sockaddr const*>(&address), sizeof address) == 0;
}

/// Test programs run side by side. An abstract socket name is a claim that ends with its process.
bool claims_port(std::uint16_t port) {
    static std::vector<Descriptor> claims;
    Descriptor claim(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    sockaddr_un address{.sun_family = AF_UNIX};
    fmt::format_to(&address.sun_path[1], "quid-test-port-{}", port);
    if (bind(claim.get(), reinterpret_cast<sockaddr const*>(&address), sizeof address) != 0) {
        return false;
    }
    claims.push_back(std::move(claim));
    return true;
}

} // namespace

Process::Process(CommandLine const& command) {
    std::vector<char*> words;
    for (auto const& word : command) {
        words.push_back(const_cast<char*>(word.c_str()));
        name_ += word.substr(0, 200) + ' ';
    }
    words.push_back(nullptr);
    auto const in = open_for_process("/dev/null", O_RDONLY);
    auto const out = open_for_process(output_ / "out", O_WRONLY | O_CREAT);
    auto const err = open_for_process(output_ / "err", O_WRONLY | O_CREAT);
    id_ = fork();
    if (id_ < 0) {
        throw std::runtime_error("cannot start " + name_);
    }
    if (id_ == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(in.get(), STDIN_FILENO);
        dup2(out.get(), STDOUT_FILENO);
        dup2(err.get(), STDERR_FILENO);
        execvp(words[0], words.data());
        perror(words[0]);
        _exit(127);
    }
}

Process::~Process() {
    if (running()) {
        kill(id_, SIGKILL);
        waitpid(id_, nullptr, 0);
    }
}

bool Process::running() {
    if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) == id_) {
        status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return !status_;
}

std::string Process::out() const {
    return printed_in(output_ / "out");
}

std::string Process::err() const {
    return printed_in(output_ / "err");
}

void Process::signal(int number) {
    if (running()) {
        kill(id_, number);
    }
}

Outcome Process::wait(Duration limit) {
    if (!eventually([&] { return !running(); }, limit)) {
        throw std::runtime_error(fmt::format("{}did not end in time. It printed:\n{}{}", name_, out(), err()));
    }
    return {*status_, out(), err()};
}

Outcome Process::stop(int signal_number) {
    signal(signal_number);
    return wait();
}

Outcome run(CommandLine const& command, Duration limit) {
    return Process(command).wait(limit);
}

std::string output_of(CommandLine const& command, Duration limit) {
    auto outcome = run(command, limit);
    if (outcome.status != 0) {
        throw std::runtime_error(
            fmt::format("{} ended with status {}:\n{}{}", command.front(), outcome.status, outcome.out, outcome.err));
    }
    return std::move(outcome.out);
}

std::string quid_program() {
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename("quid");
}

std::uint16_t free_port() {
    for (;;) {
        // Linux picks ports from 32768 up.
        auto const port = static_cast<std::uint16_t>(12'000 + SecureGenerator()() % 20'000);
        if (claims_port(port) && binds_to_loopback(SOCK_STREAM, port) && binds_to_loopback(SOCK_DGRAM, port)) {
            return port;
        }
    }
}

bool eventually(std::function<bool()> const& condition, Duration limit) {
    auto const deadline = std::chrono::steady_clock::now() + limit;
    for (Duration pause(2); !condition(); pause = std::min(pause * 3 / 2, Duration(100))) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(pause);
    }
    return true;
}

} // namespace quid::test
