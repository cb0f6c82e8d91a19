#include "common.hpp"

#include "quid/daemon/node/methods/methods.hpp"
#include "quid/tests/plain_client/plain_client.hpp"

namespace quid::test {

TEST_CASE("One bad source among many stops no other") {
    Daemon const daemon;
    auto const one = make_sample(write_noise(daemon / "data/one", 1000));
    auto const two = make_sample(write_noise(daemon / "data/two", 2000));
    auto const outcome = daemon.try_quid({"add", one.torrent, daemon / "absent.torrent", "magnet:?xt=urn:btih:12",
                                          two.torrent, "--save", daemon / "data", "--label", "both", "--wait"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains("absent.torrent") && Contains("btih:12") && Contains("2 of the 4"));
    for (auto const& sample : {one, two}) {
        require_fields(settled(daemon, sample), {{"state", "seeding"}, {"labels", {"both"}}});
    }
    CHECK(daemon.try_quid({"add", one.torrent, two.torrent}).status == 0);
}

TEST_CASE("A private tracker's torrent takes no price, by any way") {
    Daemon const daemon;
    auto const sample = make_sample(write_noise(daemon / "data/film", 100'000), SampleKind::of_private_tracker);
    auto const is_refused = [&](CommandLine const& command) {
        auto const outcome = daemon.try_quid(command);
        return outcome.status == 1 && outcome.err.find("private tracker") != std::string::npos;
    };
    auto const is_given_away = [&] {
        TempFolder const folder;
        daemon.await(sample.hash, "state", "seeding");
        PlainClient peer(sample.torrent, folder.path());
        peer.connect(daemon.peer_port());
        return eventually([&] { return peer.is_complete(); }) && daemon.field(sample.hash, "price").is_null();
    };
    CHECK(is_refused({"add", sample.torrent, "--price", "5"}));
    CHECK(daemon.torrent_count() == 0);

    auto marked = read_text(sample.torrent);
    marked.insert(marked.size() - 1, "4:quidd9:community32:" + std::string(32, 'c') + "5:pricei5ee");
    daemon.quid({"add", write_text(daemon / "marked.torrent", marked), "--save", daemon / "data"});
    CHECK(is_refused({"set", "1", "--price", "5"}));
    CHECK(is_refused({"set", "1", "--price", "0"}));
    CHECK(is_refused({"set", "1", "--free-rate", "5"}));
    daemon.quid({"set", "1", "--price", "none", "--label", "kept"});
    CHECK(is_given_away());

    // Only its list of files shows what a link is.
    daemon.quid({"remove", "1"});
    daemon.quid({"add", fmt::format("magnet:?xt=urn:btih:{}&x.quid={}", sample.hash, std::string(64, 'c')), "--price",
                 "5", "--save", daemon / "data"});
    daemon.quid({"add", sample.torrent});
    CHECK(is_given_away());
}

TEST_CASE("A community's private torrent takes a price, and one that an earlier version priced keeps it") {
    TempFolder const folder;
    auto text = read_text(make_sample(write_noise(folder / "data/film", 1000), SampleKind::of_private_tracker).torrent);
    node::Torrent torrent;
    torrent.set_info(must(node::parse_metainfo(to_bytes(as_bytes(text)))).info);
    node::Record record;
    record.money.price = Price{5};
    CHECK_THROWS_AS(node::apply_choices({.price = 6}, torrent, record), rpc::BadArgument);
    node::apply_choices({.price = 5}, torrent, record);
    CHECK(record.money.price == Price{5});

    text.insert(text.size() - 2, "4:quidd9:community32:" + std::string(32, 'c') + 'e');
    torrent.set_info(must(node::parse_metainfo(to_bytes(as_bytes(text)))).info);
    node::apply_choices({.price = 6}, torrent, record);
    CHECK(record.money.price == Price{6});
}

} // namespace quid::test
