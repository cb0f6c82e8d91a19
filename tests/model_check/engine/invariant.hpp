#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <tuple>

namespace quid::test::model {

/// docs/model-check.md says what each demands.
enum class Invariant : std::uint8_t {
    conservation,
    fairness,
    paid_once,
    holds_end,
    progress,
    no_blame,
    bounded_work,
    no_error,
    last = no_error,
};

[[nodiscard]] inline std::string_view name_of(Invariant invariant) {
    constexpr std::array names{"conservation", "fairness", "paid-once",    "holds-end",
                               "progress",     "no-blame", "bounded-work", "no-error"};
    return names.at(static_cast<std::size_t>(invariant));
}

/// Thrown to end a run. It is no std::exception, so the product does not catch it.
struct Violation {
    Invariant invariant{};
    std::string what;

    static auto fields(auto& self) { return std::tie(self.invariant, self.what); }
};

} // namespace quid::test::model
