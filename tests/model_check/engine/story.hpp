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
};

/// In a barter, the buyer is the pledger.
enum class Seat : std::uint8_t { buyer, seller, third_party };

/// A cheat that is part of the story, so that a small bound combines it with every fault.
enum class Habit : std::uint8_t { none, withholds_key, sends_garbage, never_pays };

struct Story {
    std::string_view name;
    Trade trade{};
    Seat attacker{};
    Habit habit{};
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
};

} // namespace quid::test::model
