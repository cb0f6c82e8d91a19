#include "quid/daemon/node/members/finder.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/catalogue/offer.hpp"
#include "quid/daemon/node/dialling/dialler.hpp"

#include <boost/asio/io_context.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

/// Long enough for the tracker's client to notice, even in the middle of a request.
constexpr auto request_for_peers_lasts = std::chrono::seconds(5);
/// A laptop changes networks.
constexpr auto local_address_lasts = std::chrono::seconds(10);

bool belongs_on_tracker(Torrent const& torrent, CommunityId const& community) {
    if (auto const mark = torrent.community_mark()) {
        return mark->community == community;
    }
    // A private torrent takes peers from its own trackers alone.
    auto const& money = torrent.record.money;
    return money.price && !money.free_rate && !(torrent.info && torrent.info->priv());
}

tracker::Role role_on_tracker(Torrent const& torrent) {
    return torrent.status.is_seeding ? tracker::Role::seeding
           : torrent.is_complete()   ? tracker::Role::partial
                                     : tracker::Role::wanting;
}

bool needs_other_peers(Torrent const& torrent) {
    using enum api::WaitReason;
    constexpr std::array reasons{no_source,      sellers_busy,    price_above_limit,
                                 sellers_banned, sellers_too_old, sellers_too_new};
    return torrent.status.num_peers == 0 || std::ranges::count(reasons, torrent.wait().reason) > 0;
}

/// Returns whether it wants peers now.
bool update_member_swarm(Torrent& torrent, Connectivity const& connectivity, Instant now) {
    auto& swarm = torrent.members ? *torrent.members : torrent.members.emplace();
    swarm.id = catalogue_id(torrent.record.hashes);
    bool const downloads = torrent.activity == Activity::downloading && !torrent.status.is_seeding;
    if (swarm.connectivity != connectivity) {
        swarm.connectivity = connectivity;
        torrent.touched = downloads ? now : torrent.touched; // why it waits may have changed
    }
    bool const is_cut_off = downloads && torrent.status.num_peers == 0 && swarm.is_seeded();
    swarm.cut_off_since = is_cut_off ? std::optional(swarm.cut_off_since.value_or(now)) : std::nullopt;
    if (swarm.asked && std::chrono::steady_clock::now() - *swarm.asked > request_for_peers_lasts) {
        swarm.asked.reset();
    }
    return swarm.asked || (downloads && needs_other_peers(torrent));
}

/// The address from which this machine would send to `far`. Nothing is sent.
std::string address_towards(lt::address const& far, std::string const& interface) {
    boost::asio::io_context context;
    lt::udp::socket socket(context);
    lt::udp::endpoint const target(far, 1);
    lt::error_code error;
    socket.open(target.protocol(), error);
    if (error || (!interface.empty() && setsockopt(socket.native_handle(), SOL_SOCKET, SO_BINDTODEVICE,
                                                   interface.data(), static_cast<socklen_t>(interface.size())) != 0)) {
        return {};
    }
    socket.connect(target, error);
    if (error) {
        return {};
    }
    auto const local = socket.local_endpoint(error).address();
    return error || local.is_loopback() ? "" : local.to_string();
}

} // namespace

template <class T>
void MemberFinder::note(T Facts::* fact, std::type_identity_t<T> value) {
    if (facts_.*fact != value) {
        facts_.*fact = std::move(value);
        presence_.reset();
        presence_is_stale_.notify_all();
    }
}

void MemberFinder::stop() {
    std::scoped_lock const lock(beacon_mutex_);
    beacon_torrent_.reset();
}

void MemberFinder::observe(std::vector<Torrent*> const& torrents, Settings const& settings, Network const& network,
                           bool offline) {
    std::unique_lock lock(mutex_);
    note(&Facts::is_enabled, settings.member_tracker);
    note(&Facts::is_offline, offline);
    note(&Facts::speaks_utp, dials_by_utp(settings, network));
    note(&Facts::network, network);
    if (std::chrono::steady_clock::now() - local_address_found_ > local_address_lasts) {
        find_local_address();
    }
    auto const connectivity = connectivity_now();
    auto const community = community_;
    lock.unlock();

    auto const now = wall_clock();
    std::vector<Running> running;
    for (auto* const torrent : torrents) {
        if (!community || !belongs_on_tracker(*torrent, *community)) {
            torrent->members.reset();
            continue;
        }
        bool const is_lonely = update_member_swarm(*torrent, connectivity, now);
        if (torrent->is_running() &&
            (torrent->activity == Activity::downloading || torrent->activity == Activity::seeding)) {
            auto const role = role_on_tracker(*torrent);
            // Seedboxes that counted as downloaders would take each other for demand.
            bool const only_seeks = role == tracker::Role::wanting && torrent->record.is_seedbox_choice;
            running.push_back({torrent->members->id, only_seeks ? tracker::Role::partial : role, is_lonely, only_seeks,
                               *torrent->handle});
        }
    }
    auto const reach = connectivity.reach();
    engine_->dialler().set_port_closed(reach == tracker::Reach::through_nat || reach == tracker::Reach::outgoing_only);

    lock.lock();
    note(&Facts::torrents, std::move(running));
    note(&Facts::reannounces, reannounces_);
    lock.unlock();
    follow_beacon_plan(false);
}

void MemberFinder::reannounce(Torrent& torrent) {
    if (torrent.members) {
        torrent.members->asked = std::chrono::steady_clock::now();
        ++reannounces_;
    }
}

void MemberFinder::seek_seeders(TorrentId const& torrent, lt::torrent_handle const& handle) {
    std::scoped_lock const lock(mutex_);
    facts_.seeking[torrent] = handle;
    presence_.reset();
    presence_is_stale_.notify_all();
}

