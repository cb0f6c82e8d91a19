#include "quid/tests/model_check/engine/world.hpp"

namespace quid::test::model {
namespace {

/// Time for a member that has just started to take a few steps.
constexpr Duration deadline_margin = std::chrono::seconds(2);

ContractId contract_of(DisputeRequest const& request) {
    return std::visit(
        [](auto const& asked) -> ContractId {
            if constexpr (requires { asked.value.papers; }) {
                return asked.value.papers.offer.value.id();
            } else if constexpr (requires { asked.value.contract; }) {
                return asked.value.contract;
            } else if constexpr (requires { asked.header; }) {
                return asked.header.value.contract;
            } else {
                return first_release::id_of(asked.value.agreement.value.contract);
            }
        },
        request);
}

/// A wallet withdraws 16 of it unasked.
std::int64_t credit_in(Story const& story) {
    return story.trade == Trade::swap ? 0 : story.has_gift() || story.subplot == Subplot::removal ? 20 : 16;
}

std::string buyer_in(Story const& story) {
    return story.attacker == Seat::buyer ? "attacker"
           : story.has_gift()            ? "giver"
           : story.has_subplot()         ? "first machine"
                                         : "buyer";
}

std::string seller_in(Story const& story) {
    return story.attacker == Seat::seller ? "attacker" : story.has_gift() ? "receiver" : "seller";
}

Trader& add_named(Bazaar& bazaar, Purser& wallet, std::string name) {
    auto& member = bazaar.traders.emplace_back(bazaar, wallet, std::move(name));
    // Nothing may go by the address.
    member.address = "one address";
    return member;
}

} // namespace

World::World(Story const& plot)
    : story(plot), bazaar({.pieces = 2, .primitives = &hashed_primitives()}), credit(credit_in(story)),
      buyer(add_named(bazaar, bazaar.economy.add_member(credit), buyer_in(story))),
      seller(add_named(bazaar, bazaar.economy.add_member(credit), seller_in(story))),
      third(add_named(bazaar, bazaar.economy.add_member(credit),
                      story.attacker == Seat::third_party ? "attacker" : "latecomer")),
      attacker(story.attacker == Seat::buyer    ? buyer
               : story.attacker == Seat::seller ? seller
                                                : third),
      honest{&attacker == &buyer ? &third : &buyer, &attacker == &seller ? &third : &seller}, hindered_until(now()) {
    bazaar.loses_last_words = false;
    add_fourth();
    if (story.trade == Trade::barter || story.trade == Trade::swap) {
        buyer.holding(0, 1);
        seller.holding(1, 2);
    } else {
        seller.holding(0, 2);
    }
    if (&attacker != &third) {
        third.pieces = attacker.pieces;
    }
    for (auto& member : bazaar.traders) {
        if (story.trade == Trade::free_lot) {
            member.terms.price = Price{count(credit_per_kib) / 2};
        }
    }
    // The seller gets this piece when the first is ordered, so that each is a lot.
    seller.pieces[1] = story.trade != Trade::free_lot;
    if (&attacker == &third) {
        // It shows its pass as a buyer would, but orders nothing.
        attacker.terms.max_price = Price{1};
    }
    if (story.has_subplot()) {
        stores.keep(bazaar.economy.bank_file.parent_path());
        for (auto const* const member : honest) {
            commit_hooks[member] = [] { return true; };
        }
    }
    for (auto& member : bazaar.traders) {
        start(member);
    }
    stores.keep(bazaar.economy.bank_file.parent_path());
    if (&attacker == &third) {
        connect_attacker();
    }
    bazaar.run_for(Duration());
}

void World::add_fourth() {
    auto& economy = bazaar.economy;
    if (!story.has_subplot() || story.subplot == Subplot::gift_taken_back) {
        return;
    }
    if (story.subplot == Subplot::gift_to_rivals) {
        fourth = honest.emplace_back(&add_named(bazaar, economy.add_member(credit), "rival"));
        return;
    }
    linker_ = story.has_gift() ? &seller : &buyer;
    auto& machine = economy.add_wallet();
    or_throw(machine->join(now(), or_throw(linker_->wallet->link_machine(now()))));
    for (auto* const visitor : {&linker_->wallet, &machine, &linker_->wallet}) {
        visitor->settle();
    }
    if (story.subplot == Subplot::removal) {
        // It withdraws what was left in the account.
        machine->close_setup(now(), economy.offer(machine, seller.wallet, 2).setup.facts.id);
    }
    fourth = honest.emplace_back(&add_named(bazaar, machine, "second machine"));
}

void World::start(Trader& member) {
    if (auto const hook = commit_hooks.find(&member); hook != commit_hooks.end()) {
        restart_with(member.wallet, hook->second);
    }
    member.start();
}

std::vector<Trader*> World::owners() const {
    return {honest.begin(), honest.end() - (linker_ != nullptr ? 1 : 0)};
}

std::vector<Trader const*> World::machines_of(Trader const& owner) const {
    return &owner == linker_ ? std::vector<Trader const*>{&owner, fourth} : std::vector{&owner};
}

std::int64_t World::worth_of(Trader const& owner) const {
    auto worth = owner.wallet->balance().account;
    for (auto const* const machine : machines_of(owner)) {
        auto const balance = machine->wallet->balance();
        worth += machine != removed ? balance.total - balance.account : Credits{};
    }
    return count(worth);
}

std::vector<NamedTime> World::around_deadlines() const {
    if (deals.empty()) {
        return {};
    }
    Deadlines const ends(deals.back().terms(), bazaar.windows());
    std::vector<NamedTime> times{{ends.offer - deadline_margin, "just before the offer ends"},
                                 {ends.offer + deadline_margin, "just after the offer ends"},
                                 {ends.claim - deadline_margin, "just before the deadline"},
                                 {ends.claim + deadline_margin, "just after the deadline"},
                                 {ends.complaint - deadline_margin, "just before complaints end"},
                                 {ends.complaint + deadline_margin, "just after complaints end"}};
    if (deals.back().terms().kind() == TradeKind::barter) {
        times.push_back({ends.wrong_return - deadline_margin, "just before the second window ends"});
        times.push_back({ends.wrong_return + deadline_margin, "just after the second window ends"});
    }
    for (auto& named : times) {
        named.time += now() - bazaar.arbiter_time();
    }
    std::erase_if(times, [&](NamedTime const& named) { return named.time <= now(); });
    return times;
}

Weight World::weight_of_fault(bool is_timely) const {
    bool const is_new = &attacker == &third || story.habit != Habit::none || !script.departures.empty();
    // A subplot is about the wallets, whose faults have weights of their own.
    return is_timely && is_new && !story.has_subplot() ? Weight::timely : Weight::untimely;
}

Deal* World::find(ContractId const& contract) {
    auto const found = std::ranges::find_if(deals, [&](Deal const& deal) { return deal.sale.id() == contract; });
    return found == deals.end() ? nullptr : &*found;
}

Result<DisputeAnswer> World::ask_arbiter(DisputeRequest const& request) {
    if (bazaar.economy.arbiter_down) {
        return fail_for_now("cannot reach the arbiter");
    }
    auto answer = bazaar.ask_arbiter(request);
    constexpr std::array answers{"progress", "a key", "void", "releases", "the award", "confirmed"};
    script.note("    the arbiter answers {}: {}", name_of(request),
                answer ? answers.at(answer->index()) : answer.error().message);
    auto* const deal = find(contract_of(request));
    if (auto const* const key = answer && deal != nullptr ? std::get_if<StreamKey>(&*answer) : nullptr) {
        (key->bytes == deal->sale.key.bytes ? deal->arbiter_gave_key : deal->return_key_is_out) = true;
    }
    return answer;
}

void World::connect_attacker() {
    if (story.has_subplot()) {
        return;
    }
    for (auto [from, to] : {std::pair(&buyer, &seller), std::pair(&buyer, &third), std::pair(&third, &seller)}) {
        bool const is_wanted =
            (from == &attacker || to == &attacker) && (&attacker == &third || (from != &third && to != &third));
        if (is_wanted && from->is_running() && to->is_running() && !bazaar.are_connected(*from, *to)) {
            bazaar.connect(*from, *to);
        }
    }
}

void World::double_spend(Trader& member) {
    auto& economy = bazaar.economy;
    auto& fence = economy.add_member(0);
    for (int time = 0; time < 2; ++time) {
        auto const made = economy.try_offer(member.wallet, fence, 1);
        if (made) {
            member.wallet->close_setup(now(), made->setup.facts.id);
            or_throw(fence->receive(now(), made->setup.encoded, made->id, economy.award(*made), made->memo));
        }
    }
    fence.settle();
    wallet_was_bypassed = true;
}

std::string_view name_of(Message const& message) {
    constexpr std::array names{"Terms",      "Tickets", "Pledge",  "Order",   "Acceptance",   "Refusal", "Cancellation",
                               "Commitment", "Reveal",  "Payment", "Receipt", "Introduction", "Offer"};
    static_assert(names.size() == std::variant_size_v<Message>);
    return names.at(message.index());
}

std::string_view name_of(DisputeRequest const& request) {
    constexpr std::array names{"OpenClaim", "ShowPiece", "FetchKey", "Complaint", "CollectAward",
                               "Resolve",   "MakeClaim", "Confirm",  "Collect",   "Evidence"};
    static_assert(names.size() == std::variant_size_v<DisputeRequest>);
    return names.at(request.index());
}

bool is_of_an_exchange(Message const& message) {
    return !std::holds_alternative<Terms>(message) && !std::holds_alternative<Tickets>(message) &&
           !std::holds_alternative<Introduction>(message);
}

} // namespace quid::test::model
