#include "quid/tests/model_check/engine/run.hpp"

namespace quid::test::model {

using namespace std::chrono_literals;

namespace {

constexpr int most_events_at_once = 10'000;

std::string_view queue_name(Ready const& ready) {
    constexpr std::array lanes{"store", "proofs", "arbiter", "evidence", "bulk"};
    return ready.lane ? lanes.at(static_cast<std::size_t>(*ready.lane)) : ready.pipe != nullptr ? "inbox" : "trading";
}

} // namespace

Run::Run(Story const& story) : world(story) {
    for (auto& member : world.bazaar.traders) {
        watch(member);
    }
    auto& feed = world.bazaar.economy.arbiter_feed;
    feed = [this, truth = feed](ByteView request) { return mishaps.carry_feed(or_throw(truth(request))); };
}

void Run::watch(Trader& member) {
    member.filter_messages = [this, &member](Message& message) { return sends(member, message); };
    member.on_boundary = [this, &member](Boundary boundary) {
        // `sends` crosses that one, once the message is known.
        if (boundary != Boundary::before_send) {
            crosses(member, boundary);
        }
    };
    member.on_record = [this, &member](ExchangeRecord const& record) {
        referee.saw_record(member, record);
        has_record_ = true;
    };
    member.on_delivery = [this, &member](ReceivedLot const& lot) { referee.saw_delivery(member, lot); };
    member.courier = [this, &member](DisputeRequest const& request) {
        mishaps.stop_if_dead(member);
        world.script.note("the {} asks {}", member.name, name_of(request));
        sending_.what = name_of(request);
        attacker.overhear(request);
        return mishaps.carry_to_arbiter(member, request);
    };
    member.wallet.intercept = [this, &member](ByteView request) {
        mishaps.stop_if_dead(member);
        attacker.overhear_at_bank(member, request);
        return mishaps.carry_to_bank(member, request);
    };
    if (world.commit_hooks.contains(&member)) {
        world.commit_hooks[&member] = [this, &member] { return mishaps.lets_commit(member); };
    }
    if (&member == &world.attacker) {
        member.filter_requests = [this](DisputeRequest const& request) { return attacker.lets_out(request); };
        return;
    }
    member.has_rotted = [this, &member](PieceIndex piece) {
        bool const rots = mishaps.rots(member);
        if (rots && !mishaps.senders_hash) {
            member.spoils = [piece](PieceIndex other) { return other == piece; };
        }
        return rots && mishaps.senders_hash;
    };
}

bool Run::sends(Trader& member, Message& message) {
    sending_ = {name_of(message), is_of_an_exchange(message)};
    has_begun_ |= sending_.is_of_an_exchange;
    if (sending_.is_of_an_exchange) {
        stir_ = Stir::sent;
    }
    crosses(member, Boundary::before_send);
    if (std::holds_alternative<Order>(message) && world.story.trade == Trade::free_lot && !world.seller.pieces[1]) {
        world.seller.pieces.set(1);
        if (world.seller.is_running()) {
            world.seller.gain(PieceIndex{1});
        }
    }
    if (&member == &world.attacker && !attacker.lets_out(message)) {
        return false;
    }
    world.script.note("the {} sends {}", member.name, sending_.what);
    referee.saw_message(message);
    users.saw_message(member, message);
    attacker.overhear(message);
    return true;
}

void Run::crosses(Trader& member, Boundary boundary) {
    auto doing = Doing{"a record", true};
    if (boundary == Boundary::before_send || boundary == Boundary::after_send) {
        doing = sending_;
    } else if (boundary == Boundary::after_store && !std::exchange(has_record_, false)) {
        doing.what = "an end";
    } else if (boundary == Boundary::after_request) {
        doing.what = sending_.what;
        stir_ = Stir::sent;
    } else if (boundary == Boundary::after_coins_moved || boundary == Boundary::after_delivery) {
        doing.what = boundary == Boundary::after_delivery ? "pieces" : "coins";
    }
    if (doing.is_of_an_exchange) {
        stir_ = std::max(stir_, Stir::some);
    }
    // The latecomer only repeats what the story with honest members shows.
    bool const is_main = &member != &world.third &&
                         (world.deals.empty() ||
                          (world.deals.back().buyer != &world.third && world.deals.back().seller != &world.third));
    mishaps.at_boundary(member, boundary, doing.what, doing.is_of_an_exchange && is_main);
}

Ready Run::choose(std::vector<Ready> ready) {
    auto const is_put_off = [&](Ready const& next) { return put_off_.contains(next.queue); };
    if (std::ranges::all_of(ready, is_put_off)) {
        put_off_.clear();
    }
    std::erase_if(ready, is_put_off);
    auto const& first = ready.front();
    if (ready.size() > 1 &&
        world.script.departs(world.weight_of_fault(has_begun_), "the {} queue of the {} waits for all others",
                             queue_name(first), first.trader->name)) {
        put_off_.insert(first.queue);
        return ready[1];
    }
    for (std::size_t other = 1; has_begun_ && other < ready.size(); ++other) {
        if (world.script.departs(Weight::untimely, "the {} queue of the {} goes first", queue_name(ready[other]),
                                 ready[other].trader->name)) {
            return ready[other];
        }
    }
    return first;
}

bool Run::run_event() {
    auto ready = world.bazaar.ready();
    if (ready.empty()) {
        return false;
    }
    for (auto& pipe : world.bazaar.pipes) {
        if (!pipe.garbles_lots) {
            pipe.garbles_lots = [this](Bytes& ciphertext) { mishaps.garble(ciphertext); };
        }
    }
    auto const next = choose(std::move(ready));
    if (next.lane) {
        referee.saw_job(*next.trader, *next.lane);
    }
    survive([&] { world.bazaar.run(next); });
    tell_news();
    if (auto const stir = std::exchange(stir_, Stir::nothing); stir != Stir::nothing) {
        stirred_ = world.now();
        has_news_since_pause_ = true;
        bool const is_latecomers = &world.third != &world.attacker &&
                                   world.bazaar.are_connected(*world.honest[0], *world.honest[1]) &&
                                   next.lane != Lane::arbiter && next.lane != Lane::evidence;
        offer_moment(stir == Stir::sent && !is_latecomers);
    }
    return true;
}

void Run::offer_moment(bool is_timely) {
    attacker.at_moment(is_timely);
    survive([&] { mishaps.at_moment(is_timely); });
}

void Run::survive(std::function<void()> const& work) {
    try {
        work();
    } catch (Failure const&) {
        if (!mishaps.bury_dead()) {
            throw;
        }
    }
    mishaps.bury_dead();
}

void Run::connect_honest() {
    auto* const seller = world.honest[1];
    bool const have_met = &world.third == &world.attacker || world.now() >= start_ + 1s;
    if (!have_met || world.story.trade == Trade::none || !seller->is_running() || seller->is_frozen) {
        return;
    }
    for (auto* const buyer : world.honest) {
        if (buyer != seller && buyer->is_running() && !buyer->is_frozen &&
            !world.bazaar.are_connected(*buyer, *seller)) {
            world.script.note("the {} connects to the {}", buyer->name, seller->name);
            world.bazaar.connect(*buyer, *seller);
        }
    }
}

void Run::pass_time() {
    bool const is_urgent = world.now() >= world.hindered_until && referee.is_progress_owed();
    auto next = world.now() + std::clamp<Duration>(world.now() - stirred_, 500ms, is_urgent ? 8s : 10min);
    if (!world.agenda.empty()) {
        next = std::min(next, world.agenda.begin()->first);
    }
    world.bazaar.skip(next - world.now());
    world.script.seconds = std::chrono::duration<double>(next - start_).count();
    while (!world.agenda.empty() && world.agenda.begin()->first <= next) {
        stirred_ = next;
        survive(world.agenda.extract(world.agenda.begin()).mapped());
    }
    connect_honest();
    survive([&] { world.bazaar.tick(); });
}

void Run::tell_news() {
    for (auto const& member : world.bazaar.traders) {
        auto& [states, news] = told_[&member];
        for (; states < member.states.size(); ++states) {
            world.script.note("    the {} is at: {}", member.name, member.states[states]);
        }
        for (; news < member.news.size(); ++news) {
            world.script.note("    the {} tells its user: {}", member.name, member.news[news].text);
        }
    }
}

bool Run::step() {
    bool has_acted = true;
    survive([&] { has_acted = users.act(); });
    if (!has_acted && run_event()) {
        return true;
    }
    if (mishaps.has_news()) {
        stirred_ = world.now();
        attacker.at_pause();
        survive([&] { mishaps.at_pause(); });
        return true;
    }
    if (!has_acted && std::exchange(has_news_since_pause_, false)) {
        offer_moment(false);
        return true;
    }
    return has_acted;
}

void Run::play() {
    connect_honest();
    world.connect_attacker();
    if (&world.third != &world.attacker) {
        world.at(start_ + 1s, [] {});
    }
    for (int events = 0;; ++events) {
        if (events == most_events_at_once) {
            throw Violation{Invariant::bounded_work, "the members are going round in circles"};
        }
        if (step()) {
            continue;
        }
        referee.check();
        if (world.now() > start_ && referee.is_over()) {
            break;
        }
        pass_time();
        events = 0;
    }
    world.script.end();
    referee.check_at_rest();
}

} // namespace quid::test::model
