#pragma once

#include "quid/tests/model_check/engine/invariant.hpp"

#include <span>

namespace quid::test::model {

class Run;

/// Takes a rule away from outside the product. The check must notice.
struct Control {
    std::string_view name;
    std::string_view story;
    Invariant breaks{};
    void (*apply)(Run&) = nullptr;
};

[[nodiscard]] std::span<Control const> controls();

} // namespace quid::test::model
