// The queries about gifts.
#include "quid/cashlib/wallet/store.hpp"

namespace quid::wallet {

GiftNumber WalletStore::save(StoredGift const& g) {
    return transact([&] {
        auto const number = g.number == GiftNumber{} ? std::nullopt : std::optional(g.number);
        return database_
            ->list<GiftNumber>("INSERT OR REPLACE INTO gifts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
                               number, g.made, g.amount, g.in_coins, g.is_invite, g.is_traceable, g.state, g.token,
                               g.is_short, hidden({g.code.bytes.begin(), g.code.bytes.end()}))
            .front();
    });
}

std::vector<StoredGift> WalletStore::gifts(std::optional<GiftState> state) {
    std::vector<StoredGift> gifts;
    database_->for_each(
        "SELECT * FROM gifts WHERE state BETWEEN ? AND ? ORDER BY number",
        [&](store::Row const& row) {
            auto& g = gifts.emplace_back();
            SecretBytes code;
            row.read(g.number, g.made, g.amount, g.in_coins, g.is_invite, g.is_traceable, g.state, g.token, g.is_short,
                     code);
            g.code = revealed<community::InviteCode>(std::move(code));
        },
        state.value_or(GiftState{}), state.value_or(GiftState::last));
    return gifts;
}

bool WalletStore::has_gift(GiftState state) {
    return database_->find<int>("SELECT 1 FROM gifts WHERE state = ? LIMIT 1", state).has_value();
}

void WalletStore::remove_gift(GiftNumber number) {
    database_->execute("DELETE FROM gifts WHERE number = ?", number);
}

void WalletStore::add_gift_coin(GiftNumber gift, ecash::EndorsedCoin const& coin) {
    database_->execute("INSERT INTO gift_coins (gift, coin) VALUES (?, ?)", gift, coin);
}

std::vector<GiftNumber> WalletStore::gifts_with_unanswered_coins() {
    return database_->list<GiftNumber>("SELECT DISTINCT gift FROM gift_coins WHERE last_gap IS NULL");
}

std::vector<GiftCoin> WalletStore::unanswered_gift_coins(GiftNumber gift, std::size_t limit) {
    std::vector<GiftCoin> coins;
    database_->for_each(
        "SELECT number, coin FROM gift_coins WHERE last_gap IS NULL AND gift = ? LIMIT ?",
        [&](store::Row const& row) { coins.push_back({row.get<std::int64_t>(0), row.get<ecash::EndorsedCoin>(1)}); },
        gift, limit);
    return coins;
}

void WalletStore::mark_gift_coin_answered(std::int64_t number, Instant now, Instant last_gap) {
    database_->execute("UPDATE gift_coins SET answered = ?, last_gap = ? WHERE number = ?", now, last_gap, number);
}

bool WalletStore::has_gift_coins_from_before(Instant gap) {
    return database_->find<int>("SELECT 1 FROM gift_coins WHERE last_gap < ? LIMIT 1", gap).has_value();
}

void WalletStore::doubt_gift_coins_from_before(Instant gap) {
    database_->execute("UPDATE gift_coins SET last_gap = NULL WHERE last_gap < ?", gap);
}

bool WalletStore::doubt_gift_coins(GiftNumber gift) {
    return database_->execute("UPDATE gift_coins SET last_gap = NULL WHERE gift = ?", gift) > 0;
}

void WalletStore::forget_gift_coins(Instant answered_before, Instant last_gap) {
    database_->execute("DELETE FROM gift_coins WHERE last_gap = ? AND answered < ?", last_gap, answered_before);
}

} // namespace quid::wallet
