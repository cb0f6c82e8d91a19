// What happens in a run if nothing departs from it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace quid::test::model {

enum class Trade : std::uint8_t {
    buy,
    /// A second lot that the first one's rounding remainder pays for.
    free_lot,
    barter,
    /// A barter without collateral.
    swap,
    none,
};

/// In a barter, the buyer is the pledger.
enum class Seat : std::uint8_t { buyer, seller, third_party };

/// A cheat that is part of the story, so that a small bound combines it with every fault.
enum class Habit : std::uint8_t { none, withholds_key, sends_garbage, never_pays };

/// What the honest members do with their accounts. The attacker is a third party that only listens and replays.
enum class Subplot : std::uint8_t {
    none,
    /// Two machines of one account buy at once, and the first has all the coins.
    two_machines,
    /// Each has coins, and the first removes the second while that buys.
    removal,
    /// Two accounts race for a gift.
    gift_to_rivals,
    /// Two machines of one account do.
    gift_to_machines,
    /// The receiver and the giver do. If a fault holds the gift up, the giver takes it back unfinished.
    gift_taken_back,
};

struct Story {
    std::string_view name;
    Trade trade{};
    Seat attacker{};
    Habit habit{};
    Subplot subplot{};

    [[nodiscard]] constexpr bool has_subplot() const { return subplot != Subplot::none; }
    [[nodiscard]] constexpr bool has_gift() const { return subplot >= Subplot::gift_to_rivals; }
};

inline constexpr Story stories[]{
    {"buy", Trade::buy, Seat::third_party},
    {"buy-bad-buyer", Trade::buy, Seat::buyer},
    {"buy-bad-seller", Trade::buy, Seat::seller},
    {"buy-unpaid", Trade::buy, Seat::buyer, Habit::never_pays},
    {"buy-no-key", Trade::buy, Seat::seller, Habit::withholds_key},
    {"buy-garbage", Trade::buy, Seat::seller, Habit::sends_garbage},
    {"free", Trade::free_lot, Seat::third_party},
    {"free-bad-buyer", Trade::free_lot, Seat::buyer},
    {"free-bad-seller", Trade::free_lot, Seat::seller},
    {"barter", Trade::barter, Seat::third_party},
    {"barter-bad-buyer", Trade::barter, Seat::buyer},
    {"barter-bad-seller", Trade::barter, Seat::seller},
    {"barter-unpaid", Trade::barter, Seat::buyer, Habit::never_pays},
    {"barter-garbage", Trade::barter, Seat::buyer, Habit::sends_garbage},
    {"swap", Trade::swap, Seat::third_party},
    {"swap-bad-buyer", Trade::swap, Seat::buyer},
    {"swap-bad-seller", Trade::swap, Seat::seller},
    {"machines", Trade::buy, Seat::third_party, Habit::none, Subplot::two_machines},
    {"machines-removal", Trade::buy, Seat::third_party, Habit::none, Subplot::removal},
    {"gift-rivals", Trade::none, Seat::third_party, Habit::none, Subplot::gift_to_rivals},
    {"gift-machines", Trade::none, Seat::third_party, Habit::none, Subplot::gift_to_machines},
    {"gift-taken-back", Trade::none, Seat::third_party, Habit::none, Subplot::gift_taken_back},
};

} // namespace quid::test::model
