#pragma once

#include "quid/base/hash.hpp"
#include "quid/base/token_bucket.hpp"
#include "quid/base/uptime.hpp"

#include <deque>
#include <map>
#include <optional>

namespace quid::rpc {

/// Slows the guessing of a password. Not for several threads at once.
///
/// A caller who must wait is told so whether the password is right or not, since any difference would let the
/// guessing go on.
class GuessLimit {
public:
    enum class Verdict { right, wrong, too_many };

    static constexpr std::int64_t guesses_of_one = 10;
    static constexpr std::chrono::seconds pause_of_one{6};
    /// For all callers together, but for those that have logged in before.
    static constexpr std::int64_t guesses_of_all = 100;
    static constexpr std::chrono::seconds pause_of_all{1};
    /// The caller that is never a stranger.
    static constexpr std::string_view this_machine = "loopback";

    explicit GuessLimit(Digest const& login) : login_(login) {}

    [[nodiscard]] Verdict judge(std::string const& caller, Digest const& login, Uptime::time_point now);
    /// Only a guess that was let through adds one, so the limits bound their number.
    [[nodiscard]] std::size_t remembered_guessers() const { return guessers_.size(); }

private:
    using Bucket = TokenBucket<Uptime::time_point>;
    struct Guesser {
        Bucket guesses{guesses_of_one, pause_of_one};
        Digest last_guess;
    };

    Digest login_;
    Bucket strangers_{guesses_of_all, pause_of_all};
    std::map<std::string, Guesser> guessers_;
    /// The latest callers that knew the password.
    std::deque<std::string> acquaintances_;
};

} // namespace quid::rpc
