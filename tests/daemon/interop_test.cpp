// Other people's programs, each kept to loopback.
#include "common.hpp"

namespace quid::test {
namespace {

/// Debian's opentracker serves only the torrents on its list.
class Opentracker {
public:
    [[nodiscard]] std::string url(std::string const& scheme) const {
        return fmt::format("{}://127.0.0.1:{}/announce", scheme, port_);
    }

    void start(std::vector<std::filesystem::path> const& torrents) {
        std::string list;
        for (auto const& torrent : torrents) {
            list += inspected(torrent)["hash"].get<std::string>() + '\n';
        }
        // It runs as nobody.
        permissions(write_text(folder_ / "list", list), std::filesystem::perms::all);
        permissions(folder_.path(), std::filesystem::perms::others_exec, std::filesystem::perm_options::add);
        auto const port = std::to_string(port_);
        process_.emplace(
            CommandLine{"opentracker", "-i", "127.0.0.1", "-p", port, "-P", port, "-d", folder_.path(), "-w", "list"});
        REQUIRE(eventually([&] { return bool(connect_to(port_)); }));
    }

private:
    TempFolder folder_;
    std::uint16_t port_ = free_port();
    std::optional<Process> process_;
};

CommandLine aria2_command(std::filesystem::path const& torrent, std::filesystem::path const& folder, bool seeds) {
    return {"aria2c",
            "--no-conf",
            "--enable-dht=false",
            "--enable-dht6=false",
            "--bt-enable-lpd=false",
            "--enable-peer-exchange=false",
            "--disable-ipv6",
            "--interface=127.0.0.1",
            "--all-proxy=",
            "--bt-tracker-interval=1",
            fmt::format("--listen-port={}", free_port()),
            "--check-integrity",
            seeds ? "--seed-ratio=0" : "--seed-time=0",
            "--dir",
            folder,
            torrent};
}

std::string transmission_remote(std::uint16_t port, CommandLine const& arguments) {
    CommandLine command{"transmission-remote", fmt::format("127.0.0.1:{}", port)};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return output_of(command);
}

/// Asks the trackers again, until the condition holds.
bool reannouncing_until(Daemon const& daemon, std::function<bool()> const& condition) {
    return eventually([&] {
        daemon.call("torrent-reannounce");
        return eventually(condition, std::chrono::seconds(2));
    });
}

} // namespace

TEST_CASE("Torrents go to and come from aria2, through a tracker", "[.][interop]") {
    Opentracker tracker;
    Daemon daemon;
    auto const ours = daemon.create(write_sample_folder(daemon / "ours"), {"--tracker", tracker.url("http")});
    auto const theirs =
        daemon.create(write_noise(daemon / "aria2/theirs", 700'000), {"--tracker", tracker.url("http"), "--private"});
    daemon.create(write_noise(daemon / "unlisted", 10), {"--tracker", tracker.url("http")});
    daemon.quid({"remove", "theirs"});
    tracker.start({ours, theirs});

    Process leeching(aria2_command(ours, daemon / "aria2", false));
    Process const seeding(aria2_command(theirs, daemon / "aria2", true));
    daemon.quid({"add", theirs});
    REQUIRE(reannouncing_until(daemon, [&] { return daemon.field(4, "state") == "seeding" && !leeching.running(); }));
    CHECK(leeching.wait().status == 0);
    CHECK(contents_of(daemon / "aria2/ours") == contents_of(daemon / "ours"));
    CHECK(contents_of(daemon.downloads() / "theirs") == contents_of(daemon / "aria2/theirs"));
    CHECK(daemon.field(1, "trackerStats")[0]["lastAnnounceSucceeded"] == true);
    daemon.await(3, "error", 2);
    CHECK_THAT(daemon.field(3, "errorString"), Contains("not authorized"));
}

TEST_CASE("Torrents go to and come from Transmission, through a UDP tracker", "[.][interop]") {
    Opentracker tracker;
    Daemon const daemon;
    Daemon maker; // its announces go unanswered, which would hold up the later ones
    auto const ours = maker.create(write_sample_folder(daemon.downloads() / "ours"), {"--tracker", tracker.url("udp")});
    auto const theirs =
        maker.create(write_noise(daemon / "transmission/theirs", 700'000), {"--tracker", tracker.url("udp")});
    maker.stop(SIGKILL);
    tracker.start({ours, theirs});

    auto const port = free_port();
    write_text(daemon / "config/settings.json", Json{{"dht-enabled", false},
                                                     {"lpd-enabled", false},
                                                     {"pex-enabled", false},
                                                     {"utp-enabled", false},
                                                     {"port-forwarding-enabled", false},
                                                     {"bind-address-ipv4", "127.0.0.1"},
                                                     {"bind-address-ipv6", "::1"},
                                                     {"rpc-bind-address", "127.0.0.1"},
                                                     {"rpc-port", port},
                                                     {"peer-port", free_port()},
                                                     {"download-dir", daemon / "transmission"}}
                                                    .dump());
    Process const transmission({"transmission-daemon", "--foreground", "--no-dht", "--no-lpd", "--no-portmap",
                                "--config-dir", daemon / "config"});
    REQUIRE(eventually([&] { return bool(connect_to(port)); }));
    // The UDP announces of Transmission 4.1 do not reach a tracker on loopback. Ours still go by UDP.
    for (auto const& torrent : {ours, theirs}) {
        auto const metainfo = read_text(torrent);
        auto const url = tracker.url("http");
        auto const by_http =
            fmt::format("d8:announce{}:{}{}", url.size(), url, metainfo.substr(metainfo.find("4:infod")));
        transmission_remote(port, {"--add", write_text(daemon / "by-http.torrent", by_http)});
    }
    daemon.quid({"add", ours});
    daemon.quid({"add", inspected(theirs)["magnet"]});

    // Transmission connects to no loopback address, so we must find it.
    REQUIRE(reannouncing_until(daemon, [&] {
        return daemon.field(2, "state") == "seeding" &&
               transmission_remote(port, {"-t", "1", "--info"}).find("Percent Done: 100%") != std::string::npos;
    }));
    auto expected = contents_of(daemon.downloads() / "ours");
    expected.erase("empty"); // Transmission 3 creates no empty files
    CHECK(eventually([&] {
        auto received = contents_of(daemon / "transmission/ours");
        received.erase("empty");
        return received == expected;
    }));
    CHECK(contents_of(daemon.downloads() / "theirs") == contents_of(daemon / "transmission/theirs"));
}

TEST_CASE("transmission-remote controls the daemon", "[.][interop]") {
    Daemon seeder;
    Daemon daemon;
    auto const torrent = seeder.create(write_sample_folder(seeder / "data"), {"--comment", "hello"});
    auto const login = "quid:" + daemon.quid_json({"remote"})["password"].get<std::string>();
    auto const remote = [&](CommandLine arguments) {
        arguments.insert(arguments.begin(), {"--auth", login});
        auto output = transmission_remote(daemon.rpc_port(), arguments);
        REQUIRE_THAT(output, !Contains("Error:"));
        return output;
    };
    CHECK(run({"transmission-remote", fmt::format("127.0.0.1:{}", daemon.rpc_port()), "--auth", "quid:wrong", "--list"})
              .status != 0);
    CHECK_THAT(remote({"--add", torrent, "--download-dir", daemon / "saved"}), Contains("success"));
    remote({"-t", "1", "--no-get", "1", "--priority-high", "0", "--labels", "tv,hd", "--downlimit", "200",
            "--seedratio", "3", "--tracker-add", "http://127.0.0.1:1/announce"});
    CHECK(daemon.field(1, "wanted") == Json{1, 0, 1, 1});
    daemon.quid({"set", "1", "--peer", seeder.peer()});
    CHECK(eventually([&] { return remote({"-t", "1", "--info-peers"}).find("Quid") != std::string::npos; }));
    remote({"-t", "1", "--no-downlimit"});
    daemon.await(1, "state", "seeding");

    CHECK_THAT(remote({"--list"}), Contains("100%") && Contains("data\n"));
    // Version 4.1 misplaces the comma.
    CHECK_THAT(remote({"-t", "1", "--info"}), (Contains("Labels: tv, hd") || Contains("Labels: , tvhd")) &&
                                                  Contains("Ratio Limit: 3.0") && Contains("Percent Done: 100%"));
    CHECK_THAT(remote({"-t", "1", "--files"}), Contains("High") && Contains("data/sub/c.txt"));
    CHECK_THAT(remote({"-t", "1", "--info-trackers"}), Contains("http://127.0.0.1:1"));
    CHECK_THAT(remote({"-t", "1", "--info-pieces"}), Contains("11111111"));
    remote({"--uplimit", "50", "--global-seedratio", "4", "--encryption-required"});
    CHECK_THAT(remote({"--session-info"}), Contains("Upload speed limit: 50 kB/s") && Contains("required"));
    CHECK_THAT(remote({"--session-stats"}), Contains("Started 1 times"));
    remote({"-t", "1", "--stop"});
    CHECK(daemon.field(1, "status") == 0);
    remote({"-t", "1", "--move", daemon / "moved"});
    CHECK(eventually([&] { return exists(daemon / "moved/data/sub/c.txt") && daemon.field(1, "state") == "paused"; }));
    remote({"-t", "all", "--remove-and-delete"});
    CHECK(std::filesystem::is_empty(daemon / "moved"));
    remote({"--exit"});
    CHECK(daemon.process().wait().status == 0);
}

TEST_CASE("The Python package transmission-rpc controls the daemon", "[.][interop]") {
    INFO("`./dev test` installs the package");
    Daemon seeder;
    Daemon const daemon;
    auto const torrent =
        seeder.create(write_sample_folder(daemon.downloads() / "data"), {"--tracker", "http://127.0.0.1:1/announce"});
    seeder.stop();
    auto const outcome = run({"env", std::string("PYTHONPATH=") + QUID_PYTHON_PACKAGES, "python3", "-W",
                              "error::UserWarning", std::string(QUID_SOURCE) + "/tests/daemon/python_client_test.py",
                              daemon.quid({"remote", "--json"}), torrent});
    INFO(outcome.err);
    CHECK(outcome.status == 0);
    CHECK(daemon.call("session-get")["speed-limit-down"] == 321);
}

} // namespace quid::test
