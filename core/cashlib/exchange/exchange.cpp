#include "quid/cashlib/exchange/exchange.hpp"

namespace quid {

void Exchange::advance(Instant now) {
    if (!busy_ && !over_ && now >= retry_at_) {
        step(now);
    }
}

void Exchange::take_news(Instant now) {
    advance(now);
    services_.observer.changed(torrent_);
}

void Exchange::retry_later(Instant now) {
    // A tenth of a second at first, and then a little longer each time, so that the pause stays small beside the time
    // already spent waiting, whatever the community's windows are.
    constexpr int longest = 150;
    failures_ = std::min(failures_ + 1, longest);
    retry_at_ = now + Duration(100) * failures_;
    services_.observer.wake_at(retry_at_, shared_from_this());
}

void Exchange::report(Instant now, Offence offence, std::string const& what) const {
    services_.observer.offended(now, *counterpart_, offence, what);
}

} // namespace quid
