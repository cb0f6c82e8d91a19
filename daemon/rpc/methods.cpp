#include "quid/daemon/rpc/methods.hpp"

#include <nlohmann/json.hpp>

namespace quid::rpc {
namespace {

/// Copying or printing a value recurses, so a request's depth needs a limit. The parser's own way to watch it, a
/// callback, takes time in the square of a list's length.
Result<> check_extent(std::string_view text) {
    constexpr int deepest = 16;
    int depth = 0;
    std::size_t values = 1;
    bool is_quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        char const letter = text[at];
        if (is_quoted) {
            is_quoted = letter != '"';
            at += letter == '\\' ? 1 : 0;
            continue;
        }
        is_quoted = letter == '"';
        bool const opens = letter == '[' || letter == '{';
        depth += opens ? 1 : letter == ']' || letter == '}' ? -1 : 0;
        values += opens || letter == ',' ? 1 : 0;
        if (depth > deepest) {
            return fail("a request can nest {} levels at most", deepest);
        }
        if (values > max_request_values) {
            return fail("a request can hold {} values at most", max_request_values);
        }
    }
    return {};
}

} // namespace

Result<> Methods::call(Json const& request, Slot reply) const {
    if (!request.contains("method") || !request["method"].is_string()) {
        return fail("a request is a JSON object with a method name");
    }
    auto const method = methods_.find(request["method"].get_ref<std::string const&>());
    if (method == methods_.end()) {
        return fail("method name not recognized");
    }
    auto const arguments = request.find("arguments");
    bool const absent = arguments == request.end() || arguments->is_null();
    if (!absent && !arguments->is_object()) {
        return fail("the arguments must be a JSON object");
    }
    try {
        // With `ids` beside "arguments", or under "params", the method would apply to every torrent.
        if (method->second.reading == api::Reading::change) {
            api::refuse_unknown_keys(Value(request), {"method", "arguments", "tag"}, "a part of a request");
        }
        auto const none = Json::object();
        return method->second.run(Value(absent ? none : *arguments), reply);
    } catch (std::exception const& error) {
        return fail("{}", error.what());
    }
}

std::string Methods::answer(std::string_view request) const {
    Json parsed;
    Json arguments;
    auto const outcome = check_extent(request).and_then([&] {
        parsed = Json::parse(request, nullptr, false);
        return call(parsed, Slot(arguments));
    });
    Json reply{{"result", outcome ? "success" : outcome.error().message}};
    reply["arguments"] = outcome ? std::move(arguments) : Json::object();
    if (parsed.contains("tag")) {
        reply["tag"] = std::move(parsed["tag"]);
    }
    return to_text(reply);
}

} // namespace quid::rpc
