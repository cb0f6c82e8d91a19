// Inside the library a refusal is thrown. Program's methods turn it into a Result.
#pragma once

#include "quid/base/result.hpp"

#include <optional>

namespace quid::zkp {

/// Bytes of a program's text.
struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
};

struct Refusal : std::runtime_error {
    enum class Fault { program, values };

    Refusal(Fault cause, std::string const& message, std::optional<Span> span = std::nullopt)
        : std::runtime_error(message), fault(cause), where(span) {}

    Fault fault;
    std::optional<Span> where;
};

/// The program is wrong at this place, whatever its inputs.
template <class... Args>
[[noreturn]] void refuse_at(Span where, fmt::format_string<Args...> format, Args&&... args) {
    throw Refusal(Refusal::Fault::program, fmt::format(format, std::forward<Args>(args)...), where);
}

/// The same, from code that does not know the place. `locating` adds it.
template <class... Args>
[[noreturn]] void refuse_program(fmt::format_string<Args...> format, Args&&... args) {
    throw Refusal(Refusal::Fault::program, fmt::format(format, std::forward<Args>(args)...));
}

/// The inputs or the proof are wrong.
template <class... Args>
[[noreturn]] void refuse_values(fmt::format_string<Args...> format, Args&&... args) {
    throw Refusal(Refusal::Fault::values, fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `work`, and gives this place to a refusal that has none.
template <class Work>
auto locating(Span where, Work const& work) {
    try {
        return work();
    } catch (Refusal& refusal) {
        refusal.where = refusal.where.value_or(where);
        throw;
    }
}

} // namespace quid::zkp
