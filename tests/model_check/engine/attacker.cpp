#include "quid/tests/model_check/engine/attacker.hpp"

namespace quid::test::model {

using namespace std::chrono_literals;

namespace {

/// Flips a bit that matters. False for a message that has none.
bool spoil(Message& message) {
    auto const flip = [](auto& value) {
        value.bytes.back() ^= 1U;
        return true;
    };
    return std::visit(
        [&]<class Kind>(Kind& body) {
            if constexpr (std::is_same_v<Kind, Introduction>) {
                return flip(body.pass.pseudonym);
            } else if constexpr (std::is_same_v<Kind, Tickets>) {
                return flip(body.book);
            } else if constexpr (std::is_same_v<Kind, Pledge>) {
                return flip(body.funding.setup);
            } else if constexpr (std::is_same_v<Kind, Order>) {
                return body.funding && flip(body.funding->setup);
            } else if constexpr (std::is_same_v<Kind, Offer>) {
                return flip(body.contract.signature);
            } else if constexpr (std::is_same_v<Kind, Commitment>) {
                return flip(body.escrows);
            } else if constexpr (std::is_same_v<Kind, Reveal>) {
                return flip(body.key);
            } else if constexpr (std::is_same_v<Kind, Payment>) {
                return std::visit(flip, body.value);
            } else {
                return false;
            }
        },
        message);
}

} // namespace

Attacker::Attacker(World& world) : world_(world), script_(world.script), self_(world.attacker) {
    if (world_.story.habit == Habit::sends_garbage) {
        sends_garbage_ = true;
    }
    self_.spoils = std::bind_front(&Attacker::spoils, this);
    self_.spoils_escrow = [this](EscrowedKey& key) {
        if (script_.departs(Weight::cheat, "the attacker escrows a key that does not open")) {
            key.sealed.back() ^= 1U;
        }
    };
}

bool Attacker::spoils(PieceIndex piece) {
    if (!sends_garbage_) {
        sends_garbage_ = script_.departs(Weight::cheat, "the attacker sends garbage");
    }
    // Of a lot with both pieces, one is right.
    return *sends_garbage_ && (piece == PieceIndex{1} || world_.story.trade != Trade::buy);
}

void Attacker::overhear(Message const& message) {
    if (auto const* const commitment = std::get_if<Commitment>(&message)) {
        signed_in_public_.insert(commitment->agreement.value.contract);
    }
    // One book of tickets is like another.
    auto const* const tickets = std::get_if<Tickets>(&message);
    if (!std::holds_alternative<Terms>(message) && (tickets == nullptr || tickets->number == 0) &&
        known_.insert(encode(message)).second) {
        messages_.push_back({message});
    }
}

void Attacker::overhear(DisputeRequest const& request) {
    if (auto const* const resolve = std::get_if<Signed<Resolve>>(&request)) {
        signed_in_public_.insert(resolve->value.papers.offer.value.id());
    }
    if (known_.insert(encode(request)).second) {
        requests_.push_back({request});
    }
}

bool Attacker::lets_out(Message& message) {
    auto const habit = world_.story.habit;
    if (habit == Habit::never_pays && std::holds_alternative<Payment>(message)) {
        is_gone_ = world_.attacker_shuns_arbiter = true;
    }
    if (is_silent_ || is_gone_ || (habit == Habit::withholds_key && std::holds_alternative<Reveal>(message))) {
        return false;
    }
    auto const* const tickets = std::get_if<Tickets>(&message);
    if (std::holds_alternative<Terms>(message) || (tickets != nullptr && tickets->number > 0)) {
        return true;
    }
    auto const what = name_of(message);
    auto const weight = is_of_an_exchange(message) && habit == Habit::none ? Weight::cheat : weight_of_move(true);
    if (script_.departs(weight, "the attacker withholds {}", what)) {
        return false;
    }
    if (is_of_an_exchange(message)) {
        is_silent_ = script_.departs(weight, "the attacker sends nothing from {} on", what);
        is_gone_ = !is_silent_ && script_.departs(weight, "the attacker does nothing from {} on", what);
        world_.attacker_shuns_arbiter |= is_gone_;
        if (is_silent_ || is_gone_) {
            return false;
        }
    }
    if (auto spoiled = message; spoil(spoiled) && script_.departs(weight, "the attacker spoils {}", what)) {
        message = std::move(spoiled);
    }
    if (script_.departs(weight_of_move(true), "the attacker sends {} a hundred times", what)) {
        for (int copy = 1; copy < 100; ++copy) {
            send(message);
        }
    }
    for (auto const& [time, when] : world_.around_deadlines()) {
        if (script_.departs(weight_of_move(true), "the attacker sends {} only {}", what, when)) {
            world_.at(time, [this, message] { send(message); });
            return false;
        }
    }
    return true;
}

bool Attacker::lets_out(DisputeRequest const& request) {
    if (is_gone_ || omitted_requests_.contains(request.index())) {
        return false;
    }
    if (script_.departs(Weight::cheat, "the attacker never sends {}", name_of(request))) {
        omitted_requests_.insert(request.index());
        world_.attacker_shuns_arbiter = true;
        return false;
    }
    return true;
}

void Attacker::send(Message const& message, Trader const* to) {
    for (auto& pipe : world_.bazaar.pipes) {
        if (&pipe.from == &self_ && (to == nullptr || &pipe.to == to)) {
            pipe.inject(message);
        }
    }
}

Weight Attacker::weight_of_move(bool is_timely) const {
    return is_timely && world_.story.habit == Habit::none && !world_.story.has_subplot() ? Weight::timely
                                                                                         : Weight::untimely;
}

void Attacker::at_moment(bool is_timely) {
    replay_messages(is_timely);
    replay_requests(is_timely);
    go_to_arbiter(is_timely);
    abuse_coins(is_timely);
}

void Attacker::replay_messages(bool is_timely) {
    auto& bazaar = world_.bazaar;
    // What is replayed makes the others send more.
    for (std::size_t index = 0, known = messages_.size(); index < known; ++index) {
        auto const& message = messages_[index].value;
        bool const is_new = std::exchange(messages_[index].is_new, false);
        if (!is_new && !is_timely) {
            continue;
        }
        auto const weight = weight_of_move(is_new);
        auto spoiled = message;
        bool const can_be_spoiled = spoil(spoiled);
        for (auto const* const victim : world_.honest) {
            if (!bazaar.are_connected(self_, *victim)) {
                continue;
            }
            bool const sends_copy =
                script_.departs(weight, "the attacker replays {} to the {}", name_of(message), victim->name);
            if (!sends_copy &&
                !(can_be_spoiled && script_.departs(weight, "the attacker replays {}, spoiled, to the {}",
                                                    name_of(message), victim->name))) {
                continue;
            }
            send(sends_copy ? message : spoiled, victim);
            // It overtakes the original.
            auto const is_the_copy = [&](Ready const& next) {
                return next.pipe != nullptr && &next.pipe->from == &self_;
            };
            for (auto ready = bazaar.ready(); std::ranges::any_of(ready, is_the_copy); ready = bazaar.ready()) {
                bazaar.run(*std::ranges::find_if(ready, is_the_copy));
            }
        }
        if (is_new && &self_ != &world_.third &&
            script_.departs(weight, "the attacker hangs up, and replays {} on a new connection", name_of(message))) {
            for (auto& pipe : bazaar.pipes) {
                pipe.is_open = pipe.is_open && &pipe.from != &self_;
            }
            world_.at(world_.now() + 250ms, [this] { world_.connect_attacker(); });
            world_.at(world_.now() + 500ms, [this, message] { send(message); });
        }
    }
}

void Attacker::replay_requests(bool is_timely) {
    for (auto& [request, is_new] : requests_) {
        bool const was_new = std::exchange(is_new, false);
        if ((was_new || is_timely) && script_.departs(Weight::untimely, "the attacker replays {}", name_of(request))) {
            std::ignore = world_.ask_arbiter(request);
        }
    }
}

void Attacker::go_to_arbiter(bool is_timely) {
    if (world_.deals.empty()) {
        return;
    }
    auto const& deal = world_.deals.back();
    constexpr std::array pleas{"resolves", "claims",    "fetches the key",           "confirms",
                               "collects", "complains", "calls the return key wrong"};
    auto const ends = is_timely ? world_.around_deadlines() : std::vector<NamedTime>();
    for (std::size_t index = 0; index < pleas.size(); ++index) {
        auto const plea = static_cast<Plea>(index);
        bool const opens = plea == Plea::resolve || plea == Plea::claim;
        bool const is_known = world_.bazaar.arbiter->knows(deal.sale.id());
        if (script_.departs(opens || is_known ? weight_of_move(is_timely) : Weight::untimely, "the attacker {}",
                            pleas.at(index))) {
            plead(plea, deal);
        }
        for (auto const& [time, when] :
             &self_ != &world_.third && (opens || is_known) ? ends : std::vector<NamedTime>()) {
            if (script_.departs(Weight::untimely, "the attacker {} {}", pleas.at(index), when)) {
                world_.at(time, [this, plea, &deal] { plead(plea, deal); });
            }
        }
    }
}

void Attacker::plead(Plea plea, Deal const& deal) {
    auto const& with = hashed_primitives();
    auto const id = deal.sale.id();
    auto const key = deal.seller == &self_  ? deal.sale.signing_key
                     : deal.buyer == &self_ ? deal.purchase->signing_key
                                            : SigningKey();
    auto const ask = [&](DisputeRequest const& request) { std::ignore = world_.ask_arbiter(request); };
    auto const show = [&](EvidenceKind kind, Trader const& sender, Manifest const& lot, StreamKey const& cipher) {
        for (std::size_t at = 0; at < lot.pieces.size(); ++at) {
            ask(Evidence::sign(with, key, id, kind, lot.hash_kind,
                               lot.evidence(at, sender.encrypt(lot.pieces[at], cipher))));
        }
    };
    if (plea == Plea::resolve || plea == Plea::claim) {
        auto const pass = self_.wallet->show_pass(
            world_.now(), plea == Plea::resolve ? PassScope::buyer_at_arbiter : PassScope::seller_at_arbiter,
            claim_pass_context(id), std::nullopt);
        if (!pass || (deal.buyer != &self_ && !signed_in_public_.contains(id))) {
            return;
        }
        auto const& papers = std::get<ClaimPapers>(deal.purchase->papers);
        if (plea == Plea::resolve) {
            return ask(with.sign(key, Resolve{papers, *pass}));
        }
        ask(with.sign(key, MakeClaim{papers, *pass}));
        show(EvidenceKind::drawn_piece, *deal.seller, deal.sale.goods, deal.sale.key);
    } else if (plea == Plea::fetch) {
        ask(with.sign(key, FetchKey{id}));
    } else if (plea == Plea::confirm) {
        ask(with.sign(key, Confirm{id}));
    } else if (plea == Plea::collect) {
        ask(with.sign(key, Collect{id}));
    } else if (plea == Plea::complain) {
        show(EvidenceKind::complaint, *deal.seller, deal.sale.goods, deal.sale.key);
    } else if (deal.purchase && deal.purchase->return_key) {
        show(EvidenceKind::wrong_return, *deal.buyer, deal.sale.return_goods->manifest, *deal.purchase->return_key);
    }
}

void Attacker::abuse_coins(bool is_timely) {
    auto& economy = world_.bazaar.economy;
    if (world_.credit == 0 || world_.wallet_was_bypassed || economy.bank_down || !self_.is_running()) {
        return;
    }
    // The errands of these moves are part of them.
    auto const courier = std::exchange(self_.wallet.intercept, nullptr);
    if (script_.departs(weight_of_move(is_timely), "the attacker spends a coin twice, and is revoked")) {
        world_.double_spend(self_);
        world_.seller.wallet->refresh();
    } else if (&self_ == &world_.buyer && script_.departs(is_timely ? Weight::timely : Weight::untimely,
                                                          "the attacker returns its coins, promised ones too")) {
        auto& second = economy.add_wallet();
        or_throw(second->restore(world_.now(), or_throw(self_.wallet->community_link()),
                                 or_throw(self_.wallet->recovery_phrase())));
        second.settle();
        world_.wallet_was_bypassed = true;
    }
    self_.wallet.intercept = courier;
}

} // namespace quid::test::model
