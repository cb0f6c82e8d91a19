#pragma once

#include "quid/base/result.hpp"
#include "quid/daemon/rpc/json.hpp"

#include <limits>
#include <optional>
#include <vector>

namespace quid::rpc {

/// Thrown for a missing or unfit argument. The envelope reports it as the method's refusal.
struct BadArgument : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A named part of a JSON document, read with checks: `Value(arguments)["limit"].integer(0, 100)`. It refers to the
/// JSON.
class Value {
public:
    explicit Value(Json const& json, std::string name = "arguments") : json_(&json), name_(std::move(name)) {}

    [[nodiscard]] Value operator[](std::string_view key) const;
    [[nodiscard]] std::optional<Value> find(std::string_view key) const;
    [[nodiscard]] std::vector<Value> members() const;
    [[nodiscard]] std::vector<Value> items(std::size_t most = std::numeric_limits<std::size_t>::max()) const;

    /// Takes 0 and 1 too, as Transmission does.
    [[nodiscard]] bool flag() const;
    [[nodiscard]] std::int64_t integer(std::int64_t least = 0,
                                       std::int64_t most = std::numeric_limits<std::int32_t>::max()) const;
    [[nodiscard]] double number(double least, double most) const;
    /// Refuses a NUL, which would cut a path short.
    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::string const& text_with_nuls() const;
    [[nodiscard]] std::vector<std::string> texts() const;

    [[nodiscard]] bool is_null() const;
    [[nodiscard]] bool is_text() const;
    [[nodiscard]] bool is_list() const;
    void require_object() const;

    [[nodiscard]] Json const& json() const { return *json_; }
    [[nodiscard]] std::string const& name() const { return name_; }
    /// Throws "<name> <complaint>".
    [[noreturn]] void refuse(std::string_view complaint) const;

private:
    Json const* json_;
    std::string name_;
};

/// Parses JSON text and hands it to `read`. A BadArgument becomes the failure.
[[nodiscard]] Result<> read_json(std::string_view text, std::function<void(Value const&)> const& read);

} // namespace quid::rpc
