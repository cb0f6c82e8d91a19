#pragma once

#include "quid/daemon/http/message.hpp"
#include "quid/daemon/node/playing/supply.hpp"
#include "quid/daemon/rpc/methods.hpp"

namespace quid::node {

/// Serves torrents' files over HTTP, also while they download. A player cannot log in, so each file's link has a key.
class Playback {
public:
    explicit Playback(Library& library) : library_(library), supply_(library) {}

    void add_methods(rpc::Methods& methods);
    /// For a GET or HEAD request below rpc::play_path, from anybody.
    [[nodiscard]] http::Response answer(http::Request const& request);

private:
    Library& library_;
    StreamSupply supply_;
};

} // namespace quid::node
