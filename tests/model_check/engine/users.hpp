#pragma once

#include "quid/tests/model_check/engine/mishaps.hpp"
#include "quid/tests/model_check/engine/referee.hpp"

namespace quid::test::model {

/// Gives the commands of a story's subplot. A user whose machine has crashed repeats the command when it is back.
class Users {
public:
    Users(World& world, Mishaps& mishaps, Referee& referee) : world_(world), mishaps_(mishaps), referee_(referee) {}

    void saw_message(Trader const& sender, Message const& message);
    /// Between two events. Gives one command, and returns false if none is due.
    bool act();

private:
    [[nodiscard]] bool remove_machine();
    [[nodiscard]] bool send_gift();
    [[nodiscard]] bool claim_gift();
    void hand_out(community::Invite const& link);
    void choose_removal();
    /// False if the machine is away, or has just failed.
    [[nodiscard]] bool can_use(Trader const& member) const;
    /// The wallet's upkeep follows at once, as in a daemon.
    void use(Trader& member, std::string_view what, std::function<void()> const& command);

    World& world_;
    Mishaps& mishaps_;
    Referee& referee_;
    Instant const start_ = world_.now();
    std::map<Trader const*, Instant> last_commands_;
    /// The message of the second machine's trade that the removal follows.
    std::string_view removal_cue_;
    bool is_removal_due_ = false;
    bool hears_at_once_ = false;
    bool has_removed_ = false;
    std::optional<community::Invite> link_;
    bool has_race_begun_ = false;
};

} // namespace quid::test::model
