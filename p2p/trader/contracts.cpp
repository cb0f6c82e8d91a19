#include "quid/p2p/trader/contracts.hpp"

namespace quid::p2p {

void Contracts::adopt(Instant now, ExchangeRecord record, std::shared_ptr<Counterpart> const& counterpart) {
    auto const member = member_of(*counterpart);
    if (auto* const purchase = std::get_if<PurchaseRecord>(&record)) {
        purchases_.push_back({std::make_shared<Purchase>(services_, std::move(*purchase), counterpart, now),
                              treasury_.claims_as_buyer.hold(member, 1)});
        return;
    }
    auto const sale = std::make_shared<Sale>(services_, std::move(std::get<SaleRecord>(record)), counterpart, now);
    auto const at_stake = sale->record().is_free ? 0 : sale->record().goods.bytes();
    auto& held = sales_.emplace_back(HeldSale{sale, treasury_.sold.hold(member, at_stake)});
    if (sale->may_claim()) {
        held.claim = treasury_.claims_as_seller.hold(member, 1);
    }
    if (sale->incoming() && sale->record().setup.facts.value == Credits{}) {
        held.unsecured = treasury_.unsecured.hold(member, 1);
    }
}

void Contracts::advance(Instant now) {
    std::erase_if(signing_, [](auto const& ordering) { return ordering->stage() != Ordering::Stage::signing; });
    for (auto const& held : purchases_) {
        held.purchase->advance(now);
    }
    purchases_.remove_if([](HeldPurchase const& held) { return held.purchase->is_over(); });
    for (auto& held : sales_) {
        held.sale->advance(now);
        follow(now, held);
    }
    sales_.remove_if([](HeldSale const& held) { return held.sale->is_over(); });
    close_settled_collaterals(now);
}

void Contracts::follow(Instant now, HeldSale& held) {
    auto const& sale = *held.sale;
    if (sale.is_banked()) {
        held.sold.hand_over(sale.terms().setup);
    } else if (sale.is_paid()) {
        held.sold = {};
        held.unsecured = {};
    }
    if (!held.unsecured || sale.record().is_signed() || sale.holds_pieces(now)) {
        held.lapsed = {};
    } else if (!held.lapsed) {
        held.lapsed = treasury_.lapsed_swaps.hold(member_of(sale.counterpart()), 1);
    }
    if (!sale.may_claim() || treasury_.open_claims.contains(sale.id())) {
        held.claim = {};
    }
}

void Contracts::close_settled_collaterals(Instant now) {
    std::erase_if(collaterals_, [&](auto const& collateral) {
        bool const is_in_use = !signing_.empty() || std::ranges::any_of(purchases_, [&](HeldPurchase const& held) {
            return held.purchase->terms().setup == collateral->setup()->facts.id && held.purchase->is_unsettled();
        });
        if (!is_in_use) {
            collateral->close(now);
        }
        return !is_in_use;
    });
}

bool Contracts::empty() const {
    return purchases_.empty() && sales_.empty() && signing_.empty() && collaterals_.empty();
}

void Contracts::wait_for_torrent_until(std::optional<Instant> time) {
    for (auto const& held : purchases_) {
        held.purchase->wait_for_torrent_until(time);
    }
    for (auto const& held : sales_) {
        held.sale->wait_for_torrent_until(time);
    }
}

void Contracts::hurry() {
    for (auto const& held : purchases_) {
        held.purchase->hurry();
    }
    for (auto const& held : sales_) {
        if (held.sale->is_unsettled()) {
            held.sale->hurry();
        }
    }
}

Purchase* Contracts::purchase_with(Counterpart const& peer, ContractId const& id) const {
    auto const found = std::ranges::find_if(purchases_, [&](HeldPurchase const& held) {
        return held.purchase->id() == id && &held.purchase->counterpart() == &peer;
    });
    return found == purchases_.end() ? nullptr : found->purchase.get();
}

Contracts::HeldSale* Contracts::sale_with(Counterpart const& peer, ContractId const& id) {
    auto const found = std::ranges::find_if(
        sales_, [&](HeldSale const& held) { return held.sale->id() == id && &held.sale->counterpart() == &peer; });
    return found == sales_.end() ? nullptr : &*found;
}

void Contracts::take(Instant now, Commitment commitment, Counterpart const& sender) {
    auto* const held = sale_with(sender, commitment.agreement.value.contract);
    // We give no key that the arbiter would not let us claim for. The buyer then opens the claim, under its own quota.
    if (held != nullptr && treasury_.claims_as_seller.room_for(member_of(sender)) > 0 &&
        treasury_.reputation.leaves_room_for_claims()) {
        held->claim = treasury_.claims_as_seller.hold(member_of(sender), 1);
        held->sale->commitment_arrived(now, std::move(commitment));
    }
}

void Contracts::take(Instant now, Reveal const& reveal, Counterpart const& sender) {
    if (auto* const purchase = purchase_with(sender, reveal.contract)) {
        purchase->key_revealed(now, reveal.key);
    }
}

void Contracts::take(Instant now, Payment const& payment, Counterpart const& sender) {
    if (auto const* const held = sale_with(sender, payment.contract)) {
        held->sale->payment_arrived(now, payment);
    }
}

void Contracts::take(Instant now, Receipt const& receipt, Counterpart const& sender) {
    if (auto* const purchase = purchase_with(sender, receipt.contract)) {
        purchase->receipt_arrived(now);
    }
}

void Contracts::reserve_pieces(Instant now, Round& round) const {
    for (auto const& ordering : signing_) {
        round.take(ordering->plan().goods);
    }
    for (auto const& held : purchases_) {
        if (held.purchase->holds_pieces()) {
            round.take(held.purchase->incoming()->manifest);
            note_wait(now, *held.purchase, round);
        }
    }
    for (auto const& held : sales_) {
        if (held.sale->holds_pieces(now)) {
            round.take(held.sale->incoming()->manifest);
            if (held.sale->is_halted()) {
                round.note(WaitReason::internal_error);
            } else if (held.sale->counterpart().link == nullptr || held.sale->is_disputed()) {
                round.note(WaitReason::pieces_in_dispute);
            }
        }
    }
}

void Contracts::note_wait(Instant now, Purchase const& purchase, Round& round) const {
    auto const overdue_at = purchase.overdue_at();
    if (purchase.is_halted()) {
        round.note(WaitReason::internal_error);
    } else if (overdue_at && now < *overdue_at) {
        round.note(WaitReason::pieces_in_dispute, services_.clocks.calendar(*overdue_at));
    } else if (overdue_at && purchase.is_only_waiting()) {
        round.note(WaitReason::key_overdue, services_.clocks.calendar_at_arbiter(purchase.terms().deadline));
    } else if (overdue_at) {
        // It ends when the arbiter is back.
        round.note(WaitReason::key_overdue);
    } else if (purchase.is_disputed()) {
        round.note(WaitReason::pieces_in_dispute);
    }
}

std::vector<Purchase*> Contracts::overdue(Instant now) const {
    std::vector<Purchase*> found;
    for (auto const& held : purchases_) {
        if (auto const time = held.purchase->overdue_at(); time && now >= *time) {
            found.push_back(held.purchase.get());
        }
    }
    return found;
}

Credits Contracts::committed() const {
    Credits sum{};
    for (auto const& ordering : signing_) {
        sum += !ordering->is_barter() && ordering->stage() == Ordering::Stage::signing ? ordering->plan().price
                                                                                       : Credits{};
    }
    for (auto const& [purchase, claim] : purchases_) {
        if (purchase->terms().kind() == TradeKind::buy && !purchase->has_right_key() && !purchase->is_over()) {
            sum += purchase->terms().price;
        }
    }
    return sum;
}

Credits Contracts::staked_on(SetupId const& collateral) const {
    Credits sum{};
    for (auto const& [purchase, claim] : purchases_) {
        if (purchase->terms().setup == collateral && !purchase->has_right_key()) {
            sum += purchase->terms().price;
        }
    }
    for (auto const& held : sales_) {
        if (held.sale->terms().setup == collateral && !held.sale->is_paid()) {
            sum += held.sale->terms().price;
        }
    }
    return sum;
}

bool Contracts::awaits_key_for(SetupId const& setup) const {
    return std::ranges::any_of(purchases_, [&](HeldPurchase const& held) {
        return held.purchase->terms().setup == setup && !held.purchase->has_right_key() && !held.purchase->is_over();
    });
}

std::size_t Contracts::keys_owed_by(Pseudonym const& member) const {
    return std::ranges::count_if(purchases_, [&](HeldPurchase const& held) {
        return !held.purchase->has_right_key() && held.purchase->counterpart().member == member;
    });
}

std::size_t Contracts::payments_owed_by(Pseudonym const& member) const {
    return std::ranges::count_if(sales_, [&](HeldSale const& held) {
        return held.sale->may_claim() && held.sale->counterpart().member == member;
    });
}

bool Contracts::is_receiving() const {
    auto const brings_pieces = [](auto const& settlement) {
        return settlement->incoming() && !settlement->is_disputed() && !settlement->is_halted();
    };
    return !signing_.empty() || std::ranges::any_of(purchases_, [&](HeldPurchase const& held) {
        return brings_pieces(held.purchase) && held.purchase->holds_pieces();
    }) || std::ranges::any_of(sales_, [&](HeldSale const& held) {
        return brings_pieces(held.sale) && (held.sale->awaits_buyer() || held.sale->is_paid());
    });
}

bool Contracts::is_settling_with(Counterpart const& peer) const {
    auto const is_theirs = [&](auto const& settlement) {
        return &settlement->counterpart() == &peer && !settlement->is_halted();
    };
    return std::ranges::any_of(purchases_,
                               [&](HeldPurchase const& held) {
                                   return is_theirs(held.purchase) &&
                                          (held.purchase->awaits_seller() || !held.purchase->is_unsettled()) &&
                                          !held.purchase->is_only_waiting();
                               }) ||
           std::ranges::any_of(sales_, [&](HeldSale const& held) {
               return is_theirs(held.sale) && (held.sale->awaits_buyer() || held.sale->is_paid());
           });
}

bool Contracts::is_busy() const {
    auto const is_unsettled = [](auto const& settlement) {
        return settlement->is_unsettled() && !settlement->is_halted();
    };
    return !signing_.empty() || std::ranges::any_of(purchases_, is_unsettled, &HeldPurchase::purchase) ||
           std::ranges::any_of(sales_, is_unsettled, &HeldSale::sale);
}

void Contracts::list_disputes(std::vector<DisputeStatus>& disputes) const {
    using Stage = DisputeStatus::Stage;
    auto const& clocks = services_.clocks;
    for (auto const& [purchase, claim] : purchases_) {
        if (purchase->is_disputed()) {
            auto const& record = purchase->record();
            auto const& terms = purchase->terms();
            bool const complains = purchase->is_complaining();
            disputes.push_back(
                {purchase->id(), terms.setup, record.memo, false, terms.price, record.goods->manifest.bytes(),
                 complains ? Stage::complaining : Stage::awaiting_key,
                 clocks.calendar_at_arbiter(terms.deadline + (complains ? record.windows.complaint : Duration()))});
        }
    }
    for (auto const& held : sales_) {
        if (auto const& sale = *held.sale; sale.is_disputed()) {
            bool const stands = sale.claim_stands();
            disputes.push_back({sale.id(), sale.terms().setup, sale.record().memo, true, sale.terms().price,
                                sale.record().goods.bytes(), stands ? Stage::awaiting_award : Stage::claiming,
                                clocks.calendar_at_arbiter(stands ? sale.award_due() : sale.terms().deadline)});
        }
    }
}

} // namespace quid::p2p
