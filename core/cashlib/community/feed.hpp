// A signed, dated, gapless list that only grows. Everyone reads all of it, so reading shows no interest in any entry.
#pragma once

#include "quid/base/primitives.hpp"
#include "quid/cashlib/values.hpp"

namespace quid::community {

enum class FeedName : std::uint8_t { serials, revocations, claims, last = claims };

/// The first `length` entries of a feed, by the hash that chains them.
struct FeedPosition {
    std::uint64_t length = 0;
    Digest digest;

    [[nodiscard]] FeedPosition after(ByteView entry) const;
    bool operator==(FeedPosition const&) const = default;
    static auto fields(auto& self) { return std::tie(self.length, self.digest); }
};

struct FeedHead {
    static constexpr std::string_view signing_label = "quid feed head";

    FeedName name = FeedName::serials;
    FeedPosition position;
    /// When this was the whole feed. Nothing if more entries follow.
    std::optional<Instant> complete_at;

    static auto fields(auto& self) { return std::tie(self.name, self.position, self.complete_at); }
};

struct FeedRequest {
    FeedName name = FeedName::serials;
    /// How many entries the reader has.
    std::uint64_t from = 0;

    static auto fields(auto& self) { return std::tie(self.name, self.from); }
};

constexpr std::size_t max_page_entries = 8192;
/// A page ends with the entry that takes it past this.
constexpr std::size_t page_bytes = std::size_t{256} << 10;

struct FeedPage {
    BoundedList<Bytes, max_page_entries> entries;
    Signed<FeedHead> head;

    /// Checks that the entries lead from `from` to a head that `key` signed for this feed.
    [[nodiscard]] Result<> check(FeedName name, VerifyingKey const& key, FeedPosition from,
                                 Primitives const& primitives = real_primitives()) const;
    static auto fields(auto& self) { return std::tie(self.entries, self.head); }
};

/// An entry of the arbiter's feed. The last one for a contract counts.
struct ClaimEntry {
    ContractId contract;
    ClaimState state = ClaimState::open;

    static auto fields(auto& self) { return std::tie(self.contract, self.state); }
};

} // namespace quid::community
