// Real daemons at a real tracker.
#include "quid/base/text.hpp"
#include "quid/cashlib/community/invite.hpp"
#include "quid/daemon/http/client.hpp"
#include "quid/daemon/tracker/swarm.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include <regex>

namespace quid::test {
namespace {

std::string page_at(std::uint16_t port, std::string const& path) {
    auto const page = http::Client().get(must(http::Url::parse(fmt::format("http://127.0.0.1:{}{}", port, path))));
    return page ? page->body : "";
}

bool metric_becomes(std::uint16_t port, std::string const& line) {
    return eventually(
        [&] { return page_at(port, "/metrics").find("\nquid_tracker_" + line + "\n") != std::string::npos; });
}

std::string all_in(std::filesystem::path const& folder) {
    std::string all;
    for (auto const& entry : std::filesystem::recursive_directory_iterator(folder)) {
        all += entry.is_regular_file() ? read_text(entry.path()) : "";
    }
    return all;
}

/// A seeder and a buyer who are told nothing but a magnet link.
struct Exchange {
    void trade(std::string const& name) {
        auto const data = write_noise(seeder / "data" / name, 300'000);
        std::ignore = seeder.seed(data);
        auto const listed =
            seeder.call("torrent-get", {{"fields", {"magnetLink", "hashString"}}}).at("torrents").back();
        hash = listed.at("hashString");
        buyer.quid({"add", listed.at("magnetLink"), "--save", buyer.downloads(), "--wait"});
        REQUIRE(contents_of(buyer.downloads() / name) == contents_of(data));
    }

    /// Looks for the last torrent, by its hash and by its tag, and for the members' sockets.
    void require_no_trace_in(std::string const& kept) const {
        TorrentId torrent;
        std::ranges::copy(must(from_hex(hash)), torrent.bytes.begin());
        auto const tag = tracker::swarm_tag(must(community::parse_link(bank.link())).community, torrent);
        for (auto const start : {ByteView(torrent).first(8), ByteView(tag).first(8)}) {
            CHECK(kept.find(as_text(start)) == std::string::npos);
            CHECK(lower_case(kept).find(to_hex(start)) == std::string::npos);
        }
        CHECK(kept.find(seeder.peer()) == std::string::npos);
        CHECK(kept.find(buyer.peer()) == std::string::npos);
        // The search does find a hash where there is one.
        auto const own = all_in(seeder.dir());
        CHECK((own.find(as_text(torrent)) != std::string::npos || own.find(hash) != std::string::npos));
    }

    LocalCommunity bank;
    MemberDaemon& seeder = bank.add_member(10);
    MemberDaemon& buyer = bank.add_member(100);
    std::uint16_t const metrics_port = free_port();
    std::string const metrics = fmt::format("127.0.0.1:{}", metrics_port);
    std::string hash;
};

} // namespace

TEST_CASE_METHOD(Exchange, "Members meet at the bank's tracker, which keeps no trace of it") {
    bank.stop();
    bank.start({"--metrics", metrics});
    trade("first");
    REQUIRE(metric_becomes(metrics_port, "peers 2"));
    std::regex const some_beacons("\nquid_tracker_beacons_total [1-9]");
    CHECK(eventually([&] { return std::regex_search(page_at(metrics_port, "/metrics"), some_beacons); }));
    auto kept = page_at(metrics_port, "/metrics") + all_in(bank.dir());

    buyer.stop();
    CHECK(metric_becomes(metrics_port, "daemons 1"));
    seeder.stop(SIGKILL);
    CHECK(metric_becomes(metrics_port, "daemons 0"));

    auto const ended = bank.stop();
    require_no_trace_in(kept + ended.out + ended.err + all_in(bank.dir()));
}

TEST_CASE_METHOD(Exchange, "A tracker apart takes over, follows the bank's keys, and starts while the bank is down") {
    TempFolder const home;
    auto const command = [&](CommandLine words) {
        words.insert(words.begin(), {quid_program(), "tracker"});
        words.insert(words.end(), {"--dir", home / "tracker"});
        return words;
    };
    auto const outcome_of = [&](CommandLine const& words) {
        auto const outcome = run(command(words));
        return outcome.status == 0 ? Result<>() : fail("{}", outcome.err);
    };
    auto const listen = fmt::format("127.0.0.1:{}", free_port());
    require_refused(outcome_of({"serve"}), "quid tracker init");
    require_refused(outcome_of({"init", "--listen", listen, "--url", "https://example.onion"}), ".onion");
    output_of(command({"init", "--listen", listen}));
    require_refused(outcome_of({"init", "--listen", listen}), "already holds");

    std::optional<Process> apart(std::in_place, command({"serve", "--metrics", metrics}));
    REQUIRE(
        eventually([&] { return page_at(metrics_port, "/health").find("quid tracker join") != std::string::npos; }));
    output_of(command({"join", bank.link()}));
    auto foreign = must(community::parse_link(bank.link()));
    foreign.community.bytes[0] ^= 1U;
    require_refused(outcome_of({"join", to_link(foreign)}), "another community");
    bank.quid({"bank", "tracker", home / "tracker" / "tracker.txt"});
    trade("first");
    REQUIRE(metric_becomes(metrics_port, "peers 2"));

    // A rotation is a new version of the parameters too, and takes a search for primes.
    auto const stored = [&] { return read_text(home / "tracker" / "tracker.community").size(); };
    auto const one_version = stored();
    bank.quid({"bank", "amend", "--key-lifetime", "80d"});
    CHECK(eventually([&] { return stored() > one_version; }));

    auto const ended = apart->stop();
    CHECK(ended.status == 0);
    bank.stop();
    apart.emplace(command({"serve", "--metrics", metrics}));
    CHECK(metric_becomes(metrics_port, "peers 2"));
    require_no_trace_in(ended.err + apart->err() + all_in(home / "tracker") + all_in(bank.dir()));

    apart->stop();
    bank.quid({"bank", "tracker", "here"});
    bank.start({"--metrics", metrics});
    CHECK(metric_becomes(metrics_port, "peers 2"));
}

} // namespace quid::test
