// The seedbox's torrents in a library, without a community's servers.
#include "quid/daemon/catalogue/messages.hpp"
#include "quid/daemon/node/catalogue/links.hpp"
#include "quid/daemon/node/catalogue/offer.hpp"
#include "quid/daemon/node/seedbox/folders.hpp"
#include "quid/daemon/node/seedbox/seedbox.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"
#include "quid/tests/support/temp_folder.hpp"

namespace quid::test {
namespace {

/// A community's torrent whose files have one byte each.
node::Source tiny_files(std::string const& name, int count) {
    std::string files;
    for (int file = 0; file < count; ++file) {
        files += fmt::format("d6:lengthi1e4:pathl4:{:04}ee", file);
    }
    auto const text = fmt::format("d4:infod5:filesl{}e4:name{}:{}12:piece lengthi16384e6:pieces20:{}ee", files,
                                  name.size(), name, std::string(20, 'x'));
    auto source = must(node::parse_metainfo(to_bytes(as_bytes(text))));
    source.record.outer_mark = {CommunityId(), Price::standard};
    return source;
}

struct Storeroom {
    Storeroom() {
        node::Options options{.folder = home.path(), .isolated = true};
        options.settings.download_dir = home / "downloads";
        options.settings.peer_port = free_port();
        options.community = [] { return CommunityId(); };
        options.standard_price = [this] { return standard.load(); };
        library = must(node::Library::open(options));
    }

    [[nodiscard]] std::int64_t add(node::Source source, node::Library::Edit const& choose = [](auto&, auto&) {}) const {
        return must(library->add(std::move(source), choose)).id;
    }
    [[nodiscard]] std::int64_t choose(node::Source source, std::int64_t listed_size) const {
        return add(std::move(source), [&](node::Torrent const&, node::Record& record) {
            record.is_seedbox_choice = true;
            record.listed = p2p::ListedTerms{listed_size, Price::standard};
            record.money = {.price = Price::standard, .budget = Credits{20}};
            record.run = node::RunChoice::forced;
        });
    }
    [[nodiscard]] node::Torrent torrent(std::int64_t id) const {
        auto const lock = library->enter_quietly();
        return *library->torrents().find(id);
    }

    TempFolder home;
    std::atomic<Price> standard = Price::standard;
    std::unique_ptr<node::Library> library;
};

} // namespace

TEST_CASE_METHOD(Storeroom, "An entry cannot borrow the hash of another torrent") {
    auto const own = add(tiny_files("own", 1));
    catalogue::Listing bait{.has_v1 = true, .v2_hash = Digest(), .name = "bait", .size = 1};
    std::ranges::copy(as_bytes("a made-up hash"), bait.torrent.bytes.begin());
    std::ranges::copy(torrent(own).record.hashes.v1, bait.v2_hash->bytes.begin());
    REQUIRE(bait.check());

    auto const chosen = choose(must(node::parse_magnet(node::link_to_listing(bait, CommunityId()))), 1);
    CHECK(chosen != own);
    CHECK(add(tiny_files("own", 1)) == own);
}

TEST_CASE_METHOD(Storeroom, "A halt takes the budgets of the seedbox's torrents, and pauses those larger than listed") {
    auto const honest = choose(tiny_files("honest", 5), 5);
    auto const larger = choose(tiny_files("larger", 5), 4);
    auto const own = add(tiny_files("own", 5), [](auto const&, auto& record) { record.money.budget = Credits{7}; });

    node::halt_seedbox_purchases(*library);
    for (auto const id : {honest, larger}) {
        CHECK(torrent(id).record.money.budget == Credits{});
        CHECK(torrent(id).record.is_seedbox_choice);
        CHECK(torrent(id).is_wanted_running() == (id == honest));
    }
    CHECK(torrent(own).record.money.budget == Credits{7});
    CHECK(torrent(own).is_wanted_running());
}

TEST_CASE_METHOD(Storeroom, "Adding a seedbox's torrent gives it the request's choices once, and leaves it in place") {
    auto const id = choose(tiny_files("film", 1), 1);
    auto const add_with = [&](Credits budget) {
        return add(tiny_files("film", 1), [&](node::Torrent const&, node::Record& record) {
            record.money.budget = budget;
            record.placement.folder = home / "elsewhere";
        });
    };
    CHECK(add_with(Credits{}) == id);
    CHECK(add_with(Credits{5}) == id);
    auto const record = torrent(id).record;
    CHECK_FALSE(record.is_seedbox_choice);
    CHECK(record.money.budget == Credits{});
    CHECK(record.placement.folder == (home / "downloads").string());
}

TEST_CASE_METHOD(Storeroom, "Each file of a choice counts a block against the space") {
    auto const chosen = torrent(choose(tiny_files("crumbs", 1000), 1000));
    auto choice = node::choice_of(chosen, {});
    choice.follow(&chosen, {});
    CHECK(choice.fate == node::Fate::held);
    CHECK(node::space_used({&choice, 1}) == 1000 * 4097);
}

TEST_CASE_METHOD(Storeroom, "A seedbox's download meets seeders, and is no demand until the user takes it") {
    auto const id = choose(tiny_files("film", 1), 1);
    auto const swarm = node::catalogue_id(torrent(id).record.hashes);
    auto const comes_to_be = [&](tracker::Role role, std::size_t seeking) {
        return eventually([&] {
            auto const presence = library->finder().presence();
            return presence->torrents == std::map<TorrentId, tracker::Role>{{swarm, role}} &&
                   presence->seeking.size() == seeking;
        });
    };
    CHECK(comes_to_be(tracker::Role::partial, 1));
    CHECK(add(tiny_files("film", 1)) == id);
    CHECK(comes_to_be(tracker::Role::wanting, 0));
}

TEST_CASE_METHOD(Storeroom, "Stored .torrent files follow new prices, but not in the step that sets them") {
    std::vector<std::filesystem::path> files;
    files.reserve(12);
    for (int number = 0; number < 12; ++number) {
        files.push_back(library->metainfo_file(torrent(choose(tiny_files(std::to_string(number), 1), 1))));
    }
    auto const stating = [&](std::int64_t relative) {
        return std::ranges::count_if(files, [&](auto const& file) {
            return must(node::read_source(file)).record.outer_mark.price == Price{relative};
        });
    };
    {
        auto const lock = library->enter();
        library->adjust(library->torrents().queue(),
                        [](auto const&, auto& record) { record.money.price = Price{512}; });
        CHECK(stating(512) == 0);
    }
    CHECK(eventually([&] { return stating(512) == 12; }));
    standard = Price{2048};
    CHECK(eventually([&] { return stating(256) == 12; }));
}

TEST_CASE("The seedbox does not take an empty mount point for its drive") {
    TempFolder const home;
    auto const folder = home / "drive" / "seedbox";
    {
        node::SeedboxStore store(home.path());
        REQUIRE(node::prepare_seedbox_folder(folder, store));
        CHECK(store.mount_point_of(folder));
        // As if a drive had been mounted there, and had gone with the folder.
        store.save_mount_point(folder, home / "drive");
        remove(folder);
    }
    node::SeedboxStore store(home.path());
    CHECK_FALSE(node::prepare_seedbox_folder(folder, store));
    CHECK_FALSE(exists(folder));
    CHECK(node::prepare_seedbox_folder(home / "another", store));
}

} // namespace quid::test
