// The first release kept no holdings, and its libtorrent wrote the files.
#include "scenes.hpp"

#include "quid/daemon/node/torrents/store.hpp"

namespace quid::test {
namespace {

/// Leaves the store of a stopped daemon as the migration leaves one of 0.1.0, after `edit` has changed its records.
void drop_holdings(Daemon const& daemon, std::function<void(node::Record&)> const& edit = [](node::Record&) {}) {
    auto store = must(node::TorrentStore::open(daemon.dir()));
    for (auto& torrent : store.load()) {
        edit(torrent.record);
        store.durably([&] {
            store.save(torrent.id, node::Holdings());
            store.save(torrent.id, torrent.record);
        });
    }
}

} // namespace

TEST_CASE("Of two torrents that once wrote to one file, only the one whose data it holds comes to own it") {
    Pair pair;
    pair.fetch(pair.offer({{"film.mkv", noise(1, 5 * piece)}}), {"--wait"});
    pair.fetch(pair.offer({{"film.mkv", noise(2, 5 * piece)}}), {"--wait"});
    pair.user.stop();
    rename(pair / "film (1).mkv", pair / "film.mkv");
    drop_holdings(pair.user, [](node::Record& record) { record.placement.renamed.clear(); });
    pair.user.start();
    pair.await_seeding(2);
    pair.user.await(1, "waitReason", "file-conflict");
    CHECK(pair.user.field(1, "percentDone") == 0);
    require_refusal(pair.user.try_quid({"replace", "1"}), "another torrent's");
    pair.user.quid({"remove", "1", "--data"});
    CHECK(read_text(pair / "film.mkv") == noise(2, 5 * piece));
    pair.user.quid({"remove", "2", "--data"});
    CHECK(std::filesystem::is_empty(pair.user.downloads()));
}

TEST_CASE("What a torrent sells is not given away while it waits to be checked") {
    Pair pair;
    auto const episode = noise(1, 4 * piece);
    pair.fetch(pair.offer({{"show/e1", episode}, {"show/e2", noise(2, 4 * piece)}}), {"--price", "1024", "--wait"});
    pair.user.stop();
    remove(pair / "show/e2");
    drop_holdings(pair.user);
    pair.user.start();
    pair.user.await(1, "waitReason", "data-missing");
    pair.user.quid({"add", pair.offer({{"show/e1", episode}})});
    pair.user.await(2, "waitReason", "sold-elsewhere");
}

TEST_CASE("Files that hold only parts of pieces stay with their download") {
    Pair pair;
    for (int track = 0; track < 10; ++track) {
        write_text(pair.seeder / "album" / std::to_string(track), noise(track, 10 * piece));
    }
    pair.fetch(pair.seeder.create(pair.seeder / "album", {"--piece-size", "1M"}), {"--down", "100"});
    REQUIRE(eventually([&] { return pair.user.field(1, "downloadedEver") > 3 * piece; }));
    pair.user.quid({"pause", "1"});
    pair.user.stop();
    drop_holdings(pair.user);
    pair.user.start();
    pair.user.quid({"set", "1", "--down", "none"});
    pair.user.quid({"resume", "1"});
    pair.await_seeding(1);
    CHECK(contents_of(pair.user.downloads()).size() == 10);
    CHECK(contents_of(pair / "album") == contents_of(pair.seeder / "album"));
}

TEST_CASE("A move that the first release left half done is finished by copying") {
    Daemon daemon;
    auto const contents = contents_of(write_sample_folder(daemon / "from/data"));
    daemon.create(daemon / "from/data");
    daemon.await(1, "state", "seeding");
    daemon.stop();
    create_directories(daemon / "to/data");
    rename(daemon / "from/data/a.bin", daemon / "to/data/a.bin");
    drop_holdings(daemon, [&](node::Record& record) {
        record.destination = record.placement;
        record.destination->folder = daemon / "to";
    });
    daemon.start();
    daemon.await(1, "state", "seeding");
    CHECK(contents_of(daemon / "to/data") == contents);
    CHECK(exists(daemon / "from/data/b.bin"));
}

} // namespace quid::test
