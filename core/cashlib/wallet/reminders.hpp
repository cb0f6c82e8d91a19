// Keeps what the bank signs, and shows it to the bank when the bank seems to have forgotten it. Only a gap that the
// bank then admits excuses anything.
#pragma once

#include "quid/cashlib/wallet/bank_client.hpp"

namespace quid::wallet {

/// A backup that is older than this loses the sellers' deposits.
constexpr Duration time_to_keep_orders = std::chrono::days(14);

/// It has no state of its own. A result that is a bool says whether a recovery is under way now.
class Reminders {
public:
    Reminders(Context& context, BankClient& bank) : context_(context), store_(context.store.recovery()), bank_(bank) {}

    /// Keeps the slip with its order. The error is transient: the order must be sent again after a recovery.
    [[nodiscard]] Result<> take(Credentials const& member, bank::MemberRequest::Order const& order,
                                Signed<bank::Slip> const& slip);
    /// The same for a bank that does not know the account.
    [[nodiscard]] Result<> take_denial(Credentials const& member);
    /// Keeps the head that vouches for our place in a feed.
    void take(Signed<community::FeedHead> const& head);

    /// Shows what names no account, with anything that is in `reminder` already.
    [[nodiscard]] Result<bool> show_public(Credentials const& member, bank::Reminder reminder = {});
    /// For when the bank knows who asks. The date of a feed's head would tell it which nameless request fetched that.
    [[nodiscard]] Result<bool> show_by_name(Credentials const& member);
    [[nodiscard]] Result<bool> show_slips(Credentials const& member);

    /// An earlier place from which to read a feed that does not continue `from`. Refuses unless a gap explains that.
    [[nodiscard]] Result<community::FeedPosition> way_back(Credentials const& member, community::FeedName feed,
                                                           community::FeedPosition const& from);
    /// That the row lists the gap that we were told of, and covers the revocations that we were shown.
    [[nodiscard]] Result<> check_supplement(ledger::Row const& row);
    /// Whether a row of this number may have been lost in a gap.
    [[nodiscard]] bool is_doubtful(std::uint32_t row);
    /// When the newest gap was noticed. The start of the epoch if there is none.
    [[nodiscard]] Instant last_gap();

private:
    [[nodiscard]] Result<bool> show(Credentials const& member, bank::Reminder const& reminder);
    /// Adds the newest parameters and gap.
    [[nodiscard]] Result<bool> show_with_charter(Credentials const& member, bank::Reminder reminder);
    [[nodiscard]] Result<> look_for_gap(Credentials const& member, bank::MemberRequest::Order const& order,
                                        bank::Slip const& slip, std::optional<Signed<bank::Slip>> const& latest);
    void keep_order(bank::MemberRequest::Order const& order, Signed<bank::Slip> const& slip);
    [[nodiscard]] bool is_vouched_for_since_gap(community::FeedName feed, community::FeedPosition const& position);

    Context& context_;
    RecoveryStore store_;
    BankClient& bank_;
};

} // namespace quid::wallet
