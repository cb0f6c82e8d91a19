#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/support/catch.hpp"

#include <list>
#include <set>

namespace quid::test {

TEST_CASE("Daemons that start at the same moment take different peer ports") {
    constexpr std::size_t count = 6;
    std::list<Daemon> daemons;
    std::list<Process> processes;
    while (daemons.size() < count) {
        auto command = daemons.emplace_back(Daemon::Start::later).command_line();
        auto const option = std::ranges::find(command, "--peer-port");
        command.erase(option, option + 2);
        processes.emplace_back(command);
    }
    std::set<int> ports;
    for (auto const& daemon : daemons) {
        REQUIRE(eventually([&] { return daemon.try_call("session-get").has_value(); }));
        ports.insert(daemon.call("session-get").at("peer-port").get<int>());
    }
    CHECK(ports.size() == count);
    for (auto& process : processes) {
        CHECK_THAT(process.stop().err, !Catch::Matchers::Contains("in use"));
    }
}

} // namespace quid::test