void MemberFinder::stop_seeking(TorrentId const& torrent) {
    std::scoped_lock const lock(mutex_);
    if (facts_.seeking.erase(torrent) > 0) {
        presence_.reset();
        presence_is_stale_.notify_all();
    }
}

bool MemberFinder::is_offline() {
    std::scoped_lock const lock(mutex_);
    return facts_.is_offline;
}

void MemberFinder::hear_connection(lt::address const& from) {
    std::scoped_lock const lock(mutex_);
    has_heard_connection_ = true;
    if (probers_.contains(from)) {
        note(&Facts::probes_heard, facts_.probes_heard + 1);
    }
}

Connectivity MemberFinder::connectivity() {
    std::scoped_lock const lock(mutex_);
    return connectivity_now();
}

Connectivity MemberFinder::connectivity_now() const {
    return {.tracker = facts_.is_enabled ? status_ : nullptr,
            .port = facts_.network.route.proxy ? std::uint16_t{0} : facts_.network.port,
            .speaks_utp = facts_.speaks_utp};
}

void MemberFinder::await_change(Duration longest, std::stop_token const& stop) {
    std::unique_lock lock(mutex_);
    presence_is_stale_.wait_for(lock, stop, longest, [&] { return !presence_; });
}

std::shared_ptr<tracker::Presence const> MemberFinder::presence() {
    std::unique_lock lock(mutex_);
    if (!community_ && ask_community_) {
        lock.unlock();
        auto const community = ask_community_();
        lock.lock();
        community_ = community;
    }
    if (!presence_) {
        auto presence = std::make_shared<tracker::Presence>();
        presence->port = connectivity_now().port;
        presence->local_address = facts_.local_address;
        presence->speaks_utp = facts_.speaks_utp;
        presence->probes_heard = facts_.probes_heard;
        presence->reannounces = facts_.reannounces;
        handles_.clear();
        for (auto const& torrent : facts_.torrents) {
            presence->torrents[torrent.id] = torrent.role;
            handles_[torrent.id] = torrent.handle;
            if (torrent.is_lonely) {
                presence->lonely.push_back(torrent.id);
            }
            if (torrent.seeks_seeders) {
                presence->seeking.push_back(torrent.id);
            }
        }
        for (auto const& [torrent, handle] : facts_.seeking) {
            presence->torrents.try_emplace(torrent, tracker::Role::partial);
            handles_.try_emplace(torrent, handle);
            presence->seeking.push_back(torrent);
        }
        presence_ = std::move(presence);
    }
    return facts_.is_enabled ? presence_ : nullptr;
}

void MemberFinder::meet(TorrentId const& torrent, std::vector<tracker::Contact> const& contacts) {
    std::scoped_lock const lock(mutex_);
    auto const handle = handles_.find(torrent);
    if (!facts_.is_enabled || handle == handles_.end()) {
        return;
    }
    for (auto const& [endpoint, way] : contacts) {
        lt::error_code malformed;
        if (auto const address = lt::make_address(endpoint.host, malformed); !malformed) {
            engine_->dialler().dial(handle->second, {address, endpoint.port}, way);
        }
    }
}

void MemberFinder::aim_beacon(std::optional<tracker::Beacon> const& beacon) {
    {
        std::scoped_lock const lock(mutex_);
        beacon_ = beacon;
    }
    follow_beacon_plan(true);
}

void MemberFinder::expect_probe(std::vector<std::string> const& addresses) {
    {
        std::scoped_lock const lock(mutex_);
        probers_.clear();
        for (auto const& text : addresses) {
            lt::error_code malformed;
            if (auto const address = lt::make_address(text, malformed); !malformed) {
                probers_.insert(address);
            }
        }
        find_local_address();
    }
    follow_beacon_plan(false);
}

void MemberFinder::report(tracker::Status status) {
    status.problem = printable(status.problem);
    auto shared = std::make_shared<tracker::Status const>(std::move(status));
    std::scoped_lock const lock(mutex_);
    status_ = std::move(shared);
}

/// IPv4 comes first among the probers, and is what NATs hide.
void MemberFinder::find_local_address() {
    auto const& route = facts_.network.route;
    bool const has_one = facts_.is_enabled && !probers_.empty() && !route.proxy && !route.loopback_only;
    note(&Facts::local_address, has_one ? address_towards(*probers_.begin(), route.interface) : "");
    local_address_found_ = std::chrono::steady_clock::now();
}

std::optional<MemberFinder::BeaconPlan> MemberFinder::beacon_plan() const {
    auto const& route = facts_.network.route;
    if (!facts_.is_enabled || facts_.is_offline || route.proxy || (!beacon_ && probers_.empty())) {
        return std::nullopt;
    }
    bool const may_announce = beacon_ && facts_.speaks_utp && route_allows(route, url_of(*beacon_));
    return BeaconPlan{may_announce ? beacon_ : std::nullopt, route, facts_.network.port};
}

void MemberFinder::follow_beacon_plan(bool announces_now) {
    std::scoped_lock const beacon_lock(beacon_mutex_);
    std::unique_lock lock(mutex_);
    auto const plan = beacon_plan();
    lock.unlock();
    if (std::exchange(followed_plan_, plan) != plan) {
        beacon_torrent_.reset();
        if (plan) {
            beacon_torrent_.emplace(*engine_, plan->beacon);
        }
    } else if (beacon_torrent_) {
        announces_now ? beacon_torrent_->announce() : beacon_torrent_->keep_alive();
    }
}

} // namespace quid::node
