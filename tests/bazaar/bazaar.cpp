#include "quid/tests/bazaar/bazaar.hpp"

#include "quid/cashlib/arbiter/store.hpp"
#include "quid/cashlib/bank/parameters_source.hpp"

namespace quid::test {

Bazaar::Bazaar(BazaarOptions const& options)
    : economy({options.crypto, options.windows, options.seed, std::nullopt, options.primitives}), random(options.seed),
      options_(options), data_(options.is_hollow ? 0 : options.pieces * options.piece_bytes) {
    std::ranges::generate(data_, [&] { return static_cast<std::uint8_t>(random()); });
    for (std::size_t index = 0; index < options.pieces; ++index) {
        auto const bytes = is_hollow() ? ByteView() : piece(static_cast<PieceIndex>(index));
        facts_.push_back({static_cast<PieceIndex>(index), static_cast<std::uint32_t>(options.piece_bytes),
                          hash_piece(options.hash_kind, 0, bytes)});
    }
    restart_arbiter();
    economy.arbiter_feed = [this](ByteView request) { return arbiter->answer_reader(arbiter_time(), now(), request); };
}

void Bazaar::restart_arbiter() {
    arbiter.reset();
    arbiter = std::make_unique<arbiter::Arbiter>(
        or_throw(arbiter::open_store(economy.folder / "arbiter.db")), economy.arbiter_secrets, economy.keeper,
        bank::parameters_source(*economy.bank), economy.scheme, std::make_shared<SeededNotary>(economy.scheme));
}

void Bazaar::skip(Duration time) {
    economy.now += time;
    for (auto& pipe : pipes) {
        pipe.carry(time);
    }
    arbiter_downtime_ += economy.arbiter_down && arbiter_clock_stops ? time : Duration();
}

Result<DisputeAnswer> Bazaar::ask_arbiter(DisputeRequest const& request) {
    return arbiter->answer(arbiter_time(), or_throw(decode<DisputeRequest>(encode(request))));
}

ByteView Bazaar::piece(PieceIndex index) const {
    return ByteView(data_).subspan(position(index) * options_.piece_bytes, options_.piece_bytes);
}

Trader& Bazaar::add(std::int64_t credit) {
    return add(economy.add_member(credit));
}

Trader& Bazaar::add(Purser& wallet) {
    return traders.emplace_back(*this, wallet, fmt::format("member-{}", traders.size()));
}

Pipe& Bazaar::connect(Trader& a, Trader& b) {
    auto& there = pipes.emplace_back(a, b);
    auto& back = pipes.emplace_back(b, a);
    there.back = &back;
    back.back = &there;
    auto const session = hash_of<SessionId>("test session", std::uint64_t{random()});
    for (auto* const pipe : {&there, &back}) {
        auto& swarm = pipe->from.swarm();
        pipe->peer = &swarm.add_peer();
        swarm.set_pieces(*pipe->peer, pipe->to.pieces);
        swarm.start_session(*pipe->peer, {session, pipe == &there, pipe->to.address, *pipe, pipe->to.features});
    }
    return there;
}

bool Bazaar::are_connected(Trader const& a, Trader const& b) const {
    return std::ranges::any_of(pipes, [&](Pipe const& pipe) {
        return &pipe.from == &a && &pipe.to == &b && (pipe.peer != nullptr || pipe.back->peer != nullptr);
    });
}

// A side that closes does so at once. The other side first gets some of what was on its way.
void Bazaar::notice_closed_connections() {
    for (auto& pipe : pipes) {
        bool const other_side_is_gone =
            pipe.back->peer == nullptr && (pipe.back->in_flight.empty() || (loses_last_words && random() % 4 == 0));
        if (pipe.peer != nullptr && !pipe.from.is_frozen && (!pipe.is_open || other_side_is_gone)) {
            pipe.is_open = false;
            run_as(pipe.from, [&] { pipe.from.swarm().remove_peer(now(), *std::exchange(pipe.peer, nullptr)); });
        }
        if (!pipe.is_open) {
            pipe.back->in_flight.clear();
        }
    }
}

void Bazaar::run_as(Trader& trader, std::function<void()> const& event) {
    try {
        event();
    } catch (Trader::Crash const&) {
        trader.crash();
    }
}

std::vector<Ready> Bazaar::ready() {
    notice_closed_connections();
    std::vector<Ready> found;
    auto const add_if_ready = [&](Ready const& next) {
        if (!next.queue->empty() && !next.trader->is_frozen) {
            found.push_back(next);
        }
    };
    for (auto& trader : traders) {
        for (auto& [lane, queue] : trader.lanes_) {
            add_if_ready({&trader, &queue, lane});
        }
        add_if_ready({&trader, &trader.tasks_});
    }
    for (auto& pipe : pipes) {
        if (!pipe.is_clogged && pipe.back->is_open) {
            add_if_ready({&pipe.to, &pipe.in_flight, std::nullopt, &pipe});
        }
    }
    return found;
}

void Bazaar::run(Ready const& next) {
    auto const event = std::move(next.queue->front());
    next.queue->pop_front();
    run_as(*next.trader, event);
}

void Bazaar::tick() {
    for (auto& trader : traders) {
        run_as(trader, [&] { trader.tick(); });
    }
}

bool Bazaar::run_one_event() {
    auto const choices = ready();
    if (!choices.empty()) {
        run(choices[random() % choices.size()]);
    }
    return !choices.empty();
}

Duration Bazaar::next_tick() const {
    return std::clamp((now() - last_connected_) / 4, Duration(500), windows().claim / 20);
}

bool Bazaar::run_until(std::function<bool()> const& done, Duration limit) {
    auto const end = now() + limit;
    for (int events_at_once = 0; !done(); ++events_at_once) {
        if (events_at_once > 1'000'000) {
            throw std::logic_error("the members are going round in circles");
        }
        if (run_one_event()) {
            continue;
        }
        if (now() >= end) {
            return false;
        }
        events_at_once = 0;
        last_connected_ = std::ranges::any_of(pipes, &Pipe::is_open) ? now() : last_connected_;
        skip(std::min(next_tick(), end - now()));
        tick();
    }
    return true;
}

void Bazaar::run_for(Duration time) {
    run_until([] { return false; }, time);
}

void Bazaar::close() {
    for (auto& pipe : pipes) {
        pipe.is_open = false;
    }
    auto const is_at_rest = [](Trader& trader) {
        auto const standing = trader.wallet->standing();
        return !trader.is_running() ||
               (!trader.swarm().is_active() && standing.promised.empty() && standing.undeposited.empty());
    };
    auto const end = now() + 2 * (windows().claim + windows().complaint) + std::chrono::minutes(2);
    do {
        run_for(std::max<Duration>(next_tick(), std::chrono::seconds(4)));
    } while (now() < end && !std::ranges::all_of(traders, is_at_rest));
}

} // namespace quid::test
