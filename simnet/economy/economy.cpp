#include "quid/simnet/economy/economy.hpp"

#include "quid/simnet/economy/patron.hpp"
#include "quid/simnet/economy/seedbox.hpp"

#include <deque>
#include <ranges>

namespace quid::sim::economy {
namespace {

/// So often waiting buyers try again and the patron plans. Seedboxes look at least as often.
constexpr Duration beat = std::chrono::hours(1);

struct Setting {
    Pick pick = Pick::earning;
    Support support = Support::none;
    /// For an allowance: the days of the run with a patron, whose spending it matches.
    std::span<Snapshot const> wages;
};

class Play {
public:
    Play(EconomyPlan const& plan, People const& people, Setting const& setting, Dice dice)
        : plan_(plan), setting_(setting), dice_(dice), members_(plan, people, market_),
          patron_(plan, market_, dice_.fork()), look_(market_.clock, [this] { let_seedboxes_look(); }) {}

    Result<Outcome> run(std::string_view regime) {
        Outcome outcome{.regime = regime};
        run_until(plan_.warm_up);
        begin();
        for (auto left = plan_.duration; left > Duration();) {
            left -= std::min<Duration>(left, std::chrono::days(1));
            run_until(plan_.length() - left);
            if (setting_.support == Support::allowance) {
                auto const due = setting_.wages[outcome.days.size()].support;
                members_.share_out(due - std::exchange(allowed_, due));
            }
            outcome.days.push_back(snapshot());
        }
        QUID_CHECK(market_.check());
        outcome.demand = members_.all;
        outcome.demand_for_old = members_.for_old;
        for (auto const& seedbox : seedboxes_ | std::views::take(plan_.seedbox.count)) {
            outcome.bought += seedbox.bought();
            outcome.fullest = std::max(outcome.fullest, seedbox.fullest());
        }
        outcome.granted = market_.granted();
        outcome.held = market_.held();
        return outcome;
    }

private:
    void begin() {
        has_begun_ = true;
        for (auto const& entry : market_.entries) {
            was_lost_.push_back(entry.keepers.empty());
        }
        auto const& boxes = plan_.seedbox;
        while (seedboxes_.size() < boxes.count + boxes.rivals) {
            auto const pick = seedboxes_.size() < boxes.count ? setting_.pick : boxes.rivals_pick;
            seedboxes_.emplace_back(boxes, pick, market_, dice_.fork());
        }
        // A look at counts that have not changed would teach a seedbox nothing, so most are left out.
        market_.on_news = [this] {
            auto const gap = plan_.seedbox.looks_every;
            look_.ring_by(Clock::start + (market_.clock.elapsed() / gap + 1) * gap);
        };
    }

    void run_until(Duration end) {
        auto& clock = market_.clock;
        while (clock.elapsed() < end) {
            auto const time = std::min(beat, end - clock.elapsed());
            market_.retry_waiting();
            market_.on_news();
            if (has_begun_ && setting_.support == Support::wage) {
                patron_.plan_rounds(time);
            }
            for (auto const limit = clock.now() + time; clock.step(limit);) {
            }
        }
    }

    void let_seedboxes_look() {
        std::vector<p2p::SeedboxPlan> decisions(seedboxes_.size());
        std::ranges::transform(seedboxes_, decisions.begin(), &Seedbox::decide);
        for (std::size_t index = 0; index < seedboxes_.size(); ++index) {
            seedboxes_[index].carry_out(decisions[index]);
        }
    }

    [[nodiscard]] Snapshot snapshot() const {
        Snapshot day{.support = patron_.spent() + allowed_};
        for (std::size_t torrent = 0; torrent < market_.entries.size(); ++torrent) {
            auto const& entry = market_.entries[torrent];
            if (market_.clock.now() - entry.published >= plan_.catalogue.old_after &&
                (torrent >= was_lost_.size() || !was_lost_[torrent])) {
                ++day.old;
                day.old_whole += entry.keepers.empty() ? 0 : 1;
                day.old_whole_bytes += entry.keepers.empty() ? 0 : entry.size;
            }
        }
        for (auto const& seedbox : seedboxes_ | std::views::take(plan_.seedbox.count)) {
            day.earned += seedbox.trader().earned;
            day.spent += seedbox.trader().spending.total();
        }
        return day;
    }

    EconomyPlan const& plan_;
    Setting setting_;
    Dice dice_;
    Market market_;
    Members members_;
    Patron patron_;
    Alarm look_;
    /// The rivals come last. Events point at them, so they must not move.
    std::deque<Seedbox> seedboxes_;
    bool has_begun_ = false;
    /// By torrent, at the end of the warm-up.
    std::vector<bool> was_lost_;
    Credits allowed_{};
};

} // namespace

Result<Outcomes> compare(EconomyPlan const& plan, std::uint64_t seed) {
    Dice dice(seed);
    auto const people = draw_people(plan, dice.fork());
    bool const of_seedboxes = plan.comparison == Comparison::seedboxes;
    Outcomes outcomes{.seed = seed};
    for (auto const name : of_seedboxes ? pick_names : support_names) {
        auto const position = outcomes.regimes.size();
        auto setting = of_seedboxes ? Setting{.pick = static_cast<Pick>(position)}
                                    : Setting{.support = static_cast<Support>(position)};
        if (setting.support == Support::allowance) {
            setting.wages = outcomes.regimes[static_cast<std::size_t>(Support::wage)].days;
        }
        QUID_TRY(outcome, Play(plan, people, setting, dice).run(name));
        outcomes.regimes.push_back(std::move(outcome));
    }
    return outcomes;
}

} // namespace quid::sim::economy
