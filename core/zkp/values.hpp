#pragma once

#include "quid/zkp/math/group.hpp"

#include <map>

namespace quid::zkp {

/// Compile-time integers.
using Definitions = std::map<std::string, Integer, std::less<>>;

using Value = std::variant<Integer, Element>;

/// A program's variables by name, such as "x" or "c_2". Names that a program does not declare are ignored.
/// An element may be given as its `number()`.
class Values {
public:
    using Map = std::map<std::string, Value, std::less<>>;

    Values() = default;
    Values(std::initializer_list<Map::value_type> values) : values_(values) {}

    Values& set(std::string name, Value value);
    /// Sets `name`_`index`.
    Values& set(std::string_view name, std::size_t index, Value value);
    /// Takes over all of `other`, which wins where both have a name.
    Values& merge(Values const& other);

    [[nodiscard]] Value const* find(std::string_view name) const;
    /// These throw if there is no such value, which is the caller's bug.
    [[nodiscard]] Integer const& integer(std::string_view name) const;
    [[nodiscard]] Element const& element(std::string_view name) const;

    [[nodiscard]] Map::const_iterator begin() const { return values_.begin(); }
    [[nodiscard]] Map::const_iterator end() const { return values_.end(); }

private:
    Map values_;
};

/// "name_index"
[[nodiscard]] std::string subscripted(std::string_view name, std::size_t index);

} // namespace quid::zkp
