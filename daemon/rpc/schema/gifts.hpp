// The requests about gifts. Amounts are credits.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

constexpr std::int64_t largest_gift = 1'000'000;

enum class GiftState { sending, open, received, taking_back, taken_back, unknown };

constexpr auto names_of(GiftState /*any*/) {
    using enum GiftState;
    return std::to_array<Named<GiftState>>({{sending, "sending"},
                                            {open, "open"},
                                            {received, "received"},
                                            {taking_back, "taking back"},
                                            {taken_back, "taken back"}});
}

struct Gift {
    std::int64_t id = 0;
    UnixTime made = 0;
    std::int64_t amount = 0;
    /// It was made large enough to open an account.
    bool is_invite = false;
    /// The wallet had to get coins for it in the account's name, so the bank can guess the giver.
    bool is_traceable = false;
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
        key("traceable", &Gift::is_traceable);
        key("state", &Gift::state);
        key("link", &Gift::link, nullable);
    }
};

struct GiftList {
    /// Those made on this machine, oldest first.
    std::vector<Gift> gifts;
    /// Why the bank could not be asked.
    std::optional<std::string> problem;

    static constexpr void keys(auto& key) {
        key("gifts", &GiftList::gifts);
        key("problem", &GiftList::problem, nullable);
    }
};

struct GetGifts {
    static constexpr Method<GiftList> method{"wallet-gifts", Reading::question};
    /// Asks the bank first which of the open ones have been received.
    bool refresh = false;

    static constexpr void keys(auto& key) { key("refresh", &GetGifts::refresh); }
};

/// It can take minutes, if the wallet must first get other coins. A gift that is still `sending` then goes on by
/// itself.
struct SendGift {
    static constexpr Method<Gift> method{"wallet-send"};
    std::int64_t amount = 0;
    /// Pays for an account, which `wallet-join` opens by the link.
    bool is_invite = false;

    static constexpr void keys(auto& key) {
        key("amount", &SendGift::amount, Rule{.least = 1, .most = largest_gift, .is_mandatory = true});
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
