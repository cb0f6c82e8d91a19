// The daemon that the window starts when none runs.
#pragma once

#include "quid/base/result.hpp"

#include <filesystem>
#include <optional>

namespace quid::gui {

struct Launch {
    /// `quid`
    std::filesystem::path program;
    std::filesystem::path folder;
    bool isolated = false;
};

/// It has a session of its own, and outlives this object unless it is stopped.
class LocalDaemon {
public:
    struct Ending {
        bool crashed = false;
        /// Its last words, if it ended with an error.
        std::string complaint;
    };

    explicit LocalDaemon(Launch launch) : launch_(std::move(launch)) {}

    [[nodiscard]] std::filesystem::path const& program() const { return launch_.program; }
    [[nodiscard]] std::filesystem::path const& folder() const { return launch_.folder; }
    [[nodiscard]] bool is_isolated() const { return launch_.isolated; }
    [[nodiscard]] std::optional<int> process() const { return process_; }

    [[nodiscard]] Result<> start();
    /// Asks it to save and stop, and does not wait.
    void stop();
    /// Reports an ending once.
    [[nodiscard]] std::optional<Ending> reap();

private:
    [[nodiscard]] std::filesystem::path log_file() const { return launch_.folder / "daemon.log"; }

    Launch launch_;
    std::optional<int> process_;
};

} // namespace quid::gui
