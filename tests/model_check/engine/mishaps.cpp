#include "quid/tests/model_check/engine/mishaps.hpp"

#include "quid/base/text.hpp"
#include "quid/model/model_scheme.hpp"

namespace quid::test::model {

using namespace std::chrono_literals;

void Mishaps::leave(Trader& member, Instant back, std::function<void()> on_return) {
    auto& absence = world_.absences.emplace_back(World::Absence{&member, world_.bazaar.arbiter_time()});
    if (&member != &world_.attacker) {
        world_.hinder_until(back);
    }
    world_.at(back, [this, &member, &absence, on_return = std::move(on_return)] {
        world_.script.note("the {} is back", member.name);
        absence.until = world_.bazaar.arbiter_time();
        world_.bazaar.run_as(member, on_return);
        if (&member == &world_.attacker) {
            world_.connect_attacker();
        }
    });
}

void Mishaps::crash(Trader& member, Instant back) {
    leave(member, back, [this, &member] { world_.start(member); });
    throw Trader::Crash();
}

void Mishaps::sleep(Trader& member, Instant back) {
    member.is_frozen = true;
    leave(member, back, [&member] { member.is_frozen = false; });
}

void Mishaps::shift_clock(Trader& member, Duration step) {
    member.clock_error += step;
    if (member.is_running()) {
        member.market().set_date(world_.now(), world_.now() + member.clock_error);
    }
}

void Mishaps::at_boundary(Trader& member, Boundary boundary, std::string_view what, bool is_timely) {
    stop_if_dead(member);
    constexpr std::array places{"before storing", "after storing",     "after moving",    "before sending",
                                "after sending",  "after the request", "after delivering"};
    auto const* const place = places.at(static_cast<std::size_t>(boundary));
    auto& script = world_.script;
    if (script.departs(world_.weight_of_fault(is_timely), "the {} crashes {} {}", member.name, place, what)) {
        crash(member, world_.now() + 1s);
    }
    // These leave the member, its peer or the arbiter knowing something new.
    bool const is_news = boundary == Boundary::after_store || boundary == Boundary::after_request ||
                         (boundary == Boundary::after_send && (what == "Commitment" || what == "Reveal"));
    for (auto const& [time, when] : is_timely ? world_.around_deadlines() : std::vector<NamedTime>()) {
        if (script.departs(world_.weight_of_fault(is_news && what != "an end"), "the {} crashes {} {}, until {}",
                           member.name, place, what, when)) {
            crash(member, time);
        }
    }
}

void Mishaps::at_moment(bool is_timely) {
    readings_left_ = readings_of_interest;
    auto const weight = world_.weight_of_fault(is_timely);
    disturb_connections(weight);
    disturb_members(weight);
    disturb_servers(weight);
}

void Mishaps::disturb_connections(Weight weight) {
    auto& script = world_.script;
    auto& pipes = world_.bazaar.pipes;
    if (script.departs(weight, "every connection breaks")) {
        for (auto& pipe : pipes) {
            pipe.is_open = false;
        }
        world_.hinder_until(world_.now());
    }
    auto ends = world_.around_deadlines();
    ends.insert(ends.begin(), {world_.now() + short_while, "25 seconds have passed"});
    for (auto const& [time, when] : ends) {
        if (script.departs(time == ends.front().time ? weight : Weight::untimely, "messages hang until {}", when)) {
            for (auto& pipe : pipes) {
                pipe.is_clogged = true;
                world_.at(time, [&pipe] { pipe.is_clogged = false; });
            }
            world_.hinder_until(time);
        }
    }
}

void Mishaps::disturb_members(Weight weight) {
    auto& script = world_.script;
    auto const ends = world_.around_deadlines();
    for (auto* const member : world_.story.has_subplot() ? world_.honest : std::vector{&world_.buyer, &world_.seller}) {
        for (auto const& [time, when] : ends) {
            if (member->is_running() && !member->is_frozen &&
                script.departs(when == "just after the offer ends" ? weight : Weight::untimely,
                               "the {} sleeps until {}", member->name, when)) {
                sleep(*member, time);
            }
        }
        if (script.departs(world_.deals.empty() ? weight : Weight::untimely, "the clock of the {} jumps 20 minutes",
                           member->name)) {
            shift_clock(*member, 20min);
            // A wallet with a wrong clock moves no coins, and asks its user to set the clock.
            if (world_.story.has_subplot()) {
                world_.hinder_until(world_.now() + 5min);
                world_.at(world_.now() + 5min, [this, member] { shift_clock(*member, -20min); });
            }
        }
    }
}

void Mishaps::disturb_servers(Weight weight) {
    auto& script = world_.script;
    auto& economy = world_.bazaar.economy;
    for (auto const length : {short_while, Duration(4h)}) {
        auto const end = world_.now() + length;
        auto const lasting = length == short_while ? Weight::untimely : weight;
        if (!economy.arbiter_down && script.departs(lasting, "the arbiter is down for {}", format_duration(length))) {
            economy.arbiter_down = true;
            world_.arbiter_was_down_long |= length > 1min;
            world_.hinder_until(end);
            world_.at(end, [this, &economy] {
                economy.arbiter_down = false;
                world_.bazaar.restart_arbiter();
            });
        }
        stop_bank(length, lasting);
    }
    rotate_keys(weight);
}

void Mishaps::rotate_keys(Weight weight) {
    auto& script = world_.script;
    auto& economy = world_.bazaar.economy;
    // The second rotation retires the key of every coin, and the wallets return theirs.
    for (int const times : {1, 2}) {
        if (script.departs(times == 2 ? weight : Weight::untimely, "the bank rotates its key {} times", times)) {
            for (int rotation = 0; rotation < times; ++rotation) {
                economy.bank->rotate_key(world_.now(), model_bank_key(++bank_keys_));
            }
            world_.hinder_until(world_.now());
            world_.seller.wallet->refresh();
            world_.bazaar.tick();
        }
    }
}

void Mishaps::garble(Bytes& ciphertext) {
    if (world_.script.departs(world_.weight_of_fault(true), "a bit of a lot flips on the wire")) {
        ciphertext.back() ^= 1U;
        world_.hinder_until(world_.now());
    }
}

bool Mishaps::rots(Trader const& member) {
    return world_.script.departs(world_.weight_of_fault(true), "the {} reads a damaged piece", member.name);
}

Result<DisputeAnswer> Mishaps::carry_to_arbiter(Trader const& member, DisputeRequest const& request) {
    auto& script = world_.script;
    auto const weight = world_.weight_of_fault(true);
    auto const what = name_of(request);
    auto ends = world_.around_deadlines();
    ends.insert(ends.begin(), {world_.now() + short_while, "25 seconds have passed"});
    for (auto const& [time, when] : ends) {
        if (script.departs(time == ends.front().time ? weight : Weight::untimely, "{} of the {} is delayed until {}",
                           what, member.name, when)) {
            world_.at(time, [this, request] { std::ignore = world_.ask_arbiter(request); });
            return fail_for_now("the arbiter did not answer in time");
        }
    }
    auto answer = world_.ask_arbiter(request);
    if (script.departs(weight, "the reply to {} of the {} is lost", what, member.name)) {
        return fail_for_now("the reply was lost");
    }
    if (script.departs(Weight::untimely, "{} of the {} arrives twice", what, member.name)) {
        return world_.ask_arbiter(request);
    }
    return answer;
}

bool Mishaps::is_reading_of_interest() {
    return readings_left_-- > 0;
}

Result<Bytes> Mishaps::carry_feed(Bytes page) {
    auto earlier = std::exchange(last_page_, page);
    if (!is_reading_of_interest()) {
        return page;
    }
    if (world_.script.departs(Weight::untimely, "a page of the arbiter's feed is lost")) {
        return fail_for_now("the reply was lost");
    }
    if (!earlier.empty() && world_.script.departs(Weight::untimely, "a page of the arbiter's feed is repeated")) {
        return earlier;
    }
    return page;
}

} // namespace quid::test::model
