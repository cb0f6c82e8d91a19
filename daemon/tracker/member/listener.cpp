#include "quid/daemon/tracker/member/listener.hpp"

namespace quid::tracker {
namespace {

constexpr Duration time_past_hold = std::chrono::seconds(20);
/// However much news a tracker has, it gets no more requests than one in this time, after the first few.
constexpr Duration listen_interval = std::chrono::milliseconds(100);
/// A server that has no room to hold answers gives them at once. Then it is asked at this pace.
constexpr Duration pause_without_hold = std::chrono::seconds(15);
constexpr int most_hasty_answers = 3;

} // namespace

Listener::Listener(Outfit& outfit, community::Server const& tracker, Duration hold,
                   std::function<void(News const&)> on_news)
    : on_news_(std::move(on_news)), thread_([this, &outfit, tracker, hold](std::stop_token const& stop) {
          Line line(outfit, tracker, hold + time_past_hold, stop);
          auto end = attempt([&] { return Result<End>(listen(line, hold, stop)); });
          std::scoped_lock const lock(mutex_);
          end_ = end ? *end : End{end.error()};
      }) {}

std::optional<Listener::End> Listener::end() {
    std::scoped_lock const lock(mutex_);
    return end_;
}

Listener::End Listener::listen(Line& line, Duration hold, std::stop_token const& stop) {
    TokenBucket<Moment> requests(20, listen_interval);
    for (int hasty_answers = 0;;) {
        if (hasty_answers >= most_hasty_answers) {
            pause_for(between(pause_without_hold / 2, pause_without_hold), stop);
        } else if (!requests.take(Uptime::now())) {
            pause_for(listen_interval, stop);
        }
        // By the clock that stands during sleep, which is no NAT's fault.
        auto const asked = std::chrono::steady_clock::now();
        auto const reply = line.ask(Listen{between(hold * 3 / 4, hold)});
        auto const waited = std::chrono::steady_clock::now() - asked;
        if (!reply) {
            return {reply.error(), waited >= hold + time_past_hold};
        }
        auto const* const news = std::get_if<News>(&*reply);
        hasty_answers = news == nullptr && waited < std::chrono::seconds(1) ? hasty_answers + 1 : 0;
        if (news != nullptr) {
            on_news_(*news);
        }
    }
}

} // namespace quid::tracker
