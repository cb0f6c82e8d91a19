#include "quid/daemon/node/members/member_swarm.hpp"

#include <fmt/format.h>

namespace quid::node {
namespace {

/// A dial by TCP gives up after 15 seconds.
constexpr Duration time_to_connect = std::chrono::seconds(20);

std::string forwarding_advice(std::uint16_t port) {
    return fmt::format("forward port {} (TCP and UDP) from your router to this machine, and open it in any firewall",
                       port);
}

} // namespace

tracker::Reach Connectivity::reach() const {
    return port == 0 ? tracker::Reach::outgoing_only : tracker ? tracker->reach : tracker::Reach::unknown;
}

std::string Connectivity::explain(bool has_had_incoming_peer) const {
    if (port == 0) {
        return "Nobody can connect to you through the proxy, so you meet only members whose port is open.";
    }
    switch (reach()) {
    case tracker::Reach::direct:
        return fmt::format("Other members can connect to you on port {}.", port);
    case tracker::Reach::through_nat:
        return fmt::format("Your port is closed, but the tracker connects you with most members all the same. To "
                           "reach all of them, and at full speed, {}.",
                           forwarding_advice(port));
    case tracker::Reach::outgoing_only:
        return fmt::format("Your port is closed, so you may meet only members whose port is open. To reach the "
                           "others, {}{}.",
                           speaks_utp ? "" : "turn on the setting utp-enabled, or ", forwarding_advice(port));
    case tracker::Reach::unknown:
        break;
    }
    if (has_had_incoming_peer) {
        return fmt::format("Peers have connected to you on port {}.", port);
    }
    return fmt::format("No peer has connected to port {} yet. {}", port,
                       !tracker               ? "Turn on the setting member-tracker-enabled to have the port tested."
                       : tracker->url.empty() ? "Your community's tracker tests it while one of its torrents runs."
                                              : "The tracker has not tested it from the internet.");
}

std::optional<tracker::Headcount> MemberSwarm::headcount() const {
    auto const& status = connectivity.tracker;
    if (!status) {
        return std::nullopt;
    }
    auto const found = status->counts.find(id);
    return found != status->counts.end() ? std::optional(found->second) : std::nullopt;
}

std::string MemberSwarm::want_of_seeds() const {
    auto const counted = headcount();
    return counted && counted->seeding == 0
               ? fmt::format("no member who is online seeds it; `quid request {}` asks those who still have it",
                             to_hex(id))
               : "";
}

std::string MemberSwarm::why_alone(Instant now) const {
    if (!connectivity.tracker) {
        return "no peers have been found, and the community's tracker is switched off; turn on the setting "
               "member-tracker-enabled, or name a peer";
    }
    auto const counted = headcount();
    if (auto const& problem = connectivity.tracker->problem; !counted && !problem.empty()) {
        return "no peers have been found, and the community's tracker cannot be used: " + problem;
    }
    if (!counted || counted->seeding == 0) {
        return want_of_seeds();
    }
    auto const seeders =
        counted->seeding == 1 ? std::string("1 member seeds it") : fmt::format("{} members seed it", counted->seeding);
    if (!cut_off_since || now - *cut_off_since < time_to_connect) {
        return seeders + ", and Quid is connecting";
    }
    return fmt::format("{} but cannot be reached; {}", seeders,
                       connectivity.port == 0 ? "through the proxy you reach only members whose port is open"
                       : connectivity.reach() == tracker::Reach::direct ? "your port is open, and Quid keeps trying"
                                                                        : forwarding_advice(connectivity.port));
}

} // namespace quid::node
