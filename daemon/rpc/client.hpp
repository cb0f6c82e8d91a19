#pragma once

#include "quid/daemon/rpc/access.hpp"
#include "quid/daemon/rpc/schema/keys.hpp"

#include <memory>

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

    /// Takes any request of the schema. A failure is transient if the daemon was not reached, and final if it refused.
    template <api::Request Request>
    [[nodiscard]] Result<api::ReplyTo<Request>> call(Request const& request) const {
        api::ReplyTo<Request> reply;
        QUID_CHECK(exchange(
            Request::method.name, [&](Slot arguments) { api::write_value(arguments, request); },
            [&](Value const& arguments) { api::read_value(arguments, reply, api::Reading::reply); }));
        return reply;
    }

    /// The same without the schema. Returns the reply's arguments.
    [[nodiscard]] Result<Json> call(std::string_view method, Json const& arguments) const;
    [[nodiscard]] Result<Json> call(std::string_view method) const;

    /// Makes the calls under way, and all later ones, fail. Call it from any thread.
    void cancel();

private:
    [[nodiscard]] Result<> exchange(std::string_view method, Writer const& write,
                                    std::function<void(Value const&)> const& read) const;

    struct State;
    std::unique_ptr<State> state_;
};

} // namespace quid::rpc
