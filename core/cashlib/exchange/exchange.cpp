#include "quid/cashlib/exchange/exchange.hpp"

namespace quid {

Error accusing(std::string_view accusation, Error error) {
    if (error.kind == ErrorKind::peer_fault) {
        error.message = fmt::format("{}: {}", accusation, error.message);
    }
    return error;
}

void Exchange::advance(Instant now) {
    if (!is_waiting() && !is_halted() && now >= retry_at_) {
        step(now);
    }
}

void Exchange::take_news(Instant now) {
    advance(now);
    services_.observer.changed(torrent_);
}

void Exchange::tell_of_error(Instant now, std::string_view task, Error const& error) {
    if (std::exchange(last_error_, error.message) != error.message) {
        tell(now, error.is_transient() ? Gravity::notable : Gravity::warning,
             fmt::format("Quid could not {}: {}.", task, error.message));
    }
}

void Exchange::succeeded() {
    failures_ = 0;
    own_errors_ = 0;
    last_error_.clear();
}

void Exchange::retry_later(Instant now, std::string_view task, Error const& error) {
    tell_of_error(now, task, error);
    own_errors_ = error.kind == ErrorKind::ours ? own_errors_ + 1 : 0;
    if (is_halted()) {
        return tell(now, Gravity::warning,
                    fmt::format("Quid has stopped trying to {}, because of an error of its own: {}. It tries again "
                                "when it next starts.",
                                task, error.message));
    }
    // A tenth of a second at first, and then a little longer each time, so that the pause stays small beside the time
    // already spent waiting, whatever the community's windows are.
    constexpr int longest = 150;
    failures_ = std::min(failures_ + 1, longest);
    retry_at_ = now + Duration(100) * failures_;
    services_.observer.wake_at(retry_at_, shared_from_this());
}

void Exchange::tell(Instant now, Gravity gravity, std::string const& news) const {
    services_.observer.tell(now, torrent_, gravity, news);
}

void Exchange::caught(Instant now, std::string what) const {
    services_.observer.failed_with(now, torrent_, *counterpart_, {std::move(what), ErrorKind::peer_fault});
}

void Exchange::timed_out(std::string const& what) const {
    services_.observer.let_down(*counterpart_);
    if (counterpart_->link != nullptr) {
        counterpart_->link->drop(what);
    }
}

} // namespace quid
