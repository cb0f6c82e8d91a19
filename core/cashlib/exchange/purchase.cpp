#include "quid/cashlib/exchange/purchase.hpp"

namespace quid {

Purchase::Purchase(Services const& services, PurchaseRecord record, std::shared_ptr<Counterpart> counterpart,
                   Instant now)
    : Settlement(services, record.memo, record.agreement.value.contract, std::move(counterpart)),
      record_(std::move(record)) {
    enter(has_right_key() ? State(Delivering()) : AwaitingKey{now + contract_patience(record_.windows)});
}

bool Purchase::is_disputed() const {
    if (auto const* const checking = std::get_if<CheckingKey>(&state_)) {
        return checking->is_late;
    }
    return is_in<WatchingClaims>() || is_in<FetchingKey>() || is_complaining() || is_in<GivingUp>();
}

void Purchase::recommit_to(Instant now, Counterpart const& peer) const {
    if (!has_right_key() && contract().kind() == TradeKind::buy &&
        is_fair_deadline(contract().deadline, now + record_.windows.claim / 8, record_.windows)) {
        peer.send(Commitment{record_.agreement});
    }
}

void Purchase::key_revealed(Instant now, StreamKey const& key, std::shared_ptr<Counterpart> sender) {
    auto const* const keeping = std::get_if<KeepingKey>(&state_);
    // Once the right key is known, the newest sender is the one to pay.
    if (keeping != nullptr ? equal_secrets(keeping->right.key, key) : !offered_ || has_right_key()) {
        offered_ = OfferedKey{key, std::move(sender)};
    }
    retry_now();
    advance(now);
}

void Purchase::receipt_arrived(Instant now) {
    has_receipt_ = has_right_key();
    take_news(now);
}

void Purchase::step(Instant now) {
    for (auto before = std::variant_npos; before != state_.index() && !is_waiting();) {
        take_offered_key();
        before = state_.index();
        std::visit([&](auto& state) { act(now, state); }, state_);
    }
}

void Purchase::take_offered_key() {
    if (!offered_) {
        return;
    }
    if (has_right_key()) {
        enter(Paying{std::exchange(offered_, std::nullopt)->sender});
    } else if (is_in<AwaitingKey>() || is_in<WatchingClaims>() || is_in<FetchingKey>() || is_in<AwaitingVerdict>()) {
        enter(CheckingKey{*std::exchange(offered_, std::nullopt), is_disputed()});
    }
}

void Purchase::act(Instant now, AwaitingKey& state) {
    if (counterpart_->link != nullptr) {
        if (now < state.due) {
            return;
        }
        timed_out(now, "it withheld the key of a lot");
    }
    tell(now, Gravity::notable,
         fmt::format("A trade with {} was cut off before the key to its pieces came. Quid waits for the seller or the "
                     "arbiter, and you will not pay twice.",
                     seller()));
    enter(WatchingClaims());
}

void Purchase::act(Instant /*now*/, CheckingKey& state) {
    services_.warehouse.inspect(
        *record_.goods, state.offered.key,
        await([this, offered = state.offered](Instant now, Result<std::optional<PieceEvidence>> wrong_piece) {
            key_checked(now, offered, std::move(wrong_piece));
        }));
}

void Purchase::key_checked(Instant now, OfferedKey const& offered, Result<std::optional<PieceEvidence>> wrong_piece) {
    if (!wrong_piece && !wrong_piece.error().is_verdict()) {
        retry_later(now, "check the pieces of a trade", wrong_piece.error());
    } else if (!wrong_piece) {
        tell(now, Gravity::warning,
             fmt::format("The pieces from {} were lost on this machine before they could be checked: {}.", seller(),
                         wrong_piece.error().message));
        enter(offered.sender ? State(WatchingClaims()) : AwaitingVerdict());
    } else if (!*wrong_piece) {
        if (is_disputed()) {
            tell(now, Gravity::notable,
                 fmt::format("The right key for the trade with {} has come{}.", seller(),
                             offered.sender ? "" : " from the arbiter"));
        }
        // Whoever has sent another key meanwhile is not the seller, and must not take its place as the payee.
        if (offered_ && !equal_secrets(offered_->key, offered.key)) {
            offered_.reset();
        }
        enter(KeepingKey{offered});
    } else if (offered.sender) {
        // Only the key of a claim can be complained of, and the seller may yet claim with another.
        services_.observer.failed_with(now, torrent_, *offered.sender,
                                       {"its lot does not decrypt to the torrent", ErrorKind::peer_fault});
        enter(WatchingClaims());
    } else {
        enter(Complaining{std::make_shared<PieceEvidence const>(std::move(**wrong_piece))});
    }
}

void Purchase::act(Instant now, KeepingKey& state) {
    auto const& goods = record_.goods->manifest;
    auto const tally = record_.return_key
                           ? Tally{.bartered_in_bytes = goods.bytes(), .bartered_out_bytes = record_.return_bytes}
                           : Tally{.bought_bytes = goods.bytes(), .spent = contract().price};
    auto with_key = record_;
    with_key.goods->key = state.right.key;
    save(std::move(with_key), outcome(now, tally, goods.indices()), [this, right = state.right] {
        record_.goods->key = right.key;
        // After a claim the arbiter pays the seller.
        enter(right.sender ? State(Paying{right.sender}) : Delivering());
    });
}

void Purchase::act(Instant now, Paying& state) {
    if (record_.return_key) {
        state.payee->send(Payment{id(), *record_.return_key});
        return enter(Delivering());
    }
    services_.jobs.run(
        Lane::store, [&funds = services_.funds, now, setup = contract().setup] { return funds.spend(now, setup); },
        await([this, payee = state.payee](Instant then, Result<Endorsements> endorsements) {
            if (!endorsements && !endorsements.error().is_verdict()) {
                return retry_later(then, "pay a seller", endorsements.error());
            }
            if (endorsements) {
                payee->send(Payment{id(), std::move(*endorsements)});
            } else {
                tell_of_error(then, "pay a seller", endorsements.error());
            }
            enter(Delivering());
        }));
}

void Purchase::act(Instant now, Delivering& /*state*/) {
    if (record_.goods && !deliver(now)) {
        return;
    }
    // Until the deadline, a seller that missed the payment can ask again, which spares it a dispute.
    if (has_receipt_ || now > contract().deadline) {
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

void Purchase::act(Instant now, WatchingClaims& state) {
    look_at_claims(now, state.next_look);
}

void Purchase::act(Instant now, AwaitingVerdict& state) {
    look_at_claims(now, state.next_look);
}

void Purchase::look_at_claims(Instant now, Instant& next_look) {
    if (now >= next_look) {
        next_look = now + std::min<Duration>(std::chrono::seconds(5), record_.windows.complaint / 16);
        services_.jobs.run(
            Lane::store, [&funds = services_.funds, id = id()] { return Result<ClaimNews>(funds.claim_news(id)); },
            await_success("read the arbiter's news",
                          [this](Instant then, Result<ClaimNews> const& news) { act_on(then, *news); }));
    }
}

void Purchase::act_on(Instant now, ClaimNews const& news) {
    if (offered_) {
        return;
    }
    if (!news.state) {
        if (news.as_of > contract().deadline) {
            give_up_unpaid(now, "the seller did not claim its payment in time");
        }
    } else if (news.state == ClaimState::voided) {
        give_up_unpaid(now, "the arbiter cancelled the seller's claim");
    } else if (is_in<WatchingClaims>()) {
        enter(FetchingKey());
    } else if (news.state != ClaimState::open) {
        // We missed the complaint window, or lost the ciphertext to a power cut.
        auto const loss = record_.return_key ? Credits{} : contract().price;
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
            if (answer && std::holds_alternative<StreamKey>(*answer)) {
                return enter(CheckingKey{{std::get<StreamKey>(*answer), nullptr}, true});
            }
            tell_of_error(now, task, {objection_in(answer)});
            enter(WatchingClaims{now + std::min<Duration>(std::chrono::seconds(15), record_.windows.complaint / 16)});
        });
}

void Purchase::act(Instant /*now*/, Complaining& state) {
    ask_arbiter(
        "complain to the arbiter",
        [key = record_.signing_key, id = id(), piece = state.wrong_piece](Primitives const& with) {
            return with.sign(key, Complaint{id, *piece});
        },
        [this](Instant now, Result<DisputeAnswer> const& answer) {
            if (answer && std::holds_alternative<ClaimVoided>(*answer)) {
                return give_up_unpaid(now, "a piece was wrong, and the arbiter agreed");
            }
            tell(now, Gravity::warning,
                 fmt::format("The arbiter refused a complaint about {}: {}.", seller(), objection_in(answer)));
            enter(AwaitingVerdict());
        });
}

void Purchase::act(Instant now, GivingUp& state) {
    finish(state.loss ? std::optional(outcome(now, {.spent = *state.loss})) : std::nullopt);
}

} // namespace quid
