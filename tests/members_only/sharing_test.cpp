// Links and .torrent files, and what creating refuses.
#include "quid/base/text.hpp"
#include "quid/daemon/node/source.hpp"
#include "quid/daemon/node/torrents/torrent.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::test {
namespace {

void require_failure(Outcome const& outcome, std::string const& words) {
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Catch::Contains(words));
}

std::vector<std::string> trackers_in(node::Source const& source) {
    std::vector<std::string> urls;
    std::ranges::transform(source.record.trackers, std::back_inserter(urls), &node::Tracker::url);
    return urls;
}

} // namespace

TEST_CASE("A link names its community and price, and a damaged one is refused") {
    p2p::PaidMark const mark{hash_of<CommunityId>("some community"), Price::free};
    auto const link = node::community_link({.v1 = Bytes(20, 0xab)}, "a&x.price=7", mark);
    CHECK(link.ends_with("&x.quid=" + to_hex(mark.community) + "&x.price=0"));
    auto const record = must(node::parse_magnet(link)).record;
    CHECK(record.link_name == "a&x.price=7");
    CHECK(combined(std::nullopt, record.outer_mark) == mark);
    require_refused(node::parse_magnet(link.substr(0, link.size() - 20)), "community is cut short");
    for (auto const* const price : {"", "-1", "1000000001", "1e3"}) {
        require_refused(node::parse_magnet(link.substr(0, link.size() - 1) + price), "price is no number");
    }
}

TEST_CASE("A torrent of the first release keeps the price in its info dictionary") {
    auto const file = [](std::string const& outer) {
        return fmt::format("d4:infod6:lengthi1e4:name1:a12:piece "
                           "lengthi16384e6:pieces20:{0:p>20}4:quidd9:community32:{0:c>32}5:pricei500eee{1}e",
                           "", outer);
    };
    auto const mark_of = [&](std::string const& outer) {
        auto const source = must(node::parse_metainfo(to_bytes(as_bytes(file(outer)))));
        node::Torrent torrent;
        torrent.record = source.record;
        torrent.set_info(source.info);
        return torrent.community_mark().value();
    };
    CHECK(mark_of("").price == Price{500});
    CHECK(mark_of("4:quidd5:pricei-1ee").price == Price{500});
    // No outer entry takes it to another community.
    CHECK(mark_of(fmt::format("4:quidd9:community32:{:d>32}5:pricei7ee", "")) ==
          p2p::PaidMark{mark_of("").community, Price{7}});
}

TEST_CASE("The same data at another price is the same swarm, and what is handed out is up to date") {
    LocalCommunity community;
    auto& maker = community.add_member(0);
    auto& other = community.add_member(0);
    auto const film = write_noise(maker / "film", 100'000);
    auto const first =
        maker.create(film, {"--price", "500", "--comment", "kept", "--tracker", "http://127.0.0.1:1/old"});
    other.create(write_noise(other / "film", 100'000), {"--price", "0"});
    CHECK(other.field(1, "hashString") == maker.field(1, "hashString"));

    CHECK(must(node::read_source(maker.create(film, {"--price", "600"}))).record.outer_mark.price == Price{600});
    CHECK(maker.torrent_count() == 1);
    CHECK(maker.field(1, "price") == 600);

    maker.call("torrent-set",
               {{"ids", 1}, {"price", 700}, {"trackerList", "http://127.0.0.1:1/a\n\nudp://127.0.0.1:1/b"}});
    maker.quid({"export", "1", "-o", maker / "saved.torrent"});
    auto const original = must(node::read_source(first));
    std::filesystem::path const stored = maker.field(1, "torrentFile").get<std::string>();
    for (auto const& source : {must(node::read_source(maker / "saved.torrent")), must(node::read_source(stored)),
                               must(node::parse_magnet(maker.field(1, "magnetLink").get<std::string>()))}) {
        CHECK(source.record.hashes.names() == original.record.hashes.names());
        CHECK(trackers_in(source) == CommandLine{"http://127.0.0.1:1/a", "udp://127.0.0.1:1/b"});
        CHECK(source.record.outer_mark == p2p::OuterMark{original.record.outer_mark.community, Price{700}});
        CHECK(source.imprint.comment == (source.info ? "kept" : ""));
    }
    require_failure(maker.try_quid({"export", "1", "-o", film}), "choose another name");

    // A link's trackers, web seeds and price reach the file, and the price is what the adder asks.
    auto& buyer = community.add_member(10);
    buyer.quid(
        {"add", maker.field(1, "magnetLink").get<std::string>() + "&ws=http%3A%2F%2F127.0.0.1%3A1%2Fweb", "--paused"});
    require_failure(buyer.try_quid({"export", "1", "-o", buyer / "saved.torrent"}), "until a peer has sent");
    buyer.restart();
    buyer.quid({"set", "1", "--peer", maker.peer()});
    buyer.quid({"resume", "1"});
    buyer.await(1, "state", "seeding");
    CHECK(buyer.field(1, "price") == 700);
    buyer.quid({"export", "1", "-o", buyer / "saved.torrent"});
    auto const passed_on = must(node::read_source(buyer / "saved.torrent"));
    CHECK(trackers_in(passed_on).size() == 2);
    CHECK(passed_on.record.web_seeds == CommandLine{"http://127.0.0.1:1/web"});
    CHECK(passed_on.record.outer_mark.price == Price{700});
}

TEST_CASE("A link that names the community has an ordinary torrent bought and sold on") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(10);
    std::ignore = seller.seed(write_noise(seller / "film", 1 << 20), {"--free", "--tracker", "http://127.0.0.1:1/a"});
    seller.quid({"set", "1", "--price", "1024"});
    auto const link = fmt::format("{}&x.quid={}&x.price=1024", seller.field(1, "magnetLink").get<std::string>(),
                                  seller.call("wallet-get").at("community").get<std::string>());
    buyer.add(link, seller, {"--wait"});
    buyer.await(1, "spent", 1);
    CHECK(buyer.field(1, "price") == 1024);
    CHECK(buyer.field(1, "magnetLink") == link);
}

TEST_CASE("Creating refuses what nobody could fetch, and says what only an address leads to") {
    MemberDaemon daemon;
    auto const film = write_noise(daemon / "data" / "film", 1000);
    auto const create = [&](CommandLine const& options) {
        CommandLine command{"env", "-C", daemon / "data", quid_program(), "create", "--dir", daemon.dir()};
        command.insert(command.end(), options.begin(), options.end());
        return run(command);
    };
    require_failure(create({"film", "--private"}), "has no tracker");
    require_failure(create({"film", "--price", "0"}), "has joined none");

    LocalCommunity community;
    daemon.quid({"join", community.invite(0)});
    require_failure(create({"film", "--private", "--free"}), "has no tracker");
    daemon.quid({"settings", "member-tracker-enabled", "false"});
    require_failure(create({"film", "--private"}), "member-tracker-enabled");
    CHECK(daemon.torrent_count() == 0);
    CHECK_THAT(create({"."}).out, Catch::Contains("only by your address"));
    CHECK(contents_of(film.parent_path()).size() == 1);

    daemon.quid({"settings", "member-tracker-enabled", "true"});
    CHECK_THAT(create({"film", "--private"}).out,
               Catch::Contains("quid publish 2") && !Catch::Contains("your address"));
    CHECK(must(node::read_source(daemon / "data" / "film.torrent")).info->priv());
}

} // namespace quid::test
