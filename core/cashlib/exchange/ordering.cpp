#include "quid/cashlib/exchange/ordering.hpp"

namespace quid {

Ordering::Ordering(Services const& services, std::shared_ptr<Counterpart> counterpart, OrderPlan plan,
                   std::shared_ptr<Promise> promise, Instant now)
    : Exchange(services, plan.memo.torrent, std::move(counterpart)), plan_(std::move(plan)),
      promise_(std::move(promise)), started_(now) {}

void Ordering::step(Instant now) {
    if (stage_ == Stage::failed) {
        clean_up();
    } else if (!spool_) {
        reserve_spool();
    } else if (stage_ == Stage::placed && now >= answer_due_) {
        timed_out(now, "it did not answer an order");
        withdraw(now);
    }
}

void Ordering::reserve_spool() {
    services_.warehouse.reserve(plan_.goods.bytes(), await([this](Instant now, Result<SpoolId> const& spool) {
                                    if (spool) {
                                        spool_ = *spool;
                                    } else {
                                        fail_on_disk(now, "make room for an order", spool.error());
                                    }
                                }));
}

bool Ordering::can_place() const {
    return stage_ == Stage::preparing && spool_ && promise_->setup();
}

void Ordering::place(Instant now) {
    stage_ = Stage::placed;
    was_placed_ = true;
    answer_due_ = now + reply_patience;
    counterpart_->send(Order{plan_.id, plan_.goods.indices(), plan_.rate, plan_.price,
                             is_barter() ? std::nullopt : std::optional(promise_->funding())});
}

void Ordering::accepted(Instant now, Acceptance const& acceptance, LotContents const& return_goods) {
    auto const returned = return_goods.pieces.size();
    bool const is_well_formed = is_barter() ? returned > 0 && returned <= plan_.goods.pieces.size() : returned == 0;
    if (stage_ != Stage::placed || !is_well_formed) {
        caught(now, "it accepted an order that was not made");
        withdraw(now);
        return;
    }
    if (std::chrono::abs(acceptance.seller_clock - now) > allowed_skew(promise_->setup()->facts.windows)) {
        timed_out(now, "its clock and ours differ too much");
        withdraw(now);
        return;
    }
    if (is_barter()) {
        plan_.goods.pieces.resize(returned);
        plan_.price = cost_of(plan_.goods.bytes(), plan_.rate);
    }
    seller_key_ = acceptance.seller_key;
    stage_ = Stage::travelling;
    move_lots(return_goods);
}

void Ordering::move_lots(LotContents const& return_goods) {
    auto const keep_in = [this](std::optional<Manifest>& place) {
        return meanwhile([this, &place](Instant now, Result<Manifest> manifest) {
            if (manifest) {
                place = std::move(*manifest);
            } else {
                fail_on_disk(now, "move the pieces of an order", manifest.error());
            }
        });
    };
    counterpart_->link->receive_lot({plan_.id, false}, plan_.goods, *spool_, keep_in(received_));
    if (is_barter()) {
        return_key_ = services_.notary.fresh_cipher_key();
        counterpart_->link->send_lot({plan_.id, true}, return_goods, *return_key_, keep_in(sent_));
    }
}

void Ordering::refused(Instant now, RefusalReason reason) {
    refusal_ = reason;
    withdraw(now);
}

bool Ordering::can_sign() const {
    return stage_ == Stage::travelling && received_ && (!is_barter() || sent_);
}

void Ordering::sign(Instant now) {
    auto const& setup = promise_->setup();
    Contract const terms{setup->facts.id, seller_key_, plan_.price, now + setup->facts.windows.claim};
    PurchaseRecord draft{plan_.memo,
                         {},
                         setup->facts.windows,
                         setup->signing_key,
                         ReceivedLot{*spool_, std::move(*received_)},
                         return_key_,
                         sent_ ? sent_->bytes() : 0};
    auto sign_and_store = [&services = services_, setup, contract = Contract(terms), record = std::move(draft),
                           sent = std::move(sent_)]() mutable -> Result<PurchaseRecord> {
        contract.goods = record.goods->manifest.summary();
        if (sent) {
            contract.return_goods = sent->summary();
        }
        auto const id = contract.id();
        record.agreement = services.notary.agree_to(contract, *setup, record.return_key);
        QUID_CHECK(services.funds.bind_contract(contract.setup, id, contract.deadline));
        services.journal.save(id, record, std::nullopt);
        return std::move(record);
    };
    stage_ = Stage::signing;
    services_.jobs.run(Lane::store, std::move(sign_and_store),
                       await([this](Instant then, Result<PurchaseRecord> stored) {
                           if (!stored) {
                               // Later orders may count on this one's remainder, so the session cannot go on.
                               if (counterpart_->link != nullptr) {
                                   counterpart_->link->drop("a contract could not be stored");
                               }
                               fail_on_disk(then, "store a contract", stored.error());
                           } else if (stage_ == Stage::failed) {
                               unsent_contract_ = stored->agreement.value.contract.id();
                           } else {
                               stage_ = Stage::contracted;
                               end();
                               counterpart_->send(Commitment{stored->agreement});
                               services_.observer.contracted(then, std::move(*stored), counterpart_);
                               if (!is_barter()) {
                                   promise_->close(then);
                               }
                           }
                       }));
}

void Ordering::fail_on_disk(Instant now, std::string_view task, Error const& error) {
    tell_of_error(now, task, error);
    disk_failed_ = true;
    withdraw(now);
}

void Ordering::withdraw(Instant now) {
    if (stage_ == Stage::contracted || stage_ == Stage::failed) {
        return;
    }
    stage_ = Stage::failed;
    if (was_placed_ && counterpart_->link != nullptr) {
        counterpart_->link->stop_receiving({plan_.id, false});
        counterpart_->link->stop_sending({plan_.id, true});
        counterpart_->send(Cancellation{plan_.id});
    }
    if (!is_barter()) {
        promise_->close(now);
    }
    take_news(now);
}

void Ordering::clean_up() {
    if (unsent_contract_) {
        auto erase = [&journal = services_.journal, id = *unsent_contract_] {
            journal.erase(id, std::nullopt);
            return Result<>();
        };
        services_.jobs.run(
            Lane::store, erase,
            await_success("erase an unsent contract", [this](Instant, Result<> const&) { unsent_contract_.reset(); }));
        return;
    }
    if (spool_) {
        services_.warehouse.release(*spool_);
    }
    end();
}

} // namespace quid
