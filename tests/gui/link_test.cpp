#include "desktop.hpp"
#include "quid/gui/window/single_instance.hpp"
#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/sample_data.hpp"

namespace quid::test {
namespace {

/// The window gives its daemon no ports, so the folder's settings do.
void reserve_ports(Daemon const& daemon) {
    daemon.write_settings(fmt::format("peer-port = {}\nrpc-port = {}\n", daemon.peer_port(), daemon.rpc_port()));
}

std::string gui_program() {
    return quid_program() + "-gui";
}

} // namespace

TEST_CASE("the window loses its daemon, says so, and gets it back") {
    Daemon daemon;
    daemon.create(write_noise(daemon / "before", 20'000));
    Desktop desktop(daemon.dir());
    desktop.click_row("Torrents", "before");

    daemon.stop(SIGKILL);
    desktop.await_text("The daemon is not running");
    CHECK_FALSE(desktop.mirror().local_daemon().process());
    daemon.start();
    daemon.create(write_noise(daemon / "after", 20'000));
    REQUIRE(soon([&] { return desktop.column("Torrents", "Name") == QStringList{"after", "before"}; }));
    CHECK_FALSE(desktop.text().contains("not running"));

    // While the daemon hangs, the window still answers, and orders keep their order.
    daemon.process().signal(SIGSTOP);
    desktop.choose("Resume All");
    desktop.choose("Pause All");
    desktop.type("Search torrents", "aft");
    CHECK(desktop.column("Torrents", "Name") == QStringList{"after"});
    daemon.process().signal(SIGCONT);
    REQUIRE(soon([&] { return desktop.column("Torrents", "Status") == QStringList{"Paused"}; }));
}

TEST_CASE("the window starts a daemon, restarts it after a crash but not after a shutdown, and stops it on quitting") {
    Daemon daemon(Daemon::Start::later);
    daemon.write_settings("peer-port = \"many\"\n");
    Desktop desktop(daemon.dir());
    desktop.await_text("peer-port");
    reserve_ports(daemon);
    desktop.click("Start it");
    desktop.await_daemon();
    CHECK(daemon.call("session-get")["isolated"] == true);

    auto const first = desktop.mirror().local_daemon().process().value();
    auto const started = desktop.mirror().now();
    REQUIRE(soon([&] { return desktop.mirror().now() > started + 3; }));
    kill(first, SIGKILL);
    REQUIRE(soon([&] { return desktop.mirror().local_daemon().process().value_or(first) != first; }));
    desktop.await_daemon();

    daemon.quid({"shutdown"});
    desktop.click("Start it");
    desktop.await_daemon();
    desktop.choose("Quit");
    REQUIRE(eventually([&] { return !rpc::daemon_runs_in(daemon.dir()); }));
}

TEST_CASE("the window connects to a remote daemon, and keeps its password private") {
    Daemon local;
    Daemon remote;
    remote.create(write_noise(remote / "far away", 20'000));
    auto const access = remote.quid_json({"remote"});
    Desktop desktop(local.dir());
    desktop.await_text("No torrents yet");
    desktop.choose("Connect to a Daemon");
    desktop.click("On another machine");
    desktop.check_labels();
    desktop.type("Address", QString::fromStdString(access["url"]));
    desktop.type("Password", "wrong");
    desktop.click("Connect");
    desktop.await_text("refuses the user or password");
    desktop.type("Password", QString::fromStdString(access["password"]));
    desktop.click("Connect");
    desktop.await_text("Connected to 127.0.0.1");
    CHECK(desktop.column("Torrents", "Name") == QStringList{"far away"});
    CHECK(status(local.dir() / "remote/rpc.json").permissions() == std::filesystem::perms{0600});

    remote.stop();
    desktop.await_text("cannot be reached");
    remote.start();
    desktop.await_daemon();
}

TEST_CASE("a second quid-gui hands its arguments to the open window") {
    Daemon seeder;
    Daemon daemon;
    auto const torrent = seeder.create(write_noise(seeder / "by file", 20'000));
    Desktop desktop(daemon.dir());
    gui::listen_for_handovers(daemon.dir(), desktop.window(),
                              [&](auto const& sources) { desktop.window().take(sources); });
    output_of({"env", "-C", torrent.parent_path(), gui_program(), "--isolated", "--dir", daemon.dir(),
               torrent.filename(), "magnet:?xt=urn:btih:" + std::string(40, 'a') + "&dn=by+link"});
    desktop.await_column("Torrents to add", "Name", {"by file", "by link"});

    auto const wrong = run({gui_program(), "--isolated", "--dir", daemon.dir(), "--frobnicate"});
    CHECK(wrong.status == 2);
    CHECK_THAT(wrong.err, Catch::Matchers::EndsWith("See quid-gui --help.\n"));
}

} // namespace quid::test
