// CTest runs these as root of new user, network and mount namespaces, from which no packet can leave.
#include "common.hpp"

#include "quid/daemon/http/server.hpp"
#include "quid/tests/local_community/community.hpp"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/mount.h>

namespace quid::test {
namespace {

constexpr char const* far_host = "10.9.0.1";

void run_ip(std::string_view words) {
    output_of(split(fmt::format("ip {}", words), ' '));
}

void require_own_namespaces() {
    INFO("run this with `unshare -rnm`");
    REQUIRE(read_text("/proc/self/uid_map").find("4294967295") == std::string::npos);
    REQUIRE(unshare(CLONE_NEWNET) == 0);
    // IPv6 would chatter on every link.
    write_text("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1");
    run_ip("link set lo up");
}

/// This machine, and a far one that it reaches by vpn0 or, when that is down, by wan0.
class TwoRoutes {
public:
    TwoRoutes() {
        require_own_namespaces();
        far_ = Descriptor(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC));
        require_own_namespaces();
        near_ = Descriptor(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC));
        far([] { run_ip(fmt::format("address add {} dev lo", far_host)); });
        link("vpn0", 1);
        link("wan0", 2);
    }

    /// The servers and programs that `work` starts live on the far machine.
    void far(std::function<void()> const& work) const {
        REQUIRE(setns(far_.get(), CLONE_NEWNET) == 0);
        work();
        REQUIRE(setns(near_.get(), CLONE_NEWNET) == 0);
    }

    static void bring_up(std::string const& name, int network) {
        run_ip(fmt::format("link set {} up", name));
        run_ip(fmt::format("route add default via 10.{0}.0.2 dev {1} metric {0}", network, name));
    }

    [[nodiscard]] static Json packets_sent(std::string const& name) {
        return Json::parse(output_of({"ip", "-json", "-stats", "link", "show", name}))
            .at(0)
            .at("stats64")
            .at("tx")
            .at("packets");
    }

private:
    void link(std::string const& name, int network) const {
        run_ip(fmt::format("link add {0} type veth peer name {0} netns /proc/{1}/fd/{2}", name, getpid(), far_.get()));
        run_ip(fmt::format("address add 10.{}.0.1/24 dev {}", network, name));
        far([&] {
            run_ip(fmt::format("address add 10.{}.0.2/24 dev {}", network, name));
            run_ip(fmt::format("link set {} up", name));
        });
        bring_up(name, network);
    }

    Descriptor far_;
    Descriptor near_;
};

/// A daemon without --isolated, and with everything off that would look for other machines.
class NetworkedDaemon : public Daemon {
public:
    explicit NetworkedDaemon(std::string const& settings = "") : Daemon(Start::later) {
        write_settings("dht-enabled = false\nlpd-enabled = false\nport-forwarding-enabled = false\n" + settings);
        start({"bash", "-c", R"(for word; do [[ $word == --isolated ]] || kept+=("$word"); done; exec "${kept[@]}")",
               "-"});
    }
};

/// A web server on the far machine that counts its requests. As a tracker, it names no peers.
struct FarSite {
    explicit FarSite(TwoRoutes const& network) {
        network.far([&] {
            server = must(http::Server::start({.listen = {far_host}}, [&](http::Request const& request) {
                bool const is_tracker = request.target.starts_with("/announce");
                ++(is_tracker ? announces : downloads);
                return http::Response{
                    200, {}, is_tracker ? "d8:intervali1800e5:peers0:e" : hand_made_torrent("far", {{{"a"}, "a"}})};
            }));
        });
    }
    [[nodiscard]] std::string url(std::string const& path, std::string const& host = far_host) const {
        return fmt::format("http://{}:{}/{}", host, server->port(), path);
    }

    std::atomic<int> announces = 0;
    std::atomic<int> downloads = 0;
    std::unique_ptr<http::Server> server;
};

class SmallDrive {
public:
    SmallDrive(std::filesystem::path path, std::string const& size) : path_(std::move(path)) {
        create_directories(path_);
        REQUIRE(mount("drive", path_.c_str(), "tmpfs", 0, ("size=" + size).c_str()) == 0);
    }
    SmallDrive(SmallDrive const&) = delete;
    SmallDrive& operator=(SmallDrive const&) = delete;
    ~SmallDrive() { umount2(path_.c_str(), MNT_DETACH); }

    void resize(std::string const& size) const {
        REQUIRE(mount("drive", path_.c_str(), "tmpfs", MS_REMOUNT, ("size=" + size).c_str()) == 0);
    }

private:
    std::filesystem::path path_;
};

} // namespace

