#include "quid/base/text.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/daemon/node/blocklist/blocklist.hpp"
#include "quid/daemon/node/blocklist/unpacking.hpp"
#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/raw_peer.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"

#include <arpa/inet.h>
#include <libtorrent/session.hpp>
#include <libtorrent/session_params.hpp>
#include <sys/stat.h>

#include <bitset>
#include <random>

namespace quid::test {
namespace {

std::string gzipped(std::string_view text) {
    TempFolder const folder;
    return output_of({"gzip", "-c", write_text(folder / "list", text)});
}

std::string ranges_in(std::string_view list) {
    auto const ranges = must(node::parse_blocklist(list));
    std::string text;
    for (auto const& [first, last] : ranges.v4) {
        text += lt::address_v4(first).to_string() + '-' + lt::address_v4(last).to_string() + ' ';
    }
    for (auto const& [first, last] : ranges.v6) {
        text += lt::address_v6(first).to_string() + '-' + lt::address_v6(last).to_string() + ' ';
    }
    return std::string(trim(text));
}

/// Counts the connections that come to an address of loopback.
class Doorbell {
public:
    explicit Doorbell(char const* host) : address_(fmt::format("{}:{}", host, port_)) {
        sockaddr_in const own{AF_INET, htons(port_), {inet_addr(host)}};
        REQUIRE(bind(socket_.get(), reinterpret_cast<sockaddr const*>(&own), sizeof own) == 0);
        REQUIRE(listen(socket_.get(), 16) == 0);
    }
    [[nodiscard]] std::string const& address() const { return address_; }
    [[nodiscard]] int rings() {
        while (Descriptor(accept(socket_.get(), nullptr, nullptr))) {
            ++rings_;
        }
        return rings_;
    }

private:
    Descriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
    std::uint16_t port_ = free_port();
    std::string address_;
    int rings_ = 0;
};

} // namespace

TEST_CASE("Each form of a blocklist's line is read") {
    std::vector<std::pair<std::string, std::string>> const lines{
        {"Some Company:1.2.3.0-1.2.3.255", "1.2.3.0-1.2.3.255"},
        {"Acme, Inc; a-b: #7 caf\xe9:1.2.3.4 - 1.2.3.9", "1.2.3.4-1.2.3.9"},
        {"dead:beef::1.2.3.4-1.2.3.9", "1.2.3.4-1.2.3.9"},
        {"001.010.008.000 - 001.010.009.255 , 000 , Some-where: else", "1.10.8.0-1.10.9.255"},
        {"001.002.003.000 , 001.002.003.255 , 100 , Name", "1.2.3.0-1.2.3.255"},
        {"1.2.3.0 - 1.2.3.255 , 200 , Allowed", ""},
        {"1.2.3.77/24 ; SBL-1", "1.2.3.0-1.2.3.255"},
        {"0.0.0.0/0", "0.0.0.0-255.255.255.255"},
        {"\t1.2.3.4  # one", "1.2.3.4-1.2.3.4"},
        {"2001:db8::/33", "2001:db8::-2001:db8:7fff:ffff:ffff:ffff:ffff:ffff"},
        {"2001:db8::1-2001:db8::ff", "2001:db8::1-2001:db8::ff"},
        {"bad:2001:db8::1-2001:db8::ff", "2001:db8::1-2001:db8::ff"},
        {"::ffff:1.2.3.4", "1.2.3.4-1.2.3.4"}};
    for (auto const& [line, range] : lines) {
        CAPTURE(line);
        CHECK(ranges_in(line) == range);
    }
    for (std::string const line : {"x:1.2.3.9-1.2.3.4", "1.2.3.256", "1.2.3", "1.2.3.4.5", "1.2.3.0/33", "1.2.3.0/",
                                   "1.2.3.4-2001:db8::", "1.2.3.4, 9.9.9.9", "x:1.2.3.4-"}) {
        CAPTURE(line);
        auto const ranges = must(node::parse_blocklist("8.0.0.1\n" + line));
        CHECK(ranges.size() == 1);
        CHECK(ranges.skipped_lines == 1);
    }
}

TEST_CASE("A blocklist means the same however it was saved") {
    std::string const list = "# a list\r\n\r\nb:5.0.0.0-5.0.0.9\r\na:1.0.0.0-1.0.0.9";
    std::string little = "\xff\xfe";
    std::string big = "\xfe\xff";
    for (char const letter : list) {
        little += {letter, '\0'};
        big += {'\0', letter};
    }
    for (auto const& saved : {list, little, big, gzipped(list), gzipped(list.substr(0, 20)) + gzipped(list.substr(20)),
                              std::string("\xef\xbb\xbf"
                                          "5.0.0.0-5.0.0.9\r1.0.0.0-1.0.0.9\r")}) {
        CHECK(ranges_in(saved) == "1.0.0.0-1.0.0.9 5.0.0.0-5.0.0.9");
    }
}

TEST_CASE("What is no blocklist is refused with the cause") {
    require_refused(node::parse_blocklist(""), "no list of addresses");
    require_refused(node::parse_blocklist("<html>\nYour address\n1.2.3.4\nis over its quota"), "1 of its 4 lines");
    require_refused(node::parse_blocklist("PK\x03\x04..."), "zip");
    auto const packed = gzipped(std::string(1 << 20, '\n') + "1.2.3.4");
    require_refused(node::parse_blocklist(packed.substr(0, packed.size() - 5)), "cut short");
    require_refused(node::unpack_list(packed, 1 << 20), "more than 1");
    CHECK(node::unpack_list(packed, 2 << 20));
}

TEST_CASE("Joining a blocklist's ranges keeps exactly their addresses") {
    std::mt19937 dice(1);
    for (int round = 0; round < 200; ++round) {
        std::bitset<256> listed;
        std::string list;
        for (auto lines = 1 + dice() % 20; lines > 0; --lines) {
            auto const first = dice() % 256;
            auto const last = std::min<std::size_t>(first + dice() % 30, 255);
            list += fmt::format("x:0.0.0.{}-0.0.0.{}\n", first, last);
            listed |= (~std::bitset<256>() >> (255 - last + first)) << first;
        }
        std::bitset<256> blocked;
        std::size_t counted = 0;
        for (auto const& [first, last] : must(node::parse_blocklist(list)).v4) {
            blocked |= (~std::bitset<256>() >> (255 - last + first)) << first;
            counted += last - first + 1;
        }
        REQUIRE(blocked == listed);
        REQUIRE(counted == listed.count());
    }
}

TEST_CASE("A blocklist adds to what the session blocks, and a damaged copy is replaced") {
    lt::session_params params({}, {});
    params.settings.set_str(lt::settings_pack::listen_interfaces, "");
    params.settings.set_str(lt::settings_pack::dht_bootstrap_nodes, "");
    for (auto const service : {lt::settings_pack::enable_dht, lt::settings_pack::enable_lsd,
                               lt::settings_pack::enable_upnp, lt::settings_pack::enable_natpmp}) {
        params.settings.set_bool(service, false);
    }
    params.ip_filter.add_rule(lt::make_address("10.0.0.0"), lt::make_address("10.0.0.9"), lt::ip_filter::blocked);
    lt::session session(params);
    auto const blocks = [&](char const* host) { return session.get_ip_filter().access(lt::make_address(host)) != 0; };

    TempFolder const folder;
    write_text(folder / "blocklist.cache", "torn");
    node::Settings settings;
    settings.blocklist = true;
    settings.blocklist_url = write_text(folder / "list", "2001:db8::/32\n10.0.0.1 - 10.0.0.2 , 200 , Allowed\n");
    node::Blocklist blocklist(folder.path(), [] { return http::Route{.loopback_only = true}; }, session, settings);
    REQUIRE(eventually([&] { return blocks("2001:db8::5"); }));
    CHECK(blocks("10.0.0.1"));

    settings.blocklist = false;
    blocklist.follow(settings);
    CHECK_FALSE(blocks("2001:db8::5"));
    CHECK(blocks("10.0.0.1"));

    write_text(folder / "list", "192.0.2.1\n");
    settings.blocklist = true;
    blocklist.follow(settings);
    REQUIRE(eventually([&] { return blocks("192.0.2.1"); }));
    CHECK_FALSE(blocks("2001:db8::5"));

    settings.blocklist_url = folder / "pipe";
    REQUIRE(mkfifo(settings.blocklist_url.c_str(), 0600) == 0);
    blocklist.follow(settings);
    require_refused(blocklist.update(), "there is no file");
    CHECK(blocks("192.0.2.1"));
}

TEST_CASE("A daemon keeps listed peers out, also after a bad download and a restart") {
    std::atomic<bool> is_broken = false;
    auto const list = gzipped("Spies:127.0.0.5-127.0.0.6\n192.0.2.0/24\n");
    auto site = must(http::Server::start({}, [&](http::Request const&) {
        return http::Response{.body = is_broken ? "<html>Come back tomorrow</html>" : list};
    }));
    Daemon daemon;
    daemon.create(write_noise(daemon / "data", 50'000));
    daemon.await(1, "state", "seeding");
    std::string const hash = daemon.field(1, "hashString");
    auto const admits = [&](char const* host) {
        try {
            return !RawPeer(daemon.peer_port(), hash, false, host).is_closed();
        } catch (std::runtime_error const&) {
            return false;
        }
    };
    require_refused(daemon.try_call("blocklist-update"), "blocklist-url");
    require_refused(daemon.try_call("session-set", {{"blocklist-url", "list.txt"}}), "absolute path");
    CHECK(daemon.try_quid({"blocklist", "updte"}).status == 1);

    REQUIRE(eventually([&] { return admits("127.0.0.5"); }));
    RawPeer early(daemon.peer_port(), hash, false, "127.0.0.6");
    auto const url = fmt::format("http://127.0.0.1:{}/list.gz?key=secret", site->port());
    CHECK(daemon.quid_json({"blocklist", url}).at("blocklist-size") == 2);
    CHECK(daemon.call("session-get").at("blocklist-size") == 2);
    CHECK(eventually([&] { return !early.receive(Duration(10)) && early.is_closed(); }));
    CHECK_FALSE(admits("127.0.0.5"));
    CHECK(admits("127.0.0.7"));

    is_broken = true;
    require_refused(daemon.try_call("blocklist-update"), "no list of addresses");
    CHECK(daemon.quid({"blocklist"}).find("not updated") != std::string::npos);
    CHECK_FALSE(admits("127.0.0.5"));
    CHECK(daemon.process().err().find("secret") == std::string::npos);

    site.reset();
    Doorbell listed("127.0.0.6");
    Doorbell unlisted("127.0.0.8");
    daemon.quid({"set", "1", "--peer", listed.address(), "--peer", unlisted.address()});
    daemon.stop(SIGKILL);
    auto const before = unlisted.rings();
    daemon.start();
    REQUIRE(eventually([&] { return unlisted.rings() > before && admits("127.0.0.7"); }));
    CHECK_FALSE(admits("127.0.0.5"));
    CHECK(listed.rings() == 0);

    daemon.quid({"blocklist", "off"});
    CHECK(eventually([&] { return listed.rings() > 0; }));
    CHECK(admits("127.0.0.5"));

    write_text(daemon / "my list+1.txt", "127.0.0.7\n");
    daemon.quid({"blocklist", "file://" + (daemon / "my%20list+1.txt").string()});
    CHECK_FALSE(admits("127.0.0.7"));
}

} // namespace quid::test
