// CTest runs these as root of new user, network and mount namespaces, from which no packet can leave.
#include "quid/base/files.hpp"
#include "quid/daemon/http/fetch.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"

#include <netinet/in.h>
#include <sched.h>
#include <sys/mount.h>

#include <future>

namespace quid::test {
namespace {

/// The only name server of a new network that has nothing but loopback. It knows no name, and never answers for one
/// with "silent" in it.
class NameServer {
public:
    NameServer() {
        INFO("run this with `unshare -rnm`");
        REQUIRE(read_text("/proc/self/uid_map").find("4294967295") == std::string::npos);
        REQUIRE(unshare(CLONE_NEWNET) == 0);
        output_of({"ip", "link", "set", "lo", "up"});
        for (auto const& [name, text] : files) {
            REQUIRE(mount(write_text(folder_ / name, text).c_str(), ("/etc/" + name).c_str(), nullptr, MS_BIND,
                          nullptr) == 0);
        }
        setenv("RESOLV_MULTI", "on", 1);
        socket_ = Descriptor(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
        sockaddr_in const address{AF_INET, htons(53), {htonl(INADDR_LOOPBACK)}};
        REQUIRE(bind(socket_.get(), reinterpret_cast<sockaddr const*>(&address), sizeof address) == 0);
        thread_ = std::jthread([this] { serve(); });
    }
    ~NameServer() {
        shutdown(socket_.get(), SHUT_RDWR);
        for (auto const& file : files) {
            umount2(("/etc/" + file.first).c_str(), MNT_DETACH);
        }
    }

    /// The letters of all that it was asked.
    [[nodiscard]] std::string asked() {
        std::scoped_lock const lock(mutex_);
        return asked_;
    }
    [[nodiscard]] bool comes_to_hear(std::string const& label) {
        return eventually([&] { return asked().find(label) != std::string::npos; });
    }

private:
    static inline std::map<std::string, std::string> const files{
        {"resolv.conf", "nameserver 127.0.0.1\noptions timeout:30 attempts:5\n"},
        {"nsswitch.conf", "passwd: files\nhosts: files dns\n"},
        {"hosts", "127.0.0.1 localhost proxy.test twice.test\n127.0.0.200 twice.test\n"}};

    void serve() {
        while (true) {
            std::string query(512, '\0');
            sockaddr_in from{};
            socklen_t size = sizeof from;
            auto* const sender = reinterpret_cast<sockaddr*>(&from);
            auto const count = recvfrom(socket_.get(), query.data(), query.size(), 0, sender, &size);
            if (count <= 0) {
                return;
            }
            std::scoped_lock const lock(mutex_);
            std::ranges::copy_if(query, std::back_inserter(asked_),
                                 [](char each) { return each >= 'a' && each <= 'z'; });
            asked_ += ' ';
            if (query.find("silent") == std::string::npos) {
                query.replace(2, 2, "\x81\x83"); // an answer: no such name
                sendto(socket_.get(), query.data(), count, 0, sender, size);
            }
        }
    }

    TempFolder folder_;
    Descriptor socket_;
    std::mutex mutex_;
    std::string asked_;
    std::jthread thread_;
};

/// A tracker that lists a peer by its name, and a web seed for one file.
struct TorrentSite {
    TorrentSite(std::string file, std::optional<http::TlsIdentity> const& identity) : data(std::move(file)) {
        server = must(http::Server::start({.tls = identity}, [this](auto const& request) { return answer(request); }));
    }

    http::Response answer(http::Request const& request) {
        if (request.target.find("/announce") != std::string::npos) {
            // A new name each time, since libtorrent remembers for some seconds that a lookup failed.
            auto const peer = fmt::format("listed{}.invalid", ++announces);
            return {200, {}, fmt::format("d8:intervali1800e5:peersld2:ip{}:{}4:porti1eeee", peer.size(), peer)};
        }
        std::string const range(http::header(request.headers, "Range"));
        if (range.empty()) {
            return {404};
        }
        auto const first = std::stoul(range.substr(range.find('=') + 1));
        auto const last = std::stoul(range.substr(range.find('-') + 1));
        return {206,
                {{"Content-Range", fmt::format("bytes {}-{}/{}", first, last, data.size())}},
                data.substr(first, last + 1 - first)};
    }

