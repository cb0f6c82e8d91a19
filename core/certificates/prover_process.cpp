#include "quid/certificates/prover_process.hpp"

#include "quid/base/text.hpp"
#include "quid/certificates/proof.hpp"

#include <bit>
#include <csignal>
#include <cstring>
#include <malloc.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace quid::cert {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are sent as they lie in memory");

template <class Items>
ByteView memory_of(Items const& items) {
    return {reinterpret_cast<std::uint8_t const*>(std::data(items)), std::span(items).size_bytes()};
}

} // namespace

Result<std::filesystem::path> ProverProcess::find_program() {
    std::error_code ignored;
    auto const* const path = std::getenv("PATH");
    auto folders = split(path != nullptr ? path : "", ':');
    folders.insert(folders.begin(), std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path());
    for (std::filesystem::path const folder : folders) {
        if (auto program = folder / "quid-prover"; folder.is_absolute() && access(program.c_str(), X_OK) == 0) {
            return program;
        }
    }
    return fail_for_now("certificates need the program quid-prover, which is neither beside this one nor on the PATH: "
                        "`./dev build quid-prover` makes it");
}

Result<std::unique_ptr<ProverProcess>> ProverProcess::start(std::string job, ConstraintSystem const& system) {
    QUID_TRY(program, find_program());
    // Unlike a pipe, a socket can be written to without the risk of a signal.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        return fail_for_now("cannot start quid-prover: {}", std::strerror(errno));
    }
    Descriptor ours(ends[0]);
    Descriptor theirs(ends[1]);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, theirs.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, theirs.get(), STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    std::string name = program;
    std::string one_thread = "RAYON_NUM_THREADS=1";
    std::array<char*, 3> const arguments{name.data(), job.data()};
    std::array<char*, 2> const environment{job == "verify" ? one_thread.data() : nullptr};
    pid_t id = 0;
    auto const error = posix_spawn(&id, name.c_str(), &files, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        return fail_for_now("cannot start {}: {}", name, std::strerror(error));
    }
    // Or we would not hear of the child's end.
    std::ignore = Descriptor(std::move(theirs));
    std::unique_ptr<ProverProcess> process(new ProverProcess(std::move(ours), id));
    QUID_CHECK(process->send_elements(system.factors));
    QUID_CHECK(process->send_list(system.sums.size(), memory_of(system.sums)));
    QUID_CHECK(process->send_elements(system.shown));
    QUID_CHECK(process->send_list(system.bits.size(), system.bits));
    QUID_CHECK(process->send_elements(system.wide));
    return process;
}

ProverProcess::~ProverProcess() {
    std::ignore = failure();
}

tl::unexpected<Error> ProverProcess::failure() {
    int status = 0;
    if (auto const id = std::exchange(id_, 0); id != 0) {
        kill(id, SIGKILL);
        while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
        }
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGILL) {
        return fail_for_now("quid-prover needs a processor with the ADX instructions, which came in 2015");
    }
    return fail_for_now("quid-prover has stopped; it may have run out of memory, of which it needs 2 to 4 GB");
}

Result<> ProverProcess::send_list(std::size_t count, ByteView items) {
    std::array const head{static_cast<std::uint32_t>(count)};
    for (auto rest : {memory_of(head), items}) {
        while (!rest.empty()) {
            auto const sent = send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
            if (sent < 0 && errno != EINTR) {
                return failure();
            }
            rest = rest.subspan(std::max<ssize_t>(sent, 0));
        }
    }
    return {};
}

Result<> ProverProcess::send_elements(std::span<Element const> elements) {
    std::vector<Element::Limbs, WipingAllocator<Element::Limbs>> limbs(elements.size());
    std::ranges::transform(elements, limbs.begin(), &Element::limbs);
    return send_list(limbs.size(), memory_of(limbs));
}

Result<> ProverProcess::receive(MutableByteView bytes, std::stop_token const& stop) {
    std::stop_callback const interrupt(stop, [&] { shutdown(socket_.get(), SHUT_RDWR); });
    while (!bytes.empty()) {
        auto const received = recv(socket_.get(), bytes.data(), bytes.size(), 0);
        if (received == 0 || (received < 0 && errno != EINTR)) {
            return failure();
        }
        bytes = bytes.subspan(std::max<ssize_t>(received, 0));
    }
    return {};
}

Result<Bytes> ProverProcess::prove(std::unique_ptr<Circuit> circuit, std::stop_token const& stop) {
    QUID_TRY(process, start("prove", circuit->system()));
    circuit.reset();
    // The prover is about to need all the memory that it can get.
    malloc_trim(0);
    std::array<std::uint8_t, 4> head{};
    QUID_CHECK(process->receive(head, stop));
    Bytes proof(std::bit_cast<std::uint32_t>(head));
    QUID_CHECK(process->receive(proof, stop));
    return proof;
}

Result<std::unique_ptr<ProverProcess>> ProverProcess::start_verifier(ConstraintSystem const& system) {
    return start("verify", system);
}

Result<bool> ProverProcess::verify(std::vector<Element> const& shown, ByteView proof, std::stop_token const& stop) {
    QUID_CHECK(send_elements(shown));
    QUID_CHECK(send_list(proof.size(), proof));
    std::array<std::uint8_t, 1> verdict{};
    QUID_CHECK(receive(verdict, stop));
    return verdict[0] == 1;
}

} // namespace quid::cert
