#include "quid/daemon/tracker/member/line.hpp"

#include "quid/base/random.hpp"
#include "quid/base/text.hpp"

#include <condition_variable>
#include <random>

namespace quid::tracker {

Result<http::Url> url_of(community::Server const& tracker) {
    QUID_TRY(url, http::Url::parse(tracker.url));
    if (http::is_onion(url.endpoint.host)) {
        return fail("a tracker at a .onion address cannot see where members are, so it is not used: the community's "
                    "operator can run one apart");
    }
    return url / request_path;
}

Line::Line(Outfit& outfit, community::Server tracker, Duration timeout, std::stop_token const& stop)
    : outfit_(outfit), tracker_(std::move(tracker)),
      client_({.route = outfit.route,
               .pin = http::KeyPin{tracker_.pin.bytes},
               .connect_timeout = std::min<Duration>(timeout, std::chrono::seconds(10)),
               .timeout = timeout,
               .max_body = max_reply_bytes}),
      on_stop_(stop, [this] { client_.cancel(); }) {}

Result<Reply> Line::ask(Request const& request) {
    auto const courier = [this](community::Server const& server, ByteView envelope) -> Result<Bytes> {
        QUID_TRY(url, url_of(server));
        QUID_TRY(response, client_.post(url, std::string(as_text(envelope))));
        if (response.status == 404) {
            return fail_for_now("{} has no tracker: ask its operator to upgrade Quid", server.url);
        }
        if (response.status != 200) {
            return fail_for_now("{} answers with status {}: {}", server.url, response.status,
                                printable(trim(std::string_view(response.body).substr(0, 200))));
        }
        return to_bytes(as_bytes(response.body));
    };
    QUID_TRY(bytes, outfit_.guest.ask(courier, tracker_, encode(request)));
    auto reply = decode<Reply>(bytes);
    if (!reply) {
        return reply.error().kind == ErrorKind::incompatible
                   ? fail_as_incompatible("{} runs a newer version of Quid: upgrade Quid", tracker_.url)
                   : fail_for_now("{} sent {}", tracker_.url, reply.error().message);
    }
    if (auto const* const elsewhere = std::get_if<Elsewhere>(&*reply)) {
        outfit_.bearings.redirect(tracker_, elsewhere->tracker);
        return fail_for_now("the community's tracker has moved");
    }
    if (std::holds_alternative<Forgotten>(*reply)) {
        return fail_for_now("the tracker has forgotten this daemon");
    }
    return reply;
}

Duration Backoff::next() {
    ceiling_ = std::clamp<Duration>(2 * ceiling_, std::chrono::seconds(1), std::chrono::minutes(1));
    return between(ceiling_ / 2, ceiling_);
}

Duration between(Duration least, Duration most) {
    SecureGenerator dice;
    return Duration(std::uniform_int_distribution(least.count(), most.count())(dice));
}

bool pause_for(Duration pause, std::stop_token const& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    return !std::condition_variable_any().wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
}

} // namespace quid::tracker
