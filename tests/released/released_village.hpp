#pragma once

#include "village.hpp"

namespace quid::test {

/// A copy of the folders that a release left, with the clock just after it stopped. Nothing is started. Members can
/// reach the bank, but not each other.
class ReleasedVillage final : public Village {
public:
    explicit ReleasedVillage(std::string const& release);

    /// For the members that start from now on.
    void let_members_meet();
    /// Loads the dump into an empty database, and makes that the bank's.
    void use_database(std::string const& url);
    /// Restarts the bank and those members after `time`, through which the arbiter is taken to have run.
    void let_time_pass(std::chrono::seconds time, std::vector<std::string> const& names);

    /// What the release itself showed of the folders, and what they must come to.
    Json const facts;
    std::chrono::sys_seconds const stopped;

private:
    TempFolder unpacked_;
    std::string database_;
};

/// A later build may show more keys, and lists may grow at their ends.
void require_kept(Json const& released, Json const& shown);

} // namespace quid::test
