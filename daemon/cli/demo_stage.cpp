#include "quid/daemon/cli/demo_stage.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace quid::cli {
namespace {

sigset_t interruptions() {
    sigset_t signals;
    sigemptyset(&signals);
    for (int const number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        sigaddset(&signals, number);
    }
    return signals;
}

std::string text_of_log(std::string const& file) {
    return std::string(trim(as_text(read_file(file, 64 << 20).value_or(Bytes()))));
}

Descriptor new_log(std::string const& file) {
    return Descriptor(::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

} // namespace

bool DemoStage::Child::has_ended() {
    if (int ended = 0; !status && waitpid(id, &ended, WNOHANG) == id) {
        status = ended;
    }
    return status.has_value();
}

tl::unexpected<Error> DemoStage::Child::failure() const {
    auto const complaints = text_of_log(log + ".err");
    return fail("`{}` failed{}{}", name, complaints.empty() ? "" : ": ", complaints.substr(complaints.rfind('\n') + 1));
}

Result<std::unique_ptr<DemoStage>> DemoStage::open() {
    auto const signals = interruptions();
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::string folder = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "quid-demo-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) {
        return file_error("create", folder);
    }
    return std::unique_ptr<DemoStage>(new DemoStage(folder));
}

DemoStage::~DemoStage() {
    // Last started, first stopped: the bank outlives its members.
    for (; !children_.empty(); children_.pop_back()) {
        auto& child = children_.back();
        auto const patience_ends = std::chrono::steady_clock::now() + std::chrono::seconds(15);
        if (!child.has_ended()) {
            kill(child.id, SIGTERM);
            kill(child.id, SIGCONT);
        }
        while (!child.has_ended()) {
            if (std::chrono::steady_clock::now() > patience_ends) {
                kill(child.id, SIGKILL);
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    }
    std::error_code ignored;
    remove_all(folder_, ignored);
}

std::filesystem::path DemoStage::quid() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

Result<DemoStage::Child*> DemoStage::start(std::filesystem::path const& program, Words const& arguments, bool visibly) {
    Child child{program.filename().string() + ' ' + arguments.front(), *this / std::to_string(children_.size())};
    std::vector<char*> words{const_cast<char*>(program.c_str())};
    std::ranges::transform(arguments, std::back_inserter(words),
                           [](std::string const& word) { return const_cast<char*>(word.c_str()); });
    words.push_back(nullptr);
    auto const out = new_log(child.log + ".out");
    auto const err = new_log(child.log + ".err");
    child.id = out && err ? fork() : -1;
    if (child.id < 0) {
        return file_error("start", program);
    }
    if (child.id == 0) {
        // In a session of its own it does not hear Ctrl-C, so we can stop all in order. It still ends if we are killed.
        setsid();
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        auto const signals = interruptions();
        sigprocmask(SIG_UNBLOCK, &signals, nullptr);
        dup2(out.get(), STDOUT_FILENO);
        dup2(visibly ? STDERR_FILENO : err.get(), STDERR_FILENO);
        execv(words[0], words.data());
        _exit(127);
    }
    return &children_.emplace_back(std::move(child));
}

Result<int> DemoStage::serve(Words const& arguments) {
    QUID_TRY(child, start(quid(), arguments, false));
    child->is_server = true;
    return child->id;
}

void DemoStage::signal(int server, int number) {
    for (auto& child : children_) {
        if (child.id != server || child.has_ended()) {
            continue;
        }
        kill(child.id, number);
        if (number == SIGKILL) {
            child.is_server = false;
            waitpid(child.id, &child.status.emplace(), 0);
        }
    }
}

Result<std::string> DemoStage::run(Words const& arguments) {
    return run_program(quid(), arguments, false);
}

Result<std::string> DemoStage::run_visibly(Words const& arguments) {
    return run_program(quid(), arguments, true);
}

Result<std::string> DemoStage::run_program(std::filesystem::path const& program, Words const& arguments, bool visibly) {
    QUID_TRY(child, start(program, arguments, visibly));
    QUID_CHECK(wait_until([&] { return child->has_ended(); }));
    if (child->status != 0) {
        return child->failure();
    }
    return text_of_log(child->log + ".out");
}

Result<> DemoStage::wait_until(std::function<bool()> const& done) {
    auto const signals = interruptions();
    constexpr timespec pause{.tv_nsec = 50'000'000};
    while (!interrupted_) {
        for (auto& child : children_) {
            if (child.is_server && child.has_ended()) {
                return child.failure();
            }
        }
        if (done()) {
            return {};
        }
        interrupted_ = sigtimedwait(&signals, nullptr, &pause) > 0;
    }
    return fail("the demo was interrupted");
}

Result<std::uint16_t> DemoStage::free_port() {
    for (;;) {
        Descriptor const probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* const generic = reinterpret_cast<sockaddr*>(&address);
        if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0) {
            return file_error("listen on", "127.0.0.1");
        }
        if (auto const port = ntohs(address.sin_port); std::ranges::count(ports_, port) == 0) {
            return ports_.emplace_back(port);
        }
    }
}

} // namespace quid::cli
