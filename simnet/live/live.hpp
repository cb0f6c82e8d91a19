// A scenario played by real daemons, with a real bank and arbiter, on loopback.
#pragma once

#include "quid/simnet/results.hpp"

#include <filesystem>

namespace quid::sim {

/// Runs `quid` programs for a live run, and stops them when it goes.
class Stage {
public:
    using Words = std::vector<std::string>;

    virtual ~Stage() = default;

    /// In a scratch folder.
    [[nodiscard]] virtual std::filesystem::path path(std::string const& name) const = 0;
    [[nodiscard]] virtual Result<std::uint16_t> free_port() = 0;
    /// Starts a `quid` that keeps running, and returns its process id.
    [[nodiscard]] virtual Result<int> serve(Words const& arguments) = 0;
    /// With SIGKILL it returns once the server has ended.
    virtual void signal(int server, int number) = 0;
    /// Runs a `quid` to its end, and returns its output.
    [[nodiscard]] virtual Result<std::string> run(Words const& arguments) = 0;
    /// Asks some twenty times a second. Fails if the user interrupts or a server ends.
    [[nodiscard]] virtual Result<> wait_until(std::function<bool()> const& done) = 0;
};

/// Refuses what real daemons cannot play, and names the key.
[[nodiscard]] Result<> check_playable(Scenario const& scenario);

/// The seed decides who arrives when and dials whom. Fails if money was not conserved.
[[nodiscard]] Result<Results> play_live(Scenario const& scenario, std::uint64_t seed, Stage& stage,
                                        Progress const& progress = {});

} // namespace quid::sim
