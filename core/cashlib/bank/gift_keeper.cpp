#include "quid/cashlib/bank/gift_keeper.hpp"

namespace quid::bank {

AccountNumber GiftKeeper::pool() {
    if (auto const found = gifts_.pool()) {
        return *found;
    }
    // The ledger needs a key for each cell. Nobody keeps the secrets.
    return gifts_.add_pool(now_, scheme_.account_key(scheme_.random<ecash::AccountSecret>()),
                           scheme_.primitives().verifying_key(scheme_.random<SigningKey>()));
}

void GiftKeeper::take_from(AccountNumber account, Credits amount) {
    auto payer = store_.account(account).value();
    payer.balance -= amount;
    payer.withdrawn += amount;
    store_.save(payer);
}

void GiftKeeper::pay_out(AccountNumber account, Credits amount) {
    take_from(pool(), amount);
    books_.pay_in(account, amount);
}

bool GiftKeeper::fund(community::Charter const& charter, GiftId const& id, Credits amount,
                      std::span<CheckedCoin const> coins) {
    bool is_all_answered = true;
    Credits paid{};
    for (auto const& coin : coins) {
        // A coin that was used before would be paid from its owner's account, even from one that is frozen or held.
        auto const& [serial, tag, payee] = coin.opened;
        if (store_.receipt(serial, payee) || store_.other_presentation(serial, payee) || store_.is_kept(serial)) {
            continue;
        }
        // A coin that is kept would later be paid to the pool, and not to this pot.
        auto const& shape = coin.terms().shape;
        auto const receipt = store_.room_under(shape.key) < shape.denomination ? Receipt{Verdict::later}
                                                                               : books_.deposit(charter, pool(), coin);
        is_all_answered &= receipt.verdict != Verdict::later;
        paid += receipt.paid;
    }
    if (paid == Credits{}) {
        return is_all_answered;
    }
    auto pot = gifts_.pot(id).value_or(GiftPot{id, amount});
    pot.funded += paid;
    // After a gap, the receiver may have come back before the giver.
    auto const repaid = std::min(pot.advanced, paid);
    pot.advanced -= repaid;
    take_from(pool(), repaid);
    store_.gaps().reduce_cost(repaid);
    if (auto const takers = gifts_.takers(id); !takers.empty() && pot.advanced == Credits{}) {
        auto const late = std::min(pot.left(), paid - repaid);
        pay_out(takers.front().account, late);
        pot.paid_out += late;
    }
    gifts_.save(pot);
    return is_all_answered;
}

Credits GiftKeeper::reissue(AccountNumber closed, GiftId const& id, Credits most) {
    auto account = store_.account(closed).value();
    account.frozen = account.closed = true;
    store_.save(account);
    auto amount = std::min(account.balance, most);
    take_from(closed, amount);
    books_.pay_in(pool(), amount);
    for (auto& earlier : gifts_.pots_replacing(closed)) {
        if (gifts_.takers(earlier.id).empty()) {
            amount += earlier.left();
            earlier.paid_out = earlier.funded;
            gifts_.save(earlier);
            gifts_.add_taker(earlier.id, {closed});
        }
    }
    gifts_.save({.id = id, .amount = amount, .funded = amount, .replaces = closed});
    return amount;
}

std::optional<Refusal> GiftKeeper::objection_to(GiftClaim const& claim) {
    auto const pot = gifts_.pot(claim.gift);
    if (!pot) {
        return Refusal::unknown_gift;
    }
    if (!gifts_.takers(claim.gift).empty()) {
        return Refusal::gift_taken;
    }
    if (pot->funded < pot->amount && !claim.takes_part) {
        return Refusal::gift_unfinished;
    }
    return std::nullopt;
}

GiftReceipt GiftKeeper::pay(AccountNumber account, GiftClaim const& claim, Credits fee) {
    auto pot = gifts_.pot(claim.gift).value();
    GiftReceipt const receipt{pot.left() - fee, fee, replaced_by(pot)};
    pot.paid_out = pot.funded;
    gifts_.save(pot);
    gifts_.add_taker(claim.gift, {account, claim.token, receipt});
    pay_out(account, receipt.credited);
    books_.pay_debts(account);
    return receipt;
}

std::optional<GiftTaker> GiftKeeper::taken_by(AccountNumber account, GiftId const& id) {
    auto const takers = gifts_.takers(id);
    auto const found = std::ranges::find(takers, account, &GiftTaker::account);
    if (found == takers.end()) {
        return std::nullopt;
    }
    auto taker = *found;
    taker.receipt.replaces = replaced_by(gifts_.pot(id).value());
    return taker;
}

std::optional<ecash::AccountKey> GiftKeeper::replaced_by(GiftPot const& pot) {
    return pot.replaces ? std::optional(store_.account(*pot.replaces).value().key) : std::nullopt;
}

void GiftKeeper::honour(AccountNumber account, GiftClaim const& claim, GiftReceipt const& receipt) {
    if (taken_by(account, claim.gift)) {
        return;
    }
    // Nobody else would bring a lost reissue, and the closed account would have its balance a second time.
    if (auto const closed = receipt.replaces ? store_.account(*receipt.replaces) : std::nullopt;
        closed && !gifts_.pot(claim.gift)) {
        std::ignore = reissue(closed->number, claim.gift, receipt.credited);
    }
    auto const whole = receipt.credited + receipt.fee;
    auto pot = gifts_.pot(claim.gift).value_or(GiftPot{claim.gift, whole});
    auto const from_pot = std::min(pot.left(), receipt.credited);
    auto const lacking = receipt.credited - from_pot;
    pot.paid_out += whole;
    pot.advanced += lacking;
    gifts_.save(pot);
    gifts_.add_taker(claim.gift, {account, claim.token, receipt});
    pay_out(account, from_pot);
    books_.pay_in(account, lacking);
    store_.gaps().add_cost(lacking);
}

} // namespace quid::bank
