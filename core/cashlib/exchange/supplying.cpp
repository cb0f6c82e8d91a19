#include "quid/cashlib/exchange/supplying.hpp"

namespace quid {
namespace {

/// Well within the buyer's patience, so that a seller at its caps is never taken for silent.
constexpr Duration longest_queueing = reply_patience / 10;

/// The contract that the seller would have written, from what it sent and received itself.
bool is_as_delivered(SaleRecord const& sale, VerifyingKey const& seller_key, Credits price) {
    auto const& contract = sale.agreement.value.contract;
    return contract ==
           Contract{sale.setup.facts.id,
                    seller_key,
                    price,
                    contract.deadline,
                    sale.goods.summary(),
                    sale.return_goods ? std::optional(sale.return_goods->manifest.summary()) : std::nullopt};
}

} // namespace

SetupCheck::SetupCheck(Services const& services, TorrentId const& torrent, std::shared_ptr<Counterpart> counterpart,
                       EncodedSetup setup, TicketBookId const& book_id, TicketBook book)
    : Exchange(services, torrent, std::move(counterpart)), setup_{std::move(setup), book_id}, book_(std::move(book)) {}

void SetupCheck::step(Instant /*now*/) {
    services_.jobs.run(
        Lane::proofs,
        [&funds = services_.funds, setup = setup_, book = book_] {
            return funds.check_setup(setup.encoded, setup.book, book);
        },
        await([this](Instant now, Result<SetupFacts> const& facts) {
            end();
            if (facts) {
                setup_.facts = *facts;
                passed_ = true;
            } else {
                services_.observer.failed_with(now, torrent_, *counterpart_,
                                               accusing("its coins are not valid", facts.error()));
            }
        }));
}

Supplying::Supplying(Services const& services, std::shared_ptr<Counterpart> counterpart, Order const& order, Memo memo,
                     LotContents goods, std::shared_ptr<SetupCheck> check, std::shared_ptr<Surplus> signed_total,
                     Instant now)
    : Exchange(services, memo.torrent, std::move(counterpart)), id_(order.id), memo_(std::move(memo)),
      goods_(std::move(goods)), rate_(order.rate), price_(order.price), check_(std::move(check)),
      signed_total_(std::move(signed_total)), due_(now + longest_queueing) {}

void Supplying::step(Instant now) {
    switch (stage_) {
    case Stage::queued:
        if (now >= due_) {
            refuse(now, RefusalReason::busy);
        }
        break;
    case Stage::preparing:
        is_barter() && !spool_ ? reserve_spool() : move_lots(now);
        break;
    case Stage::travelling:
        if (!sent_ || (is_barter() && !received_)) {
            // The link times a transfer; this times only the wait that follows.
            due_ = now + reply_patience;
        } else if (agreement_) {
            store_contract(now);
        } else if (now >= due_) {
            if (counterpart_->link != nullptr) {
                timed_out(now, "it took a lot and signed no contract");
            }
            abandon(now);
        }
        break;
    case Stage::failed:
        if (spool_) {
            services_.warehouse.release(*spool_);
        }
        end();
        break;
    case Stage::storing:
    case Stage::contracted:
        break;
    }
}

void Supplying::accept(Instant now, LotContents in_return) {
    if (is_barter()) {
        return_goods_ = std::move(in_return);
        goods_.pieces.resize(return_goods_.pieces.size());
        price_ = cost_of(goods_.bytes(), rate_);
    }
    stage_ = Stage::preparing;
    advance(now);
}

void Supplying::reserve_spool() {
    services_.warehouse.reserve(return_goods_.bytes(), await([this](Instant now, Result<SpoolId> const& spool) {
                                    if (spool) {
                                        spool_ = *spool;
                                    } else {
                                        tell_of_error(now, "make room for a barter", spool.error());
                                        refuse(now, RefusalReason::nothing_wanted);
                                    }
                                }));
}

void Supplying::move_lots(Instant now) {
    auto const keep_in = [this](std::optional<Manifest>& place) {
        return meanwhile([this, &place](Instant then, Result<Manifest> manifest) {
            if (manifest) {
                place = std::move(*manifest);
                due_ = then + reply_patience;
            } else {
                tell_of_error(then, "move the pieces of an order", manifest.error());
                refuse(then, RefusalReason::busy);
            }
        });
    };
    stage_ = Stage::travelling;
    keys_ = services_.notary.fresh_seller_keys();
    counterpart_->send(Acceptance{id_, keys_.verifying, now, return_goods_.indices()});
    counterpart_->link->send_lot({id_, false}, goods_, keys_.cipher, keep_in(sent_));
    if (is_barter()) {
        counterpart_->link->receive_lot({id_, true}, return_goods_, *spool_, keep_in(received_));
    }
}

void Supplying::committed(Instant now, Commitment const& commitment, std::shared_ptr<Counterpart> sender) {
    counterpart_ = std::move(sender);
    if (agreement_ || !sent_) {
        caught(now, "it signed for a lot that it cannot have");
        abandon(now);
        return;
    }
    agreement_ = commitment.agreement;
    advance(now);
}

bool Supplying::outlast_connection(Instant now) {
    if (stage_ != Stage::travelling || is_barter() || !sent_) {
        abandon(now);
        return false;
    }
    due_ = now + contract_patience(check_->passed()->facts.windows);
    return true;
}

void Supplying::store_contract(Instant now) {
    auto const& setup = *check_->passed();
    if (!is_fair_deadline(agreement_->value.contract.deadline, now, setup.facts.windows)) {
        timed_out(now, "its contract's deadline is too near or too far");
        abandon(now);
        return;
    }
    SaleRecord draft{memo_, setup, *agreement_, keys_.signing, keys_.cipher, std::move(*sent_)};
    if (is_barter()) {
        draft.return_goods = ReceivedLot{*spool_, std::move(*received_)};
    }
    auto check_and_store = [&services = services_, record = std::move(draft), key = keys_.verifying, price = price_,
                            total = signed_total_,
                            own = is_barter() ? Surplus() : surplus()]() mutable -> Result<SaleRecord> {
        if (!is_as_delivered(record, key, price)) {
            return blame("the contract is not for what was sent");
        }
        QUID_CHECK(or_blame(services.notary.check(record.agreement, record.setup.facts)));
        // The order may have counted on the remainder of one that was then cancelled.
        if ((*total + own).is_debt()) {
            return blame("its contracts do not cover what it takes");
        }
        services.journal.save(record.agreement.value.contract.id(), record, std::nullopt);
        *total = *total + own;
        return std::move(record);
    };
    stage_ = Stage::storing;
    services_.jobs.run(Lane::store, std::move(check_and_store), await([this](Instant then, Result<SaleRecord> stored) {
                           if (stored) {
                               stage_ = Stage::contracted;
                               end();
                               services_.observer.contracted(then, std::move(*stored), counterpart_);
                               return;
                           }
                           stage_ = Stage::failed;
                           if (stored.error().kind == ErrorKind::peer_fault) {
                               return caught(then, stored.error().message);
                           }
                           tell_of_error(then, "store a contract", stored.error());
                           if (counterpart_->link != nullptr) {
                               counterpart_->link->drop("a contract could not be stored");
                           }
                       }));
}

void Supplying::refuse(Instant now, RefusalReason reason) {
    if (stage_ < Stage::storing) {
        counterpart_->send(Refusal{id_, reason});
        abandon(now);
    }
}

void Supplying::abandon(Instant now) {
    if (stage_ >= Stage::storing) {
        return;
    }
    stage_ = Stage::failed;
    if (counterpart_->link != nullptr) {
        counterpart_->link->stop_sending({id_, false});
        counterpart_->link->stop_receiving({id_, true});
    }
    take_news(now);
}

} // namespace quid
