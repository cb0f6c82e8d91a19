// What a community's catalogue holds, and what members say to it. Requests travel in a guest's envelope.
#pragma once

#include "quid/base/signature.hpp"
#include "quid/cashlib/community/feed.hpp"
#include "quid/cashlib/community/server.hpp"
#include "quid/cashlib/exchange/price.hpp"
#include "quid/daemon/tracker/census.hpp"

namespace quid::catalogue {

// In bytes of UTF-8.
constexpr std::size_t longest_name = 512;
constexpr std::size_t longest_description = 4096;
constexpr std::size_t longest_tag = 64;
constexpr std::size_t longest_reason = 512;
constexpr std::size_t max_tags = 16;

/// A wish counts for this long.
constexpr Duration wish_lifetime = std::chrono::days(30);

/// What a publisher says of a torrent.
struct Listing {
    TorrentId torrent;
    /// Whether `torrent` is a v1 hash. If not, it is the start of `v2_hash`.
    bool has_v1 = true;
    std::optional<Digest> v2_hash;
    std::string name;
    std::string description;
    BoundedList<std::string, max_tags> tags;
    std::int64_t size = 0;
    /// What its publisher asks, as a relative price: see `at_standard`. Zero shares it for free.
    Price price = Price::standard;

    /// Refuses text that is too long, is no UTF-8 or holds control characters, and hashes or a size that cannot be.
    /// Only a description may have line breaks.
    [[nodiscard]] Result<> check() const;
    bool operator==(Listing const&) const = default;
    static auto fields(auto& self) {
        return std::tie(self.torrent, self.has_v1, self.v2_hash, self.name, self.description, self.tags, self.size,
                        self.price);
    }
};

/// It replaces an earlier one for the same torrent.
struct Entry {
    Listing listing;
    Instant date;

    static auto fields(auto& self) { return std::tie(self.listing, self.date); }
};

struct Removal {
    TorrentId torrent;

    static auto fields(auto& self) { return std::tie(self.torrent); }
};

/// One member asks for a torrent that nobody seeds. All members read it, and the whole tag would let them join a swarm
/// whose torrent they do not know.
struct Wish {
    tracker::TagStart swarm{};
    Instant date;

    static auto fields(auto& self) { return std::tie(self.swarm, self.date); }
};

using Record = std::variant<Entry, Removal, Wish>;

/// An encoded Record, or its `record_digest` once it has been erased. The feed's chain covers the digests, so what was
/// withdrawn, removed or replaced leaves the server, and the chain still holds.
using Item = std::variant<Bytes, Digest>;

[[nodiscard]] inline Digest record_digest(ByteView record) {
    return hash_of("quid catalogue record", sha256(record));
}

struct Notice {
    /// Counts from 1, and is never used twice.
    std::uint32_t number = 0;
    Instant date;
    std::string text;

    bool operator==(Notice const&) const = default;
    static auto fields(auto& self) { return std::tie(self.number, self.date, self.text); }
};

constexpr std::size_t max_notices = 20;

/// What the operator says of the community. Any text may be empty.
struct Profile {
    std::string name;
    std::string contact;
    /// Oldest first.
    BoundedList<Notice, max_notices> notices;
    /// Nothing if the bank's server is the tracker.
    std::optional<community::Server> tracker;
    bool approves_first = false;

    bool operator==(Profile const&) const = default;
    static auto fields(auto& self) {
        return std::tie(self.name, self.contact, self.notices, self.tracker, self.approves_first);
    }
};

/// Signed with the bank's feed key.
struct Head {
    static constexpr std::string_view signing_label = "quid catalogue head";

    /// Where the page ends. Each item moves it on by `after(record_digest)`.
    community::FeedPosition position;
    /// Of the whole feed.
    std::uint64_t length = 0;
    Digest profile_digest;

    static auto fields(auto& self) { return std::tie(self.position, self.length, self.profile_digest); }
};

[[nodiscard]] inline Digest digest_of(Profile const& profile) {
    return hash_of("quid community profile", profile);
}

// Requests under PassScope::catalogue_reader.

/// Answered with a Page. If that does not continue the reader's copy, as after a restore from a backup, the reader
/// starts again from zero.
struct Read {
    std::uint64_t from = 0;
    /// Of the profile that the reader has.
    Digest profile_digest;

    static auto fields(auto& self) { return std::tie(self.from, self.profile_digest); }
};

/// Answered with Done.
struct Report {
    TorrentId torrent;
    std::string reason;

    static auto fields(auto& self) { return std::tie(self.torrent, self.reason); }
};

/// Answered with Done.
struct AskFor {
    tracker::TagStart swarm{};

    static auto fields(auto& self) { return std::tie(self.swarm); }
};

// Requests under PassScope::publisher.

/// Answered with a Publication. Its publisher may repeat it, or send it with other words.
struct Publish {
    Listing listing;

    static auto fields(auto& self) { return std::tie(self.listing); }
};

/// Answered with Done.
struct Withdraw {
    TorrentId torrent;

    static auto fields(auto& self) { return std::tie(self.torrent); }
};

using Request = std::variant<Read, Report, AskFor, Publish, Withdraw>;

/// A page ends with the item that takes it past this.
constexpr std::size_t page_bytes = std::size_t{1} << 20;

struct Page {
    BoundedList<Item, community::max_page_entries> items;
    Signed<Head> head;
    /// Unless the reader has it.
    std::optional<Profile> profile;

    static auto fields(auto& self) { return std::tie(self.items, self.head, self.profile); }
};

enum class Publication : std::uint8_t { listed, awaits_approval, last = awaits_approval };

struct Done {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

using Reply = std::variant<Page, Publication, Done>;

} // namespace quid::catalogue
