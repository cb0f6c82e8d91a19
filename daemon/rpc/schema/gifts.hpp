// The requests about gifts. Amounts are credits.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

enum class GiftState { sending, open, received, taken_back, unknown };

constexpr auto names_of(GiftState /*any*/) {
    using enum GiftState;
    return std::to_array<Named<GiftState>>(
        {{sending, "sending"}, {open, "open"}, {received, "received"}, {taken_back, "taken back"}});
}

struct Gift {
    std::int64_t id = 0;
    UnixTime made = 0;
    std::int64_t amount = 0;
    /// Its link opens an account.
    bool is_invite = false;
    /// It is `sending` until the bank has all its coins.
    GiftState state{};
    /// While it can be used.
    std::optional<std::string> link;

    bool operator==(Gift const&) const = default;

    static constexpr void keys(auto& key) {
        key("id", &Gift::id);
        key("made", &Gift::made);
        key("amount", &Gift::amount);
        key("invite", &Gift::is_invite);
        key("state", &Gift::state);
        key("link", &Gift::link, nullable);
    }
};

struct GiftList {
    /// Those made on this machine, oldest first.
    std::vector<Gift> gifts;

    static constexpr void keys(auto& key) { key("gifts", &GiftList::gifts); }
};

struct GetGifts {
    static constexpr Method<GiftList> method{"wallet-gifts", Reading::question};
    /// Asks the bank first which of the open ones have been received.
    bool refresh = false;

    static constexpr void keys(auto& key) { key("refresh", &GetGifts::refresh); }
};

/// It can take a minute, if the wallet must first get other coins.
struct SendGift {
    static constexpr Method<Gift> method{"wallet-send"};
    std::int64_t amount = 0;
    /// Pays for an account, which `wallet-join` opens by the link.
    bool is_invite = false;

    static constexpr void keys(auto& key) {
        key("amount", &SendGift::amount, Rule{.least = 1, .most = 1'000'000, .is_mandatory = true});
        key("invite", &SendGift::is_invite);
    }
};

struct GiftReceipt {
    std::int64_t amount = 0;

    static constexpr void keys(auto& key) { key("amount", &GiftReceipt::amount); }
};

struct ReceiveGift {
    static constexpr Method<GiftReceipt> method{"wallet-receive"};
    std::string link;

    static constexpr void keys(auto& key) { key("link", &ReceiveGift::link, mandatory); }
};

struct TakeBackGift {
    static constexpr Method<GiftReceipt> method{"wallet-take-back"};
    std::int64_t id = 0;

    static constexpr void keys(auto& key) { key("id", &TakeBackGift::id, Rule{.least = 1, .is_mandatory = true}); }
};

} // namespace quid::api
