// How members are assumed to behave: when they are online, how long they wait, and what they keep.
#pragma once

#include "quid/simnet/economy/market.hpp"
#include "quid/simnet/economy/people.hpp"

namespace quid::sim::economy {

/// Of the downloads that members wanted after the warm-up.
struct Demand {
    std::int64_t wanted = 0;
    std::int64_t served = 0;
    /// Given up while somebody was selling.
    std::int64_t unaffordable = 0;
};

/// They are the market's first traders.
class Members {
public:
    Members(EconomyPlan const& plan, People const& people, Market& market);
    Members(Members const&) = delete;
    Members& operator=(Members const&) = delete;

    /// Grants it in equal parts. What does not divide goes round.
    void share_out(Credits sum);

    Demand all;
    Demand for_old;

private:
    void begin_session(std::size_t member);
    void publish(Release const& release);
    void download(Want const& want);
    void give_up(Want const& want);
    void review_after(Duration delay, std::size_t member, std::size_t torrent);
    [[nodiscard]] bool is_worth_keeping(std::size_t member, std::size_t torrent) const;
    void note(Want const& want, std::int64_t Demand::* outcome);

    EconomyPlan const& plan_;
    People const& people_;
    Market& market_;
    /// How many each has begun.
    std::vector<std::uint64_t> sessions_;
    /// A publisher stays online for a while, whatever its habit.
    std::vector<Instant> stays_until_;
    std::size_t next_in_turn_ = 0;
};

} // namespace quid::sim::economy
