#include "quid/cashlib/exchange/sale.hpp"

#include "quid/cashlib/exchange/supplying.hpp"

namespace quid {

Sale::Sale(Services const& services, SaleRecord record, std::shared_ptr<Counterpart> counterpart, Instant now)
    : Settlement(services, record.memo, record.id(), record.terms(), record.setup.facts.windows,
                 std::move(counterpart)),
      record_(std::move(record)), waiting_since_(now) {
    if (record_.return_goods && record_.return_goods->key) {
        enter(Delivering());
    } else {
        enter(record_.is_signed() ? State(AskingWallet()) : Offered());
    }
}

bool Sale::holds_pieces(Instant now) const {
    if (!record_.return_goods || is_in<GivingUp>() || is_banked()) {
        return false;
    }
    if (is_in<CheckingPayment>() || is_in<KeepingKey>() || is_in<Delivering>()) {
        return !is_delivered();
    }
    return now < waiting_since_ + (record_.is_signed() || claim_stands() ? longest_wait_for_key : signature_patience);
}

bool Sale::awaits_buyer() const {
    return is_in<CheckingCommitment>() || (is_in<AwaitingPayment>() && !is_buyer_late_) ||
           (!is_disputed() && (is_in<CheckingPayment>() || is_in<KeepingKey>()));
}

void Sale::commitment_arrived(Instant now, Commitment commitment) {
    if (!std::exchange(has_buyer_committed_, true) && is_in<Offered>()) {
        commitment_ = std::move(commitment);
        retry_now();
        advance(now);
    }
}

void Sale::payment_arrived(Instant now, Payment const& payment) {
    if (std::holds_alternative<StreamKey>(payment.value) != record_.return_goods.has_value()) {
        caught(now, "its payment is of the wrong kind");
    } else if (record_.is_signed() && !std::exchange(has_buyer_paid_, true)) {
        std::visit([&](auto const& value) { tendered_ = Tender{value, true}; }, payment.value);
        retry_now();
        advance(now);
    }
}

void Sale::step(Instant now) {
    for (auto before = std::variant_npos; before != state_.index() && !is_waiting();) {
        take_tender();
        before = state_.index();
        std::visit([&](auto& state) { act(now, state); }, state_);
    }
}

void Sale::take_tender() {
    auto const interrupt = [this]<class Now>(Now const& state) {
        if constexpr (std::constructible_from<Unpaid, Now>) {
            enter(CheckingPayment{*std::exchange(tendered_, std::nullopt), state});
        }
    };
    if (tendered_) {
        std::visit(interrupt, state_);
    }
}

void Sale::act(Instant now, Offered& /*state*/) {
    if (commitment_) {
        return enter(CheckingCommitment());
    }
    if (inquire_after_barter(now) ||
        (counterpart_->link != nullptr && now < waiting_since_ + contract_patience(windows_))) {
        return;
    }
    look_at_claims(now, [this](Instant then, ClaimNews const& news) {
        // Until the feed is past the offer's end, the buyer can still take it to the arbiter.
        if (!follow_feed(then, news) && news.as_of > offer_end(terms().deadline, windows_)) {
            enter(GivingUp());
        }
    });
}

void Sale::act(Instant now, CheckingCommitment& /*state*/) {
    // We may have slept. A key that leaves too late to be claimed for would be a gift.
    if (services_.clocks.arbiter(now) > terms().deadline - windows_.claim / 2) {
        commitment_.reset();
        return enter(Offered());
    }
    auto with_commitment = record_;
    with_commitment.commitment = commitment_;
    auto check_and_store = [&services = services_, id = id(), record = std::move(with_commitment)]() -> Result<> {
        auto const& [agreement, escrows] = *record.commitment;
        auto const& contract = std::get<Signed<Contract>>(record.contract).value;
        QUID_CHECK(or_blame(services.notary.check(agreement, contract, record.setup.facts)));
        QUID_CHECK(services.funds.check_escrows(record.setup.encoded, escrows));
        services.journal.save(id, record, std::nullopt);
        return {};
    };
    services_.jobs.run(Lane::store, std::move(check_and_store),
                       await(std::bind_front(&Sale::commitment_checked, this)));
}

void Sale::commitment_checked(Instant now, Result<> const& stored) {
    auto commitment = std::exchange(commitment_, std::nullopt);
    if (!stored) {
        // No key leaves. An honest buyer gets it from the arbiter, and the feed tells us.
        services_.observer.failed_with(now, torrent_, *counterpart_,
                                       accusing("its signed contract is not valid", stored.error()));
        return enter(Offered());
    }
    record_.commitment = std::move(commitment);
    if (auto const offer = counterpart_->open_offers.extract(id())) {
        counterpart_->remainder = counterpart_->remainder + offer.mapped();
    }
    waiting_since_ = now;
    if (services_.clocks.arbiter(now) <= terms().deadline - windows_.claim / 2) {
        counterpart_->send(Reveal{id(), record_.key});
    }
    enter(AwaitingPayment());
}

void Sale::act(Instant /*now*/, AskingWallet& /*state*/) {
    if (record_.return_goods) {
        return enter(AwaitingPayment());
    }
    services_.jobs.run(
        Lane::store,
        [&funds = services_.funds, book = record_.setup.book] { return Result<bool>(funds.was_paid(book)); },
        await([this](Instant, Result<bool> const& was_paid) {
            enter(was_paid.value_or(false) ? State(Banked()) : AwaitingPayment());
        }));
}

void Sale::act(Instant now, AwaitingPayment& /*state*/) {
    is_buyer_late_ = now >= waiting_since_ + signature_patience;
    if (is_time_to_claim(now) && record_.is_free) {
        enter(Banked());
    } else if (is_time_to_claim(now)) {
        services_.observer.let_down(*counterpart_);
        begin_claim(now);
    } else if (counterpart_->link == nullptr || now >= waiting_since_ + contract_patience(windows_)) {
        look_at_claims(now, [this](Instant then, ClaimNews const& news) { follow_feed(then, news); });
    }
}

void Sale::give_up(Instant now, std::string_view why) {
    tell(now, Gravity::warning, fmt::format("Pieces that were sent to {} stay unpaid, because {}.", buyer(), why));
    enter(GivingUp());
}

void Sale::act(Instant /*now*/, GivingUp& /*state*/) {
    finish(std::nullopt);
}

void Sale::act(Instant now, CheckingPayment& state) {
    std::holds_alternative<StreamKey>(state.tender.value) ? inspect_return_goods(state.tender)
                                                          : bank_coins(now, state.tender);
}

void Sale::bank_coins(Instant now, Tender const& tender) {
    using Coins = std::variant<Endorsements, Award>;
    auto const* const endorsements = std::get_if<Endorsements>(&tender.value);
    services_.jobs.run(
        Lane::store,
        [&funds = services_.funds, date = services_.clocks.calendar(now), setup = record_.setup, memo = record_.memo,
         coins = endorsements != nullptr ? Coins(*endorsements) : Coins(std::get<Award>(tender.value))] {
            return funds.receive(date, setup.encoded, setup.book, coins, memo);
        },
        await([this, tender](Instant then, Result<> const& received) {
            if (received) {
                acknowledge(then, tender);
                enter(Banked());
            } else if (received.error().is_verdict() || (tender.is_from_buyer && !received.error().is_transient())) {
                // Also if the wallet is broken: a claim needs no wallet, and its award keeps until that is mended.
                reject_payment(then, received.error());
            } else {
                retry_later(then, "put a payment in the wallet", received.error());
            }
        }));
}

void Sale::inspect_return_goods(Tender const& tender) {
    using Finding = Result<std::optional<PieceEvidence>>;
    services_.warehouse.inspect(
        *record_.return_goods, std::get<StreamKey>(tender.value),
        await([this, tender](Instant now, Finding wrong_piece) {
            if (!wrong_piece && !wrong_piece.error().is_verdict()) {
                retry_later(now, "check the pieces of a barter", wrong_piece.error());
            } else if (!wrong_piece) {
                // With the ciphertext lost there is nothing to gain and nothing to show, and nobody is to blame.
                give_up(now, "what it sent in return was lost on this machine: " + wrong_piece.error().message);
            } else if (!*wrong_piece) {
                enter(KeepingKey{tender});
            } else if (tender.is_from_buyer) {
                reject_payment(now, {"its lot does not decrypt to the torrent", ErrorKind::peer_fault});
            } else {
                caught(now, "its lot does not decrypt to the torrent");
                enter(Collecting{std::nullopt, std::make_shared<PieceEvidence const>(std::move(**wrong_piece))});
            }
        }));
}

void Sale::reject_payment(Instant now, Error const& error) {
    auto const checked = std::get<CheckingPayment>(state_);
    if (!checked.tender.is_from_buyer) {
        return give_up(now, "the arbiter's award is not valid: " + error.message);
    }
    services_.observer.failed_with(now, torrent_, *counterpart_, accusing("it paid wrongly", error));
    if (std::holds_alternative<AwaitingPayment>(checked.interrupted)) {
        return begin_claim(now);
    }
    std::visit([this](auto const& interrupted) { enter(interrupted); }, checked.interrupted);
}

void Sale::acknowledge(Instant now, Tender const& tender) {
    if (tender.is_from_buyer) {
        counterpart_->send(Receipt{id()});
    } else {
        services_.observer.claim_decided(record_);
        tell(now, Gravity::notable, fmt::format("The arbiter has paid for the pieces that were sent to {}.", buyer()));
    }
}

void Sale::act(Instant now, Banked& /*state*/) {
    auto const bytes = record_.goods.bytes();
    finish(outcome(now, record_.is_free ? Tally{.free_out_bytes = bytes}
                                        : Tally{.sold_bytes = bytes, .earned = terms().price}));
}

void Sale::act(Instant now, KeepingKey& state) {
    auto const& received = record_.return_goods->manifest;
    Tally const tally{.bartered_in_bytes = received.bytes(), .bartered_out_bytes = record_.goods.bytes()};
    auto with_key = record_;
    with_key.return_goods->key = std::get<StreamKey>(state.right.value);
    save(std::move(with_key), outcome(now, tally, received.indices()), [this, now, right = state.right] {
        record_.return_goods->key = std::get<StreamKey>(right.value);
        acknowledge(now, right);
        enter(Delivering());
    });
}

void Sale::act(Instant now, Delivering& /*state*/) {
    if (deliver(now)) {
        finish(std::nullopt);
    }
}

} // namespace quid
