#include "quid/cashlib/exchange/purchase.hpp"

namespace quid {

Purchase::Purchase(Services const& services, PurchaseRecord record, std::shared_ptr<Counterpart> counterpart,
                   Instant now)
    : Settlement(services, record.memo, record.agreement.value.contract, std::move(counterpart)),
      record_(std::move(record)), key_due_(now + contract_patience(record_.windows)) {}

void Purchase::recommit_to(Instant now, Counterpart const& peer) const {
    if (!has_right_key() && contract().kind() == TradeKind::buy &&
        is_fair_deadline(contract().deadline, now + record_.windows.claim / 8, record_.windows)) {
        peer.send(Commitment{record_.agreement});
    }
}

void Purchase::key_revealed(Instant now, StreamKey const& key, std::shared_ptr<Counterpart> sender) {
    if (has_right_key() || right_key_) {
        payee_ = std::move(sender);
    } else if (!offered_) {
        offered_ = OfferedKey{key, std::move(sender)};
    }
    retry_now();
    advance(now);
}

void Purchase::receipt_arrived(Instant now) {
    receipt_ = has_right_key();
    take_news(now);
}

void Purchase::step(Instant now) {
    if (has_right_key()) {
        payee_ ? pay(now) : wrap_up(now);
    } else if (right_key_) {
        keep_key(now);
    } else if (claim_is_void_) {
        finish(std::nullopt);
    } else if (wrong_piece_) {
        complain();
    } else if (offered_) {
        inspect_goods();
    } else {
        watch_seller(now);
    }
}

void Purchase::inspect_goods() {
    using Finding = Result<std::optional<PieceEvidence>>;
    services_.warehouse.inspect(*record_.goods, offered_->key, await([this](Instant now, Finding wrong_piece) {
        if (!wrong_piece && wrong_piece.error().is_transient()) {
            retry_later(now);
            return;
        }
        auto const [key, sender] = *std::exchange(offered_, std::nullopt);
        if (wrong_piece && !*wrong_piece) {
            right_key_ = key;
            payee_ = sender;
            return;
        }
        disputed_ = true;
        if (!sender) {
            claim_is_wrong_ = true;
            wrong_piece_ = wrong_piece ? std::make_shared<PieceEvidence const>(std::move(**wrong_piece)) : nullptr;
        } else if (wrong_piece) {
            // Only the key of a claim can be complained of, and the seller may yet claim with another.
            services_.observer.offended(now, *sender, Offence::cheating, "its lot does not decrypt to the torrent");
        }
    }));
}

void Purchase::keep_key(Instant now) {
    auto const& goods = record_.goods->manifest;
    auto const tally = record_.return_key
                           ? Tally{.bartered_in_bytes = goods.bytes(), .bartered_out_bytes = record_.return_bytes}
                           : Tally{.bought_bytes = goods.bytes(), .spent = contract().price};
    auto with_key = record_;
    with_key.goods->key = right_key_;
    save(std::move(with_key), outcome(now, tally, goods.indices()), [this] { record_.goods->key = right_key_; });
}

void Purchase::pay(Instant now) {
    auto const payee = std::exchange(payee_, nullptr);
    if (record_.return_key) {
        payee->send(Payment{id(), *record_.return_key});
        wrap_up(now);
        return;
    }
    services_.jobs.run(
        Lane::store, [&funds = services_.funds, now, setup = contract().setup] { return funds.spend(now, setup); },
        await([this, payee](Instant then, Result<Endorsements> endorsements) {
            if (endorsements) {
                payee->send(Payment{id(), std::move(*endorsements)});
            } else if (endorsements.error().is_transient()) {
                payee_ = payee;
                retry_later(then);
            }
        }));
}

void Purchase::wrap_up(Instant now) {
    if (record_.goods && !deliver(now)) {
        return;
    }
    // Until the deadline, a seller that missed the payment can ask again, which spares it a dispute.
    if (receipt_ || now > contract().deadline) {
        finish(std::nullopt);
    } else if (record_.goods) {
        auto without_goods = record_;
        without_goods.goods.reset();
        save(std::move(without_goods), std::nullopt, [this] {
            services_.warehouse.release(record_.goods->spool);
            record_.goods.reset();
        });
    }
}

void Purchase::watch_seller(Instant now) {
    if (!disputed_) {
        if (counterpart_->link != nullptr) {
            if (now < key_due_) {
                return;
            }
            report(now, Offence::silence, "it withheld the key of a lot");
        }
        disputed_ = true;
        services_.observer.changed(torrent_);
    }
    if (now >= next_look_at_feed_) {
        next_look_at_feed_ = now + std::min<Duration>(std::chrono::seconds(5), record_.windows.complaint / 16);
        services_.jobs.run(
            Lane::store, [&funds = services_.funds, id = id()] { return Result<ClaimNews>(funds.claim_news(id)); },
            await_success([this](Instant then, Result<ClaimNews> const& news) { act_on(then, *news); }));
    }
}

void Purchase::act_on(Instant now, ClaimNews const& news) {
    if (offered_) {
        return;
    }
    if (!news.state) {
        if (news.as_of > contract().deadline) {
            finish(std::nullopt);
        }
    } else if (news.state == ClaimState::voided) {
        claim_is_void_ = true;
    } else if (!claim_is_wrong_) {
        fetch_key();
    } else if (news.state != ClaimState::open) {
        // We missed the complaint window, or lost the ciphertext to a power cut.
        finish(outcome(now, {.spent = record_.return_key ? Credits{} : contract().price}));
    }
}

void Purchase::fetch_key() {
    ask_arbiter([key = record_.signing_key, id = id()] { return sign(key, FetchKey{id}); },
                [this](Instant now, Result<DisputeAnswer> const& answer) {
                    if (answer && std::holds_alternative<StreamKey>(*answer)) {
                        offered_ = OfferedKey{std::get<StreamKey>(*answer), nullptr};
                    } else {
                        retry_later(now);
                    }
                });
}

void Purchase::complain() {
    ask_arbiter(
        [key = record_.signing_key, id = id(), piece = wrong_piece_] { return sign(key, Complaint{id, *piece}); },
        [this](Instant, Result<DisputeAnswer> const& answer) {
            wrong_piece_.reset();
            claim_is_void_ = answer && std::holds_alternative<ClaimVoided>(*answer);
        });
}

} // namespace quid
