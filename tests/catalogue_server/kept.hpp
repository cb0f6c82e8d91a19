// A catalogue's rules on a real store, with a clock that the test moves.
#pragma once

#include "quid/base/random.hpp"
#include "quid/daemon/catalogue/server/keeper.hpp"
#include "quid/tests/postgres/backends.hpp"

#include <map>

namespace quid::test {

using namespace std::chrono_literals;
using catalogue::Listing;
using catalogue::Publication;
using catalogue::server::Barred;
using catalogue::server::Keeper;

template <class Id>
Id numbered(std::int64_t number) {
    Id id;
    std::copy_n(sha256(encode(number)).bytes.begin(), std::min<std::size_t>(32, id.bytes.size()), id.bytes.begin());
    return id;
}

inline Listing listing_of(std::int64_t number, std::string name = "A film") {
    return {.torrent = numbered<TorrentId>(number), .name = std::move(name), .size = 1000};
}

/// What a member makes of a whole feed, whose every page it checks.
struct FeedCopy {
    FeedCopy(VerifyingKey const& key, std::function<catalogue::Page(catalogue::Read const&)> const& read) {
        for (std::uint64_t length = 1; position.length < length; ++pages) {
            auto const page = read({position.length, digest_of(profile)});
            std::ranges::for_each(page.items, [this](catalogue::Item const& item) { take(item); });
            profile = page.profile.value_or(profile);
            REQUIRE(page.head.is_signed_by(key));
            REQUIRE(page.head.value.position == position);
            REQUIRE(page.head.value.profile_digest == digest_of(profile));
            length = page.head.value.length;
        }
    }

    void take(catalogue::Item const& item) {
        auto const* const bytes = std::get_if<Bytes>(&item);
        position = position.after(bytes != nullptr ? catalogue::record_digest(*bytes) : std::get<Digest>(item));
        if (bytes == nullptr) {
            return;
        }
        all_bytes += as_text(*bytes);
        auto const record = or_throw(decode<catalogue::Record>(*bytes));
        if (auto const* const entry = std::get_if<catalogue::Entry>(&record)) {
            entries[entry->listing.torrent] = *entry;
        } else if (auto const* const wish = std::get_if<catalogue::Wish>(&record)) {
            wishes.push_back(*wish);
        } else {
            removals.push_back(std::get<catalogue::Removal>(record).torrent);
            entries.erase(removals.back());
        }
    }

    [[nodiscard]] std::string name_of(std::int64_t number) const {
        auto const found = entries.find(numbered<TorrentId>(number));
        return found == entries.end() ? "" : found->second.listing.name;
    }

    community::FeedPosition position;
    int pages = 0;
    catalogue::Profile profile;
    std::map<TorrentId, catalogue::Entry> entries;
    std::vector<TorrentId> removals;
    std::vector<catalogue::Wish> wishes;
    std::string all_bytes;
};

struct Kept {
    explicit Kept(std::optional<store::PostgresUrl> const& database = std::nullopt)
        : keeper(must(Keeper::open(place_in(database, file), catalogue::Profile{}))) {}

    [[nodiscard]] FeedCopy read() const {
        return {verifying_key(key), [this](catalogue::Read const& asked) { return keeper->page(asked, key); }};
    }
    Result<Publication> publish(Pseudonym const& publisher, std::int64_t number, std::string name = "A film") const {
        return keeper->publish(now, publisher, listing_of(number, std::move(name)));
    }
    Result<> report(Pseudonym const& reader, std::int64_t number, std::string reason = "Fake") const {
        return keeper->report(now, reader, {numbered<TorrentId>(number), std::move(reason)});
    }
    void approve_first(bool is_on) const {
        must(keeper->change_profile([&](catalogue::Profile& profile) {
            profile.approves_first = is_on;
            return Result<>();
        }));
    }

    Instant now = Instant(std::chrono::days(20'000) + 5h + 17min + 3s);
    Pseudonym const ann = numbered<Pseudonym>(-1);
    Pseudonym const bob = numbered<Pseudonym>(-2);
    TorrentId const first = numbered<TorrentId>(1);
    SigningKey const key = random_value<SigningKey>();
    TempFolder const folder;
    std::filesystem::path const file = folder / "catalogue.db";
    std::unique_ptr<Keeper> const keeper;
};

struct KeptAnywhere : Kept {
    KeptAnywhere() : Kept(each_backend()) {}
};

template <class T>
void require_put_off(Result<T> const& result, std::string_view reason) {
    require_refused(result, reason);
    REQUIRE(result.error().is_transient());
}

} // namespace quid::test
