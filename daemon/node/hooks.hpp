#pragma once

#include <string>
#include <vector>

namespace quid::node {

struct Torrent;

/// Runs the user's programs. A torrent's details reach them in the environment, never through a shell.
class Hooks {
public:
    void run(bool enabled, std::string const& program, Torrent const& torrent);
    /// Logs the ones that have failed since the last call.
    void reap();

private:
    struct Child {
        int id = 0;
        std::string program;
    };
    std::vector<Child> children_;
};

} // namespace quid::node
