#include "quid/daemon/rpc/guess_limit.hpp"

namespace quid::rpc {

GuessLimit::Verdict GuessLimit::judge(std::string const& caller, Digest const& login, Uptime::time_point now) {
    constexpr std::size_t most_acquaintances = 64;
    std::erase_if(guessers_, [&](auto const& entry) { return entry.second.guesses.is_full(now); });
    auto const found = guessers_.find(caller);
    // A program that repeats an old password learns nothing, and must not shut out its neighbours.
    if (found != guessers_.end() && equal_secrets(found->second.last_guess, login)) {
        return Verdict::wrong;
    }

    bool const is_stranger = caller != this_machine && std::ranges::count(acquaintances_, caller) == 0;
    auto own = found != guessers_.end() ? found->second.guesses : Guesser().guesses;
    auto shared = strangers_;
    if (!own.take(now) || (is_stranger && !shared.take(now))) {
        return Verdict::too_many;
    }
    if (!equal_secrets(login, login_)) {
        strangers_ = shared;
        guessers_.insert_or_assign(caller, Guesser{own, login});
        return Verdict::wrong;
    }
    if (is_stranger) {
        acquaintances_.push_back(caller);
    }
    if (acquaintances_.size() > most_acquaintances) {
        acquaintances_.pop_front();
    }
    return Verdict::right;
}

} // namespace quid::rpc
