#include "quid/cashlib/exchange/purchase.hpp"

namespace quid {

Purchase::Purchase(Services const& services, PurchaseRecord record, std::shared_ptr<Counterpart> counterpart,
                   Instant now)
    : Settlement(services, record.memo, record.id(), record.terms(), record.windows, std::move(counterpart)),
      record_(std::move(record)), seller_due_(now + contract_patience(windows_)) {
    if (has_right_key()) {
        // We cannot tell whether the seller has its payment.
        enter(record_.is_of_first_release() ? State(Delivering()) : Resolving());
    } else if (counterpart_->address.empty()) {
        failed_since_ = now;
        enter(CheckingLot());
    } else {
        enter(AwaitingKey());
    }
}

bool Purchase::holds_pieces() const {
    if (record_.is_wage) {
        return false;
    }
    return has_right_key() ? record_.goods && !is_delivered()
                           : !record_.is_replaced && !is_in<Complaining>() && !is_in<GivingUp>();
}

bool Purchase::awaits_seller() const {
    return !failed_since_ && !has_tried_to_resolve_ && !has_receipt_;
}

std::optional<Instant> Purchase::overdue_at() const {
    bool const is_stuck = is_only_waiting() || ((is_in<Resolving>() || is_in<FetchingKey>()) && failures() > 1);
    return is_stuck && is_disputed() && holds_pieces() ? std::optional(*failed_since_ + longest_wait_for_key)
                                                       : std::nullopt;
}

void Purchase::key_revealed(Instant now, StreamKey const& key) {
    if (!std::exchange(has_seller_revealed_, true)) {
        revealed_ = key;
        retry_now();
        advance(now);
    }
}

void Purchase::receipt_arrived(Instant now) {
    has_receipt_ = has_right_key();
    take_news(now);
}

void Purchase::replace(Instant now) {
    record_.is_replaced = is_record_stale_ = true;
    tell(now, Gravity::notable,
         fmt::format("No key has come for a trade with {}, so Quid gets its pieces elsewhere. If that seller still "
                     "claims its payment, this costs {} credits more.",
                     seller(), record_.return_key ? Credits{} : terms().price));
}

void Purchase::step(Instant now) {
    if (is_record_stale_) {
        return save(record_, std::nullopt, [this] { is_record_stale_ = false; });
    }
    for (auto before = std::variant_npos; before != state_.index() && !is_waiting();) {
        if (revealed_ && !has_right_key() && (is_in<AwaitingKey>() || is_in<Resolving>() || is_in<WatchingClaims>())) {
            enter(CheckingKey{*std::exchange(revealed_, std::nullopt), KeySource::seller});
        }
        before = state_.index();
        std::visit([&](auto& state) { act(now, state); }, state_);
        if (record_.goods && !record_.is_wage && has_right_key() && !is_over()) {
            std::ignore = deliver(now);
        }
    }
}

bool Purchase::has_waited_for_seller(Instant now) const {
    return counterpart_->link == nullptr || now >= seller_due_;
}

void Purchase::act(Instant now, AwaitingKey& /*state*/) {
    // We may have slept since we signed, and must not wait until it is too late to resolve.
    bool const is_offer_ending =
        services_.clocks.arbiter(now) >= offer_end(terms().deadline, windows_) - contract_patience(windows_);
    if (!has_waited_for_seller(now) && !is_offer_ending) {
        return;
    }
    tell(
        now, Gravity::notable,
        fmt::format("The connection to {} {} during a trade. Quid gets the key to its pieces from the arbiter, and you "
                    "will not pay twice.",
                    seller(), counterpart_->link == nullptr ? "ended" : "went quiet"));
    services_.observer.let_down(*counterpart_);
    failed_since_ = now;
    enter(Resolving());
}

void Purchase::act(Instant /*now*/, CheckingLot& /*state*/) {
    services_.warehouse.verify(*record_.goods, await([this](Instant now, Result<> const& intact) {
        if (intact) {
            enter(record_.is_of_first_release() ? State(WatchingClaims()) : Resolving());
        } else if (intact.error().is_verdict()) {
            lose_ciphertext(now, intact.error());
        } else {
            retry_later(now, "check the pieces of a trade", intact.error());
        }
    }));
}

void Purchase::lose_ciphertext(Instant now, Error const& error) {
    tell(now, Gravity::warning,
         fmt::format("The pieces from {} were lost on this machine before they could be checked: {}.", seller(),
                     error.message));
    failed_since_ = failed_since_.value_or(now);
    enter(AwaitingVerdict());
}

void Purchase::act(Instant /*now*/, CheckingKey& state) {
    services_.warehouse.inspect(
        *record_.goods, state.key,
        await([this, checked = state](Instant now, Result<std::optional<PieceEvidence>> wrong_piece) {
            key_checked(now, checked, std::move(wrong_piece));
        }));
}

void Purchase::key_checked(Instant now, CheckingKey const& checked, Result<std::optional<PieceEvidence>> wrong_piece) {
    if (!wrong_piece) {
        return wrong_piece.error().is_verdict() ? lose_ciphertext(now, wrong_piece.error())
                                                : retry_later(now, "check the pieces of a trade", wrong_piece.error());
    }
    if (!*wrong_piece) {
        if (is_disputed()) {
            tell(now, Gravity::notable,
                 fmt::format("The right key for the trade with {} has come{}.", seller(),
                             checked.source == KeySource::arbiter ? " from the arbiter" : ""));
        }
        return enter(KeepingKey{checked});
    }
    // The seller signed for this ciphertext, and sealed or escrowed this key.
    caught(now, "its lot does not decrypt to the torrent");
    failed_since_ = failed_since_.value_or(now);
    // Only the escrowed key can be complained of, and it may yet be right.
    enter(checked.source == KeySource::seller
              ? State(Resolving())
              : Complaining{std::make_shared<PieceEvidence const>(std::move(**wrong_piece))});
}

Outcome Purchase::own_outcome(Instant now, Tally const& tally, PieceList acquired) const {
    auto result = record_.is_wage ? outcome(now, {.spent = tally.spent}) : outcome(now, tally, std::move(acquired));
    result.is_wage = record_.is_wage;
    return result;
}

void Purchase::act(Instant now, KeepingKey& state) {
    auto const& goods = record_.goods->manifest;
    auto const tally = record_.return_key
                           ? Tally{.bartered_in_bytes = goods.bytes(), .bartered_out_bytes = record_.return_bytes}
                       : record_.is_free() ? Tally{.free_in_bytes = goods.bytes()}
                                           : Tally::of_purchase(goods.bytes(), terms().price, record_.rate);
    auto with_key = record_;
    with_key.goods->key = state.right.key;
    // Pieces that cost nothing are not remembered as paid for, and so are fetched again if they go missing.
    save(std::move(with_key), own_outcome(now, tally, record_.is_free() ? PieceList() : goods.indices()),
         [this, right = state.right] {
             record_.goods->key = right.key;
             if (right.source == KeySource::seller) {
                 enter(Paying());
             } else {
                 enter(record_.is_of_first_release() ? State(Delivering()) : Confirming());
             }
         });
}

void Purchase::act(Instant now, Paying& /*state*/) {
    seller_due_ = now + contract_patience(windows_);
    // Coins that are endorsed for a dead connection would be lost to both sides if no claim followed.
    if (counterpart_->link == nullptr) {
        return enter(AwaitingReceipt());
    }
    if (record_.return_key) {
        counterpart_->send(Payment{id(), *record_.return_key});
        return enter(AwaitingReceipt());
    }
    services_.jobs.run(
        Lane::store,
        [&funds = services_.funds, date = services_.clocks.calendar(now), setup = terms().setup] {
            return funds.spend(date, setup);
        },
        await([this](Instant then, Result<Endorsements> endorsements) {
            if (endorsements) {
                counterpart_->send(Payment{id(), std::move(*endorsements)});
            } else if (!endorsements.error().is_verdict()) {
                // A refusal is no trouble: the coins came free while we slept, because nobody claimed them.
                tell_of_error(then, "pay a seller", endorsements.error());
            }
            // Without a payment no receipt will come, and the arbiter then settles what is owed.
            enter(AwaitingReceipt());
        }));
}

void Purchase::act(Instant now, AwaitingReceipt& /*state*/) {
    if (has_receipt_) {
        enter(has_tried_to_resolve_ ? State(Confirming()) : Delivering());
    } else if (has_waited_for_seller(now)) {
        enter(Resolving());
    }
}

void Purchase::act(Instant now, Resolving& /*state*/) {
    bool const owes_nothing = terms().price == Credits{} && !record_.return_key;
    if (has_right_key() && (has_receipt_ || owes_nothing) && !has_tried_to_resolve_) {
        return enter(Delivering());
    }
    if (!has_right_key() && record_.is_replaced) {
        return enter(WatchingClaims());
    }
    has_tried_to_resolve_ = true;
    ask_arbiter("settle a trade at the arbiter",
                opening<Resolve>(now, std::get<ClaimPapers>(record_.papers), record_.signing_key,
                                 PassScope::buyer_at_arbiter, record_.meeting.day),
                std::bind_front(&Purchase::resolved, this));
}

void Purchase::resolved(Instant now, Result<DisputeAnswer> const& answer) {
    auto const* const key = answer ? std::get_if<StreamKey>(&*answer) : nullptr;
    if (has_right_key()) {
        // If it is too late for that, the seller has our signature and can claim.
        enter(key != nullptr ? State(Confirming()) : Delivering());
    } else if (key != nullptr) {
        enter(CheckingKey{*key, KeySource::arbiter});
    } else if (is_answer<ClaimVoided>(answer)) {
        caught(now, "the key that it escrowed for its lot is not right");
        give_up_unpaid(now, "the arbiter found it void");
    } else {
        tell(now, Gravity::notable,
             fmt::format("The arbiter gave no key for the trade with {}: {}. The trade is off unless the seller claims "
                         "it.",
                         seller(), objection_in(answer)));
        enter(WatchingClaims());
    }
}

void Purchase::act(Instant /*now*/, Confirming& /*state*/) {
    // A refusal means that there is no claim, and so nothing to confirm.
    ask_arbiter(
        "confirm a trade to the arbiter",
        [key = record_.signing_key, id = id()](Primitives const& with) { return with.sign(key, Confirm{id}); },
        [this](Instant, Result<DisputeAnswer> const&) { enter(Delivering()); });
}

void Purchase::act(Instant now, Delivering& /*state*/) {
    if (!record_.goods || record_.is_wage || deliver(now)) {
        finish(std::nullopt);
    }
}

void Purchase::act(Instant now, WatchingClaims& /*state*/) {
    look_at_claims(now, std::bind_front(&Purchase::act_on, this));
}

void Purchase::act(Instant now, AwaitingVerdict& /*state*/) {
    look_at_claims(now, std::bind_front(&Purchase::act_on, this));
}

void Purchase::act_on(Instant now, ClaimNews const& news) {
    if (!news.state) {
        if (news.as_of > terms().deadline) {
            give_up_unpaid(now, "the seller did not claim its payment in time");
        }
    } else if (news.state == ClaimState::voided) {
        give_up_unpaid(now, "the arbiter cancelled the seller's claim");
    } else if (is_in<WatchingClaims>()) {
        enter(FetchingKey());
    } else if (news.state != ClaimState::open) {
        // We missed the complaint window, or lost the ciphertext to a power cut.
        auto const loss = record_.return_key ? Credits{} : terms().price;
        tell(now, Gravity::warning,
             fmt::format("The arbiter decided for {}, though its pieces cannot be used. That cost {} credits.",
                         seller(), loss));
        enter(GivingUp{loss});
    }
}

void Purchase::give_up_unpaid(Instant now, std::string_view why) {
    tell(now, Gravity::notable,
         fmt::format("The trade with {} is off: {}. It cost nothing, and its pieces can be fetched again.", seller(),
                     why));
    enter(GivingUp());
}

void Purchase::act(Instant /*now*/, FetchingKey& /*state*/) {
    constexpr auto task = "fetch a key from the arbiter";
    ask_arbiter(
        task, [key = record_.signing_key, id = id()](Primitives const& with) { return with.sign(key, FetchKey{id}); },
        [this](Instant now, Result<DisputeAnswer> const& answer) {
            if (is_answer<StreamKey>(answer)) {
                return enter(CheckingKey{std::get<StreamKey>(*answer), KeySource::arbiter});
            }
            tell_of_error(now, task, {objection_in(answer)});
            enter(AwaitingVerdict());
        });
}

void Purchase::act(Instant /*now*/, Complaining& state) {
    ask_arbiter(
        "complain to the arbiter",
        [key = record_.signing_key, id = id(), piece = state.wrong_piece, kind = terms().goods.hash_kind,
         is_old = record_.is_of_first_release()](Primitives const& with) -> DisputeRequest {
            if (is_old) {
                return with.sign(key, first_release::Complaint{id, *piece});
            }
            return Evidence::sign(with, key, id, EvidenceKind::complaint, kind, *piece);
        },
        [this](Instant now, Result<DisputeAnswer> const& answer) {
            if (is_answer<ClaimVoided>(answer)) {
                return give_up_unpaid(now, "a piece was wrong, and the arbiter agreed");
            }
            tell(now, Gravity::warning,
                 fmt::format("The arbiter refused a complaint about {}: {}.", seller(), objection_in(answer)));
            record_.is_replaced = true;
            enter(AwaitingVerdict());
        },
        Lane::evidence);
}

void Purchase::act(Instant now, GivingUp& state) {
    finish(state.loss ? std::optional(own_outcome(now, {.spent = *state.loss})) : std::nullopt);
}

} // namespace quid
