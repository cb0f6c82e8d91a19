#include "quid/daemon/rpc/methods.hpp"

#include <nlohmann/json.hpp>

namespace quid::rpc {
namespace {

/// Copying or printing a value recurses, so a request's depth needs a limit.
Json parse_request(std::string_view text) {
    constexpr int deepest = 16;
    struct TooDeep {};
    try {
        return Json::parse(
            text, [](int depth, Json::parse_event_t, Json&) { return depth <= deepest ? true : throw TooDeep(); },
            false);
    } catch (TooDeep const&) {
        return {};
    }
}

} // namespace

void Methods::add(std::string name, Method method) {
    methods_[std::move(name)] = std::move(method);
}

Result<Json> Methods::call(Json const& request) const {
    if (!request.contains("method") || !request["method"].is_string()) {
        return fail("a request is a JSON object with a method name");
    }
    auto const method = methods_.find(request["method"].get<std::string>());
    if (method == methods_.end()) {
        return fail("method name not recognized");
    }
    auto const arguments = request.find("arguments");
    bool const absent = arguments == request.end() || arguments->is_null();
    if (!absent && !arguments->is_object()) {
        return fail("the arguments must be a JSON object");
    }
    try {
        return absent ? method->second(Json::object()) : method->second(*arguments);
    } catch (std::exception const& error) {
        return fail("{}", error.what());
    }
}

std::string Methods::answer(std::string_view request) const {
    auto const parsed = parse_request(request);
    auto outcome = call(parsed);
    Json reply{{"result", outcome ? "success" : outcome.error().message}};
    reply["arguments"] = outcome && outcome->is_object() ? std::move(*outcome) : Json::object();
    if (parsed.contains("tag")) {
        reply["tag"] = parsed["tag"];
    }
    return to_text(reply);
}

std::string to_text(Json const& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace quid::rpc
