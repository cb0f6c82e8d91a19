// Bad input and refusals are values. Exceptions are for a failing machine (disk, memory) and for our own bugs.
#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace quid {

/// Whose fault an error is. That decides what follows: a ban, another try, or a word to the user.
enum class ErrorKind : std::uint8_t {
    /// Somebody said no, and will say so again. Nobody did wrong.
    refused,
    /// The other side broke the protocol in a way that an honest program cannot. Only this kind leads to a ban.
    peer_fault,
    /// A bug of ours, or damage to what we stored. Trying again will not help, and the user must hear of it.
    ours,
    /// Nobody said no: the same request may work later, and may already have taken effect.
    try_again,
    /// The other side, or a file, is of a version of Quid that is too old or too new for this one.
    incompatible,
};

struct Error {
    /// One line for a user: the cause, and the way out if there is one.
    std::string message;
    ErrorKind kind = ErrorKind::refused;

    [[nodiscard]] bool is_transient() const { return kind == ErrorKind::try_again; }
    /// Somebody looked at the matter and said no. Any other error says nothing about the matter itself.
    [[nodiscard]] bool is_verdict() const { return kind == ErrorKind::refused || kind == ErrorKind::peer_fault; }
};

template <class T = void>
using Result = tl::expected<T, Error>;

template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail_as(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
    return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...), kind});
}

template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args) {
    return fail_as(ErrorKind::refused, format, std::forward<Args>(args)...);
}

template <class... Args>
[[nodiscard]] tl::unexpected<Error> blame(fmt::format_string<Args...> format, Args&&... args) {
    return fail_as(ErrorKind::peer_fault, format, std::forward<Args>(args)...);
}

template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail_ourselves(fmt::format_string<Args...> format, Args&&... args) {
    return fail_as(ErrorKind::ours, format, std::forward<Args>(args)...);
}

template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail_for_now(fmt::format_string<Args...> format, Args&&... args) {
    return fail_as(ErrorKind::try_again, format, std::forward<Args>(args)...);
}

template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail_as_incompatible(fmt::format_string<Args...> format, Args&&... args) {
    return fail_as(ErrorKind::incompatible, format, std::forward<Args>(args)...);
}

/// For the check of what a peer sent: if the check says no, that is the peer's fault.
template <class T>
[[nodiscard]] Result<T> or_blame(Result<T> result) {
    if (!result && result.error().kind == ErrorKind::refused) {
        result.error().kind = ErrorKind::peer_fault;
    }
    return result;
}

/// An error on its way through code that returns no Result.
struct Failure : std::runtime_error {
    explicit Failure(Error const& error) : std::runtime_error(error.message), kind(error.kind) {}

    ErrorKind kind;
};

/// What a caught exception means. A machine in trouble (disk, memory, a lost connection) may recover, so that is worth
/// another try. Anything else is our own fault.
[[nodiscard]] Error error_of(std::exception const& exception);

/// Runs `work`, which returns a Result, and turns an exception into its error.
template <class Work>
[[nodiscard]] auto attempt(Work&& work) -> decltype(work()) {
    try {
        return work();
    } catch (std::exception const& exception) {
        return tl::unexpected(error_of(exception));
    }
}

/// For results whose failure the caller cannot handle, such as decoding what it stored itself.
template <class T>
T or_throw(Result<T> result) {
    if (!result) {
        throw Failure(result.error());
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
