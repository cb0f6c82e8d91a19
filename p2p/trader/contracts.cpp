#include "quid/p2p/trader/contracts.hpp"

namespace quid::p2p {

void Contracts::adopt(Instant now, ExchangeRecord record, std::shared_ptr<Counterpart> const& counterpart) {
    if (auto* const purchase = std::get_if<PurchaseRecord>(&record)) {
        purchases_.push_back(std::make_shared<Purchase>(services_, std::move(*purchase), counterpart, now));
        return;
    }
    auto const sale = std::make_shared<Sale>(services_, std::move(std::get<SaleRecord>(record)), counterpart, now);
    sales_.push_back({sale, treasury_.sold.hold(counterpart->name, sale->record().goods.bytes())});
    sale->reveal_to(*counterpart);
}

void Contracts::advance(Instant now) {
    for (auto const& lot : late_lots_) {
        lot.supplying->advance(now);
    }
    late_lots_.remove_if([](LateLot const& lot) { return lot.supplying->is_over(); });
    for (auto const& purchase : purchases_) {
        purchase->advance(now);
    }
    std::erase_if(purchases_, [](auto const& purchase) { return purchase->is_over(); });
    for (auto& [sale, hold] : sales_) {
        sale->advance(now);
        if (sale->is_banked()) {
            hold.hand_over(sale->contract().setup);
        } else if (sale->is_paid()) {
            hold = {};
        }
    }
    sales_.remove_if([](HeldSale const& held) { return held.sale->is_over(); });
}

void Contracts::wait_for_torrent_until(std::optional<Instant> time) {
    for (auto const& purchase : purchases_) {
        purchase->wait_for_torrent_until(time);
    }
    for (auto const& held : sales_) {
        held.sale->wait_for_torrent_until(time);
    }
}

void Contracts::take(Instant now, Reveal const& reveal, std::shared_ptr<Counterpart> const& sender) {
    if (auto const found = std::ranges::find(purchases_, reveal.contract, &Purchase::id); found != purchases_.end()) {
        (*found)->key_revealed(now, reveal.key, sender);
    }
}

void Contracts::take(Instant now, Payment const& payment, std::shared_ptr<Counterpart> const& sender) {
    auto const found =
        std::ranges::find(sales_, payment.contract, [](HeldSale const& held) { return held.sale->id(); });
    if (found != sales_.end()) {
        found->sale->payment_arrived(now, payment, sender);
    }
}

void Contracts::take(Instant now, Receipt const& receipt) {
    if (auto const found = std::ranges::find(purchases_, receipt.contract, &Purchase::id); found != purchases_.end()) {
        (*found)->receipt_arrived(now);
    }
}

void Contracts::take(Instant now, Commitment const& commitment, std::shared_ptr<Counterpart> const& sender) {
    for (auto& [supplying, hold] : late_lots_) {
        if (supplying->is_named_in(commitment) && supplying->goods().bytes() <= treasury_.sold.room_for(sender->name)) {
            hold = treasury_.sold.hold(sender->name, supplying->goods().bytes());
            supplying->committed(now, commitment, sender);
        }
    }
}

void Contracts::expect_late_contract(std::shared_ptr<Supplying> supplying) {
    constexpr std::size_t most_late_lots = 64;
    if (late_lots_.size() < most_late_lots) {
        late_lots_.push_back({std::move(supplying)});
    }
}

void Contracts::resume_with(Instant now, Counterpart const& newcomer) const {
    for (auto const& purchase : purchases_) {
        if (purchase->counterpart().link == nullptr) {
            purchase->recommit_to(now, newcomer);
        }
    }
    for (auto const& held : sales_) {
        if (held.sale->counterpart().link == nullptr) {
            held.sale->reveal_to(newcomer);
        }
    }
}

void Contracts::reserve_pieces(Round& round) const {
    auto const reserve = [&](auto const& settlement) {
        if (settlement.incoming()) {
            round.take(settlement.incoming()->manifest);
            if (settlement.is_halted()) {
                round.note(WaitReason::internal_error);
            } else if (settlement.is_disputed()) {
                round.note(WaitReason::pieces_in_dispute);
            }
        }
    };
    std::ranges::for_each(purchases_, [&](auto const& purchase) { reserve(*purchase); });
    std::ranges::for_each(sales_, [&](HeldSale const& held) { reserve(*held.sale); });
}

Credits Contracts::committed() const {
    Credits sum{};
    for (auto const& purchase : purchases_) {
        auto const& contract = purchase->contract();
        if (contract.kind() == TradeKind::buy && !purchase->has_right_key() && !purchase->is_over()) {
            sum += contract.price;
        }
    }
    return sum;
}

std::size_t Contracts::keys_owed_by(std::string const& peer_name) const {
    return std::ranges::count_if(purchases_, [&](auto const& purchase) {
        return !purchase->has_right_key() && purchase->counterpart().name == peer_name;
    });
}

std::size_t Contracts::payments_owed_by(std::string const& peer_name) const {
    return std::ranges::count_if(sales_, [&](HeldSale const& held) {
        return !held.sale->is_paid() && held.sale->counterpart().name == peer_name;
    });
}

Credits Contracts::staked_on(SetupId const& collateral) const {
    Credits sum{};
    for (auto const& purchase : purchases_) {
        if (purchase->contract().setup == collateral && !purchase->has_right_key()) {
            sum += purchase->contract().price;
        }
    }
    for (auto const& held : sales_) {
        if (held.sale->contract().setup == collateral && !held.sale->is_paid()) {
            sum += held.sale->contract().price;
        }
    }
    return sum;
}

bool Contracts::is_receiving() const {
    auto const brings_pieces = [](auto const& settlement) {
        return settlement->incoming() && !settlement->is_disputed() && !settlement->is_halted();
    };
    return std::ranges::any_of(purchases_, brings_pieces) ||
           std::ranges::any_of(sales_, brings_pieces, &HeldSale::sale);
}

bool Contracts::is_settling_with(Counterpart const& peer) const {
    auto const is_theirs = [&](auto const& settlement) {
        return &settlement->counterpart() == &peer && !settlement->is_halted();
    };
    return std::ranges::any_of(purchases_, is_theirs) || std::ranges::any_of(sales_, is_theirs, &HeldSale::sale);
}

void Contracts::list_disputes(std::vector<DisputeStatus>& disputes) const {
    using Stage = DisputeStatus::Stage;
    for (auto const& purchase : purchases_) {
        if (purchase->is_disputed()) {
            auto const& record = purchase->record();
            bool const complains = purchase->is_complaining();
            disputes.push_back({purchase->id(), purchase->contract().setup, record.memo, false,
                                purchase->contract().price, record.goods->manifest.bytes(),
                                complains ? Stage::complaining : Stage::awaiting_key,
                                purchase->contract().deadline + (complains ? record.windows.complaint : Duration())});
        }
    }
    for (auto const& [sale, hold] : sales_) {
        if (sale->is_disputed()) {
            bool const stands = sale->claim_stands();
            disputes.push_back({sale->id(), sale->contract().setup, sale->record().memo, true, sale->contract().price,
                                sale->record().goods.bytes(), stands ? Stage::awaiting_award : Stage::claiming,
                                stands ? sale->award_due() : sale->contract().deadline});
        }
    }
}

} // namespace quid::p2p
