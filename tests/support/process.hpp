// Real programs under test.
#pragma once

#include "quid/base/time.hpp"
#include "quid/tests/support/temp_folder.hpp"

#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace quid::test {

/// A program, found on PATH if it has no slash, and its arguments. No shell is involved.
using CommandLine = std::vector<std::string>;

/// Long enough for a busy machine. A passing test never waits this long.
constexpr Duration patience = std::chrono::seconds(90);

struct Outcome {
    /// The exit status, or 128 plus the signal that ended the program.
    int status = 0;
    std::string out;
    std::string err;
};

/// A running program. It is killed when this goes, or when the thread that started it ends.
class Process {
public:
    explicit Process(CommandLine const& command);
    Process(Process const&) = delete;
    Process& operator=(Process const&) = delete;
    ~Process();

    [[nodiscard]] int id() const { return id_; }
    [[nodiscard]] bool running();
    /// What it has printed so far.
    [[nodiscard]] std::string out() const;
    [[nodiscard]] std::string err() const;

    void signal(int number);
    /// Throws if it has not ended in time.
    Outcome wait(Duration limit = patience);
    Outcome stop(int signal_number = SIGTERM);

private:
    TempFolder output_;
    std::string name_;
    int id_ = -1;
    std::optional<int> status_;
};

Outcome run(CommandLine const& command, Duration limit = patience);
/// The output of a program that must work. Throws its complaint otherwise.
std::string output_of(CommandLine const& command, Duration limit = patience);

/// The `quid` of this build. A suite that uses it links quid::harness, or depends on the target `quid`.
[[nodiscard]] std::string quid_program();

/// A port that is free for TCP and UDP, that the kernel never picks by itself, and that no other running test has.
[[nodiscard]] std::uint16_t free_port();

/// Whether the condition came true within the limit.
[[nodiscard]] bool eventually(std::function<bool()> const& condition, Duration limit = patience);

} // namespace quid::test