    std::string data;
    std::atomic<int> announces = 0;
    std::unique_ptr<http::Server> server;
};

} // namespace

TEST_CASE("Under a proxy, trackers and web seeds work, and no name server hears of any host", "[.][namespaces]") {
    std::string const kind = GENERATE("socks5", "http");
    INFO(kind);
    NameServer names;
    Daemon daemon(Daemon::Start::later);
    auto const identity = http::make_tls_identity("secure.invalid");
    auto const film = write_noise(daemon / "film", 3'000'000);
    auto const song = write_noise(daemon / "song", 100'000);
    TorrentSite const plain(read_text(film), std::nullopt);
    TorrentSite const secure(read_text(song), identity);
    auto const plain_url = fmt::format("http://plain.invalid:{}", plain.server->port());
    auto const secure_url = fmt::format("https://secure.invalid:{}", secure.server->port());

    // As an HTTP proxy, it tunnels only to the port for HTTPS.
    Process const proxy({"python3", std::string(QUID_SOURCE) + "/tests/daemon/test_proxy.py", "127.0.0.1", "1080",
                         "me:100%41", std::to_string(secure.server->port())});
    REQUIRE(eventually([&] { return !proxy.out().empty(); }));
    daemon.write_settings(fmt::format("dht-enabled = false\nlpd-enabled = false\nport-forwarding-enabled = false\n"
                                      "proxy = '{}://me:100%41@proxy.test:1080'",
                                      kind));
    daemon.start({"env", "SSL_CERT_FILE=" + write_text(daemon / "roots.pem", identity.certificate).string(), "bash",
                  "-c", R"(for word; do [[ $word == --isolated ]] || kept+=("$word"); done; exec "${kept[@]}")", "-"});

    Daemon maker;
    for (auto const& [file, url] : {std::pair(film, plain_url), std::pair(song, secure_url)}) {
        auto const seed = url + "/file";
        auto metainfo = read_text(maker.create(file, {"--free"}));
        metainfo.insert(metainfo.size() - 1, fmt::format("8:url-list{}:{}", seed.size(), seed));
        daemon.quid({"add", write_text(file.string() + ".torrent", metainfo), "--tracker", url + "/announce"});
    }
    daemon.quid({"add", std::string(40, 'a'), "--tracker", "udp://datagram.invalid:1"});
    daemon.await(1, "state", "seeding");
    daemon.await(2, "state", "seeding");
    CHECK(contents_of(daemon.downloads() / "film") == contents_of(film));
    CHECK(eventually([&] { return plain.announces > 0 && secure.announces > 0; }));
    CHECK_THAT(daemon.try_quid({"add", plain_url + "/a.torrent"}).err, Catch::Matchers::Contains("404"));
    CHECK_THAT(daemon.try_quid({"add", secure_url + "/a.torrent"}).err, Catch::Matchers::Contains("404"));
    CHECK(daemon.try_quid({"set", "1", "--peer", "typed.invalid:1"}).status != 0);
    CHECK(names.asked().empty());

    // Without the proxy, it does hear of them.
    daemon.quid({"settings", "proxy", ""});
    daemon.quid(
        {"add", std::string(40, 'b'), "--tracker", fmt::format("http://127.0.0.1:{}/announce", plain.server->port())});
    CHECK(names.comes_to_hear("listed"));
    CHECK(names.comes_to_hear("secure"));
}

TEST_CASE("A site is reached at its second address when the first is silent", "[.][namespaces]") {
    NameServer const names;
    auto const site = must(http::Server::start({.listen = {"127.0.0.200"}},
                                               [](http::Request const&) { return http::plain_text(200, "here"); }));
    // A listener whose queue is full answers nobody.
    sockaddr_in const first{AF_INET, htons(site->port()), {htonl(INADDR_LOOPBACK)}};
    auto const* const address = reinterpret_cast<sockaddr const*>(&first);
    Descriptor const deaf(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    Descriptor const queued(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    REQUIRE(bind(deaf.get(), address, sizeof first) == 0);
    REQUIRE(listen(deaf.get(), 0) == 0);
    REQUIRE(connect(queued.get(), address, sizeof first) == 0);

    http::Client client;
    auto const url = fmt::format("http://twice.test:{}/", site->port());
    CHECK(must(http::fetch(client, url)).response.body.starts_with("here"));
    // Only the lookup shows that this name leads to loopback.
    require_refused(http::fetch(client, url, {.may_be_local = false}), "this machine");
}

TEST_CASE("A request is cancelled while its name server is silent", "[.][namespaces]") {
    NameServer names;
    http::Client client({.connect_timeout = 2 * patience});
    auto pending = std::async([&] { return client.get({false, {"silent.invalid", 80}}); });
    CHECK(names.comes_to_hear("silent"));
    client.cancel();
    CHECK(pending.wait_for(patience) == std::future_status::ready);
    require_refused(pending.get(), "cancelled");
}

} // namespace quid::test
