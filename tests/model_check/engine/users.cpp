#include "quid/tests/model_check/engine/users.hpp"

namespace quid::test::model {

using namespace std::chrono_literals;

bool Users::can_use(Trader const& member) const {
    auto const last = last_commands_.find(&member);
    return member.is_running() && !member.is_frozen && (last == last_commands_.end() || last->second < world_.now());
}

void Users::use(Trader& member, std::string_view what, std::function<void()> const& command) {
    world_.script.note("the user of the {} {}", member.name, what);
    last_commands_[&member] = world_.now();
    mishaps_.at_command(member);
    world_.bazaar.run_as(member, [&] {
        command();
        mishaps_.stop_if_dead(member);
    });
    world_.bazaar.tick();
}

bool Users::act() {
    if (world_.story.subplot == Subplot::removal) {
        return remove_machine();
    }
    return world_.story.has_gift() && (has_race_begun_ ? claim_gift() : send_gift());
}

void Users::choose_removal() {
    auto& script = world_.script;
    // Its coins are then promised, and the seller does not have them.
    removal_cue_ = "Commitment";
    hears_at_once_ = script.departs(Weight::none, "the second machine hears of its removal at once");
    for (auto const* const cue : {"Order", "Reveal", "Payment", "Receipt"}) {
        if (script.departs(Weight::cheat, "the removal follows the first {}", cue)) {
            removal_cue_ = cue;
            break;
        }
    }
}

void Users::saw_message(Trader const& sender, Message const& message) {
    auto const* const reveal = std::get_if<Reveal>(&message);
    auto const* const receipt = std::get_if<Receipt>(&message);
    auto const* const deal = reveal    ? world_.find(reveal->contract)
                             : receipt ? world_.find(receipt->contract)
                                       : nullptr;
    is_removal_due_ |= (deal != nullptr ? deal->buyer : &sender) == world_.fourth && name_of(message) == removal_cue_;
}

bool Users::remove_machine() {
    if (removal_cue_.empty()) {
        choose_removal();
    }
    auto& first = world_.buyer;
    if (has_removed_ || !can_use(first) || (!is_removal_due_ && world_.now() < start_ + 30s)) {
        return false;
    }
    world_.removed = world_.fourth;
    world_.hinder_until(world_.now());
    if (hears_at_once_) {
        world_.removed->wallet->refresh();
    }
    use(first, "removes the second", [&] {
        // After an error, the wallet must go on by itself.
        std::ignore = first.wallet->unlink_machine(world_.now(), world_.removed->wallet->status().machine);
        mishaps_.stop_if_dead(first);
        has_removed_ = true;
    });
    return true;
}

bool Users::send_gift() {
    auto& giver = world_.buyer;
    if (!giver.is_running() || giver.is_frozen) {
        return false;
    }
    auto const gifts = giver.wallet->gifts();
    if (gifts.empty() && can_use(giver)) {
        use(giver, "sends a gift", [&] { std::ignore = giver.wallet->begin_gift(world_.now(), gift_amount); });
    } else if (!gifts.empty() && gifts.front().link) {
        hand_out(*gifts.front().link);
    } else if (!gifts.empty() && world_.story.subplot == Subplot::gift_taken_back && can_use(giver)) {
        world_.script.note("the gift is unfinished, and its giver loses patience");
        world_.claimants = {&giver};
        has_race_begun_ = true;
    } else {
        return false;
    }
    return true;
}

void Users::hand_out(community::Invite const& link) {
    referee_.saw_open_gift();
    link_ = link;
    has_race_begun_ = true;
    auto& claimants = world_.claimants;
    claimants = {&world_.seller, world_.fourth != nullptr ? world_.fourth : &world_.buyer};
    last_commands_.clear();
    // Two strangers are alike, and a fault while the gift was sent has little to do with the order.
    bool const matters = world_.story.subplot != Subplot::gift_to_rivals && world_.script.departures.empty();
    if (world_.script.departs(matters ? Weight::none : Weight::cheat, "the {} is quicker", claimants.back()->name)) {
        std::ranges::reverse(claimants);
    }
}

bool Users::claim_gift() {
    auto const next = std::ranges::find_if(world_.claimants, [&](Trader const* member) { return can_use(*member); });
    if (next == world_.claimants.end()) {
        return false;
    }
    auto& member = **next;
    bool const is_giver = &member == &world_.buyer;
    use(member, is_giver ? "takes the gift back" : "receives the gift", [&] {
        auto const got = is_giver ? member.wallet->take_back_gift(world_.now(), member.wallet->gifts().at(0).number)
                                  : member.wallet->receive_gift(world_.now(), link_.value());
        mishaps_.stop_if_dead(member);
        world_.script.note("    it is told: {}", got ? fmt::format("{} credits", *got) : got.error().message);
        // After an error that is no verdict, the wallet must go on by itself.
        std::erase(world_.claimants, &member);
        if (got) {
            referee_.saw_gift_taken(member, *got);
        }
    });
    return true;
}

} // namespace quid::test::model
