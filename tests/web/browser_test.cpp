#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

// It runs in the folder web/, whose tests/ has the stories.
TEST_CASE("The page works in Chromium", "[.][browser]") {
    LocalCommunity community;
    auto const& alice = community.add_member(100);
    Daemon const bob;
    TempFolder const scratch;
    auto const outcome = run({"env", "QUID=" + quid_program(), "QUID_BANK=" + community.dir().string(),
                              "QUID_ALICE=" + alice.dir().string(), "QUID_BOB=" + bob.dir().string(),
                              "QUID_SCRATCH=" + scratch.path().string(), "npm", "test", "--no-update-notifier"},
                             std::chrono::minutes(14));
    fmt::print("{}{}", outcome.out, outcome.err);
    CHECK(outcome.status == 0);
}

} // namespace quid::test
