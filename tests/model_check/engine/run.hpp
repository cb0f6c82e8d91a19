#pragma once

#include "quid/tests/model_check/engine/attacker.hpp"
#include "quid/tests/model_check/engine/users.hpp"

namespace quid::test::model {

/// Plays a story to its end. By default the first ready queue moves, and time passes only when none is ready.
class Run {
public:
    explicit Run(Story const& story);
    Run(Run const&) = delete;
    Run& operator=(Run const&) = delete;

    /// Once only. Throws a Violation.
    void play();

    World world;
    Referee referee{world};
    Mishaps mishaps{world};
    Attacker attacker{world};
    Users users{world, mishaps, referee};

private:
    /// What an event did.
    enum class Stir : std::uint8_t { nothing, some, sent };

    /// What a member is storing or sending.
    struct Doing {
        std::string_view what;
        bool is_of_an_exchange = false;
    };

    void watch(Trader& member);
    [[nodiscard]] bool sends(Trader& member, Message& message);
    void crosses(Trader& member, Boundary boundary);
    /// False if nothing more happens at this instant.
    bool step();
    /// Whatever the code of a member that has died goes on to do, or to throw, does not count.
    void survive(std::function<void()> const& work);
    /// False if nothing is ready.
    bool run_event();
    [[nodiscard]] Ready choose(std::vector<Ready> ready);
    void offer_moment(bool is_timely);
    void pass_time();
    void connect_honest();
    void tell_news();

    Instant const start_ = world.now();
    /// Steps of time start small again after whatever may have set a timer.
    Instant stirred_ = start_;
    Stir stir_ = Stir::nothing;
    bool has_begun_ = false;
    bool has_news_since_pause_ = false;
    Doing sending_;
    bool has_record_ = false;
    std::set<Queue const*> put_off_;
    std::map<Trader const*, std::pair<std::size_t, std::size_t>> told_;
};

} // namespace quid::test::model
