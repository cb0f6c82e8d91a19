#include "quid/daemon/rpc/value.hpp"

#include <nlohmann/json.hpp>

namespace quid::rpc {

Value Value::operator[](std::string_view key) const {
    auto member = find(key);
    if (!member) {
        throw BadArgument(fmt::format("{} is missing", key));
    }
    return std::move(*member);
}

std::optional<Value> Value::find(std::string_view key) const {
    auto const member = json_->find(key);
    return member == json_->end() ? std::nullopt : std::optional(Value(*member, std::string(key)));
}

std::vector<Value> Value::members() const {
    require_object();
    std::vector<Value> members;
    for (auto const& member : json_->items()) {
        members.emplace_back(member.value(), member.key());
    }
    return members;
}

std::vector<Value> Value::items(std::size_t most) const {
    if (!json_->is_array()) {
        refuse("must be a list");
    }
    if (json_->size() > most) {
        refuse(fmt::format("can have {} items at most", most));
    }
    std::vector<Value> items;
    items.reserve(json_->size());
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
    if (text_with_nuls().find('\0') != std::string::npos) {
        refuse("must be text");
    }
    return text_with_nuls();
}

std::string const& Value::text_with_nuls() const {
    if (!is_text()) {
        refuse("must be text");
    }
    return json_->get_ref<std::string const&>();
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

bool Value::is_text() const {
    return json_->is_string();
}

bool Value::is_list() const {
    return json_->is_array();
}

void Value::require_object() const {
    if (!json_->is_object()) {
        refuse("must be a table of names and values");
    }
}

void Value::refuse(std::string_view complaint) const {
    throw BadArgument(fmt::format("{:.100} {}", name_, complaint));
}

Result<> read_json(std::string_view text, std::function<void(Value const&)> const& read) {
    auto const json = Json::parse(text, nullptr, false);
    try {
        read(Value(json, "the JSON text"));
        return {};
    } catch (BadArgument const& error) {
        return fail("{}", error.what());
    }
}

} // namespace quid::rpc
