#include "quid/daemon/rpc/value.hpp"

#include <nlohmann/json.hpp>

namespace quid::rpc {

Value Value::operator[](std::string const& key) const {
    auto member = find(key);
    if (!member) {
        throw BadArgument(key + " is missing");
    }
    return std::move(*member);
}

std::optional<Value> Value::find(std::string const& key) const {
    auto const member = json_->find(key);
    return member == json_->end() ? std::nullopt : std::optional(Value(*member, key));
}

std::vector<Value> Value::members() const {
    if (!json_->is_object()) {
        refuse("must be a table of names and values");
    }
    std::vector<Value> members;
    for (auto const& member : json_->items()) {
        members.emplace_back(member.value(), member.key());
    }
    return members;
}

std::vector<Value> Value::items() const {
    if (!json_->is_array()) {
        refuse("must be a list");
    }
    std::vector<Value> items;
    for (auto const& item : *json_) {
        items.emplace_back(item, "each of " + name_);
    }
    return items;
}

bool Value::flag() const {
    if (!json_->is_boolean() && *json_ != 0 && *json_ != 1) {
        refuse("must be true or false");
    }
    return *json_ == true || *json_ == 1;
}

std::int64_t Value::integer(std::int64_t least, std::int64_t most) const {
    auto const number = json_->is_number() ? json_->get<long double>() : 0.5L;
    if (number != std::floor(number) || number < least || number > most) {
        refuse(fmt::format("must be a whole number from {} to {}", least, most));
    }
    return static_cast<std::int64_t>(number);
}

double Value::number(double least, double most) const {
    if (!json_->is_number() || !(json_->get<double>() >= least && json_->get<double>() <= most)) {
        refuse(fmt::format("must be a number from {} to {}", least, most));
    }
    return json_->get<double>();
}

std::string Value::text() const {
    if (!json_->is_string() || json_->get_ref<std::string const&>().find('\0') != std::string::npos) {
        refuse("must be text");
    }
    return json_->get<std::string>();
}

std::vector<std::string> Value::texts() const {
    std::vector<std::string> texts;
    for (auto const& item : items()) {
        texts.push_back(item.text());
    }
    return texts;
}

bool Value::is_null() const {
    return json_->is_null();
}

void Value::refuse(std::string_view complaint) const {
    throw BadArgument(fmt::format("{} {}", name_, complaint));
}

} // namespace quid::rpc
