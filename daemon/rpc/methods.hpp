// Transmission's RPC envelope, and the methods behind it.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::rpc {

/// More than the choices for every file of the largest torrent need. Each value costs up to 100 bytes of memory.
constexpr std::size_t max_request_values = 5'000'000;

class Methods {
public:
    /// `handle` takes a request that has passed the schema's checks, and returns the Result of its reply. It runs on a
    /// worker thread, beside others. An exception is reported to the caller like a refusal.
    /// Add all methods before the server starts.
    template <api::Request Request, class Handle>
    void add(Handle const& handle) {
        constexpr auto reading = Request::method.reading;
        methods_[Request::method.name] = {reading, [handle](Value const& arguments, Slot slot) -> Result<> {
                                              Request request;
                                              api::read_value(arguments, request, reading);
                                              QUID_TRY(reply, Result<api::ReplyTo<Request>>(handle(request)));
                                              if constexpr (requires { request.write_reply(slot, reply); }) {
                                                  request.write_reply(slot, reply);
                                              } else {
                                                  api::write_value(slot, reply);
                                              }
                                              return {};
                                          }};
    }

    /// Answers one request. Both are JSON texts.
    [[nodiscard]] std::string answer(std::string_view request) const;

private:
    struct Entry {
        api::Reading reading{};
        std::function<Result<>(Value const& arguments, Slot reply)> run;
    };

    [[nodiscard]] Result<> call(Json const& request, Slot reply) const;

    std::map<std::string_view, Entry> methods_;
};

} // namespace quid::rpc