TEST_CASE("Bound to an interface that goes down, the daemon sends nothing by another route", "[.][namespaces]") {
    TwoRoutes const network;
    FarSite site(network);
    std::optional<LocalCommunity> bank; // and arbiter
    std::optional<NetworkedDaemon> seller;
    std::filesystem::path torrent;
    network.far([&] {
        seller.emplace().quid({"join", bank.emplace(CommunityOptions{.host = far_host}).invite(0)});
        torrent = seller->create(write_noise(*seller / "film", 8 << 20));
    });
    NetworkedDaemon const daemon("interface = 'vpn0'");
    daemon.quid({"join", bank->invite(100)});
    daemon.quid({"add", torrent, "--budget", "2", "--peer", fmt::format("10.1.0.2:{}", seller->peer_port()),
                 "--tracker", site.url("announce"), "--tracker", fmt::format("udp://{}:1", far_host)});
    daemon.await(1, "spent", 2);
    daemon.await(1, "waitReason", "budget-used");
    REQUIRE(eventually([&] { return site.announces > 0 && daemon.call("wallet-get")["promised"] == 0; }));

    run_ip("link set vpn0 down");
    daemon.call("torrent-reannounce");
    daemon.call("torrent-set", {{"budget", 20}});
    daemon.await(1, "waitReason", "interface-down");
    require_one_line(daemon.try_quid({"add", site.url("file")}), "vpn0 is down");
    CHECK(eventually([&] { return daemon.quid({"wallet"}).find("vpn0 is down") != std::string::npos; }));
    daemon.quid({"resume", "--now", "1"});
    CHECK(TwoRoutes::packets_sent("wan0") == 0);

    TwoRoutes::bring_up("vpn0", 1);
    daemon.await(1, "state", "seeding");
    CHECK(TwoRoutes::packets_sent("wan0") == 0);

    // The other route does work, for a daemon that may take it.
    run_ip("link set vpn0 down");
    daemon.quid({"settings", "interface", ""});
    daemon.quid({"add", site.url("file")});
    CHECK(TwoRoutes::packets_sent("wan0") > 0);
}

TEST_CASE("An isolated daemon sends nothing, whatever its torrents name", "[.][namespaces]") {
    TwoRoutes const network;
    FarSite site(network);
    Daemon daemon;
    auto const text = [](std::string const& value) { return fmt::format("{}:{}", value.size(), value); };
    // A name would be looked up at the far machine, since every route leads there.
    mount(write_text(daemon / "resolv.conf", fmt::format("nameserver {}", far_host)).c_str(), "/etc/resolv.conf",
          nullptr, MS_BIND, nullptr);
    auto const hosts =
        fmt::format("13:announce-listll{}el{}ee5:nodesll{}i1eee8:url-list{}", text(site.url("announce")),
                    text("udp://tracker.invalid:1"), text("node.invalid"), text(site.url("seed/", "seed.invalid")));
    daemon.quid({"add", write_text(daemon / "t.torrent", hand_made_torrent("wide", {{{"a"}, "a"}}, hosts))});
    daemon.quid({"add", fmt::format("magnet:?xt=urn:btih:{0:a<40}&x.pe={1}:1&dht=node.invalid:1&ws=http://{1}/", "",
                                    far_host)});
    require_one_line(daemon.try_quid({"add", site.url("file")}), "isolated");
    require_one_line(daemon.try_quid({"set", "1", "--peer", "peer.invalid:1"}), "isolated");
    daemon.await(1, "secondsDownloading", 3);
    CHECK_THAT(daemon.quid({"show", "1"}), Contains("Not used: the daemon is isolated"));
    daemon.stop();
    umount2("/etc/resolv.conf", MNT_DETACH);
    CHECK(TwoRoutes::packets_sent("vpn0") == 0);
}

TEST_CASE("With a proxy, peers, trackers and downloads go only through it", "[.][namespaces]") {
    std::string const kind = GENERATE("socks5", "http");
    TwoRoutes const network;
    FarSite site(network);
    std::optional<Daemon> seeder;
    std::optional<Process> proxy;
    std::filesystem::path torrent;
    network.far([&] {
        torrent = seeder.emplace().create(write_sample_folder(*seeder / "data"));
        proxy.emplace(CommandLine{"python3", std::string(QUID_SOURCE) + "/tests/daemon/test_proxy.py", far_host, "1080",
                                  "me:secret"});
    });
    REQUIRE(eventually([&] { return !proxy->out().empty(); }));
    NetworkedDaemon const daemon(fmt::format("proxy = '{}://me:wrong@{}:1080'", kind, far_host));
    require_one_line(daemon.try_quid({"add", site.url("file")}), "refuses");
    CHECK(site.downloads == 0);

    // Only the proxy knows these hosts.
    daemon.quid({"settings", "proxy", fmt::format("{}://me:secret@{}:1080", kind, far_host)});
    daemon.quid({"add", torrent, "--peer", fmt::format("10.9.9.9:{}", seeder->peer_port()), "--tracker",
                 site.url("announce", "site.invalid"), "--wait"});
    CHECK(contents_of(daemon.downloads() / "data") == contents_of(*seeder / "data"));
    daemon.quid({"add", site.url("file", "site.invalid")});
    CHECK(eventually([&] { return site.announces > 0; }));
}

