// A daemon's copy of the catalogue, fed with pages that the test signs.
#include "quid/base/random.hpp"
#include "quid/daemon/catalogue/copy/index.hpp"
#include "quid/daemon/catalogue/copy/words.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/temp_folder.hpp"

#include <sys/resource.h>

#include <csignal>

namespace quid::test {
namespace {

using namespace catalogue;
using Names = std::vector<std::string>;

Listing listing_named(std::string const& name, std::string const& description = "", Names const& tags = {}) {
    return {.torrent = {sha1(as_bytes(name))}, .name = name, .description = description, .tags = tags, .size = 1000};
}

struct Reading {
    Reading() { reopen(); }

    void reopen() {
        index.reset();
        index.emplace(file, [this] { ++losses; }, limits);
    }

    [[nodiscard]] Bookmark bookmark() { return index->bookmark(community); }

    [[nodiscard]] Page page_of(std::vector<Record> const& records, Bookmark const& from) const {
        Page page{.profile = profile};
        Head head{from.position, from.position.length + records.size(), digest_of(profile)};
        for (auto const& record : records) {
            page.items.emplace_back(encode(record));
            head.position = head.position.after(record_digest(encode(record)));
        }
        page.head = sign(key, head);
        return page;
    }

    [[nodiscard]] Result<std::optional<News>> check(Page const& page) {
        return check_page(page, bookmark(), verifying_key(key));
    }

    [[nodiscard]] Result<> take(std::vector<Record> const& records) {
        return index->take(must(check(page_of(records, bookmark()))).value(), now);
    }

    void list(std::vector<Listing> const& listings) {
        std::vector<Record> records;
        records.reserve(listings.size());
        for (auto const& listing : listings) {
            records.emplace_back(Entry{listing, now});
        }
        must(take(records));
    }

    void list_names(Names const& names) {
        std::vector<Listing> listings;
        std::ranges::transform(names, std::back_inserter(listings),
                               [](auto const& name) { return listing_named(name); });
        list(listings);
    }

    [[nodiscard]] Names names(Query const& query) {
        Names found;
        std::ranges::transform(must(index->search(query, census)).page, std::back_inserter(found),
                               [](Hit const& hit) { return hit.entry.listing.name; });
        return found;
    }

    [[nodiscard]] Names find(std::string const& words) { return names({.words = words}); }

    [[nodiscard]] tracker::TagStart swarm_of(std::string const& name) const {
        return tracker::start_of(tracker::swarm_tag(community, listing_named(name).torrent));
    }

