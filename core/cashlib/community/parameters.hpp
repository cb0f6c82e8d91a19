// What all members of a community must agree on.
#pragma once

#include "quid/cashlib/community/arbiter_keys.hpp"
#include "quid/cashlib/community/feed.hpp"
#include "quid/cashlib/community/standard_price.hpp"

namespace quid::community {

/// A coin's date says whether it was made before or after a return, so a bank that dates its feeds as it likes could
/// make an honest return look like a double spend. A member takes no date that is further than this from its own clock.
constexpr Duration clock_tolerance = std::chrono::hours(1);

[[nodiscard]] Result<> check_windows(DisputeWindows const& windows);
[[nodiscard]] Result<> check_standard_price(Price price);

struct Schedule {
    Duration ledger_period = std::chrono::days(1);
    /// A key signs purses for this long, and sellers take its coins for as long again.
    Duration key_lifetime = std::chrono::days(90);

    [[nodiscard]] Result<> check() const;
    static auto fields(auto& self) { return std::tie(self.ledger_period, self.key_lifetime); }
};

/// When a bank key began to sign, and how long the feeds were then. No earlier entry concerns its coins: an account
/// that was revoked before has been frozen since.
struct KeyEra {
    Instant since;
    FeedPosition serials;
    FeedPosition revocations;

    static auto fields(auto& self) { return std::tie(self.since, self.serials, self.revocations); }
};

struct Parameters {
    static constexpr std::string_view signing_label = "quid parameters";

    VerifyingKey root_key;
    /// Counts from 1. Every version stays valid for the setups that name it.
    std::uint32_t version = 0;
    Server bank;
    VerifyingKey bank_feed_key;
    /// The newest key, which signs new purses, after the one that it replaced. Sellers take coins under both.
    BoundedList<ecash::BankKey, 2> bank_keys;
    /// Of the last key.
    KeyEra era;
    Schedule schedule;
    ArbiterDescription arbiter;
    DisputeWindows windows;
    /// Ascending, from 1.
    BoundedList<std::uint16_t, 8> purse_sizes;
    /// The denominations are the powers of two up to this.
    Credits largest_denomination{};
    /// What members ask and accept unless they choose otherwise.
    Price standard_price = Price::standard;
    /// The hash of the terms on which holders of certificates join. Here, the bank cannot give each holder other terms.
    std::optional<Digest> admission;

    [[nodiscard]] CommunityId id() const;
    /// Null if this version does not list it.
    [[nodiscard]] ecash::BankKey const* key(ecash::KeyId const& wanted) const;
    /// The key for purses of this shape. Refuses a key, size or denomination that is not listed.
    [[nodiscard]] Result<ecash::BankKey const*> key_for(ecash::PurseShape const& shape) const;
    /// Refuses values that no community could trade with.
    [[nodiscard]] Result<> check() const;

    /// Those of the first layout. See the Codec below.
    static auto fields(auto& self) {
        return std::tie(self.root_key, self.version, self.bank, self.bank_feed_key, self.bank_keys, self.era,
                        self.schedule, self.arbiter, self.windows, self.purse_sizes, self.largest_denomination);
    }
};

} // namespace quid::community

/// Parameters are signed, and lie inside lists and other records, so they name their own layout. Those that the first
/// layout can hold are written in it, and so keep their signatures and digests. docs/formats.md has all.
template <>
struct quid::Codec<quid::community::Parameters> {
    static void write(Writer& out, community::Parameters const& parameters);
    static community::Parameters read(Reader& in);
};

namespace quid::community {

/// Every version of a community's parameters, from the first.
class Charter {
public:
    explicit Charter(CommunityId const& id, Primitives const& primitives = real_primitives())
        : primitives_(&primitives), id_(id) {}

    /// Refuses all but the next version, signed by this community's root key.
    [[nodiscard]] Result<> add(Signed<Parameters> const& next);

    [[nodiscard]] CommunityId const& id() const { return id_; }
    [[nodiscard]] bool is_signed_by_bank(auto const& message) const {
        return primitives_->verify(current().bank_feed_key, message);
    }
    [[nodiscard]] std::uint32_t version() const { return static_cast<std::uint32_t>(versions_.size()); }
    [[nodiscard]] Parameters const& current() const { return versions_.back(); }
    [[nodiscard]] Result<Parameters const*> at(std::uint32_t version) const;
    /// Whether a version is known and has the current windows. Members watch for disputes at the pace of those.
    [[nodiscard]] bool may_trade_under(std::uint32_t version) const;
    /// The key of a coin with these terms. Refuses another community, an unlisted shape and a coin past a purse's end.
    [[nodiscard]] Result<ecash::BankKey const*> key_for(ecash::CoinTerms const& terms) const;
    /// Null if no version lists it.
    [[nodiscard]] ecash::BankKey const* key(ecash::KeyId const& wanted) const;
    /// The newest version that lists a purse's key.
    [[nodiscard]] Result<Parameters const*> parameters_for(ecash::PurseShape const& shape) const;
    /// The key must be one that some version lists.
    [[nodiscard]] KeyEra const& era_of(ecash::KeyId const& key) const;
    /// When sellers stopped taking the key's coins. Nothing if they still do.
    [[nodiscard]] std::optional<Instant> retired_at(ecash::KeyId const& key) const;
    /// Oldest first.
    [[nodiscard]] std::vector<ecash::KeyId> keys_up_to(std::uint32_t newest) const;
    /// Covers that version and all before it.
    [[nodiscard]] Digest const& digest_at(std::uint32_t version) const { return digests_.at(version - 1); }

private:
    struct KnownKey {
        ecash::KeyId id;
        std::uint32_t first_version;
    };

    Primitives const* primitives_;
    CommunityId id_;
    std::vector<Parameters> versions_;
    std::vector<Digest> digests_;
    std::vector<KnownKey> keys_;
};

} // namespace quid::community
