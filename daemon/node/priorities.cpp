#include "quid/daemon/node/priorities.hpp"

#include <libtorrent/peer_class.hpp>
#include <libtorrent/peer_info.hpp>
#include <libtorrent/torrent.hpp>

#include <cmath>

namespace quid::node {
namespace {

constexpr double priority_step = 3;
constexpr double highest_weight = 255;
/// Enough to keep rounding small. A connection that has not yet named its torrent weighs 1, and must not starve.
constexpr double usual_lowest_weight = 4;

struct Contender {
    lt::torrent_handle handle;
    int priority = 0;
};

/// A torrent's weights are in a peer class of its own, which libtorrent makes with its first speed limit and names to
/// nobody. This runs on the network thread, where no other change of the limits can come in between.
void set_weights(lt::session_handle& session, lt::torrent_handle const& handle, int down, int up) {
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
        own.download_priority = down;
        own.upload_priority = up;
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
        auto const claim = [&](lt::bandwidth_state_flags_t lt::peer_info::* state) {
            auto const waits = [&](lt::peer_info const& peer) { return bool(peer.*state & lt::peer_info::bw_limit); };
            return BandwidthClaim{contender.priority, static_cast<int>(std::ranges::count_if(peers, waits))};
        };
        down.push_back(claim(&lt::peer_info::read_state));
        up.push_back(claim(&lt::peer_info::write_state));
    }
    auto const down_weights = connection_weights(down);
    auto const up_weights = connection_weights(up);
    for (std::size_t i = 0; i < contenders.size(); ++i) {
        set_weights(session, contenders[i].handle, down_weights[i], up_weights[i]);
    }
}

} // namespace

std::vector<int> connection_weights(std::vector<BandwidthClaim> const& claims) {
    if (claims.empty()) {
        return {};
    }
    std::vector<double> shares(claims.size());
    std::ranges::transform(claims, shares.begin(), [](BandwidthClaim const& claim) {
        return std::pow(priority_step, claim.priority) / std::max(claim.connections, 1);
    });
    auto const [least, most] = std::ranges::minmax(shares);
    auto const scale = std::min(usual_lowest_weight / least, highest_weight / most);
    std::vector<int> weights(claims.size());
    std::ranges::transform(shares, weights.begin(),
                           [&](double share) { return std::max(static_cast<int>(std::lround(share * scale)), 1); });
    return weights;
}

void BandwidthSharing::follow(std::vector<Torrent*> const& torrents, bool has_speed_limit) {
    std::vector<Contender> contenders;
    for (auto const* const torrent : torrents) {
        if (has_speed_limit && torrent->is_running() && torrent->status.num_peers > 0) {
            contenders.push_back({*torrent->handle, torrent->record.bandwidth_priority});
        }
    }
    if (std::ranges::all_of(contenders, [&](auto const& each) { return each.priority == contenders[0].priority; })) {
        contenders.clear();
    }
    if (contenders.empty() && weighted_.empty()) {
        return;
    }
    auto before = std::exchange(weighted_, {});
    std::ranges::transform(contenders, std::back_inserter(weighted_), &Contender::handle);
    post(session_.get_context(),
         [session = session_, before = std::move(before), contenders = std::move(contenders)]() mutable {
             try {
                 std::ranges::for_each(before, [&](auto const& handle) { set_weights(session, handle, 1, 1); });
                 weigh_contenders(session, contenders);
             } catch (lt::system_error const&) {
                 return; // the session is ending
             }
         });
}

} // namespace quid::node