    TempFolder folder;
    std::filesystem::path file = folder / "copy.db";
    CommunityId community = random_value<CommunityId>();
    SigningKey key = random_value<SigningKey>();
    Instant now = wall_clock();
    Profile profile{.name = "Club"};
    std::shared_ptr<tracker::Census const> census;
    CopyLimits limits;
    int losses = 0;
    std::optional<Index> index;
};

/// Files cannot grow while it lives.
class FullDisk {
public:
    FullDisk() {
        getrlimit(RLIMIT_FSIZE, &before_);
        rlimit const none{0, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &none);
    }
    FullDisk(FullDisk const&) = delete;
    FullDisk& operator=(FullDisk const&) = delete;
    ~FullDisk() {
        setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    rlimit before_{};
    sighandler_t handler_ = std::signal(SIGXFSZ, SIG_IGN);
};

} // namespace

TEST_CASE_METHOD(Reading, "a name is found however it is typed") {
    std::vector<std::pair<std::string, Names>> const spellings{
        {"Amélie", {"amelie", "AMÉLIE", "Ame\u0301lie", "ame", "ａｍｅｌｉｅ"}},
        {"Cafe\u0301 Noir", {"café", "noir CAFE"}},
        {"Die Straße", {"strasse", "STRAẞE", "straße"}},
        {"Οδυσσέας", {"ΟΔΥΣΣΕΑΣ", "οδυσσεας"}},
        {"Ёжик в тумане", {"ежик", "ТУМАНЕ"}},
        {"Łódź Ærø İstanbul", {"lodz", "aero", "istanbul"}},
        {"千と千尋の神隠し2001", {"千尋", "神", "尋の神隠", "2001"}},
        {"进击的巨人", {"巨人", "击的巨"}},
        {"ガンダム", {"ダム", "ｶﾞﾝﾀﾞﾑ", "カ\u3099ン"}},
        {"기생충", {"생충"}},
        {"Some.Film.2020_x264-GRP", {"some film", "Film.Some", "x264", "grp"}},
        {"Grey’s Anatomy", {"greys", "grey's", "grey anatomy"}},
        {"Law & Order: S.H.I.E.L.D.", {"law and order", "shield", "S.H.I.E.L.D."}},
    };
    for (auto const& [name, typed] : spellings) {
        list_names({name});
    }
    for (auto const& [name, typed] : spellings) {
        for (auto const& words : typed) {
            INFO(words);
            CHECK(find(words) == Names{name});
        }
    }
    for (auto const* const words : {"am", "melie", "人巨", "カン", "some amelie"}) {
        INFO(words);
        CHECK(find(words).empty());
    }
}

TEST_CASE_METHOD(Reading, "nothing that is typed or listed is syntax") {
    std::string const hostile = "x'); DROP TABLE cards; -- \"near\" OR *";
    list({listing_named(hostile, hostile, {hostile}), listing_named("plain name", "", {"c++"})});
    CHECK(find(hostile) == Names{hostile});
    CHECK(names({.tags = {hostile}}) == Names{hostile});
    CHECK(names({.tags = {"C++"}}) == Names{"plain name"});
    CHECK(names({.tags = {"c#"}}).empty());
    CHECK(find("plain OR drop").empty());
    CHECK(find("name:plain") == Names{"plain name"});
    CHECK(find("-plain") == Names{"plain name"});
    for (int byte = 0; byte < 256; ++byte) {
        auto const letter = std::string(1, static_cast<char>(byte));
        INFO(byte);
        CHECK(index->search({.words = letter, .tags = {letter}}, census));
        CHECK(index->search({.words = fmt::format("{0}plain{0}{0} {0}", letter)}, census));
    }
    CHECK(find("*").empty());
    CHECK(find(" ").size() == 2);
    CHECK(losses == 0);
    require_refused(index->search({.words = std::string(longest_search + 1, 'a')}, census), "bytes");
}

TEST_CASE_METHOD(Reading, "results come in each order, and pages fit together") {
    auto cheap = listing_named("Émile river");
    cheap.size = 3 * gibibyte;
    cheap.price = Price{1};
    auto dear = listing_named("zebra", "by the river");
    dear.size = gibibyte;
    list({cheap, dear, listing_named("Apple river")});
    must(take({Wish{swarm_of(cheap.name), now}, Wish{swarm_of(cheap.name), now},
               Wish{swarm_of("Apple river"), now - wish_lifetime - std::chrono::hours(1)}}));
    census = std::make_shared<tracker::Census>(
        tracker::Census().with({{swarm_of("zebra"), {5, 1}}, {swarm_of(cheap.name), {1, 0}}}));
    std::map<Order, Names> const expected{
        {Order::best, {cheap.name, "Apple river", "zebra"}},    {Order::newest, {"Apple river", "zebra", cheap.name}},
        {Order::seeders, {"zebra", cheap.name, "Apple river"}}, {Order::demand, {cheap.name, "zebra", "Apple river"}},
        {Order::size, {cheap.name, "zebra", "Apple river"}},    {Order::cost, {"zebra", cheap.name, "Apple river"}},
        {Order::name, {"Apple river", cheap.name, "zebra"}}};
    for (auto const& [order, all] : expected) {
        INFO(static_cast<int>(order));
        CHECK(names({.words = "river", .order = order}) == all);
        CHECK(names({.words = "river", .order = order, .reversed = true}) == Names(all.rbegin(), all.rend()));
        CHECK(names({.words = "river", .order = order, .offset = 1, .limit = 1}) == Names{all[1]});
        CHECK(names({.words = "river", .order = order, .offset = 4}).empty());
    }
    CHECK(find("") == expected.at(Order::newest));
}

TEST_CASE_METHOD(Reading, "seasons, episodes and media are read from names and tags") {
    list_names({"A.S01E02.mkv", "B 1x02", "C.S01E01E02", "D S01 E02", "E Season 1", "F.S01E20", "G.1920x1080.mp4",
                "H.flac", "I"});
    list({listing_named("J.mkv", "", {"Movies"})});
    auto const initials = [&](Query query) {
        query.order = Order::name;
        std::string letters;
        std::ranges::transform(names(query), std::back_inserter(letters), [](auto const& name) { return name[0]; });
        return letters;
    };
    CHECK(initials({.season = 1, .episode = 2}) == "ABCD");
    CHECK(initials({.season = 1}) == "ABCDEF");
    CHECK(initials({.season = 2}).empty());
    CHECK(initials({.media = medium::series}) == "ABCDEFGI");
    CHECK(initials({.media = medium::film}) == "GIJ");
    CHECK(initials({.media = medium::audio}) == "HI");
}

TEST_CASE_METHOD(Reading, "entries are replaced, removed, found by their hash, and kept over a restart") {
    auto first = listing_named("first", "old words");
    first.v2_hash = sha256(as_bytes("first"));
    auto twin = listing_named("twin");
    std::copy_n(first.torrent.bytes.begin(), 3, twin.torrent.bytes.begin());
    list({first, twin, listing_named("second")});
    first.description = "new words";
    must(take({Entry{first, now}, Removal{listing_named("second").torrent}}));
    for (int start = 0; start < 2; ++start, reopen()) {
        CHECK(find("") == Names{"first", "twin"});
        CHECK(find("old").empty());
        CHECK(find("new") == Names{"first"});
        CHECK(find(to_hex(first.torrent).substr(0, 11)) == Names{"first"});
        CHECK(must(index->find(to_hex(*first.v2_hash))).value().listing == first);
        CHECK_FALSE(must(index->find(to_hex(*first.v2_hash).substr(0, 40))));
        require_refused(index->find(to_hex(first.torrent).substr(0, 6)), "2 entries");
        CHECK(index->profile() == profile);
        CHECK(index->is_whole());
    }
    community = random_value<CommunityId>();
    CHECK(bookmark().position.length == 0);
    CHECK(find("").empty());
    CHECK_FALSE(index->profile());
}

TEST_CASE_METHOD(Reading, "a page that the bank has not signed so is not taken") {
    list_names({"first"});
    auto page = page_of({Entry{listing_named("second"), now}, Removal{listing_named("first").torrent}}, bookmark());
    REQUIRE(must(check(page)));
    SECTION("another key") {
        page.head = sign(random_value<SigningKey>(), page.head.value);
        require_refused(check(page), "signature");
    }
    SECTION("another profile") {
        page.profile->tracker = community::Server{"https://127.0.0.1:1"};
        require_refused(check(page), "profile");
    }
    SECTION("a changed entry") {
        page.items[0] = encode(Record(Entry{listing_named("forged"), now}));
        CHECK_FALSE(must(check(page)));
    }
    SECTION("an item left out") {
        page.items.pop_back();
        CHECK_FALSE(must(check(page)));
    }
    SECTION("no items, and a promise of more") {
        page.items.clear();
        page.head = sign(key, Head{bookmark().position, 9, digest_of(profile)});
        require_refused(check(page), "holds back");
    }
}

TEST_CASE_METHOD(Reading, "a signed entry that breaks the rules is left out") {
    auto huge = listing_named("huge");
    huge.size = std::numeric_limits<std::int64_t>::max();
    list({listing_named("\x1b[2J"), huge, listing_named("bytes", "\xff"), listing_named("good")});
    CHECK(find("") == Names{"good"});
}

TEST_CASE_METHOD(Reading, "a server cannot make the copy grow past its limits") {
    limits = GENERATE(CopyLimits{.records = 2}, CopyLimits{.bytes = 4096});
    reopen();
    must(take({Entry{listing_named("first"), now}, Wish{swarm_of("first"), now}}));
    require_refused(take({Entry{listing_named("second"), now}}), "past Quid's limits");
    CHECK(find("") == Names{"first"});
}

TEST_CASE_METHOD(Reading, "a damaged copy is begun anew") {
    Names many;
    std::generate_n(std::back_inserter(many), 300,
                    [number = 0]() mutable { return fmt::format("entry {}", ++number); });
    list_names(many);
    index->keep_own({listing_named("entry 1")});
    index.reset();
    auto bytes = read_text(file);
    // The state and the own entries are in the first pages.
    bool const keeps_start = GENERATE(false, true);
    std::fill(bytes.begin() + (keeps_start ? 4 * 4096 : 0), bytes.end(), 'x');
    write_text(file, bytes);
    reopen();
    CHECK(find("").empty());
    CHECK_FALSE(index->is_whole());
    list_names({"again"});
    reopen();
    CHECK(find("") == Names{"again"});
    CHECK(index->own_entries().size() == (keeps_start ? 1 : 0));
}

TEST_CASE_METHOD(Reading, "a full disk loses nothing") {
    list_names({"first"});
    profile.name = "New name";
    Result<> taken;
    {
        FullDisk const full;
        taken = take({Entry{listing_named("second"), now}});
        index->keep_own({listing_named("second")});
    }
    REQUIRE_FALSE(taken);
    CHECK(taken.error().is_transient());
    CHECK(find("") == Names{"first"});
    CHECK(index->profile() == profile);
    list_names({"second"});
    reopen();
    CHECK(names({.only_ours = true}) == Names{"second"});

    index.reset();
    file = folder / "new.db";
    {
        FullDisk const full;
        reopen();
        taken = take({Entry{listing_named("in memory"), now}});
    }
    CHECK(taken);
    CHECK(find("memory") == Names{"in memory"});
}

} // namespace quid::test
