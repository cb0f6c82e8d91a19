// What goes wrong between a wallet, its store and the bank.
#include "quid/base/text.hpp"
#include "quid/tests/model_check/engine/bank_errand.hpp"
#include "quid/tests/model_check/engine/mishaps.hpp"

namespace quid::test::model {

using namespace std::chrono_literals;

void Mishaps::at_command(Trader const& member) {
    last_errands_[&member] = {world_.now(), weight_of_errand(member)};
    stir_visits();
}

void Mishaps::stir_visits() {
    visits_.clear();
    has_news_ = true;
}

Weight Mishaps::weight_of_errand(Trader const& member) const {
    auto const subplot = world_.story.subplot;
    // Each story with a gift sends it in the same way, and the seller's part is as in the stories of one machine.
    bool const is_repeat = world_.story.has_gift() ? &member == &world_.buyer && subplot != Subplot::gift_taken_back
                                                   : &member == &world_.seller;
    return is_repeat || &member == &world_.attacker ? Weight::untimely : Weight::timely;
}

std::optional<Weight> Mishaps::weigh_request(Trader const& member, std::string_view errand) {
    if (errand.empty() || (errand == "visit" && !world_.story.has_subplot())) {
        return std::nullopt;
    }
    if (!world_.story.has_subplot()) {
        return world_.weight_of_fault(true);
    }
    auto weight = weight_of_errand(member);
    // Machines talk through their visits, but only the first after a change have anything to tell.
    if (errand != "visit") {
        stir_visits();
    } else if (auto const earlier = visits_[&member]++; earlier > 1) {
        last_errands_.erase(&member);
        return std::nullopt;
    } else if (earlier > 0) {
        weight = Weight::untimely;
    }
    last_errands_[&member] = {world_.now(), weight};
    return weight;
}

bool Mishaps::lets_commit(Trader& member) {
    if (dead_.contains(&member)) {
        return false;
    }
    auto const last = last_errands_.find(&member);
    bool const follows_errand = last != last_errands_.end() && last->second.time == world_.now();
    if ((!follows_errand && !is_reading_of_interest()) ||
        !world_.script.departs(follows_errand ? last->second.weight : Weight::untimely,
                               "the {} crashes before its wallet stores", member.name)) {
        return true;
    }
    // No exception may pass through SQLite, so the member stops at its next deed that could be seen.
    dead_[&member] = member.news.size();
    leave(member, world_.now() + 1s, [this, &member] { world_.start(member); });
    return false;
}

void Mishaps::stop_if_dead(Trader& member) const {
    if (dead_.contains(&member)) {
        throw Trader::Crash();
    }
}

bool Mishaps::bury_dead() {
    auto const dead = std::exchange(dead_, {});
    for (auto const& [member, news] : dead) {
        member->news.resize(news);
        if (member->is_running()) {
            member->crash();
        }
    }
    return !dead.empty();
}

void Mishaps::stop_bank(Duration length, Weight weight) {
    auto& economy = world_.bazaar.economy;
    if (economy.bank_down || !world_.script.departs(weight, "the bank is down for {}", format_duration(length))) {
        return;
    }
    economy.bank_down = true;
    world_.hinder_until(world_.now() + length);
    world_.at(world_.now() + length, [this, &economy] {
        economy.bank_down = false;
        economy.restart_bank();
        world_.bazaar.restart_arbiter();
    });
}

Result<Bytes> Mishaps::carry_to_bank(Trader& member, ByteView request) {
    auto& script = world_.script;
    auto const errand = errand_in(request);
    auto const weight = weigh_request(member, errand);
    if (!weight) {
        if (is_reading_of_interest() &&
            script.departs(Weight::untimely, "the {} gets no news of the bank", member.name)) {
            return lose("the reply was lost");
        }
        return world_.ask_bank(request);
    }
    script.note("the {} makes a {}", member.name, errand);
    if (world_.story.has_subplot() && script.departs(*weight, "the {} crashes before a {}", member.name, errand)) {
        crash(member, world_.now() + 1s);
    }
    if (script.departs(*weight, "a {} of the {} is delayed", errand, member.name)) {
        world_.at(world_.now() + short_while,
                  [this, late = to_bytes(request)] { std::ignore = world_.ask_bank(late); });
        return lose("the bank did not answer in time");
    }
    auto reply = world_.ask_bank(request);
    if (script.departs(*weight, "the reply to a {} of the {} is lost", errand, member.name)) {
        if (world_.story.has_subplot()) {
            stop_bank(4h, Weight::cheat);
        }
        return lose("the reply was lost");
    }
    if (script.departs(*weight, "the {} crashes after a {}", member.name, errand)) {
        crash(member, world_.now() + 1s);
    }
    if (script.departs(*weight, "a {} of the {} arrives twice", errand, member.name)) {
        return world_.ask_bank(request);
    }
    return reply;
}

Result<Bytes> Mishaps::lose(std::string_view why) {
    if (world_.story.has_subplot()) {
        world_.hinder_until(world_.now());
    }
    return fail_for_now("{}", why);
}

void Mishaps::at_pause() {
    if (!std::exchange(has_news_, false)) {
        return;
    }
    readings_left_ = readings_of_interest;
    for (auto* const member : world_.honest) {
        // A machine that sleeps for five minutes has overstayed its lease, and one of four hours every hold.
        for (auto const length : {Duration(5min), Duration(4h)}) {
            if (member->is_running() && !member->is_frozen &&
                world_.script.departs(length == 5min ? weight_of_errand(*member) : Weight::untimely,
                                      "the {} sleeps for {}", member->name, format_duration(length))) {
                sleep(*member, world_.now() + length);
            }
        }
    }
    stop_bank(short_while, Weight::untimely);
    stop_bank(4h, Weight::timely);
    rotate_keys(Weight::timely);
}

} // namespace quid::test::model
