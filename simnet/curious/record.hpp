// What a bank sees of its members. Members are numbered as the run's peers, and times count from its start.
#pragma once

#include "quid/base/time.hpp"

#include <optional>
#include <vector>

namespace quid::sim {

/// What a withdrawal, a return and a deposit all show of a coin.
struct CoinKind {
    /// Otherwise its key came with the rotation.
    bool is_under_first_key = true;
    std::int64_t denomination = 0;
    std::uint16_t purse_size = 0;

    auto operator<=>(CoinKind const&) const = default;
};

struct SeenRequest {
    Duration time{};
    std::size_t member = 0;
    /// Requests that ask for the same thing have the same topic.
    std::size_t topic = 0;
};

struct SeenPurse {
    Duration time{};
    std::size_t member = 0;
    CoinKind kind;
};

struct SeenCoin {
    Duration time{};
    /// Who brought it to the bank.
    std::size_t member = 0;
    CoinKind kind;
    /// Its place in its purse, if it shows that.
    std::optional<std::uint16_t> number;
};

struct KnownMember {
    Duration joined{};
    /// A publisher sells what it never had to buy.
    bool publishes = false;
};

/// Each list is in the order of time.
struct BankRecord {
    std::vector<KnownMember> members;
    std::optional<Duration> rotation;
    /// Those that move no money.
    std::vector<SeenRequest> requests;
    std::vector<SeenPurse> withdrawals;
    std::vector<SeenCoin> returns;
    std::vector<SeenCoin> deposits;
};

/// A record with the answers, which only the scoring may read.
struct SolvedRecord {
    BankRecord seen;
    /// Of each deposited coin.
    std::vector<std::size_t> payers;
};

/// The price of one lot, on its way from a buyer's wallet to the bank.
struct PaidLot {
    Duration ordered{};
    std::size_t payer = 0;
    Duration deposited{};
    std::size_t seller = 0;
    std::int64_t credits = 0;
};

} // namespace quid::sim
