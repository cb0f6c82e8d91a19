#include "quid/cashlib/wallet/chore.hpp"

namespace quid::wallet {

bool Chore::run(Instant now, Duration longest_pause, std::function<Result<>()> const& work) {
    constexpr unsigned most_own_errors = 3;
    if (own_errors_ >= most_own_errors) {
        due_ = now + longest_pause;
        return false;
    }
    auto const outcome = attempt(work);
    if (outcome) {
        failures_ = own_errors_ = 0;
        problem_.clear();
        return true;
    }
    due_ = now + std::min(shortest_pause * (1 << std::min(failures_++, 10U)), longest_pause);
    own_errors_ = outcome.error().kind == ErrorKind::ours ? own_errors_ + 1 : 0;
    problem_ = outcome.error().message;
    if (own_errors_ > 0) {
        problem_ = fmt::format(
            "the wallet has met an error of its own{}: {}",
            own_errors_ < most_own_errors ? "" : ", and waits for `quid wallet` or a restart to try again", problem_);
    }
    return false;
}

} // namespace quid::wallet
