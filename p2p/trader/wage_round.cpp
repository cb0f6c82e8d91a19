#include "quid/p2p/trader/wage_round.hpp"

#include "quid/p2p/policy/wage.hpp"

#include <random>
#include <set>

namespace quid::p2p {
namespace {

/// The wallet may have to make change.
constexpr Duration longest_funding = std::chrono::seconds(30);
/// After the deadline, for a seeder's silence and a request to the arbiter.
constexpr Duration longest_settling = std::chrono::seconds(30);
/// The tickets of one book take this much in the largest coins, with room for smaller ones.
constexpr Credits largest_wage{512};

/// One session for each pseudonym.
std::vector<Session*> seeders_among(Instant now, WageRound::Sessions sessions) {
    std::vector<Session*> seeders;
    std::set<Pseudonym> seen;
    std::ranges::copy_if(sessions, std::back_inserter(seeders), [&](Session const* session) {
        return session->is_selling() && session->on_offer().all() && session->buying().can_order(now) &&
               seen.insert(member_of(session->peer())).second;
    });
    return seeders;
}

PieceList distinct_pieces(SwarmView const& view) {
    PieceList all;
    all.reserve(view.picker.piece_count());
    for (std::size_t piece = 0; piece < view.picker.piece_count(); ++piece) {
        all.push_back(static_cast<PieceIndex>(piece));
    }
    auto lot = view.engine.describe(all);
    std::ranges::sort(lot.pieces, std::less(), &PieceFacts::hash);
    lot.pieces.erase(std::ranges::unique(lot.pieces, std::equal_to(), &PieceFacts::hash).begin(), lot.pieces.end());
    return lot.indices();
}

WaitReason obstacle_to_wages(SwarmView const& view) {
    auto const& clocks = view.services.clocks;
    if (!clocks.pass_day) {
        return view.treasury.standing.bank_reachable ? WaitReason::no_pass : WaitReason::bank_unreachable;
    }
    return clocks.arbiter_offset ? WaitReason::none : WaitReason::arbiter_unreachable;
}

} // namespace

void WageRound::gather(SwarmView const& view, Sessions sessions) {
    report_.obstacle = obstacle_to_wages(view);
    if (report_.bulk || sessions.empty()) {
        return;
    }
    distinct_ = distinct_pieces(view);
    report_.bulk = Bulk{.piece_bytes = view.picker.longest_piece()};
    for (auto const piece : distinct_) {
        report_.bulk->bytes += view.picker.length(piece);
    }
}

void WageRound::pay(Instant now, SwarmView const& view, Sessions sessions, Payroll const& payroll, Credits left_today) {
    if (stage_ != Stage::gathering || report_.is_over) {
        return;
    }
    gather(view, sessions);
    if (left_today < payroll.purse) {
        report_.obstacle = WaitReason::spending_cap;
    } else if (view.treasury.standing.spendable + view.treasury.standing.elsewhere < payroll.purse) {
        report_.obstacle = WaitReason::no_credit;
    }
    auto seeders = seeders_among(now, sessions);
    report_.seeders = seeders.size();
    if (report_.obstacle != WaitReason::none || seeders.empty()) {
        report_.is_over = true;
        return;
    }
    // By bytes, so that keeping the many scraps of a torrent earns next to nothing.
    std::mt19937_64 dice(payroll.seed);
    auto byte = std::uniform_int_distribution<std::int64_t>(0, report_.bulk->bytes - 1)(dice);
    auto piece = distinct_.begin();
    for (; byte >= view.picker.length(*piece); ++piece) {
        byte -= view.picker.length(*piece);
    }
    lot_ = view.engine.describe({*piece});
    std::ranges::shuffle(seeders, dice);
    share_out(payroll, seeders);
    errands_.resize(report_.wages.size());
    stage_ = Stage::funding;
    due_ = now + longest_funding;
}

void WageRound::share_out(Payroll const& payroll, std::span<Session* const> seeders) {
    auto const most_for = [&](Session const* seeder) {
        auto const earned = payroll.earned.find(member_of(seeder->peer()));
        auto const left = payroll.most_for_member
                              ? *payroll.most_for_member - (earned != payroll.earned.end() ? earned->second : Credits{})
                              : largest_wage;
        return std::min(left, largest_wage);
    };
    auto const is_too_dear = [&](Session const* seeder, Credits wage) {
        return wage_rate(wage, lot_.bytes()) <= seeder->price();
    };
    std::vector<Session const*> payable;
    for (auto const* const seeder : seeders) {
        if (most_for(seeder) < payroll.least_wage) {
            report_.wages.push_back({member_of(seeder->peer()), {}, Wage::Fate::capped});
        } else if (is_too_dear(seeder, payroll.purse)) {
            report_.wages.push_back({member_of(seeder->peer()), {}, Wage::Fate::too_dear});
        } else {
            payable.push_back(seeder);
        }
    }
    auto seeder = payable.begin();
    for (auto const share : split_purse(payroll.purse, payroll.least_wage, payable.size())) {
        auto const wage = cost_of(lot_.bytes(), wage_rate(std::min(share, most_for(*seeder)), lot_.bytes()));
        report_.wages.push_back({member_of((*seeder)->peer()), wage,
                                 is_too_dear(*seeder, wage) ? Wage::Fate::too_dear : Wage::Fate::pending});
        ++seeder;
    }
}

void WageRound::advance(Instant now, SwarmView const& view, Sessions sessions) {
    if (report_.is_over) {
        return;
    }
    if (stage_ == Stage::gathering) {
        gather(view, sessions);
        report_.seeders = seeders_among(now, sessions).size();
        return;
    }
    if (now < due_) {
        fund(now, sessions);
    }
    bool is_funded = true;
    for (std::size_t place = 0; place < errands_.size(); ++place) {
        auto const& order = errands_[place].order;
        is_funded = is_funded && (report_.wages[place].fate != Wage::Fate::pending || (order && order->can_place()));
    }
    if (stage_ == Stage::funding) {
        if (!is_funded && now < due_) {
            return;
        }
        stage_ = Stage::ordering;
        view.wage_guard.hold_for_own_round(now, lot_.pieces.front().index);
        due_ = now + wage_deadline(view.picker.longest_piece());
    }
    bool is_settled = true;
    for (std::size_t place = 0; place < errands_.size(); ++place) {
        auto const& errand = errands_[place];
        follow(now, view.contracts, report_.wages[place], errand);
        is_settled = is_settled && report_.wages[place].fate != Wage::Fate::pending &&
                     !(errand.order && view.contracts.is_settling_with(errand.order->counterpart()));
    }
    if (is_settled || now >= due_ + longest_settling) {
        end(now, view.contracts);
    }
}

void WageRound::fund(Instant now, Sessions sessions) {
    for (std::size_t place = 0; place < errands_.size(); ++place) {
        auto& errand = errands_[place];
        auto& wage = report_.wages[place];
        // A seeder replaces its tickets now and then, and refuses the coins that were made for the old ones.
        if (errand.order && errand.order->refusal() == RefusalReason::terms_changed &&
            !std::exchange(errand.was_repeated, true)) {
            errand.order.reset();
        }
        bool const needs_order =
            !errand.order || (errand.order->stage() == Ordering::Stage::failed && !errand.order->was_placed());
        if (wage.fate != Wage::Fate::pending || !needs_order) {
            continue;
        }
        auto const session = std::ranges::find_if(sessions, [&](Session const* candidate) {
            return candidate->is_selling() && candidate->peer().member == wage.member && candidate->on_offer().all();
        });
        if (session == sessions.end()) {
            wage.fate = Wage::Fate::undelivered;
        } else if (auto order = (*session)->buying().start_wage(now, lot_, wage.credits)) {
            errand.order = std::move(order);
        }
    }
}

void WageRound::follow(Instant now, Contracts const& contracts, Wage& wage, Errand const& errand) const {
    if (wage.fate != Wage::Fate::pending) {
        return;
    }
    auto* const order = errand.order.get();
    bool const may_order = now < due_;
    if (order != nullptr && may_order && order->can_place()) {
        order->place(now);
    } else if (order != nullptr && may_order && order->can_sign()) {
        order->sign(now);
    }
    if (order == nullptr || !order->was_placed()) {
        wage.fate = may_order && errand.was_repeated ? wage.fate : Wage::Fate::unfunded;
    } else if (order->stage() == Ordering::Stage::contracted) {
        wage.fate = contracts.awaits_key_for(order->promise().setup()->facts.id) ? wage.fate : Wage::Fate::undelivered;
    } else if (order->stage() == Ordering::Stage::failed || (!may_order && order->stage() < Ordering::Stage::signing)) {
        wage.fate = Wage::Fate::undelivered;
    }
    if (order != nullptr && wage.fate != Wage::Fate::pending) {
        order->withdraw(now);
    }
}

void WageRound::end(Instant now, Contracts const& contracts) {
    due_ = std::min(due_, now);
    for (std::size_t place = 0; place < errands_.size(); ++place) {
        auto& wage = report_.wages[place];
        follow(now, contracts, wage, errands_[place]);
        wage.fate = wage.fate == Wage::Fate::pending ? Wage::Fate::undecided : wage.fate;
    }
    errands_.clear();
    report_.is_over = true;
}

Credits WageRound::unordered() const {
    Credits sum{};
    for (std::size_t place = 0; place < errands_.size(); ++place) {
        auto const& order = errands_[place].order;
        if (report_.wages[place].fate == Wage::Fate::pending && (!order || order->stage() == Ordering::Stage::failed)) {
            sum += report_.wages[place].credits;
        }
    }
    return sum;
}

void WageRound::wage_was_paid(Counterpart const& seeder) {
    for (std::size_t place = 0; place < errands_.size(); ++place) {
        auto const& order = errands_[place].order;
        if (order && order->stage() == Ordering::Stage::contracted && &order->counterpart() == &seeder) {
            report_.wages[place].fate = Wage::Fate::paid;
        }
    }
}

} // namespace quid::p2p
