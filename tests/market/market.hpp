// What the tests of bank and wallet share.
#pragma once

#include "quid/cashlib/bank/messages.hpp"
#include "quid/cashlib/community/revocation.hpp"
#include "quid/cashlib/wallet/book.hpp"
#include "quid/cashlib/wallet/context.hpp"
#include "quid/tests/cash_fixtures/economy.hpp"
#include "quid/tests/support/catch.hpp"

namespace Catch {
template <>
struct StringMaker<quid::Credits> {
    static std::string convert(quid::Credits amount) { return std::to_string(count(amount)); }
};
} // namespace Catch

namespace quid::test {

using namespace std::chrono_literals;
using wallet::LineKind;

/// A buyer with 1000 credits and a seller with none, on the real scheme.
struct Market : Economy {
    explicit Market(Crypto crypto = Crypto::real) : Economy({crypto}) {}

    Purser& buyer = add_member(1000);
    Purser& seller = add_member(0);
};

/// For rules that do not turn on a proof.
struct ModelMarket : Market {
    ModelMarket() : Market(Crypto::modelled) {}
};

[[nodiscard]] inline std::int64_t total(Purser const& member) {
    return count(member->balance().total);
}

[[nodiscard]] inline bank::AccountNumber number_of(Purser const& member) {
    return bank::AccountNumber{member->status().number};
}

[[nodiscard]] bank::AccountSummary account_of(Economy& economy, Purser const& member);
/// The sum of the changes, or of the amounts of lines that change nothing.
[[nodiscard]] std::int64_t lines_of(Purser const& member, LineKind kind);
void require_history_adds_up(Purser const& member);
/// Settles these members, who must be all that hold money. Then every credit granted must be in exactly one wallet.
void require_conserved(Economy& economy, std::vector<Purser*> const& members);

/// A member who has changed its software: it holds the keys and purses of a wallet, and keeps none of its rules.
class Cheat {
public:
    Cheat(Economy& economy, Purser& member);

    /// The coin that the wallet would spend next. It makes change if it has none.
    [[nodiscard]] wallet::StoredCoin free_coin(std::int64_t denomination);
    [[nodiscard]] ecash::CoinTerms terms(wallet::StoredCoin const& coin, ecash::Ticket const& ticket) const;
    [[nodiscard]] ecash::OwnCoin make(wallet::StoredCoin const& coin, ecash::CoinTerms const& terms) const;
    /// A payment to `payee`, who knows its nonce.
    [[nodiscard]] bank::Payment payment(wallet::StoredCoin const& coin, Cheat const& payee,
                                        std::function<void(ecash::CoinTerms&)> const& change = {}) const;
    [[nodiscard]] ecash::ReturnedCoin returned(wallet::StoredCoin const& coin,
                                               std::function<void(ecash::ReturnTerms&)> const& change = {}) const;
    /// A setup of one coin for the seller's next book, with proofs that hold for the changed terms.
    [[nodiscard]] OfferedSetup offer(wallet::StoredCoin const& coin, Purser& seller,
                                     std::function<void(ecash::CoinTerms&)> const& change = {}) const;
    [[nodiscard]] bank::Withdrawal withdrawal(std::uint16_t size, std::int64_t denomination);
    /// Withdraws a purse that the wallet does not know of, and returns its coins.
    [[nodiscard]] std::vector<wallet::StoredCoin> take_purse(std::uint16_t size, std::int64_t denomination);

    bank::Reply ask(bank::Request const& request) const;
    bank::Reply order(bank::MemberRequest::Order const& order) const;
    bank::Receipt deposit(bank::Payment const& payment) const;
    bank::Receipt give_back(ecash::ReturnedCoin const& coin, bool hold = false) const;
    [[nodiscard]] bank::Statement statement() const;

private:
    Economy& economy_;
    Purser& member_;
    std::unique_ptr<wallet::WalletStore> store_;

public:
    wallet::Credentials const keys;
};

/// Whether the bank refused, and for this reason.
[[nodiscard]] inline bool is_refusal(bank::Reply const& reply, bank::Refusal reason) {
    return std::holds_alternative<bank::Refusal>(reply) && std::get<bank::Refusal>(reply) == reason;
}

[[nodiscard]] inline bank::Slip slip_in(bank::Reply const& reply) {
    return std::get<Signed<bank::Slip>>(reply).value;
}

[[nodiscard]] inline bool has_purse(bank::Reply const& reply) {
    return std::holds_alternative<Signed<bank::Slip>>(reply) && slip_in(reply).outcome.purse;
}

/// The bank's reply, changed and signed again if it is a slip.
[[nodiscard]] Bytes with_lie(Economy& economy, ByteView reply, std::function<void(bank::Slip&)> const& lie);

/// The order in a request, if it is a member's and of this kind.
template <class Order>
[[nodiscard]] std::optional<Order> order_in(ByteView request) {
    auto const decoded = must(decode<bank::Request>(request));
    auto const* const member = std::get_if<Signed<bank::MemberRequest>>(&decoded);
    auto const* const order = member ? std::get_if<Order>(&member->value.order) : nullptr;
    return order ? std::optional(*order) : std::nullopt;
}

} // namespace quid::test
