// JSON, for code that need not compile the whole library.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <string_view>

namespace quid::rpc {

using Json = nlohmann::json;

/// A place in a JSON document, to write to. It refers to the document.
class Slot {
public:
    explicit Slot(Json& json) : json_(&json) {}

    void set_null() const;
    void set_flag(bool flag) const;
    void set_integer(std::int64_t integer) const;
    void set_number(double number) const;
    void set_text(std::string_view text) const;
    void set_empty_list() const;
    void set_empty_object() const;

    /// A new member of an object.
    [[nodiscard]] Slot operator[](std::string_view key) const;
    /// A new last item of a list. Fill it before you append the next.
    [[nodiscard]] Slot append() const;

    [[nodiscard]] Json& json() const { return *json_; }

private:
    Json* json_;
};

using Writer = std::function<void(Slot)>;

/// JSON text, in which broken UTF-8 is replaced. `indent` below zero gives one line.
[[nodiscard]] std::string to_text(Json const& value, int indent = -1);

} // namespace quid::rpc
