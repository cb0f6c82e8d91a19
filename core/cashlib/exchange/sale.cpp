#include "quid/cashlib/exchange/sale.hpp"

namespace quid {

Sale::Sale(Services const& services, SaleRecord record, std::shared_ptr<Counterpart> counterpart, Instant now)
    : Settlement(services, record.memo, record.agreement.value.contract, std::move(counterpart)),
      record_(std::move(record)) {
    auto const& windows = record_.setup.facts.windows;
    // After a restart too the buyer gets a moment to come back, but never at the cost of the claim.
    auto const due = std::min(now + contract_patience(windows), contract().deadline - windows.claim / 3);
    enter(record_.return_goods && record_.return_goods->key ? State(Delivering()) : AwaitingPayment{due});
}

void Sale::reveal_to(Counterpart const& peer) const {
    if (!is_paid()) {
        peer.send(Reveal{id(), record_.key});
    }
}

void Sale::payment_arrived(Instant now, Payment const& payment, std::shared_ptr<Counterpart> sender) {
    if (std::holds_alternative<StreamKey>(payment.value) != record_.return_goods.has_value()) {
        services_.observer.failed_with(now, torrent_, *sender,
                                       {"its payment is of the wrong kind", ErrorKind::peer_fault});
    } else if (!tendered_) {
        std::visit([&](auto const& value) { tendered_ = Tender{value, std::move(sender)}; }, payment.value);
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

void Sale::act(Instant now, AwaitingPayment& state) {
    if (now >= state.due) {
        if (counterpart_->link != nullptr) {
            timed_out(now, "it took a key and did not pay");
        }
        begin_claim(now);
    }
}

void Sale::begin_claim(Instant now) {
    if (contract().price == Credits{}) {
        return enter(Lapsing());
    }
    tell(now, Gravity::notable,
         fmt::format("No payment has come from {}, so Quid claims it from the arbiter.", buyer()));
    enter(Claiming());
}

void Sale::act(Instant now, Lapsing& /*state*/) {
    if (now > contract().deadline) {
        enter(GivingUp());
    }
}

void Sale::act(Instant /*now*/, Claiming& state) {
    // Whatever fails, starting over makes the arbiter say what it still wants, or that it is too late.
    if (auto const wanted = std::exchange(state.wanted, std::nullopt)) {
        return show_piece(*wanted);
    }
    ask_arbiter(
        "make a claim at the arbiter",
        [key = record_.signing_key, claim = OpenClaim{record_.setup.encoded, record_.agreement, record_.key}](
            Primitives const& with) { return with.sign(key, claim); },
        std::bind_front(&Sale::claim_answered, this));
}

void Sale::show_piece(std::uint32_t position) {
    constexpr auto task = "show the arbiter a piece";
    services_.warehouse.testify(torrent_, record_.goods, record_.key, position,
                                await_success(task, [this](Instant, Result<PieceEvidence> evidence) {
                                    ask_arbiter(
                                        task,
                                        [key = record_.signing_key, shown = ShowPiece{id(), std::move(*evidence)}](
                                            Primitives const& with) { return with.sign(key, shown); },
                                        std::bind_front(&Sale::claim_answered, this));
                                }));
}

void Sale::claim_answered(Instant now, Result<DisputeAnswer> const& answer) {
    auto const* const progress = answer ? std::get_if<ClaimProgress>(&*answer) : nullptr;
    auto const is_in_lot = [&](std::uint32_t position) { return position < record_.goods.pieces.size(); };
    if (progress == nullptr || !std::ranges::all_of(progress->missing, is_in_lot)) {
        give_up(now, "the arbiter refused the claim: " + objection_in(answer));
    } else if (progress->missing.empty()) {
        tell(now, Gravity::notable,
             fmt::format("The arbiter has accepted the claim against {}. It pays when the time for complaints is over.",
                         buyer()));
        enter(AwaitingAward());
    } else {
        std::get<Claiming>(state_).wanted = progress->missing.back();
    }
}

void Sale::act(Instant now, AwaitingAward& state) {
    if (now < award_due()) {
        return;
    }
    auto request = [key = record_.signing_key, id = id(), piece = state.wrong_piece](Primitives const& with) {
        return with.sign(key, CollectAward{id, piece ? std::optional(*piece) : std::nullopt});
    };
    ask_arbiter("collect an award from the arbiter", request,
                [this, asked = state](Instant then, Result<DisputeAnswer> const& answer) {
                    if (tendered_) {
                        return;
                    }
                    if (answer && std::holds_alternative<Releases>(*answer)) {
                        enter(CheckingPayment{{std::get<Releases>(*answer), nullptr}, asked});
                    } else if (answer && std::holds_alternative<StreamKey>(*answer) && record_.return_goods &&
                               !asked.wrong_piece) {
                        enter(CheckingPayment{{std::get<StreamKey>(*answer), nullptr}, asked});
                    } else {
                        give_up(then, "the arbiter refused the award: " + objection_in(answer));
                    }
                });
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
    using Coins = std::variant<Endorsements, Releases>;
    auto const* const endorsements = std::get_if<Endorsements>(&tender.value);
    services_.jobs.run(
        Lane::store,
        [&funds = services_.funds, now, setup = record_.setup, memo = record_.memo,
         coins = endorsements != nullptr ? Coins(*endorsements) : Coins(std::get<Releases>(tender.value))] {
            return funds.receive(now, setup.encoded, setup.book, coins, memo);
        },
        await([this, tender](Instant then, Result<> const& received) {
            if (received) {
                acknowledge(then, tender);
                enter(Banked());
            } else if (received.error().is_verdict() || (tender.sender && !received.error().is_transient())) {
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
            } else if (tender.sender) {
                reject_payment(now, {"its lot does not decrypt to the torrent", ErrorKind::peer_fault});
            } else {
                enter(AwaitingAward{std::make_shared<PieceEvidence const>(std::move(**wrong_piece))});
            }
        }));
}

void Sale::reject_payment(Instant now, Error const& error) {
    auto const checked = std::get<CheckingPayment>(state_);
    if (!checked.tender.sender) {
        return give_up(now, "the arbiter's award is not valid: " + error.message);
    }
    services_.observer.failed_with(now, torrent_, *checked.tender.sender, accusing("it paid wrongly", error));
    if (std::holds_alternative<AwaitingPayment>(checked.interrupted)) {
        return begin_claim(now);
    }
    std::visit([this](auto const& interrupted) { enter(interrupted); }, checked.interrupted);
}

void Sale::acknowledge(Instant now, Tender const& tender) {
    if (tender.sender) {
        tender.sender->send(Receipt{id()});
    } else {
        tell(now, Gravity::notable, fmt::format("The arbiter has paid for the pieces that were sent to {}.", buyer()));
    }
}

void Sale::act(Instant now, Banked& /*state*/) {
    finish(outcome(now, {.sold_bytes = record_.goods.bytes(), .earned = contract().price}));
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
