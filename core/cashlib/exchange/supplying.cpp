#include "quid/cashlib/exchange/supplying.hpp"

namespace quid {
namespace {

/// Well within the buyer's patience, so that a seller at its caps is never taken for silent.
constexpr Duration longest_queueing = reply_patience / 10;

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
                     LotContents goods, std::shared_ptr<SetupCheck> check, Instant now)
    : Exchange(services, memo.torrent, std::move(counterpart)), id_(order.id), memo_(std::move(memo)),
      goods_(std::move(goods)), rate_(order.rate), price_(order.price), check_(std::move(check)),
      due_(now + longest_queueing) {}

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
    case Stage::offered:
        if (!counterpart_->open_offers.contains(*offered_)) {
            stage_ = Stage::taken;
            end();
        } else if (now >= due_) {
            abandon(now);
        }
        break;
    case Stage::failed:
        if (unsent_offer_) {
            return erase_unsent_offer();
        }
        if (spool_) {
            services_.warehouse.release(*spool_);
        }
        end();
        break;
    case Stage::travelling:
    case Stage::storing:
    case Stage::taken:
        break;
    }
}

void Supplying::accept(Instant now, LotContents in_return) {
    if (is_barter()) {
        return_goods_ = std::move(in_return);
        goods_.pieces.resize(return_goods_.pieces.size());
        price_ = std::min(cost_of(goods_.bytes(), rate_), check_->passed()->facts.value);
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
            } else {
                tell_of_error(then, "move the pieces of an order", manifest.error());
                refuse(then, manifest.error().is_verdict() ? RefusalReason::piece_withdrawn : RefusalReason::busy);
            }
        });
    };
    stage_ = Stage::travelling;
    keys_ = services_.notary.fresh_seller_keys();
    counterpart_->send(Acceptance{id_, services_.clocks.arbiter(now).value(), return_goods_.indices()});
    counterpart_->link->send_lot({id_, false}, goods_, keys_.cipher, keep_in(sent_));
    if (is_barter()) {
        counterpart_->link->receive_lot({id_, true}, return_goods_, *spool_, keep_in(received_));
    }
}

void Supplying::offer(Instant now) {
    if (!services_.clocks.pass_day) {
        return refuse(now, RefusalReason::busy);
    }
    if (surplus().is_debt()) {
        counterpart_->remainder = counterpart_->remainder + surplus();
    }
    auto const& setup = *check_->passed();
    SaleRecord draft{memo_,        {counterpart_->member, services_.clocks.pass_day},
                     setup,        {},
                     std::nullopt, keys_.signing,
                     keys_.cipher, std::move(*sent_)};
    if (is_barter()) {
        draft.return_goods = ReceivedLot{*spool_, std::move(*received_)};
    }
    draft.is_free = is_free();
    ContractTerms const known{setup.facts.id, keys_.verifying, price_,
                              services_.clocks.arbiter(now).value() + setup.facts.windows.claim};
    auto sign_and_store = [&services = services_, record = std::move(draft), terms = ContractTerms(known),
                           keys = keys_]() mutable -> Result<SaleRecord> {
        terms.goods = record.goods.summary();
        if (record.return_goods) {
            terms.return_goods = record.return_goods->manifest.summary();
        }
        record.contract = services.notary.offer(terms, keys, record.setup.facts);
        services.journal.save(record.id(), record, std::nullopt);
        return std::move(record);
    };
    stage_ = Stage::storing;
    services_.jobs.run(Lane::store, std::move(sign_and_store), await(std::bind_front(&Supplying::offer_stored, this)));
}

void Supplying::offer_stored(Instant now, Result<SaleRecord> stored) {
    if (!stored) {
        tell_of_error(now, "store an offer", stored.error());
        return refuse(now, RefusalReason::busy);
    }
    if (stage_ == Stage::failed) {
        unsent_offer_ = stored->id();
        return;
    }
    stage_ = Stage::offered;
    due_ = now + (is_barter() ? signature_patience : reply_patience);
    spool_.reset();
    offered_ = stored->id();
    counterpart_->open_offers[*offered_] = surplus().is_debt() ? Surplus() : surplus();
    counterpart_->send(Offer{id_, std::get<Signed<Contract>>(stored->contract)});
    services_.observer.contracted(now, std::move(*stored), counterpart_);
}

void Supplying::erase_unsent_offer() {
    auto erase = [&journal = services_.journal, id = *unsent_offer_] {
        journal.erase(id, std::nullopt);
        return Result<>();
    };
    services_.jobs.run(Lane::store, erase, await_success("erase an unsent offer", [this](Instant, Result<> const&) {
                           unsent_offer_.reset();
                       }));
}

void Supplying::refuse(Instant now, RefusalReason reason) {
    if (stage_ < Stage::offered) {
        counterpart_->send(Refusal{id_, reason});
        abandon(now);
    }
}

void Supplying::abandon(Instant now) {
    if (stage_ > Stage::offered) {
        return;
    }
    if (offered_ && counterpart_->open_offers.erase(*offered_) == 0) {
        stage_ = Stage::taken;
        return end();
    }
    stage_ = Stage::failed;
    if (counterpart_->link != nullptr) {
        counterpart_->link->stop_sending({id_, false});
        counterpart_->link->stop_receiving({id_, true});
    }
    take_news(now);
}

} // namespace quid
