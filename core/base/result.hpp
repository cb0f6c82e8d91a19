// Bad input and refusals are values. Exceptions are for a failing machine (disk, memory) and for our own bugs.
#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <stdexcept>
#include <string>
#include <utility>

namespace quid {

struct Error {
    /// One line for a user: the cause, and the way out if there is one.
    std::string message;
    /// Nobody said no: the same request may work later, and may already have taken effect.
    bool transient = false;
};

template <class T = void>
using Result = tl::expected<T, Error>;

template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args) {
    return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail_for_now(fmt::format_string<Args...> format, Args&&... args) {
    return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...), true});
}

/// For results whose failure the caller cannot handle, such as decoding what it stored itself.
template <class T>
T or_throw(Result<T> result) {
    if (!result) {
        throw std::runtime_error(result.error().message);
    }
    if constexpr (!std::is_void_v<T>) {
        return std::move(*result);
    }
}

} // namespace quid

/// Returns the error of a failed Result from the enclosing function.
#define QUID_CHECK(expression)                                                                                         \
    do {                                                                                                               \
        if (auto quid_checked = (expression); !quid_checked) {                                                         \
            return tl::unexpected(std::move(quid_checked).error());                                                    \
        }                                                                                                              \
    } while (false)

/// Declares `name` as the value of a Result, or returns its error from the enclosing function.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator.
#define QUID_TRY(name, expression)                                                                                     \
    auto name##_result = (expression);                                                                                 \
    if (!name##_result) {                                                                                              \
        return tl::unexpected(std::move(name##_result).error());                                                       \
    }                                                                                                                  \
    auto& name = *name##_result
// NOLINTEND(bugprone-macro-parentheses)
