// What all members of a community must agree on.
#pragma once

#include "quid/cashlib/community/arbiter_keys.hpp"

namespace quid::community {

[[nodiscard]] Result<> check_windows(DisputeWindows const& windows);

struct Parameters {
    static constexpr std::string_view signing_label = "quid parameters";

    VerifyingKey root_key;
    /// Counts from 1. Every version stays valid for the setups that name it.
    std::uint32_t version = 0;
    Server bank;
    VerifyingKey bank_feed_key;
    /// New purses are signed with the last.
    BoundedList<ecash::BankKey, 16> bank_keys;
    ArbiterDescription arbiter;
    DisputeWindows windows;
    /// Ascending, from 1.
    BoundedList<std::uint16_t, 8> purse_sizes;
    /// The denominations are the powers of two up to this.
    Credits largest_denomination{};

    [[nodiscard]] CommunityId id() const;
    /// The key for purses of this shape. Refuses a key, size or denomination that is not listed.
    [[nodiscard]] Result<ecash::BankKey const*> key_for(ecash::PurseShape const& shape) const;
    /// Refuses values that no community could trade with.
    [[nodiscard]] Result<> check() const;

    static auto fields(auto& self) {
        return std::tie(self.root_key, self.version, self.bank, self.bank_feed_key, self.bank_keys, self.arbiter,
                        self.windows, self.purse_sizes, self.largest_denomination);
    }
};

/// Every version of a community's parameters, from the first.
class Charter {
public:
    explicit Charter(CommunityId const& id) : id_(id) {}

    /// Refuses all but the next version, signed by this community's root key.
    [[nodiscard]] Result<> add(Signed<Parameters> const& next);

    [[nodiscard]] CommunityId const& id() const { return id_; }
    [[nodiscard]] std::uint32_t version() const { return static_cast<std::uint32_t>(versions_.size()); }
    [[nodiscard]] Parameters const& current() const { return versions_.back(); }
    [[nodiscard]] Result<Parameters const*> at(std::uint32_t version) const;
    /// Whether a version is known and has the current windows. Members watch for disputes at the pace of those.
    [[nodiscard]] bool may_trade_under(std::uint32_t version) const;
    /// The key of a coin with these terms. Refuses another community, an unlisted shape and a coin past a purse's end.
    [[nodiscard]] Result<ecash::BankKey const*> key_for(ecash::CoinTerms const& terms) const;

private:
    CommunityId id_;
    std::vector<Parameters> versions_;
};

} // namespace quid::community
