#pragma once

#include <string>

namespace quid::zkp {

struct Source {
    /// For messages only.
    std::string name;
    std::string text;
};

} // namespace quid::zkp
