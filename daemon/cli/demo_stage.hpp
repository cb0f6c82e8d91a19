// Where the demo plays: a scratch folder, and the programs that run in it.
#pragma once

#include "quid/base/result.hpp"

#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <vector>

namespace quid::cli {

/// While it lives, Ctrl-C, SIGTERM and a closed terminal only make its waits fail. When it goes, its programs are
/// stopped and its folder is removed.
class DemoStage {
public:
    using Words = std::vector<std::string>;

    [[nodiscard]] static Result<std::unique_ptr<DemoStage>> open();
    DemoStage(DemoStage const&) = delete;
    DemoStage& operator=(DemoStage const&) = delete;
    ~DemoStage();

    [[nodiscard]] std::string operator/(std::filesystem::path const& name) const { return folder_ / name; }
    [[nodiscard]] bool is_interrupted() const { return interrupted_; }

    /// Starts a `quid` that is to keep running. Should it end, every later wait fails with its last words.
    /// Returns its process id.
    [[nodiscard]] Result<int> serve(Words const& arguments);
    /// Signals one of those. With SIGKILL it waits for the end, which is then no failure.
    void signal(int server, int number);
    /// Runs a `quid` to its end, and returns its output without the space around it.
    [[nodiscard]] Result<std::string> run(Words const& arguments);
    /// The same, with its progress bar on our terminal.
    [[nodiscard]] Result<std::string> run_visibly(Words const& arguments);
    /// The same for any program.
    [[nodiscard]] Result<std::string> run_program(std::filesystem::path const& program, Words const& arguments,
                                                  bool visibly);

    /// Fails if the user interrupts, or a server ends, before `done` says yes.
    [[nodiscard]] Result<> wait_until(std::function<bool()> const& done);

    /// This program.
    [[nodiscard]] static std::filesystem::path quid();
    /// A loopback port that is free now, and that this stage has not given out before.
    [[nodiscard]] Result<std::uint16_t> free_port();

private:
    struct Child {
        std::string name;
        /// Its output and its complaints are in files that start so.
        std::string log;
        bool is_server = false;
        int id = -1;
        std::optional<int> status;

        [[nodiscard]] bool has_ended();
        [[nodiscard]] tl::unexpected<Error> failure() const;
    };

    explicit DemoStage(std::filesystem::path folder) : folder_(std::move(folder)) {}
    Result<Child*> start(std::filesystem::path const& program, Words const& arguments, bool visibly);

    std::filesystem::path folder_;
    std::list<Child> children_;
    std::vector<std::uint16_t> ports_;
    bool interrupted_ = false;
};

} // namespace quid::cli
