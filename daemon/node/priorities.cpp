#include "quid/daemon/node/priorities.hpp"

#include <libtorrent/peer_class.hpp>
#include <libtorrent/peer_info.hpp>
#include <libtorrent/settings_pack.hpp>
#include <libtorrent/torrent.hpp>

#include <cmath>
#include <map>
#include <ranges>

namespace quid::node {
namespace {

constexpr double priority_step = 3;
constexpr double highest_weight = 255;
/// Enough to keep rounding small. A connection that has not yet named its torrent weighs 1, and must not starve.
constexpr double usual_lowest_weight = 4;

struct Contender {
    lt::torrent_handle handle;
    int priority = 0;
    bool trades = false;
    Limits limits;
};

/// Of one direction.
struct Allotment {
    int weight = 1;
    int cap = 0;
};

double share_of(BandwidthClaim const& claim) {
    return std::pow(priority_step, claim.priority);
}

int lower_limit(int cap, std::optional<int> own) {
    return !own ? cap : cap == 0 ? *own : std::min(cap, *own);
}

/// A torrent's weights are in a peer class of its own, which libtorrent makes with its first speed limit and names to
/// nobody. This runs on the network thread, where no other change of the limits can come in between.
void allot(lt::session_handle& session, Contender const& contender, Allotment down, Allotment up) {
    auto const& [handle, priority, trades, limits] = contender;
    auto const torrent = handle.native_handle();
    if (!torrent) {
        return;
    }
    lt::peer_class_set const& classes = *torrent;
    if (classes.num_classes() == 0) {
        handle.set_upload_limit(1);
        handle.set_upload_limit(-1);
    }
    if (classes.num_classes() == 1) {
        auto own = session.get_peer_class(classes.class_at(0));
        own.download_priority = down.weight;
        own.upload_priority = up.weight;
        own.download_limit = lower_limit(down.cap, limits.download_speed());
        own.upload_limit = lower_limit(up.cap, limits.upload_speed());
        session.set_peer_class(classes.class_at(0), own);
    }
}

void weigh_contenders(lt::session_handle& session, std::vector<Contender> const& contenders) {
    std::vector<BandwidthClaim> down;
    std::vector<BandwidthClaim> up;
    for (auto const& contender : contenders) {
        std::vector<lt::peer_info> peers;
        if (contender.handle.is_valid()) {
            contender.handle.get_peer_info(peers);
        }
        auto const claim = [&](lt::bandwidth_state_flags_t lt::peer_info::* state, int lt::peer_info::* speed) {
            BandwidthClaim sum{.priority = contender.priority, .trades = contender.trades};
            for (auto const& peer : peers) {
                sum.connections += peer.*state & lt::peer_info::bw_limit ? 1 : 0;
                sum.rate += peer.*speed;
            }
            return sum;
        };
        down.push_back(claim(&lt::peer_info::read_state, &lt::peer_info::down_speed));
        up.push_back(claim(&lt::peer_info::write_state, &lt::peer_info::up_speed));
    }
    auto const down_weights = connection_weights(down);
    auto const up_weights = connection_weights(up);
    auto const settings = session.get_settings();
    auto const down_caps = rate_caps(settings.get_int(lt::settings_pack::download_rate_limit), down);
    auto const up_caps = rate_caps(settings.get_int(lt::settings_pack::upload_rate_limit), up);
    for (std::size_t i = 0; i < contenders.size(); ++i) {
        allot(session, contenders[i], {down_weights[i], down_caps[i]}, {up_weights[i], up_caps[i]});
    }
}

} // namespace

std::vector<int> connection_weights(std::vector<BandwidthClaim> const& claims) {
    if (claims.empty()) {
        return {};
    }
    std::vector<double> shares(claims.size());
    std::ranges::transform(claims, shares.begin(), [](BandwidthClaim const& claim) {
        return share_of(claim) / std::max(claim.connections, 1);
    });
    auto const [least, most] = std::ranges::minmax(shares);
    auto const scale = std::min(usual_lowest_weight / least, highest_weight / most);
    std::vector<int> weights(claims.size());
    std::ranges::transform(shares, weights.begin(),
                           [&](double share) { return std::max(static_cast<int>(std::lround(share * scale)), 1); });
    return weights;
}

std::vector<int> rate_caps(int limit, std::vector<BandwidthClaim> const& claims) {
    auto const is_active = [&](BandwidthClaim const& claim) { return claim.rate > limit / 100.0; };
    double shares = 0;
    double used = 0;
    for (auto const& claim : claims) {
        shares += is_active(claim) ? share_of(claim) : 0;
        used += claim.rate;
    }
    std::map<int, double> room_by_priority;
    for (auto const& claim : claims) {
        if (limit > 0 && claim.trades && is_active(claim)) {
            // One that does not wait for bandwidth is slow for another reason, and would waste much room.
            auto const wanted = claim.rate * (claim.connections > 0 ? 2 : 1.25);
            room_by_priority[claim.priority] +=
                std::max(std::min(wanted, limit * share_of(claim) / shares) - claim.rate, 0.0);
        }
    }
    std::vector<int> caps;
    for (auto const& claim : claims) {
        auto const higher = std::ranges::subrange(room_by_priority.upper_bound(claim.priority), room_by_priority.end());
        auto rest = limit - (used - claim.rate);
        for (auto const& [priority, room] : higher) {
            rest -= room;
        }
        auto const share = limit * share_of(claim) / (shares + (is_active(claim) ? 0 : share_of(claim)));
        caps.push_back(higher.empty() ? 0 : static_cast<int>(std::lround(std::max({rest, share, 1.0}))));
    }
    return caps;
}

void BandwidthSharing::follow(std::vector<Torrent*> const& torrents, bool has_speed_limit) {
    auto const contender_of = [](Torrent const& torrent) {
        return Contender{*torrent.handle, torrent.record.bandwidth_priority,
                         torrent.trade.stance.mode != p2p::TradeMode::ordinary, torrent.record.limits};
    };
    std::vector<Contender> contenders;
    std::vector<Contender> before;
    for (auto const* const torrent : torrents) {
        if (has_speed_limit && torrent->is_running() && torrent->status.num_peers > 0) {
            contenders.push_back(contender_of(*torrent));
        }
        if (torrent->handle && weighted_.contains(*torrent->handle)) {
            before.push_back(contender_of(*torrent));
        }
    }
    if (std::ranges::all_of(contenders, [&](auto const& each) { return each.priority == contenders[0].priority; })) {
        contenders.clear();
    }
    weighted_.clear();
    if (contenders.empty() && before.empty()) {
        return;
    }
    std::ranges::transform(contenders, std::inserter(weighted_, weighted_.end()), &Contender::handle);
    std::erase_if(before, [&](Contender const& each) { return weighted_.contains(each.handle); });
    post(session_.get_context(),
         [session = session_, before = std::move(before), contenders = std::move(contenders)]() mutable {
             try {
                 std::ranges::for_each(before, [&](auto const& former) { allot(session, former, {}, {}); });
                 weigh_contenders(session, contenders);
             } catch (lt::system_error const&) {
                 return; // the session is ending
             }
         });
}

} // namespace quid::node
