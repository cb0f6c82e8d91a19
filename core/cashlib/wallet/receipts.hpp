// Whether the bank had a reason to pay less for a coin than it is worth. Anyone who has the slip can tell.
#pragma once

#include "quid/cashlib/bank/messages.hpp"

namespace quid::wallet {

/// An order, and what the bank signed in answer.
struct AnsweredOrder {
    bank::MemberRequest::Order order;
    Signed<bank::Slip> slip;
};

enum class Finding : std::uint8_t {
    /// The coin is paid, or was no good, or the evidence shows that its credit had been paid out before.
    in_order,
    /// The receipt says, and its evidence shows, that the coin's owner spent it twice.
    double_spent,
    /// The coin is unpaid for a reason that only the ledger can refute, such as an exhausted key.
    withheld,
    unjust,
};

struct JudgedCoin {
    Finding finding = Finding::in_order;
    ecash::PurseShape shape;
    /// Only of a coin that is withheld: what tells it from others, whether the bank says that it keeps the coin, and
    /// the parameters that a bank needs to judge it.
    Bytes id;
    bool is_kept = false;
    std::uint32_t parameters_version = 0;
};

/// None, unless the order is a deposit or a return.
[[nodiscard]] std::size_t count_coins(bank::MemberRequest::Order const& order);
[[nodiscard]] bool has_receipt_for_each_coin(AnsweredOrder const& answer);
/// The newest version of the parameters that a coin names.
[[nodiscard]] std::uint32_t parameters_named(community::Redemption const& redemption);

/// One for each coin, which must have a receipt. Evidence under parameters that the charter lacks counts as none.
/// `sent` is when the order was sent, at the earliest. A payment may be made out to a key that the account had before.
[[nodiscard]] std::vector<JudgedCoin> judge_receipts(ecash::Scheme& scheme, community::Charter const& charter,
                                                     AnsweredOrder const& answer, Instant sent,
                                                     bank::MovesPage const& moves = {});

/// Whether a row leaves the bank no reason for withholding a coin both before and after it.
[[nodiscard]] bool refutes(ledger::Row const& row, bank::Statement const& before, bank::Statement const& after,
                           JudgedCoin const& coin);

/// A bank could otherwise put off returns for ever. It has some leeway, but cannot use a quota up.
[[nodiscard]] bool overstates_use_of_quota(bank::Slip const& earlier, bank::Slip const& slip);

} // namespace quid::wallet
