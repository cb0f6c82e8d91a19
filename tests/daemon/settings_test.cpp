#include "common.hpp"

#include "quid/daemon/node/settings/file.hpp"

namespace quid::test {
namespace {

Result<node::Settings> settings_from(std::string_view toml) {
    TempFolder const folder;
    write_text(folder / "settings.toml", toml);
    return node::load_settings(folder.path());
}

} // namespace

TEST_CASE("An error in the settings names its line") {
    require_refused(settings_from("# first\npeer-port = \n"), "line 2");
    require_refused(settings_from("\n\nspeed-limt-up = 5"),
                    "line 3: there is no setting speed-limt-up: did you mean speed-limit-up?");
    require_refused(settings_from("dht-enabled = true\npeer-port = 70000"),
                    "line 2: peer-port must be a whole number from 1");
    require_refused(settings_from("daily-cap = 2024-01-01"), "line 1: daily-cap must be a whole number");
    require_refused(settings_from("download-dir = 'films'"), "absolute path");
    require_refused(settings_from("daily_cap = 1\ndaily-cap = 2"), "set twice");
    require_refused(settings_from("interface = 'tun0'\nproxy = 'socks5://127.0.0.1:1'"), "together");
    require_refused(settings_from("version = 3"), "upgrade");
    require_refused(settings_from(std::string("\xff\xfe"
                                              "a\0=\0",
                                              6)),
                    "UTF-8");
}

TEST_CASE("Settings are read as editors save them") {
    auto const settings = must(settings_from("\uFEFFPeer_Port = 6_881 \r\n\tencryption = 'Required' # why not\r\n"
                                             "download-dir = \"/data//films/\"\r\n[label-caps]\r\ntv = 5\r\n"));
    CHECK(settings.peer_port == 6881);
    CHECK(settings.encryption == api::Encryption::required);
    CHECK(settings.download_dir == "/data/films");
    CHECK(settings.label_caps.at("tv") == 5);
}

TEST_CASE("A limit in the file is on unless its switch is there, but a file of version 1 keeps its meaning") {
    CHECK(must(settings_from("speed-limit-up = 5")).speed_limit_up_enabled);
    CHECK(must(settings_from("version = 2\nseed-ratio-limit = 1.5")).ratio_limit_enabled);
    CHECK_FALSE(must(settings_from("speed-limit-up-enabled = false\nspeed-limit-up = 5")).speed_limit_up_enabled);
    auto const released = must(settings_from("version = 1\nspeed-limit-up = 5"));
    CHECK(released.speed_limit_up == 5);
    CHECK_FALSE(released.speed_limit_up_enabled);
}

TEST_CASE("The first settings file explains the true defaults") {
    TempFolder const folder;
    must(node::load_settings(folder.path()));
    std::string uncommented;
    for (auto const& line : split(read_text(folder / "settings.toml"), '\n')) {
        uncommented += line.starts_with("# ") && line.find(" = ") != std::string::npos ? line.substr(2) + '\n' : "";
    }
    auto const settings = must(settings_from(uncommented));
    auto const manual = read_text(QUID_SOURCE "/docs/settings.md");
    for (auto const& setting : node::all_settings()) {
        CHECK(setting.read(settings) == setting.read(node::Settings()));
        CHECK((setting.name.ends_with("-enabled") || manual.find(setting.name) != std::string::npos));
    }
    CHECK_THAT(uncommented, Contains("peer-limit-per-torrent = 100\n"));
}

TEST_CASE("Changing a setting keeps the rest of the user's file") {
    Daemon daemon(Daemon::Start::later);
    daemon.write_settings(
        "\uFEFF# My notes\nSpeed_Limit_Up = 5\ndaily-cap = 9\n\n[label-caps]\n# per label\nold = 1\n");
    daemon.start();
    daemon.quid({"settings", "speed-limit-up", "700"});
    daemon.quid({"settings", "daily-cap", "none"});
    daemon.quid({"settings", "label-caps", "tv=500,say \"hi\"=20"});
    daemon.quid({"settings", "pex-enabled", "off"});
    daemon.call("session-set", {{"seedRatioLimit", 1.5}, {"download-dir", "/data/a \"b\"\\\nc\x7f"}});
    require_one_line(daemon.try_quid({"settings", "speed-limit-up", "fast"}), "whole number");
    require_one_line(daemon.try_quid({"settings", "label-caps", "tv"}), "whole number");
    auto const before = daemon.quid_json({"settings"});

    daemon.restart(SIGKILL);
    CHECK(daemon.quid_json({"settings"}) == before);
    CHECK(before["speed-limit-up"] == 700);
    CHECK(before["daily-cap"].is_null());
    CHECK(before["label-caps"] == Json{{"tv", 500}, {"say \"hi\"", 20}});
    CHECK(before["pex-enabled"] == false);
    CHECK_THAT(read_text(daemon.dir() / "settings.toml"),
               Contains("# My notes\nspeed-limit-up = 700\n") && Contains("# per label"));
}

TEST_CASE("The schedule of the alternative speeds may run past midnight") {
    constexpr int friday = 5;
    node::Settings settings;
    settings.alt_speed_time_begin = 22 * 60;
    settings.alt_speed_time_end = 6 * 60;
    settings.alt_speed_time_day = 1 << friday;
    CHECK_FALSE(settings.alt_speed_is_scheduled(friday, 23 * 60));
    settings.alt_speed_time_enabled = true;
    CHECK(settings.alt_speed_is_scheduled(friday, 22 * 60));
    CHECK(settings.alt_speed_is_scheduled(friday + 1, 6 * 60 - 1));
    CHECK_FALSE(settings.alt_speed_is_scheduled(friday + 1, 6 * 60));
    CHECK_FALSE(settings.alt_speed_is_scheduled(friday, 60));
}

} // namespace quid::test
