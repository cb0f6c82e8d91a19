// Files that were bought, or are for sale.
#include "scenes.hpp"

#include "quid/base/hash.hpp"
#include "quid/tests/plain_client/plain_client.hpp"

namespace quid::test {

TEST_CASE("A bought piece that rots is dropped, and the rest is sold even when the queue is full") {
    LocalCommunity bank;
    auto& seller = bank.add_member(0);
    auto& reseller = bank.add_member(100);
    auto const rot = write_text(reseller / "rot", "");
    reseller.stop();
    reseller.start(with_faults("QUID_ROT", rot));
    write_noise(seller / "show/e1", 1 << 18);
    write_noise(seller / "show/e2", 3 << 18);
    auto const torrent = seller.seed(seller / "show", {"--v2", "--piece-size", "262144"});
    reseller.add(torrent, seller, {"--wait"});
    auto const other = seller.seed(write_noise(seller / "other", 1 << 18));
    seller.stop();
    reseller.call("session-set", {{"download-queue-size", 1}, {"queue-stalled-enabled", false}});
    reseller.quid({"add", other});
    reseller.quid({"queue", "top", "2"});
    write_text(rot, canonical(reseller.downloads() / "show/e1").string());

    auto& first = bank.add_member(100);
    first.add(torrent, reseller);
    reseller.await(1, "waitReason", "paid-before");
    CHECK(reseller.field(1, "haveValid") == 3 << 18);
    CHECK(reseller.field(1, "remedies") == Json{"buy-again"});
    CHECK(first.quid_json({"bans"}).empty());
    first.stop();

    auto& second = bank.add_member(100);
    second.add(torrent, reseller);
    second.await(1, "percentDone", 0.75);
}

TEST_CASE("A bought file that goes missing is bought again only on the user's say") {
    LocalCommunity bank;
    auto& seller = bank.add_member(0);
    auto& buyer = bank.add_member(100);
    write_noise(seller / "show/e1", 2 << 20);
    write_noise(seller / "show/e2", 2 << 20);
    auto const torrent = seller.create(seller / "show");
    buyer.add(torrent, seller, {"--wait"});
    REQUIRE(payments_settle({&seller, &buyer}));
    require_refusal(buyer.try_quid({"buy-again", "1"}), "nothing to buy again");
    auto const episode = buyer.downloads() / "show/e1";

    rename(episode, buyer / "in the library");
    buyer.restart();
    buyer.await(1, "waitReason", "data-missing");
    rename(buyer / "in the library", episode);
    buyer.await(1, "state", "seeding");

    remove(episode);
    int id = 1;
    SECTION("while it is missing") {
        buyer.await(id, "waitReason", "data-missing");
    }
    SECTION("after a recheck") {
        buyer.quid({"recheck", "1"});
        buyer.await(id, "waitReason", "paid-before");
        CHECK_THAT(buyer.quid({"list"}), Contains("quid buy-again 1"));
    }
    SECTION("after removing and adding the torrent") {
        buyer.quid({"remove", "1"});
        buyer.add(torrent, seller);
        buyer.await(++id, "waitReason", "paid-before");
    }
    CHECK(buyer.credits("spent") == 4);
    buyer.quid({"buy-again", std::to_string(id)});
    buyer.await(id, "state", "seeding");
    CHECK(contents_of(buyer.downloads() / "show") == contents_of(seller / "show"));
    REQUIRE(payments_settle({&seller, &buyer}));
    CHECK(buyer.credits("spent") == 6);
}

TEST_CASE("A file that is sold is not given away under another torrent") {
    LocalCommunity bank;
    auto& seller = bank.add_member(0);
    Daemon stranger;
    auto const film = write_noise(seller / "shop/film", 1 << 20);
    auto const free = stranger.create(write_noise(stranger / "film", 1 << 20));
    std::string const way = GENERATE("its path", "a hard link", "a symbolic link");
    INFO(way);
    auto const folder = way == "its path" ? seller / "shop" : seller / "other";
    create_directories(folder);
    if (way != "its path") {
        way == "a hard link" ? create_hard_link(film, folder / "film") : create_symlink(film, folder / "film");
    }
    bool const free_comes_first = GENERATE(true, false);
    int const free_id = free_comes_first ? 1 : 2;
    if (free_comes_first) {
        seller.quid({"add", free, "--save", folder, "--wait"});
    }
    seller.create(film);
    seller.quid({"add", free, "--save", folder});
    seller.await(free_id, "waitReason", "sold-elsewhere");
    seller.restart();
    seller.await(3 - free_id, "state", "seeding");
    seller.await(free_id, "waitReason", "sold-elsewhere");

    TempFolder const taken;
    PlainClient plain(free, taken.path());
    plain.connect(seller.peer_port());
    CHECK_FALSE(eventually([&] { return plain.payload_received() > 0; }, std::chrono::seconds(1)));
    seller.quid({"remove", std::to_string(3 - free_id)});
    seller.await(free_id, "state", "seeding");
    PlainClient later(free, taken.path());
    later.connect(seller.peer_port());
    CHECK(eventually([&] { return later.is_complete(); }));
}

TEST_CASE("A hybrid is known as paid for under either of its hashes") {
    LocalCommunity bank;
    auto& seller = bank.add_member(0);
    auto& buyer = bank.add_member(100);
    auto const torrent = seller.create(write_noise(seller / "film", 2 << 20));
    auto const facts = Json::parse(output_of({quid_program(), "inspect", torrent, "--json"}));
    CommandLine sources{torrent, "magnet:?xt=urn:btmh:1220" + facts["hash_v2"].get<std::string>()};
    if (GENERATE(false, true)) {
        std::swap(sources[0], sources[1]);
    }
    buyer.add(sources[0], seller, {"--wait"});
    buyer.quid({"remove", "1"});
    remove(buyer.downloads() / "film");
    buyer.add(sources[1], seller);
    buyer.await(2, "waitReason", "paid-before");
    buyer.restart();
    buyer.await(2, "waitReason", "paid-before");
    REQUIRE(payments_settle({&seller, &buyer}));
    CHECK(buyer.credits("spent") == 2);
}

TEST_CASE("A torrent cannot take a copy of a sold file along to another place") {
    Pair pair;
    auto const film = noise(1, 5 * piece);
    pair.fetch(pair.offer({{"film", film}}), {"--price", "1024", "--wait"});
    pair.user.quid({"add", pair.offer({{"film", film.substr(0, film.size() - 1)}})});
    pair.user.await(2, "waitReason", "sold-elsewhere");
    require_refusal(pair.user.try_quid({"move", "2", pair.user / "other"}), "give away");
    CHECK(std::filesystem::is_empty(pair.user / "other"));
}

TEST_CASE("A torrent that calls itself similar to a paid one gets none of its data") {
    Daemon const seller;
    auto const data = noise(1, piece);
    auto const info = [&](std::string const& name, std::string const& more) {
        return fmt::format("d6:lengthi{0}e4:name{1}:{2}12:piece lengthi{0}e6:pieces20:{3}{4}e", piece, name.size(),
                           name, as_text(sha1(as_bytes(data))), more);
    };
    auto const similar = fmt::format("7:similarl20:{}e", as_text(sha1(as_bytes(info("film", "")))));
    write_text(seller / "shop/film", data);
    seller.quid({"add", write_text(seller / "paid.torrent", "d4:info" + info("film", "") + 'e'), "--save",
                 seller / "shop", "--price", "1024", "--wait"});
    seller.quid({"add", write_text(seller / "bait.torrent", "d4:info" + info("holiday", similar) + 'e')});
    seller.await(2, "waitReason", "no-peers");
    CHECK(seller.field(2, "percentDone") == 0);
    CHECK(hard_link_count(seller / "shop/film") == 1);
}

TEST_CASE("A torrent that waits notices the loss of its other files") {
    Pair pair;
    auto const song = noise(1, 4 * piece);
    auto const album = pair.offer({{"album/1", song}, {"album/2", noise(2, 2 * piece)}});
    std::string reason;
    SECTION("in a conflict") {
        write_text(pair / "album/1", song.substr(0, 2 * piece) + noise(3, 2 * piece));
        write_text(pair / "album/2", noise(2, 2 * piece));
        reason = "file-conflict";
    }
    SECTION("while another torrent sells one") {
        write_text(pair / "album/1", song);
        write_text(pair / "album/2", noise(2, 2 * piece));
        pair.user.quid({"add", pair.offer({{"album/1", song}, {"album/3", "other"}}), "--price", "1024"});
        reason = "sold-elsewhere";
    }
    pair.user.quid({"add", album});
    int const id = reason == "file-conflict" ? 1 : 2;
    pair.user.await(id, "waitReason", reason);
    auto const shown = [&] { return pair.user.field(id, "haveValid").get<std::size_t>(); };
    auto const before = shown();
    REQUIRE(before >= 4 * piece);
    remove(pair / "album/2");
    CHECK(eventually([&] { return shown() == before - 2 * piece; }));
}

} // namespace quid::test
