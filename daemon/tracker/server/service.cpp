#include "quid/daemon/tracker/server/service.hpp"

#include "quid/base/random.hpp"
#include "quid/daemon/http/bell.hpp"
#include "quid/daemon/http/metrics.hpp"
#include "quid/daemon/tracker/server/beacon_desk.hpp"
#include "quid/daemon/tracker/server/outpost.hpp"
#include "quid/daemon/tracker/server/registry.hpp"

#include <spdlog/spdlog.h>

namespace quid::tracker {

class Service::Parts {
public:
    explicit Parts(ServiceOptions options)
        : guestbook({PassScope::tracker, PassScope::catalogue_reader}, options.pin, std::move(options.parameters),
                    *options.scheme),
          url_(std::move(options.url)),
          outpost_(options.listen, {[this](Socket const& source, ByteView packet) {
                                        return desk_.answer(Uptime::now(), source, packet);
                                    },
                                    [this] { tick(); }}) {}

    /// Gives `response` a bell if it must be held back.
    Result<Reply> answer(Caller const& caller, Request const& request, http::Response& response) {
        std::scoped_lock const lock(mutex_);
        ++requests_;
        if (elsewhere_) {
            return Elsewhere{*elsewhere_};
        }
        auto reply = registry_->answer(Uptime::now(), caller, request);
        ring_bells();
        if (reply && std::holds_alternative<AskAgain>(*reply)) {
            response.bell = std::make_shared<http::Bell>();
            response.longest_hold = std::clamp(std::get<Listen>(request).hold, Duration(), longest_hold);
            bells_[caller.guest] = response.bell;
        }
        if (auto const* const greeting = reply ? std::get_if<Greeting>(&*reply) : nullptr;
            greeting && greeting->will_probe) {
            outpost_.probe({caller.address, std::get<Hello>(request).port});
        }
        return reply;
    }

    /// It never waits for another thread's lookup, so a slow name server holds up one worker at most.
    std::optional<Address> own_address() {
        if (std::unique_lock const looking(lookup_mutex_, std::try_to_lock); looking && Uptime::now() >= next_lookup_) {
            auto const url = http::Url::parse(url_());
            auto const found =
                url && !http::is_onion(url->endpoint.host) ? look_up(url->endpoint.host, {}) : std::vector<Address>();
            next_lookup_ = Uptime::now() + std::chrono::minutes(1);
            std::scoped_lock const lock(mutex_);
            own_address_ = found.empty() ? own_address_ : *std::ranges::max_element(found, {}, is_v4);
        }
        std::scoped_lock const lock(mutex_);
        return own_address_;
    }

    void defer_to(std::optional<community::Server> const& elsewhere) {
        std::scoped_lock const lock(mutex_);
        if (std::exchange(elsewhere_, elsewhere) != elsewhere) {
            registry_.emplace(SecureGenerator()());
            std::ranges::for_each(std::exchange(bells_, {}), [](auto const& held) { ring(held.second); });
        }
    }

    void warn_if_without_udp() const {
        if (auto const& problem = outpost_.udp_problem(); !problem.empty()) {
            spdlog::warn("{}", problem);
        }
    }

    std::string metrics() {
        std::scoped_lock const lock(mutex_);
        auto const totals = registry_->totals();
        auto const line = [](std::string_view name, std::string_view help, std::uint64_t value) {
            return http::metric(name, help, static_cast<std::int64_t>(value));
        };
        return line("tracker_daemons", "Daemons that are announcing.", totals.daemons) +
               line("tracker_listening", "Daemons that are waiting for news.", bells_.size()) +
               line("tracker_swarms", "Torrents that have a daemon.", totals.swarms) +
               line("tracker_peers", "The torrents of all daemons together.", totals.places) +
               line("tracker_requests_total", "Requests of members.", requests_) +
               line("tracker_introductions_total", "Pairs of daemons that were told to meet.", totals.introductions) +
               line("tracker_beacons_total", "Announces of members over UDP.", beacons_);
    }

    guests::Guestbook guestbook;

private:
    bool hear_beacon(BeaconId const& beacon, Socket const& source, bool source_is_proven) {
        std::scoped_lock const lock(mutex_);
        bool const is_known = registry_->hear_beacon(beacon, source, source_is_proven);
        beacons_ += is_known ? 1 : 0;
        ring_bells();
        return is_known;
    }

    void tick() {
        std::scoped_lock const lock(mutex_);
        auto const now = Uptime::now();
        std::erase_if(bells_, [&](auto const& held) {
            bool const has_ended = held.second.expired();
            if (has_ended) {
                registry_->end_hold(now, held.first);
            }
            return has_ended;
        });
        registry_->expire(now);
        ring_bells();
    }

    static void ring(std::weak_ptr<http::Bell> const& held) {
        if (auto const bell = held.lock()) {
            bell->ring();
        }
    }

    void ring_bells() {
        for (auto const& guest : registry_->take_rings(Uptime::now())) {
            if (auto const held = bells_.extract(guest)) {
                ring(held.mapped());
            }
        }
    }

    std::function<std::string()> url_;
    std::mutex lookup_mutex_;
    Moment next_lookup_;
    BeaconDesk desk_{std::bind_front(&Parts::hear_beacon, this)};

    std::mutex mutex_;
    std::optional<community::Server> elsewhere_;
    std::optional<Address> own_address_;
    std::optional<Registry> registry_{std::in_place, SecureGenerator()()};
    /// The HTTP server owns each, for as long as it holds the answer.
    std::map<guests::GuestId, std::weak_ptr<http::Bell>> bells_;
    std::uint64_t requests_ = 0;
    std::uint64_t beacons_ = 0;

    Outpost outpost_;
};

Service::Service(ServiceOptions options) : parts_(std::make_unique<Parts>(std::move(options))) {}

Service::~Service() = default;

std::string Service::party_of(http::Request const& request) {
    return parts_->guestbook.party_of(wall_clock(), as_bytes(request.body));
}

http::Response Service::answer(http::Request const& request) {
    http::Response response{200, {{"Content-Type", "application/octet-stream"}}};
    auto const serve = [&](guests::Admitted const& guest) -> Result<Bytes> {
        auto const asked = decode<Request>(guest.request);
        if (!asked) {
            return asked.error().kind == ErrorKind::incompatible
                       ? fail_for_now("the tracker runs an older version of Quid: ask its operator to upgrade")
                       : fail("the tracker cannot read the request");
        }
        if (guest.scope != PassScope::tracker && !std::holds_alternative<ReadCensus>(*asked)) {
            return fail("a reader's pass is good only for the counts");
        }
        Caller const caller{guest.member, guest.guest, parse_address(request.address).value_or(Address())};
        QUID_TRY(reply, parts_->answer(caller, *asked, response));
        if (auto* const greeting = std::get_if<Greeting>(&reply);
            greeting != nullptr && std::get<Hello>(*asked).port == 0) {
            greeting->tracker_at = parts_->own_address();
        }
        return encode(reply);
    };
    auto const guest = parts_->guestbook.admit(wall_clock(), as_bytes(request.body));
    response.body = as_text(guest ? guests::reply_with(serve(*guest)) : guest.error());
    return response;
}

void Service::defer_to(std::optional<community::Server> const& elsewhere) {
    parts_->defer_to(elsewhere);
}

void Service::warn_if_without_udp() {
    parts_->warn_if_without_udp();
}

std::string Service::metrics() {
    return parts_->metrics();
}

} // namespace quid::tracker
