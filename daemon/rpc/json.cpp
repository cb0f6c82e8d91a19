#include "quid/daemon/rpc/json.hpp"

#include <nlohmann/json.hpp>

namespace quid::rpc {

void Slot::set_null() const {
    *json_ = nullptr;
}

void Slot::set_flag(bool flag) const {
    *json_ = flag;
}

void Slot::set_integer(std::int64_t integer) const {
    *json_ = integer;
}

void Slot::set_number(double number) const {
    *json_ = number;
}

void Slot::set_text(std::string_view text) const {
    *json_ = text;
}

void Slot::set_empty_list() const {
    *json_ = Json::array();
}

void Slot::set_empty_object() const {
    *json_ = Json::object();
}

Slot Slot::operator[](std::string_view key) const {
    return Slot((*json_)[key]);
}

Slot Slot::append() const {
    return Slot(json_->emplace_back());
}

std::string to_text(Json const& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace quid::rpc
