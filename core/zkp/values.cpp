#include "quid/zkp/values.hpp"

namespace quid::zkp {
namespace {

template <class T>
T const& required_value(Values const& values, std::string_view name) {
    auto const* value = std::get_if<T>(values.find(name));
    if (value == nullptr) {
        throw std::logic_error(fmt::format("no value of this type is named {}", name));
    }
    return *value;
}

} // namespace

Values& Values::set(std::string name, Value value) {
    values_.insert_or_assign(std::move(name), std::move(value));
    return *this;
}

Values& Values::set(std::string_view name, std::size_t index, Value value) {
    return set(subscripted(name, index), std::move(value));
}

Values& Values::merge(Values const& other) {
    for (auto const& [name, value] : other) {
        set(name, value);
    }
    return *this;
}

Value const* Values::find(std::string_view name) const {
    auto const found = values_.find(name);
    return found == values_.end() ? nullptr : &found->second;
}

Integer const& Values::integer(std::string_view name) const {
    return required_value<Integer>(*this, name);
}

Element const& Values::element(std::string_view name) const {
    return required_value<Element>(*this, name);
}

std::string subscripted(std::string_view name, std::size_t index) {
    return fmt::format("{}_{}", name, index);
}

} // namespace quid::zkp
