#include "internet.hpp"

#include "quid/base/text.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"

#include <fcntl.h>
#include <sched.h>

namespace quid::test {
namespace {

constexpr auto server_address = "203.0.113.1";

std::string public_address(int number) {
    return fmt::format("203.0.113.{}", number);
}

} // namespace

Machine::Machine() {
    INFO("run this with `unshare -rnm`");
    REQUIRE(read_text("/proc/self/uid_map").find("4294967295") == std::string::npos);
    REQUIRE(unshare(CLONE_NEWNET) == 0);
    space_ = Descriptor(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC));
    write_text("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1");
    ip("link set lo up");
    ip("link add hub up type bridge");
}

void Machine::enter() const {
    if (setns(space_.get(), CLONE_NEWNET) != 0) {
        throw std::system_error(errno, std::generic_category());
    }
}

void Machine::ip(std::string_view words) const {
    enter();
    output_of(split(fmt::format("ip {}", words), ' '));
}

void Machine::plug_into(Machine const& hub, std::string const& address, std::string const& gateway) const {
    auto const socket = fmt::format("socket{}", space_.get());
    ip(fmt::format("link add uplink type veth peer name {} netns /proc/{}/fd/{}", socket, getpid(), hub.space_.get()));
    hub.ip(fmt::format("link set {} master hub up", socket));
    ip(fmt::format("address add {}/24 dev uplink", address));
    ip("link set uplink up");
    ip(fmt::format("route add default via {}", gateway));
    // libtorrent listens only on interfaces that have their carrier.
    REQUIRE(
        eventually([] { return output_of({"ip", "link", "show", "uplink"}).find("state UP") != std::string::npos; }));
}

Internet::Internet() {
    hub_.ip(fmt::format("address add {}/24 dev hub", server_address));
    community_.emplace(CommunityOptions{.host = server_address});
}

std::string Internet::invite(std::int64_t credit) const {
    hub_.enter();
    return community_->invite(credit);
}

HomeRouter::HomeRouter(Internet const& internet, int number, NatPorts ports) {
    plug_into(internet.hub(), public_address(number), server_address);
    ip("address add 192.168.1.1/24 dev hub");
    write_text("/proc/sys/net/ipv4/ip_forward", "1");
    constexpr auto rules = R"(table ip router {{
        chain out {{ type nat hook postrouting priority srcnat; {} oifname uplink masquerade; }}
        chain in {{ type filter hook input priority filter; iifname uplink drop; }}
        chain through {{ type filter hook forward priority filter; iifname uplink ct state new drop; }}
    }})";
    TempFolder const folder;
    auto const remapping = ports == NatPorts::changed
                               ? fmt::format("oifname uplink meta l4proto udp masquerade to :{};", 4000 + number)
                               : "";
    output_of({"/usr/sbin/nft", "--file", write_text(folder / "rules", fmt::format(rules, remapping) + "\n")});
}

Resident::Resident(Internet const& internet, int number) {
    machine_.plug_into(internet.hub(), public_address(number), server_address);
    join(internet);
}

Resident::Resident(Internet const& internet, HomeRouter const& router, int number) {
    machine_.plug_into(router, fmt::format("192.168.1.{}", number), "192.168.1.1");
    join(internet);
}

void Resident::join(Internet const& internet) {
    auto const invite = internet.invite(100);
    machine_.enter();
    daemon_.emplace(Daemon::Start::later);
    daemon_->write_settings("dht-enabled = false\nlpd-enabled = false\nport-forwarding-enabled = false\n");
    start();
    daemon_->quid({"join", invite});
}

/// Without --isolated, and on the usual peer port, which all members then share.
void Resident::start() {
    constexpr auto script = R"(while (($#)); do
        case $1 in --isolated) ;; --peer-port) shift ;; *) kept+=("$1") ;; esac; shift
    done; exec "${kept[@]}")";
    daemon_->start({"bash", "-c", script, "-"});
}

MemberDaemon* Resident::operator->() {
    machine_.enter();
    return &*daemon_;
}

void Resident::restart() {
    REQUIRE((*this)->stop().status == 0);
    start();
}

void Resident::await_reach(std::string const& reach) {
    bool const has_it = eventually([&] { return (*this)->call("session-stats").at("reach") == reach; });
    INFO((*this)->quid({"network"}));
    REQUIRE(has_it);
}

} // namespace quid::test
