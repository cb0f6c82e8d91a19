#include "quid/daemon/tracker/server/meeting.hpp"

namespace quid::tracker {
namespace {

/// A daemon on the tracker's machine or network has the tracker's address for those who are further away.
Dial dial_to(Socket const& target, Whereabouts const& caller, Way way) {
    bool const is_inside = scope_of(target.address) < scope_of(caller.address);
    return {is_inside ? std::nullopt : std::optional(target.address), target.port, way};
}

/// Without a beacon, the NAT is taken to keep the port.
std::optional<Socket> utp_socket(Whereabouts const& daemon, bool v4) {
    auto const& beacon = v4 ? daemon.beacon_v4 : daemon.beacon_v6;
    return beacon || is_v4(daemon.address) != v4 ? beacon : Socket{daemon.address, daemon.port};
}

bool takes_tcp_from(Whereabouts const& target, Whereabouts const& caller) {
    bool const shares_family = is_v4(target.address) || !is_v4(caller.address) || caller.beacon_v6 ||
                               scope_of(target.address) < scope_of(caller.address);
    return target.port != 0 && target.is_reachable && shares_family;
}

/// The probe of a daemon on the tracker's own network has passed no firewall that outsiders would meet.
bool is_proven_for(Whereabouts const& target, Whereabouts const& caller) {
    return scope_of(target.address) >= scope_of(caller.address) && target.address != caller.address;
}

std::optional<Dial> dial_next_door(Whereabouts const& target, Whereabouts const& caller) {
    bool const is_neighbour = target.address == caller.address && target.port != 0 && caller.port != 0 &&
                              target.local_address && target.local_address != target.address;
    return is_neighbour ? std::optional(Dial{target.local_address, target.port, Way::tcp}) : std::nullopt;
}

bool add_utp(Meeting& meeting, Whereabouts const& asker, Whereabouts const& other) {
    for (bool const v4 : {true, false}) {
        auto const ours = utp_socket(asker, v4);
        auto const theirs = utp_socket(other, v4);
        if (asker.speaks_utp && other.speaks_utp && ours && theirs) {
            meeting.by_asker.push_back(dial_to(*theirs, asker, Way::utp));
            meeting.by_other.push_back(dial_to(*ours, other, Way::utp));
            return true;
        }
    }
    return false;
}

} // namespace

Meeting arrange_meeting(Whereabouts const& asker, Whereabouts const& other, Need need) {
    bool const tries_all = need == Need::peers_by_any_way;
    Meeting meeting;
    if (auto const dial = dial_next_door(other, asker)) {
        meeting.by_asker.push_back(*dial);
    }
    if (auto const dial = dial_next_door(asker, other); dial && (tries_all || meeting.by_asker.empty())) {
        meeting.by_other.push_back(*dial);
    }
    auto const is_settled = [&] { return !tries_all && !(meeting.by_asker.empty() && meeting.by_other.empty()); };
    auto const to_other = dial_to({other.address, other.port}, asker, Way::tcp);
    auto const to_asker = dial_to({asker.address, asker.port}, other, Way::tcp);

    if (takes_tcp_from(other, asker) && !is_settled()) {
        meeting.by_asker.push_back(to_other);
        if (is_proven_for(other, asker)) {
            return meeting;
        }
    }
    if (takes_tcp_from(asker, other) && !is_settled()) {
        meeting.by_other.push_back(to_asker);
        if (is_proven_for(asker, other)) {
            return meeting;
        }
    }
    bool const both_listen = asker.port != 0 && other.port != 0;
    if (is_settled() || (both_listen && add_utp(meeting, asker, other))) {
        return meeting;
    }
    // Nothing else is left, and it may be the probes that were stopped on their way.
    if (other.port != 0 && !takes_tcp_from(other, asker)) {
        meeting.by_asker.push_back(to_other);
    }
    if (asker.port != 0 && !takes_tcp_from(asker, other)) {
        meeting.by_other.push_back(to_asker);
    }
    return meeting;
}

} // namespace quid::tracker
