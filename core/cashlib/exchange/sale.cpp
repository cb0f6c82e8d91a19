#include "quid/cashlib/exchange/sale.hpp"

namespace quid {

Sale::Sale(Services const& services, SaleRecord record, std::shared_ptr<Counterpart> counterpart, Instant now)
    : Settlement(services, record.memo, record.agreement.value.contract, std::move(counterpart)),
      record_(std::move(record)),
      // After a restart too the buyer gets a moment to come back, but never at the cost of the claim.
      payment_due_(std::min(now + contract_patience(record_.setup.facts.windows),
                            contract().deadline - record_.setup.facts.windows.claim / 3)) {}

void Sale::reveal_to(Counterpart const& peer) const {
    if (!is_paid()) {
        peer.send(Reveal{id(), record_.key});
    }
}

void Sale::payment_arrived(Instant now, Payment const& payment, std::shared_ptr<Counterpart> sender) {
    if (std::holds_alternative<StreamKey>(payment.value) != record_.return_goods.has_value()) {
        services_.observer.offended(now, *sender, Offence::cheating, "its payment is of the wrong kind");
    } else if (!offer_ && !right_key_ && !is_paid()) {
        std::visit([&](auto const& value) { offer_ = Offer{value, std::move(sender)}; }, payment.value);
        retry_now();
        advance(now);
    }
}

void Sale::step(Instant now) {
    if (banked_) {
        finish(outcome(now, {.sold_bytes = record_.goods.bytes(), .earned = contract().price}));
    } else if (is_paid()) {
        if (deliver(now)) {
            finish(std::nullopt);
        }
    } else if (right_key_) {
        keep_key(now);
    } else if (offer_) {
        std::holds_alternative<StreamKey>(offer_->value) ? inspect_return_goods() : bank_coins(now);
    } else if (lost_) {
        finish(std::nullopt);
    } else {
        watch_buyer(now);
    }
}

void Sale::bank_coins(Instant now) {
    using Coins = std::variant<Endorsements, Releases>;
    auto const* const endorsements = std::get_if<Endorsements>(&offer_->value);
    services_.jobs.run(
        Lane::store,
        [&funds = services_.funds, now, setup = record_.setup, memo = record_.memo,
         coins = endorsements != nullptr ? Coins(*endorsements) : Coins(std::get<Releases>(offer_->value))] {
            return funds.receive(now, setup.encoded, setup.book, coins, memo);
        },
        await([this](Instant then, Result<> const& received) {
            banked_ = conclude_offer(then, received);
            if (banked_ && payer_) {
                payer_->send(Receipt{id()});
            }
        }));
}

void Sale::inspect_return_goods() {
    auto const key = std::get<StreamKey>(offer_->value);
    using Finding = Result<std::optional<PieceEvidence>>;
    services_.warehouse.inspect(*record_.return_goods, key, await([this, key](Instant now, Finding wrong_piece) {
        if (!wrong_piece) {
            // With the ciphertext lost there is nothing to gain and nothing to show, and nobody is to blame.
            lost_ = !wrong_piece.error().is_transient();
            lost_ ? offer_.reset() : retry_later(now);
        } else if (!*wrong_piece) {
            conclude_offer(now, {});
            right_key_ = key;
        } else if (offer_->sender) {
            conclude_offer(now, fail("its lot does not decrypt to the torrent"));
        } else {
            offer_.reset();
            wrong_piece_ = std::make_shared<PieceEvidence const>(std::move(**wrong_piece));
        }
    }));
}

bool Sale::conclude_offer(Instant now, Result<> const& verdict) {
    if (!verdict && verdict.error().is_transient()) {
        retry_later(now);
        return false;
    }
    auto const sender = std::exchange(offer_, std::nullopt)->sender;
    if (verdict) {
        payer_ = sender;
    } else if (sender) {
        services_.observer.offended(now, *sender, Offence::cheating, "it paid wrongly: " + verdict.error().message);
        claiming_ = true;
    } else {
        lost_ = true;
    }
    return verdict.has_value();
}

void Sale::keep_key(Instant now) {
    auto const& received = record_.return_goods->manifest;
    Tally const tally{.bartered_in_bytes = received.bytes(), .bartered_out_bytes = record_.goods.bytes()};
    auto with_key = record_;
    with_key.return_goods->key = right_key_;
    save(std::move(with_key), outcome(now, tally, received.indices()), [this] {
        record_.return_goods->key = right_key_;
        if (payer_) {
            payer_->send(Receipt{id()});
        }
    });
}

void Sale::watch_buyer(Instant now) {
    if (!claiming_) {
        if (now < payment_due_) {
            return;
        }
        if (counterpart_->link != nullptr) {
            report(now, Offence::silence, "it took a key and did not pay");
        }
        claiming_ = true;
        services_.observer.changed(torrent_);
    }
    if (contract().price == Credits{}) {
        // There is no coin to claim. Until the deadline the buyer can still come back for its key.
        if (now > contract().deadline) {
            finish(std::nullopt);
        }
    } else if (!draw_) {
        open_claim();
    } else if (!draw_->empty()) {
        show_piece();
    } else if (now >= award_due()) {
        collect_award();
    }
}

void Sale::open_claim() {
    ask_arbiter([key = record_.signing_key,
                 claim = OpenClaim{record_.setup.encoded, record_.agreement, record_.key}] { return sign(key, claim); },
                [this](Instant, Result<DisputeAnswer> const& answer) { claim_answered(answer); });
}

void Sale::show_piece() {
    auto const position = draw_->back();
    // Whatever fails, starting over makes the arbiter say what it still wants, or that it is too late.
    draw_.reset();
    services_.warehouse.testify(
        torrent_, record_.goods, record_.key, position, await_success([this](Instant, Result<PieceEvidence> evidence) {
            ask_arbiter(
                [key = record_.signing_key, shown = ShowPiece{id(), std::move(*evidence)}] { return sign(key, shown); },
                [this](Instant, Result<DisputeAnswer> const& answer) { claim_answered(answer); });
        }));
}

void Sale::claim_answered(Result<DisputeAnswer> const& answer) {
    auto const* const progress = answer ? std::get_if<ClaimProgress>(&*answer) : nullptr;
    auto const is_in_lot = [&](std::uint32_t position) { return position < record_.goods.pieces.size(); };
    if (progress != nullptr && std::ranges::all_of(progress->missing, is_in_lot)) {
        draw_ = progress->missing;
    } else {
        lost_ = true;
    }
}

void Sale::collect_award() {
    auto request = [key = record_.signing_key, id = id(), piece = wrong_piece_] {
        return sign(key, CollectAward{id, piece ? std::optional(*piece) : std::nullopt});
    };
    ask_arbiter(request, [this](Instant, Result<DisputeAnswer> const& answer) {
        if (offer_) {
            return;
        }
        if (answer && std::holds_alternative<Releases>(*answer)) {
            offer_ = Offer{std::get<Releases>(*answer), nullptr};
        } else if (answer && std::holds_alternative<StreamKey>(*answer) && record_.return_goods && !wrong_piece_) {
            offer_ = Offer{std::get<StreamKey>(*answer), nullptr};
        } else {
            lost_ = true;
        }
    });
}

} // namespace quid
