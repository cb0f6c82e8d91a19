// What libtorrent is told about the DHT, local discovery and the exchange of peers.
#include "quid/daemon/node/torrents/library.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/plain_client/plain_client.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

constexpr auto all_off =
    lt::torrent_flags::disable_dht | lt::torrent_flags::disable_lsd | lt::torrent_flags::disable_pex;

struct Shelf {
    Shelf() {
        write_text(home / "settings.toml", "dht-enabled = false\n");
        settings.download_dir = home / "downloads";
        settings.peer_port = free_port();
        open();
    }
    void open() {
        library.reset();
        library = must(node::Library::open({home.path(), settings, true}));
    }
    std::int64_t add(Result<node::Source> source) const {
        return must(library->add(must(std::move(source)), [](auto const&, auto&) {})).id;
    }
    /// As libtorrent reports them, once it has the torrent.
    [[nodiscard]] lt::torrent_flags_t flags(std::int64_t id) const {
        std::optional<lt::torrent_flags_t> found;
        auto const is_attached = [&] {
            auto const lock = library->enter();
            auto const& handle = library->torrents().find(id)->handle;
            found = handle ? std::optional(handle->flags() & all_off) : std::nullopt;
            return found.has_value();
        };
        REQUIRE(eventually(is_attached));
        return *found;
    }

    TempFolder home;
    node::Settings settings;
    std::unique_ptr<node::Library> library;
};

} // namespace

TEST_CASE("Community torrents are off the DHT, local discovery and peer exchange, unless the setting allows them") {
    LocalCommunity community;
    auto& maker = community.add_member(0);
    auto const by_file = maker.create(write_noise(maker / "file", 1000));
    auto const ordinary = maker.create(write_noise(maker / "ordinary", 1000), {"--free"});
    maker.create(write_noise(maker / "link", 1000));
    auto const by_hash = maker.create(write_noise(maker / "hash", 1000), {"--v1"});
    maker.create(write_noise(maker / "both", 1000));
    auto const link = [&](int id) { return node::parse_magnet(maker.field(id, "magnetLink").get<std::string>()); };
    auto const hash = [&](int id) { return node::parse_magnet(maker.field(id, "hashString").get<std::string>()); };

    Shelf shelf;
    CHECK(shelf.flags(shelf.add(node::read_source(by_file))) == all_off);
    CHECK(shelf.flags(shelf.add(node::read_source(ordinary))) == lt::torrent_flags_t());
    CHECK(shelf.flags(shelf.add(link(3))) == all_off);

    // A bare hash shows its community with its metadata, here from a client that gives that to anybody.
    CHECK(shelf.flags(shelf.add(hash(4))) == lt::torrent_flags_t());
    PlainClient careless(by_hash, maker / "careless");
    careless.connect(static_cast<std::uint16_t>(*shelf.settings.peer_port));
    CHECK(eventually([&] { return shelf.flags(4) == all_off; }));

    CHECK(shelf.flags(shelf.add(hash(5))) == lt::torrent_flags_t());
    CHECK(shelf.flags(shelf.add(link(5))) == all_off);

    shelf.open();
    for (std::int64_t const id : {1, 3, 4, 5}) {
        CHECK(shelf.flags(id) == all_off);
    }
    for (bool const is_allowed : {true, false}) {
        shelf.settings.community_torrents_in_dht = is_allowed;
        {
            auto const lock = shelf.library->enter();
            must(shelf.library->change_settings(shelf.settings, {}));
        }
        CHECK(shelf.flags(1) == (is_allowed ? lt::torrent_flags_t() : all_off));
    }
}

} // namespace quid::test
