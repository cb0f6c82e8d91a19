#pragma once

#include "quid/daemon/rpc/access.hpp"
#include "quid/daemon/rpc/methods.hpp"

namespace quid::rpc {

/// A blocking client of the control API. Several threads may call at once.
class Client {
public:
    /// For the daemon that owns `folder`. It is looked up at each call, so it may start later or change its port.
    explicit Client(std::filesystem::path folder);
    /// For a daemon anywhere.
    explicit Client(Access access);
    Client(Client&& other) noexcept;
    Client& operator=(Client&& other) noexcept;
    ~Client();

    /// The reply's arguments. A failure is transient if the daemon was not reached, and final if it refused.
    [[nodiscard]] Result<Json> call(std::string_view method, Json const& arguments) const;
    [[nodiscard]] Result<Json> call(std::string_view method) const;

    /// Makes the calls under way, and all later ones, fail. Call it from any thread.
    void cancel();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace quid::rpc
