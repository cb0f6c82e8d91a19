#pragma once

#include <fmt/format.h>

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
    gift_once,
    holds_end,
    progress,
    no_blame,
    bounded_work,
    no_error,
    last = no_error,
};

[[nodiscard]] inline std::string_view name_of(Invariant invariant) {
    constexpr std::array names{"conservation", "fairness", "paid-once",    "gift-once", "holds-end",
                               "progress",     "no-blame", "bounded-work", "no-error"};
    return names.at(static_cast<std::size_t>(invariant));
}

/// Thrown to end a run. It is no std::exception, so the product does not catch it.
struct Violation {
    Invariant invariant{};
    std::string what;

    static auto fields(auto& self) { return std::tie(self.invariant, self.what); }
};

template <class... Args>
void demand(bool holds, Invariant invariant, fmt::format_string<Args...> words, Args&&... args) {
    if (!holds) {
        throw Violation{invariant, fmt::format(words, std::forward<Args>(args)...)};
    }
}

} // namespace quid::test::model
