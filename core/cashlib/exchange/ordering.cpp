#include "quid/cashlib/exchange/ordering.hpp"

namespace quid {

Ordering::Ordering(Services const& services, std::shared_ptr<Counterpart> counterpart, OrderPlan plan,
                   std::shared_ptr<Promise> promise, Instant now)
    : Exchange(services, plan.memo.torrent, std::move(counterpart)), plan_(std::move(plan)),
      promise_(std::move(promise)), started_(now) {}

void Ordering::step(Instant now) {
    if (stage_ == Stage::failed) {
        if (spool_) {
            services_.warehouse.release(*spool_);
        }
        end();
    } else if (!spool_) {
        reserve_spool();
    } else if (stage_ == Stage::travelling && (offer_ || !received_ || (is_barter() && !sent_))) {
        // The link times a transfer; this times only the wait that follows.
        answer_due_ = now + reply_patience;
    } else if (was_placed_ && now >= answer_due_) {
        timed_out("it left an order unanswered");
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
    auto const& windows = promise_->setup()->facts.windows;
    if (!is_fair_deadline(acceptance.arbiter_time + windows.claim, services_.clocks.arbiter(now).value(), windows)) {
        return cancel_mismatch(now, "it reckons the arbiter's time differently");
    }
    if (is_barter()) {
        plan_.goods.pieces.resize(returned);
        plan_.price = std::min(cost_of(plan_.goods.bytes(), plan_.rate), promise_->amount());
    }
    answer_due_ = now + reply_patience;
    stage_ = Stage::travelling;
    move_lots(return_goods);
}

void Ordering::move_lots(LotContents const& return_goods) {
    auto const keep_in = [this](std::optional<Manifest>& place) {
        return meanwhile([this, &place](Instant now, Result<Manifest> manifest) {
            if (manifest) {
                place = std::move(*manifest);
                answer_due_ = now + reply_patience;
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

void Ordering::offered(Instant now, Signed<Contract> const& offer) {
    if (stage_ != Stage::travelling || offer_) {
        caught(now, "it made an offer for a lot that it did not send");
        return withdraw(now);
    }
    offer_ = offer;
}

void Ordering::refused(Instant now, RefusalReason reason) {
    refusal_ = reason;
    withdraw(now);
}

bool Ordering::can_sign() const {
    return stage_ == Stage::travelling && offer_ && received_ && (!is_barter() || sent_);
}

void Ordering::sign(Instant now) {
    auto const& setup = promise_->setup();
    auto const& terms = offer_->value.terms;
    if (!is_fair_deadline(terms.deadline, services_.clocks.arbiter(now).value(), setup->facts.windows)) {
        return cancel_mismatch(now, "its deadline is too near or too far");
    }
    if (terms != ContractTerms{setup->facts.id, terms.seller_key, plan_.price, terms.deadline, received_->summary(),
                               sent_ ? std::optional(sent_->summary()) : std::nullopt}) {
        return cancel_mismatch(now, "its offer is not for the pieces that arrived, at our price");
    }
    if (!services_.clocks.pass_day) {
        return cancel_mismatch(now, "our pass has run out");
    }
    PurchaseRecord draft{
        plan_.memo,         {counterpart_->member, services_.clocks.pass_day}, {},          setup->facts.windows,
        setup->signing_key, ReceivedLot{*spool_, std::move(*received_)},       return_key_, sent_ ? sent_->bytes() : 0};
    draft.rate = is_barter() ? std::nullopt : std::optional(plan_.rate);
    draft.is_wage = plan_.is_wage;
    auto sign_and_store = [&services = services_, setup, offer = *offer_,
                           record = std::move(draft)]() mutable -> Result<PurchaseRecord> {
        QUID_CHECK(or_blame(services.notary.check(offer, setup->facts)));
        auto const id = offer.value.id();
        record.papers = ClaimPapers{setup->encoded, offer, services.notary.commit(id, *setup, record.return_key)};
        QUID_CHECK(services.funds.bind_contract(setup->facts.id, id, offer.value.terms.deadline));
        services.journal.save(id, record, std::nullopt);
        return std::move(record);
    };
    stage_ = Stage::signing;
    services_.jobs.run(Lane::store, std::move(sign_and_store),
                       await(std::bind_front(&Ordering::signed_and_stored, this)));
}

// If the connection has gone meanwhile, the Purchase takes the contract to the arbiter.
void Ordering::signed_and_stored(Instant now, Result<PurchaseRecord> stored) {
    if (!stored) {
        stage_ = Stage::travelling;
        if (stored.error().kind != ErrorKind::peer_fault) {
            return fail_on_disk(now, "store a contract", stored.error());
        }
        caught(now, stored.error().message);
        return withdraw(now);
    }
    stage_ = Stage::contracted;
    end();
    counterpart_->send(std::get<ClaimPapers>(stored->papers).commitment);
    services_.observer.contracted(now, std::move(*stored), counterpart_);
    if (!is_barter()) {
        promise_->close(now);
    }
}

void Ordering::cancel_mismatch(Instant now, std::string_view why) {
    tell(now, Gravity::notable,
         fmt::format("Quid cancelled an order with {}, at no cost: {}.", counterpart_->described_as("seller"), why));
    was_mismatched_ = true;
    withdraw(now);
}

void Ordering::fail_on_disk(Instant now, std::string_view task, Error const& error) {
    tell_of_error(now, task, error);
    disk_failed_ = true;
    withdraw(now);
}

void Ordering::withdraw(Instant now) {
    if (stage_ >= Stage::signing) {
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

} // namespace quid
