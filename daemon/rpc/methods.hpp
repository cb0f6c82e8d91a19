// Transmission's RPC envelope, and the methods behind it.
#pragma once

#include "quid/base/result.hpp"

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <map>
#include <string_view>

namespace quid::rpc {

using Json = nlohmann::json;

/// Takes the request's arguments, always an object, and returns the reply's. It runs on a worker thread, beside others.
/// An exception is reported to the caller like a refusal.
using Method = std::function<Result<Json>(Json const& arguments)>;

class Methods {
public:
    /// Add all methods before the server starts.
    void add(std::string name, Method method);
    /// Answers one request. Both are JSON texts.
    [[nodiscard]] std::string answer(std::string_view request) const;

private:
    [[nodiscard]] Result<Json> call(Json const& request) const;

    std::map<std::string, Method, std::less<>> methods_;
};

/// JSON text, in which broken UTF-8 is replaced. `indent` below zero gives one line.
[[nodiscard]] std::string to_text(Json const& value, int indent = -1);

} // namespace quid::rpc