TEST_CASE("Beyond loopback, the control API needs TLS", "[.][namespaces]") {
    TwoRoutes const network;
    NetworkedDaemon const daemon("rpc-address = '0.0.0.0'\nrpc-password = 'chosen'");
    auto access = must(rpc::read_access(daemon.dir()));
    CHECK(access.password == "chosen");
    network.far([&] {
        access.url = fmt::format("https://10.1.0.1:{}", daemon.rpc_port());
        CHECK(rpc::Client(access).call("session-get"));
        access.pin->bytes[0] ^= 1U;
        require_refused(rpc::Client(access).call("session-get"), "not the expected one");
        access.url = fmt::format("http://10.1.0.1:{}", daemon.rpc_port());
        require_refused(rpc::Client(access).call("session-get"), "in the clear");
        CHECK(run({"transmission-remote", access.url + "/transmission", "--auth", "quid:chosen", "--list"}).status !=
              0);
    });
}

TEST_CASE("A full drive stops a purchase, which goes on when there is room and pays once", "[.][namespaces]") {
    require_own_namespaces();
    LocalCommunity bank;
    auto& seller = bank.add_member(0);
    auto& buyer = bank.add_member(2000);
    bool const is_paid = GENERATE(true, false);
    INFO("paid: " << is_paid);
    // At a credit for 16 KiB, no session has anything to round, and any piece that is paid twice shows.
    std::string const price = "65536";
    SmallDrive const drive(buyer.downloads(), "3m");
    auto const film = write_noise(seller / "film", 16 << 20);
    buyer.add(seller.create(film, is_paid ? CommandLine{"--price", price} : CommandLine{"--free"}), seller,
              {"--max-price", price});
    buyer.await(1, "waitReason", "disk");
    CHECK_THAT(buyer.field(1, "waitMessage"), Contains("No space") || Contains("full"));
    drive.resize("64m");
    buyer.await(1, "state", "seeding");
    CHECK(contents_of(buyer.downloads() / "film") == contents_of(seller / "film"));
    // A contract that was cut off with its connection holds its coins for the dispute windows.
    CHECK(payments_settle({&seller, &buyer}));
    CHECK(buyer.field(1, "boughtBytes") == (is_paid ? 16 << 20 : 0));
    CHECK(buyer.credits("spent") == (is_paid ? 1024 : 0));
}

TEST_CASE("A drive that is not mounted is not written to, and a move to another loses nothing", "[.][namespaces]") {
    require_own_namespaces();
    Daemon seeder;
    Daemon daemon;
    auto const data = write_sample_folder(seeder / "data");
    auto const torrent = seeder.create(data);
    std::optional<SmallDrive> drive(std::in_place, daemon.downloads(), "8m");
    daemon.quid({"add", torrent, "--paused", "--peer", seeder.peer()});
    daemon.stop();
    drive.reset();
    daemon.start();
    daemon.quid({"resume", "1"});
    CHECK(daemon.field(1, "waitReason") == "data-missing");
    require_one_line(daemon.try_quid({"recheck", "1"}), "not mounted");
    CHECK(std::filesystem::is_empty(daemon.downloads()));
    drive.emplace(daemon.downloads(), "8m");
    daemon.await(1, "state", "seeding");

    SmallDrive const other(daemon / "other", "800k");
    require_one_line(daemon.try_quid({"move", "1", daemon / "other"}), "No space");
    CHECK(contents_of(daemon.downloads() / "data") == contents_of(data));
    CHECK(std::filesystem::is_empty(daemon / "other"));
    other.resize("8m");
    daemon.quid({"move", "1", daemon / "other"});
    daemon.await(1, "state", "seeding");
    CHECK(contents_of(daemon / "other/data") == contents_of(data));
    CHECK(std::filesystem::is_empty(daemon.downloads()));
}

} // namespace quid::test
