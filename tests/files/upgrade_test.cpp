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
